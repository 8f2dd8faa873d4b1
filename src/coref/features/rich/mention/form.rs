//! What a mention's own words are like.

use super::{Feature, InText, Section, Single};
use crate::coref::features::analysis::{GENDER_NAMES, NUMBER_NAMES, PERSON_NAMES, Symbol};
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
        |mention| mention.kind().into(),
    ),
    Feature::level(
        "pronoun",
        Group::Form,
        "which pronoun it is",
        Values::Levels("a lemma; undef for what is no pronoun"),
        |mention| {
            if mention.core.is_pronominal() {
                mention.core.word.lemma.as_str()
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
        |mention| mention.core.word.upos.into(),
    ),
    Feature::level(
        "determination",
        Group::Form,
        "how it is determined",
        Values::Levels("demonstrative, definite, possessed, indefinite, quantified, bare"),
        |mention| mention.determination().into(),
    ),
    Feature::level(
        "pron_type",
        Group::Form,
        "its head's PronType",
        Values::FEATS,
        |mention| mention.core.word.feature("PronType").into(),
    ),
    Feature::code(
        "number",
        Group::Agreement,
        "its number; a coordination is plural",
        NUMBER_NAMES,
        |mention| mention.core.number.into(),
    ),
    Feature::code(
        "gender",
        Group::Agreement,
        "the gender of its head, or of a title such as Mrs",
        GENDER_NAMES,
        |mention| mention.core.gender.into(),
    ),
    Feature::code(
        "person",
        Group::Agreement,
        "its person",
        PERSON_NAMES,
        |mention| mention.core.person.into(),
    ),
    Feature::flag("reflexive", Group::Form, "it is reflexive", |mention| {
        mention.core.word.has("Reflex", "Yes")
    }),
    Feature::flag(
        "capitalised",
        Group::Names,
        "its head starts with a capital",
        |mention| {
            mention
                .syntax
                .text
                .form(mention.core.head)
                .starts_with(char::is_uppercase)
        },
    ),
    Feature::count(
        "length",
        Group::Modification,
        "how many words it has",
        |mention| mention.core.span.size(),
    ),
    Feature::count(
        "modifiers",
        Group::Modification,
        "how many content words depend on its head",
        |mention| mention.mention.modifiers.size(),
    ),
    Feature::count(
        "proper_words",
        Group::Names,
        "how many proper nouns it has",
        |mention| mention.mention.proper.size(),
    ),
    Feature::flag(
        "coordinated",
        Group::Modification,
        "it is a coordination",
        |mention| mention.core.coordinated,
    ),
    Feature::flag(
        "has_clause",
        Group::Modification,
        "a clause modifies its head",
        |mention| mention.has_dependent("acl"),
    ),
    Feature::flag(
        "has_nmod",
        Group::Modification,
        "a noun phrase modifies its head",
        |mention| mention.has_dependent("nmod"),
    ),
    Feature::flag(
        "has_number",
        Group::Modification,
        "a numeral modifies its head",
        |mention| mention.has_dependent("nummod"),
    ),
    Feature::flag(
        "has_adjective",
        Group::Modification,
        "an adjective modifies its head",
        |mention| mention.has_dependent("amod"),
    ),
];

const WORDS: &[Single] = &[
    Single::new("head", "A pronoun's form", &["*_pronoun"], |mention| {
        mention
            .core
            .is_pronominal()
            .then_some(mention.core.word.form_symbol)
    }),
    Single::new(
        "head",
        "The lemma of any other head",
        &["*_familiarity"],
        |mention| (!mention.core.is_pronominal()).then_some(mention.core.word.lemma_symbol),
    ),
    Single::new(
        "ending",
        "The last three letters of the head's lemma",
        &["*_familiarity", "*_pronoun"],
        |mention| Some(Symbol::of(ending(&mention.core.word.lemma))),
    ),
    Single::new(
        "xpos",
        "The head's XPOS tag",
        &["*_pos", "*_number", "*_gender"],
        |mention| Some(Symbol::of(mention.core.word.xpos)),
    ),
    Single::new(
        "case",
        "The head's case and animacy",
        &["*_relation", "*_gender"],
        |mention| {
            let [case, animacy] = ["Case", "Animacy"].map(|name| mention.core.word.feature(name));
            Some(Symbol::of(case).and_text(animacy))
        },
    ),
    Single::new(
        "first",
        "The lemma of a mention's first word",
        &["*_familiarity", "*_pronoun", "*_determination"],
        |mention| Some(mention.syntax.words[mention.core.span.first()].lemma_symbol),
    ),
    Single::new(
        "before_head",
        "The lemma before the head",
        &["*_familiarity", "*_modifiers", "*_determination"],
        |mention| {
            let node = mention
                .core
                .head
                .checked_sub(1)
                .filter(|&node| mention.core.span.contains(node));
            Some(node.map_or(Symbol::default(), |node| {
                mention.syntax.words[node].lemma_symbol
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
