//! Reducts and LEM2 as textbooks give them, row by row. Tests hold the fast versions to these; benchmarks race them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::table::{Dataset, Split};

pub struct Rows {
    /// Each training row's codes.
    pub values: Vec<Vec<u32>>,
    pub classes: Vec<u32>,
}

/// An attribute and a code.
pub type Pair = (usize, u32);

impl Rows {
    pub fn new(data: &Dataset) -> Self {
        let (rows, features) = (data.labelled_rows(Split::Train), data.features());
        let values = |&row: &u32| {
            features
                .iter()
                .map(|feature| feature.source(data).code(row as usize))
                .collect()
        };
        Self {
            values: rows.iter().map(values).collect(),
            classes: data.classes_of(&rows),
        }
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.classes.len()
    }

    /// The attributes on which two rows differ, as bits.
    fn cell(&self, a: usize, b: usize) -> u64 {
        self.values[a]
            .iter()
            .zip(&self.values[b])
            .enumerate()
            .map(|(at, (a, b))| u64::from(a != b) << at)
            .sum()
    }

    /// For each row, whether all rows that agree with it on `attributes` have its class.
    pub fn positive_region(&self, attributes: u64) -> Vec<bool> {
        let agrees = |a: usize, b: usize| {
            self.classes[a] == self.classes[b] || self.cell(a, b) & attributes != 0
        };
        self.all()
            .map(|a| self.all().all(|b| agrees(a, b)))
            .collect()
    }

    /// The prime implicants of the discernibility function, as bits.
    pub fn all_reducts(&self) -> Vec<u64> {
        let certain = self.positive_region(u64::MAX);
        let decision = |row: usize| certain[row].then_some(self.classes[row]);
        let pairs = self.all().flat_map(|a| (0..a).map(move |b| (a, b)));
        let mut cells = BTreeSet::new();
        for (a, b) in pairs.filter(|&(a, b)| decision(a) != decision(b)) {
            cells.insert((self.cell(a, b).count_ones(), self.cell(a, b)));
        }
        let mut sets = vec![0u64];
        for (_, cell) in cells {
            let extensions = |set: u64| {
                (0..64)
                    .filter(move |bit| cell >> bit & 1 == 1)
                    .map(move |bit| set | 1 << bit)
            };
            let grown: BTreeSet<u64> = sets
                .iter()
                .flat_map(|&set| {
                    if set & cell != 0 {
                        vec![set]
                    } else {
                        extensions(set).collect()
                    }
                })
                .collect();
            sets = grown
                .iter()
                .copied()
                .filter(|&set| grown.iter().all(|&other| other == set || other & !set != 0))
                .collect();
        }
        sets
    }

    pub fn matches(&self, rule: &[Pair]) -> Vec<usize> {
        self.all()
            .filter(|&row| {
                rule.iter()
                    .all(|&(at, value)| self.values[row][at] == value)
            })
            .collect()
    }

    /// The rules for the rows marked in `concept`.
    pub fn lem2(&self, concept: &[bool]) -> Vec<Vec<Pair>> {
        let pairs: BTreeSet<Pair> = self
            .values
            .iter()
            .flat_map(|row| row.iter().copied().enumerate())
            .collect();
        let blocks: Vec<(Pair, BTreeSet<usize>)> = pairs
            .into_iter()
            .map(|pair| (pair, self.matches(&[pair]).into_iter().collect()))
            .collect();
        let fits = |rule: &[Pair]| {
            !rule.is_empty() && self.matches(rule).into_iter().all(|row| concept[row])
        };
        let mut left: BTreeSet<usize> = self.all().filter(|&row| concept[row]).collect();
        let mut rules: Vec<(Vec<Pair>, Vec<usize>)> = Vec::new();
        while !left.is_empty() {
            let (mut rule, mut goal) = (Vec::new(), left.clone());
            while !fits(&rule) {
                let unused = blocks.iter().filter(|(pair, _)| !rule.contains(pair));
                let best = unused.min_by_key(|(_, rows)| {
                    (Reverse(rows.intersection(&goal).count()), rows.len())
                });
                let (pair, rows) = best.expect("a concept is a union of blocks");
                rule.push(*pair);
                goal = &goal & rows;
            }
            for pair in rule.clone() {
                let shorter: Vec<Pair> = rule
                    .iter()
                    .copied()
                    .filter(|&other| other != pair)
                    .collect();
                rule = if fits(&shorter) { shorter } else { rule };
            }
            let rows = self.matches(&rule);
            left.retain(|row| rows.binary_search(row).is_err());
            rules.push((rule, rows));
        }
        for (rule, rows) in rules.clone() {
            let covered = |row: &usize| {
                rules
                    .iter()
                    .any(|other| other.0 != rule && other.1.binary_search(row).is_ok())
            };
            if rows.iter().all(covered) {
                rules.retain(|other| other.0 != rule);
            }
        }
        rules.into_iter().map(|(rule, _)| rule).collect()
    }
}
