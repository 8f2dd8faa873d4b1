//! What a mention's own words are like.

use super::{Feature, InText, Section, Single};
use crate::coref::analysis::{GENDER_NAMES, NUMBER_NAMES, PERSON_NAMES, Symbol};
use crate::coref::features::rich::meaning::ending;
use crate::coref::features::{Group, Values};

pub const SECTION: Section<InText> = Section {
    features: FEATURES,
    words: WORDS,
};

const FEATURES: &[Feature] = &[
    Feature::level(
        "kind",
        Group::Form,
        "its type of expression",
        Values::Levels(
            "zero, pronoun (personal, possessive or reflexive), other_pronoun, name, noun, clause, other",
        ),
        |own| own.kind().into(),
    ),
    Feature::level(
        "pronoun",
        Group::Form,
        "which pronoun it is",
        Values::Levels("a lemma; undef for what is no pronoun"),
        |own| {
            if own.core.is_pronominal() {
                own.core.word.lemma.as_str()
            } else {
                ""
            }
            .into()
        },
    ),
    Feature::level(
        "pos",
        Group::Form,
        "its head's part of speech",
        Values::UPOS,
        |own| own.core.word.upos.into(),
    ),
    Feature::level(
        "determination",
        Group::Form,
        "how it is determined",
        Values::Levels("demonstrative, definite, possessed, indefinite, quantified, bare"),
        |own| own.determination().into(),
    ),
    Feature::level(
        "pron_type",
        Group::Form,
        "its head's PronType",
        Values::FEATS,
        |own| own.core.word.feature("PronType").into(),
    ),
    Feature::code(
        "number",
        Group::Agreement,
        "its number; a coordination is plural",
        NUMBER_NAMES,
        |own| own.core.number.into(),
    ),
    Feature::code(
        "gender",
        Group::Agreement,
        "the gender of its head, or of a title such as Mrs",
        GENDER_NAMES,
        |own| own.core.gender.into(),
    ),
    Feature::code(
        "person",
        Group::Agreement,
        "its person",
        PERSON_NAMES,
        |own| own.core.person.into(),
    ),
    Feature::flag("reflexive", Group::Form, "it is reflexive", |own| {
        own.core.word.has("Reflex", "Yes")
    }),
    Feature::flag(
        "capitalised",
        Group::Names,
        "its head starts with a capital",
        |own| {
            own.syntax
                .text
                .form(own.core.head)
                .starts_with(char::is_uppercase)
        },
    ),
    Feature::count(
        "length",
        Group::Modification,
        "how many words it has",
        |own| own.core.span.size(),
    ),
    Feature::count(
        "modifiers",
        Group::Modification,
        "how many content words depend on its head",
        |own| own.mention.modifiers.size(),
    ),
    Feature::count(
        "proper_words",
        Group::Names,
        "how many proper nouns it has",
        |own| own.mention.proper.size(),
    ),
    Feature::flag(
        "coordinated",
        Group::Modification,
        "it is a coordination",
        |own| own.core.coordinated,
    ),
    Feature::flag(
        "has_clause",
        Group::Modification,
        "a clause modifies its head",
        |own| own.has_dependent("acl"),
    ),
    Feature::flag(
        "has_nmod",
        Group::Modification,
        "a noun phrase modifies its head",
        |own| own.has_dependent("nmod"),
    ),
    Feature::flag(
        "has_number",
        Group::Modification,
        "a numeral modifies its head",
        |own| own.has_dependent("nummod"),
    ),
    Feature::flag(
        "has_adjective",
        Group::Modification,
        "an adjective modifies its head",
        |own| own.has_dependent("amod"),
    ),
];

const WORDS: &[Single] = &[
    Single::new("head", "A pronoun's form", &["*_pronoun"], |own| {
        own.core
            .is_pronominal()
            .then_some(own.core.word.form_symbol)
    }),
    Single::new(
        "head",
        "The lemma of any other head",
        &["*_familiarity"],
        |own| (!own.core.is_pronominal()).then_some(own.core.word.lemma_symbol),
    ),
    Single::new(
        "ending",
        "The last three letters of the head's lemma",
        &["*_familiarity", "*_pronoun"],
        |own| Some(Symbol::of(ending(&own.core.word.lemma))),
    ),
    Single::new(
        "xpos",
        "The head's XPOS tag",
        &["*_pos", "*_number", "*_gender"],
        |own| Some(Symbol::of(own.core.word.xpos)),
    ),
    Single::new(
        "case",
        "The head's case and animacy",
        &["*_relation", "*_gender"],
        |own| {
            let [case, animacy] = ["Case", "Animacy"].map(|name| own.core.word.feature(name));
            Some(Symbol::of(case).and_text(animacy))
        },
    ),
    Single::new(
        "first",
        "The lemma of a mention's first word",
        &["*_familiarity", "*_pronoun", "*_determination"],
        |own| Some(own.syntax.words[own.core.span.first()].lemma_symbol),
    ),
    Single::new(
        "before_head",
        "The lemma before the head",
        &["*_familiarity", "*_modifiers", "*_determination"],
        |own| {
            let node = own
                .core
                .head
                .checked_sub(1)
                .filter(|&node| own.core.span.contains(node));
            Some(node.map_or(Symbol::default(), |node| {
                own.syntax.words[node].lemma_symbol
            }))
        },
    ),
];

impl InText<'_> {
    fn kind(&self) -> &'static str {
        self.core.kind_name(self.syntax)
    }

    fn determination(&self) -> &'static str {
        match self.core.determiner {
            _ if self.core.demonstrative => "demonstrative",
            _ if self.core.definite => "definite",
            _ if self.mention.possessor.is_some() => "possessed",
            Some(determiner) if determiner.has("PronType", "Art") => "indefinite",
            Some(_) => "quantified",
            None => "bare",
        }
    }

    /// Whether a word of the mention depends on its head by this relation.
    fn has_dependent(&self, relation: &str) -> bool {
        let is_one = |&child: &usize| {
            self.syntax.words[child].relation == relation && self.core.span.contains(child)
        };
        self.core.word.children.iter().any(is_one)
    }
}
