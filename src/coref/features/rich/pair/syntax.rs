//! How two mentions stand in their trees.

use super::{Feature, InText, Pair, Section, Single};
use crate::coref::features::Group;
use crate::coref::features::analysis::Symbol;

/// The most steps in the tree, and the most words between two mentions, that are spelt out as one value.
const LONGEST_PATH: usize = 4;
const LONGEST_JOINER: usize = 2;

pub const SECTION: Section<Pair> = Section {
    features: FEATURES,
    words: WORDS,
};

const FEATURES: &[Feature] = &[
    Feature::code(
        "encloses",
        Group::Syntax,
        "Whether the candidate lies around the anaphor",
        &["no", "with another head", "with the same head"],
        |pair| {
            let (anaphor, other) = (pair.anaphor.core, pair.candidate.core);
            match other.span.encloses(anaphor.span) {
                true => 1 + usize::from(anaphor.head == other.head),
                false => 0,
            }
        },
    ),
    Feature::flag(
        "appositive",
        Group::Syntax,
        "The anaphor is in apposition to the candidate",
        |pair| pair.anaphor.core.is_appositive_of(pair.candidate.core),
    ),
    Feature::flag(
        "predicative",
        Group::Syntax,
        "A copula joins them",
        |pair| {
            let (anaphor, other) = (pair.anaphor.core, pair.candidate.core);
            anaphor.is_predicate_of(other) || other.is_predicate_of(anaphor)
        },
    ),
    Feature::flag(
        "siblings",
        Group::Syntax,
        "Their heads have the same parent",
        |pair| {
            pair.anaphor
                .core
                .word
                .is_sibling_of(pair.candidate.core.word)
        },
    ),
    Feature::flag(
        "same_clause",
        Group::Syntax,
        "They are in one clause",
        |pair| pair.anaphor.syntax.parsed && pair.gap(|mention| mention.core.word.clause) == 0,
    ),
    Feature::flag(
        "same_relation",
        Group::Roles,
        "Their heads have the same relation",
        |pair| {
            pair.anaphor.syntax.parsed
                && pair.anaphor.core.word.relation == pair.candidate.core.word.relation
        },
    ),
    Feature::flag(
        "same_governor",
        Group::Roles,
        "Their parents have the same lemma",
        |pair| {
            governor(pair.anaphor).is_some() && governor(pair.anaphor) == governor(pair.candidate)
        },
    ),
    Feature::flag(
        "head_is_governor",
        Group::Roles,
        "The anaphor's head has the lemma of the candidate's parent",
        |pair| governor(pair.candidate) == Some(pair.anaphor.core.word.lemma_symbol),
    ),
    Feature::flag(
        "same_word_before",
        Group::Context,
        "The same lemma comes before each",
        |pair| pair.have_same_lemma_at(|mention| mention.core.span.first().wrapping_sub(1)),
    ),
    Feature::flag(
        "same_word_after",
        Group::Context,
        "The same lemma comes after each",
        |pair| pair.have_same_lemma_at(|mention| mention.core.span.last() + 1),
    ),
    Feature::count(
        "steps_from_anaph",
        Group::Syntax,
        "The steps from the anaphor up to the lowest word above both; 0 across sentences",
        |pair| pair.steps[0],
    ),
    Feature::count(
        "steps_from_cand",
        Group::Syntax,
        "The steps from the candidate up to that word",
        |pair| pair.steps[1],
    ),
];

const WORDS: &[Single] = &[
    Single::new(
        "path",
        "The relations on a short path from one head to the other",
        &[
            "steps_from_anaph",
            "steps_from_cand",
            "anaph_relation",
            "cand_relation",
        ],
        |pair| {
            let [up, other] = pair.steps;
            let is_short = (1..=LONGEST_PATH).contains(&(up + other));
            is_short.then(|| relations(pair.anaphor, up).and(relations(pair.candidate, other)))
        },
    ),
    Single::new(
        "joiner",
        "The one or two words that lie between two mentions",
        &["word_dist", "same_word_before", "same_word_after"],
        |pair| pair.joiner(),
    ),
];

/// The steps from each head up to the lowest word above both.
pub fn steps(mention: &InText, other: &InText) -> Option<[usize; 2]> {
    if mention.core.word.sentence != other.core.word.sentence {
        return None;
    }
    let from_other = |node| {
        mention
            .syntax
            .ancestry(other.core.head)
            .position(|above| above == node)
    };
    let mut ancestry = mention.syntax.ancestry(mention.core.head).enumerate();
    ancestry.find_map(|(steps, node)| Some([steps, from_other(node)?]))
}

fn governor(mention: &InText) -> Option<Symbol> {
    Some(mention.parent()?.lemma_symbol)
}

/// Those of the first steps up from the head.
fn relations(mention: &InText, steps: usize) -> Symbol {
    let nodes = mention.syntax.ancestry(mention.core.head).take(steps);
    Symbol::sequence(nodes.map(|node| Symbol::of(mention.syntax.words[node].relation)))
        .unwrap_or_default()
}

impl Pair<'_> {
    fn have_same_lemma_at(&self, node: impl Fn(&InText) -> usize) -> bool {
        let lemma = |mention: &InText| Some(mention.syntax.words.get(node(mention))?.lemma_symbol);
        lemma(self.anaphor) == lemma(self.candidate)
    }

    /// Function words stand for themselves, and others for their part of speech.
    fn joiner(&self) -> Option<Symbol> {
        let gap = self.candidate.core.span.last() + 1..self.anaphor.core.span.first();
        if gap.len() > LONGEST_JOINER {
            return None;
        }
        let words = gap.map(|node| &self.anaphor.syntax.words[node]);
        Symbol::sequence(words.map(|word| match word.upos {
            "PUNCT" | "CCONJ" | "AUX" | "ADP" => word.lemma_symbol,
            upos => Symbol::of(upos),
        }))
    }
}
