//! Grows the unpruned tree, on distinct rows with their counts.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::model::{Node, Test};
use crate::error::Result;
use crate::interrupt;
use crate::learn::Task;
use crate::learn::class_counts::ClassCounts;
use crate::table::binning::cut_between;
use crate::table::inputs::{self, Bound, Input, InputKind};
use crate::table::{Feature, Multiplicities, Patterns};

/// Gains that differ by less are equal.
const TOLERANCE: f64 = 1e-12;
/// The same for totals over all rows, which are larger.
const BITS_TOLERANCE: f64 = 1e-9;
/// Counting fewer rows is not worth handing to another thread.
const ROWS_IN_A_TASK: usize = 5000;

/// A row that stands for all rows with its values and its class.
#[derive(Clone, Copy)]
struct Item {
    row: u32,
    class: u32,
    rows: u64,
}

struct Candidate {
    test: Test,
    gain: f64,
    ratio: f64,
}

struct Grower<'a> {
    inputs: &'a [Input],
    bound: Vec<Bound<'a>>,
    classes: usize,
    /// The count that stands for one row.
    unit: f64,
    min_branch: u64,
}

pub fn grow(
    task: Task,
    multiplicities: &Multiplicities,
    features: &[Feature],
    inputs: &[Input],
    min_branch: u64,
) -> Result<Vec<Node>> {
    let (data, label) = (task.data, task.data.label());
    let patterns = Patterns::of(data, task.train, features).refined(
        &label.codes,
        label.distinct() + 1,
        |code| code,
    );
    let unit = u64::from(multiplicities.unit);
    let items = patterns
        .firsts()
        .iter()
        .zip(multiplicities.sizes(&patterns, task.train));
    let items = items.map(|(&row, rows)| Item {
        row,
        class: label.code(row as usize) - 1,
        rows: rows.into(),
    });
    let grower = Grower {
        inputs,
        bound: inputs::bind(inputs, Feature::sources(features, data))?,
        classes: label.distinct(),
        unit: unit as f64,
        min_branch: min_branch * unit,
    };
    let leaf = |items: &[Item]| {
        let counts = grower.counts(items);
        let best = (0..counts.len())
            .rev()
            .max_by_key(|&class| counts[class])
            .unwrap_or(0);
        let rows: u64 = counts.iter().sum();
        let score = (counts[data.positive_class().unwrap_or(best)] + unit) as f64
            / (rows + 2 * unit) as f64;
        Node {
            label: best as u32,
            rows,
            errors: rows - counts[best],
            score,
            counts: ClassCounts::new(
                counts.len(),
                (0..).zip(counts.iter().map(|&rows| rows as u32)),
            ),
            test: None,
            children: Vec::new(),
        }
    };
    let items: Vec<Item> = items.collect();
    let mut nodes = vec![leaf(&items)];
    let mut waiting = vec![(0, items)];
    while let Some((at, items)) = waiting.pop() {
        interrupt::check()?;
        let Some(test) = (nodes[at].errors > 0)
            .then(|| grower.best_test(&items))
            .flatten()
        else {
            continue;
        };
        nodes[at].test = Some(test);
        for (branch, items) in grower.divide(&items, test) {
            let child = nodes.len();
            nodes[at].children.push((branch, child));
            nodes.push(leaf(&items));
            waiting.push((child, items));
        }
    }
    Ok(nodes)
}

/// The total of the counts times their entropy, in bits.
fn information(counts: &[u64]) -> f64 {
    let weighted = |count: u64| {
        if count < 2 {
            0.0
        } else {
            count as f64 * libm::log2(count as f64)
        }
    };
    counts
        .iter()
        .fold(weighted(counts.iter().sum()), |rest, &count| {
            rest - weighted(count)
        })
}

impl Grower<'_> {
    fn counts(&self, items: &[Item]) -> Vec<u64> {
        let mut counts = vec![0; self.classes];
        items
            .iter()
            .for_each(|item| counts[item.class as usize] += item.rows);
        counts
    }

    fn divide(&self, items: &[Item], test: Test) -> BTreeMap<u32, Vec<Item>> {
        let mut branches: BTreeMap<u32, Vec<Item>> = BTreeMap::new();
        items.iter().for_each(|&item| {
            branches
                .entry(test.branch(&self.bound, item.row))
                .or_default()
                .push(item)
        });
        branches
    }

    /// The highest gain ratio among the tests of at least average gain; of equals, the first.
    fn best_test(&self, items: &[Item]) -> Option<Test> {
        let inputs = (0..self.inputs.len())
            .into_par_iter()
            .with_min_len(1 + ROWS_IN_A_TASK / items.len());
        let candidates: Vec<Candidate> = inputs
            .filter_map(|input| self.candidate(items, input))
            .collect();
        let average = candidates
            .iter()
            .map(|candidate| candidate.gain)
            .sum::<f64>()
            / candidates.len() as f64;
        let good = candidates
            .iter()
            .filter(|candidate| candidate.gain >= average - TOLERANCE);
        good.reduce(|best, next| {
            if next.ratio > best.ratio + TOLERANCE {
                next
            } else {
                best
            }
        })
        .map(|best| best.test)
    }

    fn candidate(&self, items: &[Item], input: usize) -> Option<Candidate> {
        let (cut, charge) = match self.inputs[input].kind {
            InputKind::Levels(_) => (None, 0.0),
            _ => self
                .best_cut(items, &self.bound[input])
                .map(|(cut, cuts)| (Some(cut), libm::log2(cuts as f64)))?,
        };
        let test = Test { input, cut };
        let branches: Vec<Vec<u64>> = self
            .divide(items, test)
            .values()
            .map(|items| self.counts(items))
            .collect();
        let sizes: Vec<u64> = branches.iter().map(|counts| counts.iter().sum()).collect();
        let left = branches
            .iter()
            .map(|counts| information(counts))
            .sum::<f64>();
        let rows = sizes.iter().sum::<u64>() as f64;
        let gain = (information(&self.counts(items)) - left - charge * self.unit) / rows;
        let is_allowed = gain > TOLERANCE
            && sizes
                .iter()
                .filter(|&&size| size >= self.min_branch)
                .count()
                >= 2;
        is_allowed.then(|| Candidate {
            test,
            gain,
            ratio: gain * rows / information(&sizes),
        })
    }

    /// The lowest cut of highest gain, and how many cuts there are.
    fn best_cut(&self, items: &[Item], input: &Bound) -> Option<(f64, usize)> {
        let values = items
            .iter()
            .map(|item| (input.number(item.row as usize), *item));
        let mut values: Vec<(f64, Item)> = values.filter(|(value, _)| !value.is_nan()).collect();
        values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut below, mut above) = (vec![0; self.classes], vec![0; self.classes]);
        values
            .iter()
            .for_each(|(_, item)| above[item.class as usize] += item.rows);
        let (mut best, mut cuts) = (None, 0);
        for pair in values.windows(2) {
            let ((low, item), (high, _)) = (pair[0], pair[1]);
            below[item.class as usize] += item.rows;
            above[item.class as usize] -= item.rows;
            cuts += usize::from(low < high);
            if low < high
                && [&below, &above]
                    .iter()
                    .all(|side| side.iter().sum::<u64>() >= self.min_branch)
            {
                let left = information(&below) + information(&above);
                if best.is_none_or(|(least, _)| left < least - BITS_TOLERANCE * self.unit) {
                    best = Some((left, cut_between(low, high)));
                }
            }
        }
        best.map(|(_, cut)| (cut, cuts))
    }
}
