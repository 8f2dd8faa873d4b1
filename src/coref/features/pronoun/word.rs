//! Dušek's features of one noun or pronoun.

use crate::coref::features::analysis::{Symbol, Syntax, Word};
use crate::coref::features::declaration::{Declared, Subject};
use crate::coref::features::{Group, Values};

/// A longer tag is taken to be positional.
const LONGEST_PLAIN_TAG: usize = 8;

pub struct Nominal<'a> {
    pub syntax: &'a Syntax<'a>,
    pub node: usize,
    pub word: &'a Word<'a>,
    /// Those that have a level of their own.
    pub prepositions: &'a [String],
}

impl Subject for Nominal<'static> {
    type Of<'a> = Nominal<'a>;
}

type Feature = Declared<Nominal<'static>>;

pub const FEATURES: &[Feature] = &[
    Feature::level(
        "gen",
        Group::Agreement,
        "its gender, or a possessive's possessor's",
        Values::FEATS,
        |nominal| nominal.word.referent_feature("Gender").into(),
    ),
    Feature::level(
        "num",
        Group::Agreement,
        "its number, or a possessive's possessor's",
        Values::FEATS,
        |nominal| nominal.word.referent_feature("Number").into(),
    ),
    Feature::level(
        "fun",
        Group::Roles,
        "its relation to its parent",
        Values::RELATION,
        |nominal| nominal.word.relation.into(),
    ),
    Feature::level(
        "afun",
        Group::Roles,
        "its relation to its parent, with the subtype",
        Values::RELATION,
        |nominal| nominal.word.deprel.into(),
    ),
    Feature::level(
        "apos",
        Group::Form,
        "its part of speech",
        Values::UPOS,
        |nominal| nominal.word.upos.into(),
    ),
    Feature::level(
        "asubpos",
        Group::Form,
        "its detailed part of speech",
        Values::Levels("t and the XPOS tag, or the first two letters of a positional one"),
        |nominal| format!("t{}", nominal.detailed_tag()).into(),
    ),
    Feature::level(
        "acase",
        Group::Roles,
        "its case",
        Values::FEATS,
        |nominal| nominal.word.feature("Case").into(),
    ),
    Feature::level(
        "apers",
        Group::Agreement,
        "its person",
        Values::Levels("p and the person, as in p3; pundef for none"),
        |nominal| match nominal.word.feature("Person") {
            "" => "pundef".into(),
            person => format!("p{person}").into(),
        },
    ),
    Feature::level(
        "aposs",
        Group::Form,
        "whether it is possessive",
        Values::FEATS,
        |nominal| nominal.word.feature("Poss").into(),
    ),
    Feature::level(
        "tfa",
        Group::Context,
        "topic if it stands before the head of its clause, else focus",
        Values::CodedLevels(&[("t", "topic"), ("f", "focus")]),
        |nominal| if nominal.is_topic() { "t" } else { "f" }.into(),
    ),
    Feature::level(
        "epar_fun",
        Group::Roles,
        "its parent's own relation",
        Values::RELATION,
        |nominal| nominal.parent().map_or("", |parent| parent.relation).into(),
    ),
    Feature::level(
        "epar_pos",
        Group::Roles,
        "its parent's part of speech",
        Values::UPOS,
        |nominal| nominal.parent().map_or("", |parent| parent.upos).into(),
    ),
    Feature::level(
        "clause_fun",
        Group::Roles,
        "the relation of its clause",
        Values::RELATION,
        |nominal| nominal.syntax.words[nominal.word.clause].relation.into(),
    ),
    Feature::level(
        "prep",
        Group::Roles,
        "its preposition",
        Values::Levels("one of the ten commonest in training, other, or none"),
        |nominal| nominal.preposition().into(),
    ),
    Feature::level(
        "def",
        Group::Form,
        "its definiteness, or its determiner's",
        Values::Levels("as in FEATS; bare for none"),
        |nominal| nominal.definiteness().into(),
    ),
    Feature::flag("subj", Group::Roles, "it is a subject", |nominal| {
        nominal.is_subject()
    }),
    Feature::flag(
        "akt",
        Group::Roles,
        "it is a subject or an object",
        |nominal| nominal.is_core_argument(),
    ),
    Feature::count("depth", Group::Roles, "its depth in the tree", |nominal| {
        nominal.word.depth
    }),
];

impl<'a> Nominal<'a> {
    pub fn parent(&self) -> Option<&'a Word<'a>> {
        self.syntax.parent(self.node)
    }

    pub fn is_subject(&self) -> bool {
        self.word.relation == "nsubj"
    }

    pub fn is_core_argument(&self) -> bool {
        matches!(self.word.relation, "nsubj" | "obj" | "iobj")
    }

    /// Before the head of its clause, where the topic usually stands.
    pub fn is_topic(&self) -> bool {
        self.node < self.word.clause
    }

    pub fn is_coordinated(&self) -> bool {
        self.word.relation == "conj" || self.syntax.child(self.node, "conj").is_some()
    }

    /// Its relation to the lemma of its parent.
    pub fn role(&self) -> Option<Symbol> {
        let parent = self.parent()?;
        Some(parent.lemma_symbol.and_text(self.word.relation))
    }

    /// A positional tag, such as Czech has, gives the detailed part of speech in its first two letters.
    fn detailed_tag(&self) -> &'a str {
        let tag = self.word.xpos;
        tag.get(..2)
            .filter(|_| tag.len() > LONGEST_PLAIN_TAG)
            .unwrap_or(tag)
    }

    fn preposition(&self) -> &'a str {
        match self.syntax.child(self.node, "case") {
            Some(case) if self.prepositions.contains(&case.lemma) => &case.lemma,
            Some(_) => "other",
            None => "none",
        }
    }

    fn definiteness(&self) -> &'a str {
        let words = [self.word]
            .into_iter()
            .chain(self.syntax.child(self.node, "det"));
        let mut values = words.map(|word| word.feature("Definite"));
        values.find(|value| !value.is_empty()).unwrap_or("bare")
    }
}
