//! What the training documents say of a mention's head.

use super::{Feature, InText, Section};
use crate::coref::features::rich::meaning::PRONOUN_CLASSES;
use crate::coref::features::{Group, Values};

pub const SECTION: Section<InText> = Section {
    features: FEATURES,
    words: &[],
};

const FEATURES: &[Feature] = &[
    Feature::level(
        "type",
        Group::Semantics,
        "its likeliest entity type",
        Values::Levels("a type of the training corpus; undef if it marks none"),
        |own| {
            let types = own.reading.knowledge.types();
            own.meaning.likeliest.map_or("", |at| &types[at]).into()
        },
    ),
    Feature::share(
        "type_share",
        Group::Semantics,
        "the probability of that type",
        |own| {
            own.meaning
                .likeliest
                .map_or(0.0, |at| own.meaning.types[at])
        },
    ),
    Feature::level(
        "usual_pronoun",
        Group::Semantics,
        "the pronouns that most often refer to its head in training",
        Values::Levels("masc, fem, common (either of those), neut, plural; undef for none"),
        |own| {
            let classes = own.meaning.pronouns.into_iter().zip(PRONOUN_CLASSES);
            let usual = classes
                .filter(|&(votes, _)| votes > 0)
                .max_by_key(|&(votes, _)| votes);
            usual.map_or("", |(_, class)| class).into()
        },
    ),
    Feature::count(
        "familiarity",
        Group::Lexical,
        "in how many training documents its lemma heads a mention",
        |own| own.meaning.familiarity as usize,
    ),
    Feature::share(
        "first_use_refers",
        Group::Lexical,
        "how often such a head refers back when it is first used",
        |own| own.meaning.habits[0],
    ),
    Feature::share(
        "repeated_use_refers",
        Group::Lexical,
        "how often such a head, repeated, refers to its last use",
        |own| own.meaning.habits[1],
    ),
];
