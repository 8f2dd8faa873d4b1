//! What lies between two mentions, and around them.

use super::{Feature, InText, Pair, Section};
use crate::coref::features::Group;
use crate::coref::features::analysis::{Agreement, Symbol};
use crate::coref::features::rich::discourse::LOOKED_BETWEEN;

pub const SECTION: Section<Pair> = Section {
    features: FEATURES,
    words: &[],
};

const FEATURES: &[Feature] = &[
    Feature::count(
        "mention_dist",
        Group::Distance,
        "How many mentions back the candidate is",
        |pair| pair.gap(|mention| mention.at),
    ),
    Feature::count(
        "sent_dist",
        Group::Distance,
        "How many sentences back the candidate is",
        |pair| pair.gap(|mention| mention.core.word.sentence),
    ),
    Feature::count(
        "word_dist",
        Group::Distance,
        "How many words back the candidate ends",
        |pair| {
            pair.anaphor
                .core
                .span
                .first()
                .saturating_sub(pair.candidate.core.span.last())
        },
    ),
    Feature::count(
        "paragraph_dist",
        Group::Distance,
        "How many paragraphs back the candidate is",
        |pair| pair.gap(|mention| mention.mention.setting.paragraph),
    ),
    Feature::count(
        "rivals_between",
        Group::Agreement,
        "How many mentions between them agree with the anaphor, of the closest 30",
        |pair| pair.count_between(pair.anaphor.mention.rivals.all),
    ),
    Feature::count(
        "subjects_between",
        Group::Agreement,
        "How many of those rivals are subjects",
        |pair| pair.count_between(pair.anaphor.mention.rivals.subjects),
    ),
    Feature::count(
        "head_rank",
        Group::Strings,
        "Among mentions with the anaphor's head, how many back the candidate is; 0 if it has another",
        |pair| match pair.anaphor.core.same_head(pair.candidate.core) {
            true => pair.gap(|mention| mention.mention.same_head.earlier),
            false => 0,
        },
    ),
    Feature::count(
        "string_rank",
        Group::Strings,
        "Among mentions with the anaphor's words, how many back the candidate is; 0 if it has others",
        |pair| match pair.anaphor.core.same_string(pair.candidate.core) {
            true => pair.gap(|mention| mention.mention.same_string.earlier),
            false => 0,
        },
    ),
    Feature::flag(
        "cand_repeated",
        Group::Strings,
        "The candidate's head recurs within 30 mentions, and before the anaphor",
        |pair| {
            let is_soon =
                |next: usize| next < pair.anaphor.at && next <= pair.candidate.at + LOOKED_BETWEEN;
            pair.candidate.mention.same_head.next.is_some_and(is_soon)
        },
    ),
    Feature::code(
        "inner_head_match",
        Group::Modification,
        "The heads of the first mention inside each",
        Agreement::NAMES,
        |pair| pair.equality(inner_head),
    ),
    Feature::code(
        "outer_head_match",
        Group::Modification,
        "The heads of the mention around each",
        Agreement::NAMES,
        |pair| pair.equality(|mention| Some(mention.outer()?.core.word.lemma_symbol)),
    ),
    Feature::count(
        "shared_context",
        Group::Context,
        "How many nouns and verbs their sentences share",
        |pair| {
            let topics = &pair.anaphor.interpretation.discourse.topics;
            topics[pair.anaphor.core.word.sentence]
                .shared_with(&topics[pair.candidate.core.word.sentence])
        },
    ),
];

/// The first mention inside another is mostly its possessor or its first modifier.
fn inner_head(mention: &InText) -> Option<Symbol> {
    let next = mention
        .interpretation
        .discourse
        .mentions
        .get(mention.at + 1)?;
    (next.outer == Some(mention.at)).then_some(next.core.word.lemma_symbol)
}

impl Pair<'_> {
    /// How many of the anaphor's rivals come after the candidate.
    fn count_between(&self, rivals: u32) -> usize {
        let between = (self.anaphor.at - self.candidate.at - 1).min(LOOKED_BETWEEN);
        (rivals & ((1 << between) - 1)).count_ones() as usize
    }
}
