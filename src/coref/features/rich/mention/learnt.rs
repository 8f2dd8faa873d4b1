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
        |mention| {
            let types = mention.interpretation.knowledge.types();
            mention.meaning.likeliest.map_or("", |at| &types[at]).into()
        },
    ),
    Feature::share(
        "type_share",
        Group::Semantics,
        "the probability of that type",
        |mention| {
            mention
                .meaning
                .likeliest
                .map_or(0.0, |at| mention.meaning.types[at])
        },
    ),
    Feature::level(
        "usual_pronoun",
        Group::Semantics,
        "the pronouns that most often refer to its head in training",
        Values::Levels("masc, fem, common (either of those), neut, plural; undef for none"),
        |mention| {
            let classes = mention.meaning.pronouns.into_iter().zip(PRONOUN_CLASSES);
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
        |mention| mention.meaning.familiarity as usize,
    ),
    Feature::share(
        "first_use_refers",
        Group::Lexical,
        "how often such a head refers back when it is first used",
        |mention| mention.meaning.habits[0],
    ),
    Feature::share(
        "repeated_use_refers",
        Group::Lexical,
        "how often such a head, repeated, refers to its last use",
        |mention| mention.meaning.habits[1],
    ),
];
