//! The properties of a mention, and the tests on two mentions, that all systems share.

use super::{Knowledge, Symbol, Syntax, Word};
use crate::coref::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Personal, possessive or reflexive.
    Pronoun,
    OtherPronoun,
    Name,
    Noun,
    Clause,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    Unknown,
    Yes,
    No,
}

impl Agreement {
    /// By the variants' numbers.
    pub const NAMES: &[&str] = &["unknown", "same", "different"];

    pub fn of(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    /// Of two sets of values, held as bits.
    pub fn between(a: u8, b: u8) -> Self {
        if a == 0 || b == 0 {
            Self::Unknown
        } else {
            Self::of(a & b != 0)
        }
    }
}

pub const MASCULINE: u8 = 1;
pub const FEMININE: u8 = 2;
pub const COMMON: u8 = MASCULINE | FEMININE;
pub const NEUTER: u8 = 4;
const SINGULAR: u8 = 1;
const PLURAL: u8 = 2;
pub const FIRST_PERSON: u8 = 1;
pub const SECOND_PERSON: u8 = 2;
const THIRD_PERSON: u8 = 4;

/// The names of the sets of those bits.
pub const NUMBER_NAMES: &[&str] = &["unknown", "singular", "plural", "singular or plural"];
pub const GENDER_NAMES: &[&str] = &[
    "unknown",
    "masculine",
    "feminine",
    "common",
    "neuter",
    "masculine or neuter",
    "feminine or neuter",
    "any",
];
pub const PERSON_NAMES: &[&str] = &[
    "unknown",
    "first",
    "second",
    "first or second",
    "third",
    "first or third",
    "second or third",
    "any",
];

const TITLES: [(u8, &[&str]); 2] = [
    (
        MASCULINE,
        &[
            "mr", "sir", "lord", "king", "prince", "monsieur", "meneer", "pan", "herr",
        ],
    ),
    (
        FEMININE,
        &[
            "mrs", "ms", "miss", "lady", "queen", "princess", "madame", "mevrouw", "paní", "fru",
        ],
    ),
];

/// The longest name that is compared word by word.
const NAME_WORDS: usize = 12;

pub struct Profile<'a> {
    pub span: &'a Span,
    pub head: usize,
    pub word: &'a Word<'a>,
    pub kind: Kind,
    /// The words, less articles, demonstratives, punctuation and possessive 's. `None` if none is left.
    pub string: Option<Symbol>,
    /// For a name: the forms of the head and its `flat` and `compound` words, and their initials.
    pub name: Vec<Symbol>,
    pub initials: Option<Symbol>,
    /// Those words run together, as a speaker's name may be written.
    pub whole_name: Symbol,
    pub determiner: Option<&'a Word<'a>>,
    pub definite: bool,
    pub demonstrative: bool,
    pub coordinated: bool,
    /// Whether the head is the predicate of a copula that lies outside the mention.
    pub predicate: bool,
    /// Sets of values, empty where unknown. The gender is that of the head or of a title.
    pub number: u8,
    pub gender: u8,
    pub person: u8,
    pub class: Option<&'a str>,
}

fn bits(values: &str, bit: impl Fn(&str) -> u8) -> u8 {
    values.split(',').fold(0, |all, value| all | bit(value))
}

impl<'a> Profile<'a> {
    pub fn new(syntax: &'a Syntax<'a>, span: &'a Span, knowledge: Knowledge<'a>) -> Self {
        let head = syntax.head(span);
        let word = &syntax.words[head];
        let inner = || {
            word.children
                .iter()
                .filter(|&&child| span.contains(child))
                .map(|&child| &syntax.words[child])
        };
        let is_determiner = |word: &Word| {
            if syntax.parsed {
                word.relation == "det"
            } else {
                word.upos == "DET"
            }
        };
        let determiner = match syntax.parsed {
            true => inner().find(|child| is_determiner(child)),
            false => Some(&syntax.words[span.first()])
                .filter(|first| span.first() != head && is_determiner(first)),
        };
        let kind = match word.upos {
            _ if word.is_personal_pronoun() => Kind::Pronoun,
            _ if inner().any(|child| matches!(child.relation, "cop" | "nsubj")) => Kind::Clause,
            "PRON" | "DET" => Kind::OtherPronoun,
            "PROPN" => Kind::Name,
            "NOUN" => Kind::Noun,
            "VERB" | "AUX" => Kind::Clause,
            _ => Kind::Other,
        };
        let counts = |dependent: &&Word| {
            let is_article = is_determiner(dependent)
                && (dependent.has("PronType", "Art") || dependent.has("PronType", "Dem"));
            let is_genitive = dependent.upos == "PART"
                && ["'s", "’s", "'", "’"].contains(&dependent.form.as_str());
            !is_article && !is_genitive && dependent.upos != "PUNCT"
        };
        let words = || span.nodes().map(|node| &syntax.words[node]);
        let name = if word.upos == "PROPN" {
            name_words(syntax, span, head)
        } else {
            Vec::new()
        };
        let initials: String = name
            .iter()
            .filter_map(|word| word.form.chars().next())
            .collect();
        let coordinated = inner().any(|child| child.relation == "conj");
        let number = bits(word.referent_feature("Number"), |value| match value {
            "Sing" => SINGULAR,
            "Plur" | "Ptan" | "Dual" => PLURAL,
            _ => 0,
        });
        let gender = bits(word.referent_feature("Gender"), |value| match value {
            "Masc" => MASCULINE,
            "Fem" => FEMININE,
            "Com" => COMMON,
            "Neut" => NEUTER,
            _ => 0,
        });
        let first_form = syntax.words[span.first()].form.trim_end_matches('.');
        let title = TITLES
            .iter()
            .find(|(_, titles)| word.upos == "PROPN" && titles.contains(&first_form));
        Self {
            span,
            head,
            word,
            kind,
            string: Symbol::sequence(words().filter(counts).map(|word| word.form_symbol)),
            initials: (name.len() > 1).then(|| Symbol::of(&initials)),
            whole_name: Symbol::of(
                &name
                    .iter()
                    .map(|word| word.form.as_str())
                    .collect::<String>(),
            ),
            name: name
                .iter()
                .map(|word| Symbol::of(&word.form.replace('.', "")))
                .collect(),
            determiner,
            definite: determiner.is_some_and(|determiner| determiner.has("Definite", "Def"))
                || word.is_noun() && word.has("Definite", "Def"),
            demonstrative: determiner
                .into_iter()
                .chain([word])
                .any(|word| word.has("PronType", "Dem")),
            coordinated,
            predicate: kind != Kind::Clause && syntax.child(head, "cop").is_some(),
            number: if coordinated { PLURAL } else { number },
            gender: if gender == 0 {
                title.map_or(0, |title| title.0)
            } else {
                gender
            },
            person: bits(word.feature("Person"), |value| match value {
                "1" => FIRST_PERSON,
                "2" => SECOND_PERSON,
                "3" => THIRD_PERSON,
                _ => 0,
            }),
            class: knowledge.class(word.lemma_symbol),
        }
    }

    pub fn all(syntax: &'a Syntax<'a>, spans: &'a [Span], knowledge: Knowledge<'a>) -> Vec<Self> {
        spans
            .iter()
            .map(|span| Self::new(syntax, span, knowledge))
            .collect()
    }

    /// Its kind as features and breakdowns name it, which sets a zero apart.
    pub fn kind_name(&self, syntax: &Syntax) -> &'static str {
        match self.kind {
            _ if syntax.text.is_empty_node(self.head) => "zero",
            Kind::Pronoun => "pronoun",
            Kind::OtherPronoun => "other_pronoun",
            Kind::Name => "name",
            Kind::Noun => "noun",
            Kind::Clause => "clause",
            Kind::Other => "other",
        }
    }

    pub fn is_pronominal(&self) -> bool {
        matches!(self.kind, Kind::Pronoun | Kind::OtherPronoun)
    }

    /// Whether it is in the first or second person.
    pub fn is_participant(&self) -> bool {
        self.kind == Kind::Pronoun && self.person & (FIRST_PERSON | SECOND_PERSON) != 0
    }

    pub fn is_plural(&self) -> bool {
        self.number == PLURAL
    }

    pub fn same_string(&self, other: &Self) -> bool {
        self.string.is_some() && self.string == other.string
    }

    pub fn same_head(&self, other: &Self) -> bool {
        self.word.lemma_symbol == other.word.lemma_symbol
    }

    /// A missing value agrees.
    pub fn number_agrees(&self, other: &Self) -> bool {
        Agreement::between(self.number, other.number) != Agreement::No
    }

    /// What has no gender of its own and is not a person is neuter.
    pub fn gender_agreement(&self, other: &Self) -> Agreement {
        let [first, other] = [self, other].map(|mention| match mention.class {
            Some(class)
                if mention.gender == 0 && !["person", "per", "PER", "PERSON"].contains(&class) =>
            {
                NEUTER
            }
            _ => mention.gender,
        });
        Agreement::between(first, other)
    }

    pub fn class_agreement(&self, other: &Self) -> Agreement {
        match (self.class, other.class) {
            (Some(first), Some(other)) => Agreement::of(first == other),
            _ if self.same_head(other) => Agreement::Yes,
            _ => Agreement::Unknown,
        }
    }

    pub fn is_acronym_of(&self, other: &Self) -> bool {
        other
            .initials
            .is_some_and(|initials| self.name == [initials])
    }

    /// One name is part of the other, or spells its initials.
    pub fn is_alias(&self, other: &Self) -> bool {
        let shortens = |a: &Self, b: &Self| {
            a.name.iter().all(|word| b.name.contains(word)) || a.is_acronym_of(b)
        };
        !self.name.is_empty()
            && !other.name.is_empty()
            && (shortens(self, other) || shortens(other, self))
    }

    pub fn is_appositive_of(&self, other: &Self) -> bool {
        self.word.relation == "appos" && self.word.parent == Some(other.head)
    }

    pub fn is_predicate_of(&self, other: &Self) -> bool {
        self.predicate && other.word.relation == "nsubj" && other.word.parent == Some(self.head)
    }
}

fn name_words<'a>(syntax: &'a Syntax<'a>, span: &Span, head: usize) -> Vec<&'a Word<'a>> {
    let is_part = |node: usize| match syntax.parsed {
        true => {
            let joins = |node: &usize| {
                *node == head || matches!(syntax.words[*node].relation, "flat" | "compound")
            };
            syntax
                .ancestry(node)
                .take_while(joins)
                .any(|above| above == head)
        }
        false => node <= head && syntax.words[node].upos == "PROPN",
    };
    span.nodes()
        .filter(|&node| is_part(node))
        .take(NAME_WORDS)
        .map(|node| &syntax.words[node])
        .collect()
}
