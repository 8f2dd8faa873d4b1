//! The pairs of Soon, Ng and Lim (2001), with the eleven features that Jia et al. make of their twelve.

use super::analysis::{Agreement, Kind, Profile, Syntax};
use super::declaration::{Declared, Side, Subject};
use super::{Entry, FeatureSet, Group, Pairs, Usage, Values, own};
use crate::coref::corpus::example::Example;

struct Pair<'a> {
    anaphor: &'a Profile<'a>,
    candidate: &'a Profile<'a>,
}

impl Subject for Pair<'static> {
    type Of<'a> = Pair<'a>;
}

type Feature = Declared<Pair<'static>>;

const TRUTH: Values = Values::CodedLevels(&[("0", "no"), ("1", "yes")]);
const WHICH: Values = Values::CodedLevels(&[
    ("0", "neither"),
    ("1", "anaphor"),
    ("2", "candidate"),
    ("3", "both"),
]);
const AGREEMENT: Values =
    Values::CodedLevels(&[("0", "different"), ("1", "same"), ("unknown", "unknown")]);

const FEATURES: [Feature; 11] = [
    Feature::count(
        "sentDist",
        Group::Distance,
        "How many sentences back the candidate is",
        |pair| {
            pair.anaphor
                .word
                .sentence
                .abs_diff(pair.candidate.word.sentence)
        },
    ),
    Feature::level(
        "pair_pronoun",
        Group::Form,
        "Which of the two are personal, possessive or reflexive pronouns",
        WHICH,
        |pair| pair.which(|mention| mention.kind == Kind::Pronoun).into(),
    ),
    Feature::level(
        "pair_definite",
        Group::Form,
        "Which of the two are definite",
        WHICH,
        |pair| pair.which(|mention| mention.definite).into(),
    ),
    Feature::level(
        "pair_demonstrative",
        Group::Form,
        "Which of the two are demonstrative",
        WHICH,
        |pair| pair.which(|mention| mention.demonstrative).into(),
    ),
    Feature::level(
        "stringMatch",
        Group::Strings,
        "The words are the same, less articles, demonstratives and punctuation",
        TRUTH,
        |pair| truth(pair.anaphor.same_string(pair.candidate)).into(),
    ),
    Feature::level(
        "number",
        Group::Agreement,
        "They agree in number; an unknown number agrees",
        TRUTH,
        |pair| truth(pair.anaphor.number_agrees(pair.candidate)).into(),
    ),
    Feature::level(
        "semanticClass",
        Group::Semantics,
        "The entity types that their heads mostly have in training",
        AGREEMENT,
        |pair| agreement(pair.anaphor.class_agreement(pair.candidate)).into(),
    ),
    Feature::level(
        "gender",
        Group::Agreement,
        "Their genders; what has none and is not a person is neuter",
        AGREEMENT,
        |pair| agreement(pair.anaphor.gender_agreement(pair.candidate)).into(),
    ),
    Feature::level(
        "properName",
        Group::Names,
        "Both are proper names",
        TRUTH,
        |pair| truth(!pair.anaphor.name.is_empty() && !pair.candidate.name.is_empty()).into(),
    ),
    Feature::level(
        "alias",
        Group::Names,
        "One name is part of the other, or spells its initials",
        TRUTH,
        |pair| truth(pair.anaphor.is_alias(pair.candidate)).into(),
    ),
    Feature::level(
        "appositive",
        Group::Syntax,
        "The anaphor is in apposition to the candidate",
        TRUTH,
        |pair| truth(pair.anaphor.is_appositive_of(pair.candidate)).into(),
    ),
];

pub const NAMES: [&str; FEATURES.len()] = {
    let mut names = [""; FEATURES.len()];
    let mut at = 0;
    while at < names.len() {
        names[at] = FEATURES[at].name;
        at += 1;
    }
    names
};

impl Pair<'_> {
    fn which(&self, holds: fn(&Profile) -> bool) -> &'static str {
        let code = usize::from(holds(self.anaphor)) + 2 * usize::from(holds(self.candidate));
        ["0", "1", "2", "3"][code]
    }
}

fn truth(holds: bool) -> &'static str {
    if holds { "1" } else { "0" }
}

fn agreement(agreement: Agreement) -> &'static str {
    match agreement {
        Agreement::Unknown => "unknown",
        known => truth(known == Agreement::Yes),
    }
}

pub fn entries() -> Vec<Entry> {
    Side::PAIR.entries(&FEATURES)
}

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

pub fn describe(syntax: &Syntax, mentions: &[Profile], pairs: Vec<(u32, u32)>) -> Pairs {
    let subject = |&(anaphor, candidate): &(u32, u32)| Pair {
        anaphor: &mentions[anaphor as usize],
        candidate: &mentions[candidate as usize],
    };
    let subjects: Vec<Pair> = pairs.iter().map(subject).collect();
    let mut columns = Side::PAIR.columns(&FEATURES, &Usage::all(FeatureSet::Soon), &subjects);
    columns.extend(own::columns(
        syntax,
        mentions.iter().map(|mention| mention.head),
        &pairs,
    ));
    Pairs { pairs, columns }
}
