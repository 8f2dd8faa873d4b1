//! The pairs of Soon, Ng and Lim (2001), with the eleven features that Jia et al. make of their twelve.

use super::rows::{Columns, FeatureSink, Pairs};
use crate::coref::analysis::{Agreement, Kind, Profile};
use crate::coref::example::Example;

pub const NAMES: [&str; 11] = [
    "sentDist",
    "pair_pronoun",
    "pair_definite",
    "pair_demonstrative",
    "stringMatch",
    "number",
    "semanticClass",
    "gender",
    "properName",
    "alias",
    "appositive",
];

/// The most negative pairs of one anaphor, which keeps a very long document linear.
const MAX_NEGATIVES: usize = 1000;

/// For each mention with an antecedent: the mentions in between, and the closest antecedent.
pub fn training_pairs(example: &Example) -> Vec<(u32, u32)> {
    let anaphors = example
        .antecedents()
        .into_iter()
        .enumerate()
        .filter_map(|(at, closest)| Some((at, closest?)));
    let pairs = anaphors.flat_map(|(anaphor, closest)| {
        let candidates = (closest + 1..anaphor)
            .rev()
            .take(MAX_NEGATIVES)
            .chain([closest]);
        candidates.map(move |candidate| (anaphor as u32, candidate as u32))
    });
    pairs.collect()
}

/// Each mention with each of the `window` mentions before it.
pub fn all_pairs(mentions: usize, window: usize) -> Vec<(u32, u32)> {
    let before = |anaphor: u32| {
        (0..anaphor)
            .rev()
            .take(window)
            .map(move |candidate| (anaphor, candidate))
    };
    (0..mentions as u32).flat_map(before).collect()
}

pub fn describe(mentions: &[Profile], pairs: Vec<(u32, u32)>) -> Pairs {
    let columns = Columns::of(&pairs, |&(anaphor, candidate), row| {
        let (j, i) = (&mentions[anaphor as usize], &mentions[candidate as usize]);
        let which = |holds: fn(&Profile) -> bool| {
            ["0", "1", "2", "3"][usize::from(holds(j)) + 2 * usize::from(holds(i))]
        };
        let truth = |holds: bool| if holds { "1" } else { "0" };
        let agreement = |agreement| match agreement {
            Agreement::Unknown => "unknown",
            known => truth(known == Agreement::Yes),
        };
        row.count("sentDist", j.word.sentence.abs_diff(i.word.sentence));
        row.level(
            "pair_pronoun",
            which(|mention| mention.kind == Kind::Pronoun),
        );
        row.level("pair_definite", which(|mention| mention.definite));
        row.level("pair_demonstrative", which(|mention| mention.demonstrative));
        row.level("stringMatch", truth(j.same_string(i)));
        row.level("number", truth(j.number_agrees(i)));
        row.level("semanticClass", agreement(j.class_agreement(i)));
        row.level("gender", agreement(j.gender_agreement(i)));
        row.level(
            "properName",
            truth(!j.name.is_empty() && !i.name.is_empty()),
        );
        row.level("alias", truth(j.is_alias(i)));
        row.level("appositive", truth(j.is_appositive_of(i)));
    });
    Pairs { pairs, columns }
}
