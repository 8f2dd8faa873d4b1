//! The kinds of evidence into which features are sorted.

/// A spec may name a group, so a released feature never moves to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Distance,
    Form,
    Strings,
    Names,
    Modification,
    Agreement,
    Semantics,
    Lexical,
    Roles,
    Syntax,
    Speakers,
    Context,
    FirstPass,
    Vectors,
    Own,
}

impl Group {
    pub fn name(self) -> &'static str {
        match self {
            Self::Distance => "distance",
            Self::Form => "form",
            Self::Strings => "strings",
            Self::Names => "names",
            Self::Modification => "modification",
            Self::Agreement => "agreement",
            Self::Semantics => "semantics",
            Self::Lexical => "lexical",
            Self::Roles => "roles",
            Self::Syntax => "syntax",
            Self::Speakers => "speakers",
            Self::Context => "context",
            Self::FirstPass => "first_pass",
            Self::Vectors => "vectors",
            Self::Own => "own",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Distance => "How far back the candidate is",
            Self::Form => "The type of referring expression, and its definiteness",
            Self::Strings => "Repeated heads and words",
            Self::Names => "Proper names and their short forms",
            Self::Modification => "What modifies a head, and whether two heads' modifiers fit",
            Self::Agreement => "Number, gender and person",
            Self::Semantics => "Entity types and synonyms, as learnt from the training documents",
            Self::Lexical => "How the head word itself tends to be used",
            Self::Roles => "Grammatical roles, and parallels between them",
            Self::Syntax => "How two mentions stand in one tree: apposition, predication, binding",
            Self::Speakers => "Speakers, addressees and quotation",
            Self::Context => "The place in the sentence and the text, and the words around",
            Self::Vectors => {
                "What pretrained word vectors say of the mentions, in a run with --vectors"
            }
            Self::Own => "Your own attributes of words, in a run with --misc",
            Self::FirstPass => {
                "The scores and entities that the first pass makes of the other features"
            }
        }
    }
}
