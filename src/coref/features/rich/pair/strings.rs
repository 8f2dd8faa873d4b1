//! How the words of two mentions compare.

use super::{Feature, Pair, Section};
use crate::coref::features::Group;
use crate::coref::features::analysis::Agreement;
use crate::coref::features::rich::word_set::SetRelation;

pub const SECTION: Section<Pair> = Section {
    features: FEATURES,
    words: &[],
};

const FEATURES: &[Feature] = &[
    Feature::flag(
        "exact_match",
        Group::Strings,
        "All their words are the same",
        |pair| pair.anaphor.mention.exact == pair.candidate.mention.exact,
    ),
    Feature::flag(
        "string_match",
        Group::Strings,
        "Their words are the same, less articles, demonstratives and punctuation",
        |pair| pair.anaphor.core.same_string(pair.candidate.core),
    ),
    Feature::code(
        "head_match",
        Group::Strings,
        "In what their heads are the same",
        &["nothing", "lemma or form", "lemma and form"],
        |pair| {
            let (anaphor, other) = (pair.anaphor.core, pair.candidate.core);
            usize::from(anaphor.same_head(other))
                + usize::from(anaphor.word.form_symbol == other.word.form_symbol)
        },
    ),
    Feature::flag(
        "head_in_cand",
        Group::Strings,
        "The anaphor's head is among the candidate's content words",
        |pair| {
            pair.candidate
                .mention
                .content
                .has(pair.anaphor.core.word.lemma_symbol)
        },
    ),
    Feature::flag(
        "head_in_anaph",
        Group::Strings,
        "The candidate's head is among the anaphor's content words",
        |pair| {
            pair.anaphor
                .mention
                .content
                .has(pair.candidate.core.word.lemma_symbol)
        },
    ),
    Feature::flag(
        "head_compound",
        Group::Strings,
        "One head ends in the other, as lifeboat does in boat",
        |pair| {
            let (anaphor, other) = (
                &pair.anaphor.core.word.lemma,
                &pair.candidate.core.word.lemma,
            );
            pair.has_no_pronoun()
                && (is_compound_of(anaphor, other) || is_compound_of(other, anaphor))
        },
    ),
    Feature::share(
        "head_spelling",
        Group::Strings,
        "How many of their three-letter sequences the heads share; 0 with a pronoun",
        |pair| {
            let (anaphor, other) = (
                &pair.anaphor.mention.trigrams,
                &pair.candidate.mention.trigrams,
            );
            match pair.has_no_pronoun() {
                true => {
                    (2 * anaphor.shared_with(other)) as f32
                        / (anaphor.size() + other.size()).max(1) as f32
                }
                false => 0.0,
            }
        },
    ),
    Feature::count(
        "shared_words",
        Group::Strings,
        "How many content words they share",
        |pair| pair.shared_words,
    ),
    Feature::count(
        "new_words",
        Group::Strings,
        "How many content words the anaphor adds, if they share any",
        |pair| pair.unshared(pair.anaphor.mention.content.size()),
    ),
    Feature::count(
        "dropped_words",
        Group::Strings,
        "How many content words the anaphor drops, if they share any",
        |pair| pair.unshared(pair.candidate.mention.content.size()),
    ),
    Feature::code(
        "modifier_match",
        Group::Modification,
        "The content words that depend on each head",
        SetRelation::NAMES,
        |pair| {
            SetRelation::of(
                &pair.anaphor.mention.modifiers,
                &pair.candidate.mention.modifiers,
            ) as usize
        },
    ),
    Feature::code(
        "proper_match",
        Group::Names,
        "The proper nouns in each",
        SetRelation::NAMES,
        |pair| {
            SetRelation::of(&pair.anaphor.mention.proper, &pair.candidate.mention.proper) as usize
        },
    ),
    Feature::code(
        "numeral_match",
        Group::Modification,
        "The numerals and ordinals in each",
        SetRelation::NAMES,
        |pair| {
            SetRelation::of(
                &pair.anaphor.mention.numbers,
                &pair.candidate.mention.numbers,
            ) as usize
        },
    ),
    Feature::code(
        "possessor_match",
        Group::Modification,
        "The lemmas of their possessors",
        Agreement::NAMES,
        |pair| pair.equality(|mention| Some(mention.mention.possessor?.lemma_symbol)),
    ),
    Feature::code(
        "determiner_match",
        Group::Form,
        "The lemmas of their determiners",
        Agreement::NAMES,
        |pair| pair.equality(|mention| Some(mention.core.determiner?.lemma_symbol)),
    ),
    Feature::flag(
        "alias",
        Group::Names,
        "One name is part of the other, or spells its initials",
        |pair| pair.anaphor.core.is_alias(pair.candidate.core),
    ),
    Feature::flag(
        "acronym",
        Group::Names,
        "One name spells the other's initials",
        |pair| {
            let (anaphor, other) = (pair.anaphor.core, pair.candidate.core);
            anaphor.is_acronym_of(other) || other.is_acronym_of(anaphor)
        },
    ),
];

fn is_compound_of(longer: &str, shorter: &str) -> bool {
    shorter.len() > 2 && longer.len() > shorter.len() && longer.ends_with(shorter)
}

impl Pair<'_> {
    fn unshared(&self, words: usize) -> usize {
        match self.shared_words {
            0 => 0,
            shared => words - shared,
        }
    }
}
