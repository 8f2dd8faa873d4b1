//! Held-out documents whose words largely stand in a training document.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::coref::Document;

/// Texts are compared by their runs of so many words. Stock phrases are shorter.
const SHINGLE: usize = 20;
/// A score is no estimate if leaked documents hold more than this share of its words.
const LARGE_SHARE: f64 = 0.1;

/// One hash for each run of words, in any letter case. A short document has one run.
fn shingles(document: &Document) -> Vec<u64> {
    let (text, hasher) = (&document.text, FixedState::default());
    let word = |node| hasher.hash_one(text.form(node).to_lowercase());
    let words = Vec::from_iter(text.words().map(word));
    let runs = words.windows(SHINGLE.min(words.len()).max(1));
    runs.map(|run| hasher.hash_one(run)).collect()
}

pub struct Leak<'a> {
    pub held_out: &'a Document,
    /// The first training document that it repeats.
    pub trained: &'a Document,
}

impl std::fmt::Display for Leak<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (held_out, trained) = (&self.held_out.id, &self.trained.id);
        write!(
            out,
            "'{held_out}' has largely the same words as the training document '{trained}'"
        )
    }
}

/// The held-out documents of which more than half the runs of words stand in training documents.
pub fn leaks<'a>(train: &[&'a Document], held_out: &[&'a Document]) -> Vec<Leak<'a>> {
    let held_out_shingles = Vec::from_iter(held_out.iter().map(|document| shingles(document)));
    let mut sources: HashMap<u64, Option<&Document>> = held_out_shingles
        .iter()
        .flatten()
        .map(|&run| (run, None))
        .collect();
    for &document in train.iter().filter(|_| !held_out_shingles.is_empty()) {
        for run in shingles(document) {
            if let Some(source) = sources.get_mut(&run) {
                source.get_or_insert(document);
            }
        }
    }
    let leak = |(&held_out, runs): (&&'a Document, &Vec<u64>)| {
        let found = Vec::from_iter(runs.iter().filter_map(|run| sources[run]));
        (2 * found.len() > runs.len()).then(|| Leak {
            held_out,
            trained: found[0],
        })
    };
    held_out
        .iter()
        .zip(&held_out_shingles)
        .filter_map(leak)
        .collect()
}

/// For each document, the first of its group. A document joins those in which more than half its runs of words stand.
pub fn copy_groups(documents: &[&Document]) -> Vec<usize> {
    let all_runs = Vec::from_iter(documents.iter().map(|document| shingles(document)));
    // The first and the last document that has each run.
    let mut owners: HashMap<u64, [usize; 2]> = HashMap::default();
    for (at, runs) in all_runs.iter().enumerate() {
        for &run in runs {
            owners.entry(run).or_insert([at; 2])[1] = at;
        }
    }
    let mut groups = Vec::from_iter(0..documents.len());
    let first_of = |groups: &[usize], mut at: usize| {
        while groups[at] != at {
            at = groups[at];
        }
        at
    };
    for (at, runs) in all_runs.iter().enumerate() {
        let other = |run| owners[run].into_iter().find(|&owner| owner != at);
        let others = Vec::from_iter(runs.iter().filter_map(other));
        for &other in others.iter().filter(|_| 2 * others.len() > runs.len()) {
            let (one, other) = (first_of(&groups, at), first_of(&groups, other));
            groups[one.max(other)] = one.min(other);
        }
    }
    (0..groups.len()).map(|at| first_of(&groups, at)).collect()
}

/// Whether these leaks among the `held_out` documents are enough to spoil their score.
pub fn are_large(leaks: &[Leak], held_out: &[&Document]) -> bool {
    let words = |document: &Document| document.text.words().count() as f64;
    let leaked: f64 = leaks.iter().map(|leak| words(leak.held_out)).sum();
    leaked > LARGE_SHARE * held_out.iter().map(|document| words(document)).sum::<f64>()
}
