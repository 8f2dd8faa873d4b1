//! The rankings by mutual information. Every criterion is a sum of joint entropies, in nats.

use rayon::prelude::*;

use super::counting::{Anchor, Variable};
use super::{Method, rounded, sorted};
use crate::error::Result;
use crate::interrupt;
use crate::simd::Simd;
use crate::table::binning::{equal_frequency, interval};
use crate::table::{Codes, Column, Dataset, Feature, Multiplicities, Patterns};

/// A numeric label is cut into this many bins even if the features are not cut.
const BINS_OF_A_LABEL: usize = 10;
/// n·ln n is looked up for counts below this.
const TABULATED: usize = 4096;
/// Counting fewer rows is not worth handing to another thread.
const ROWS_IN_A_TASK: usize = 200_000;
/// Starting on a column costs as much as counting so many rows.
const COLUMN_OVERHEAD: usize = 500;

/// A column and the features that read it. One count of the column serves all of its indicators.
struct Source {
    variable: Variable,
    /// The index of its first feature.
    start: usize,
    /// For each feature, `None` or the value that it indicates, which may be past the last if it never occurs.
    levels: Vec<Option<usize>>,
}

/// The features and the label as discrete variables over the ranked rows.
pub struct InformationRanker {
    sources: Vec<Source>,
    label: Variable,
    features: usize,
    positions: Vec<u32>,
    /// By position, or nothing.
    multiplicities: Vec<u32>,
    /// Their sum, or the number of rows.
    total: u32,
    n_ln_n: Vec<f64>,
    simd: Simd,
}

impl InformationRanker {
    pub fn new(
        data: &Dataset,
        rows: &[u32],
        features: &[Feature],
        bins: Option<usize>,
        simd: Simd,
    ) -> Self {
        let weights = Multiplicities::new(data, rows);
        let runs = features
            .par_chunk_by(|a, b| a.column == b.column)
            .map(|run| {
                let (variable, by_code) =
                    discretise(run[0].source(data), rows, &weights, bins, simd);
                let levels = run
                    .iter()
                    .map(|feature| feature.level.map(|code| by_code[code as usize] as usize))
                    .collect();
                Source {
                    variable,
                    start: features.partition_point(|feature| feature.column < run[0].column),
                    levels,
                }
            });
        let label = discretise(
            data.label(),
            rows,
            &weights,
            bins.or(Some(BINS_OF_A_LABEL)),
            simd,
        )
        .0;
        Self {
            sources: runs.collect(),
            label: Variable::new(label.values.into_dense(), label.counts, simd),
            features: features.len(),
            positions: (0..rows.len() as u32).collect(),
            multiplicities: weights.by_position(rows),
            total: weights.total(rows),
            n_ln_n: (0..TABULATED.min(rows.len() + 1) as u32)
                .map(n_ln_n)
                .collect(),
            simd,
        }
    }

    pub fn rank(&self, method: Method, top: usize) -> Result<Vec<(usize, f64)>> {
        let mut taken = vec![false; self.features];
        let constant = self.variable(&Patterns::new(&self.positions));
        let (entropies, class) = (
            self.joint_entropies(&constant, &taken),
            self.entropy(&self.label),
        );
        let with_class = self.joint_entropies(&self.label, &taken);
        let relevance: Vec<f64> = (0..self.features)
            .map(|x| (entropies[x] + class - with_class[x]).max(0.0))
            .collect();
        if method == Method::Mi {
            return Ok(sorted(relevance, top));
        }
        let mut running = match method {
            Method::Cmim => relevance.clone(),
            Method::Jmim => vec![f64::INFINITY; self.features],
            _ => vec![0.0; self.features],
        };
        let mut order: Vec<(usize, f64)> = Vec::new();
        while order.len() < top {
            interrupt::check()?;
            if let Some(&(last, _)) = order.last() {
                self.update(method, last, &entropies, &relevance, &taken, &mut running);
            }
            let score = |x: usize| match method {
                _ if order.is_empty() => relevance[x],
                Method::Mrmr => relevance[x] - running[x] / order.len() as f64,
                _ => running[x],
            };
            let left = (0..self.features).filter(|&x| !taken[x]);
            let best = left
                .clone()
                .min_by_key(|&x| -rounded(score(x)))
                .expect("top is at most the features");
            if rounded(score(best)) <= 0
                && (order.is_empty() || matches!(method, Method::Cmim | Method::Jmim))
            {
                order.extend(left.take(top - order.len()).map(|x| (x, 0.0)));
                break;
            }
            order.push((best, score(best)));
            taken[best] = true;
        }
        Ok(order)
    }

    /// Brings each remaining feature's sum or minimum up to date with the feature just taken.
    fn update(
        &self,
        method: Method,
        last: usize,
        marginal: &[f64],
        relevance: &[f64],
        taken: &[bool],
        running: &mut [f64],
    ) {
        let patterns = self.patterns(last);
        let pair = self.joint_entropies(&self.variable(&patterns), taken);
        if method == Method::Mrmr {
            running
                .iter_mut()
                .enumerate()
                .for_each(|(x, sum)| *sum += marginal[x] + marginal[last] - pair[x]);
            return;
        }
        let with_class =
            patterns.refined(&self.label.values, self.label.counts.len(), |class| class);
        let (triple, class) = (
            self.joint_entropies(&self.variable(&with_class), taken),
            self.entropy(&self.label),
        );
        for x in (0..self.features).filter(|&x| !taken[x]) {
            let joint = pair[x] + class - triple[x];
            running[x] = match method {
                Method::Disr => running[x] + joint / triple[x],
                Method::Jmim => running[x].min(joint),
                Method::Cmim => running[x].min(joint - relevance[last]),
                _ => running[x] + joint,
            };
        }
    }

    fn patterns(&self, feature: usize) -> Patterns<'_> {
        let source = &self.sources[self
            .sources
            .partition_point(|source| source.start <= feature)
            - 1];
        let (all, variable) = (Patterns::new(&self.positions), &source.variable);
        let values = variable.values.to_dense();
        match source.levels[feature - source.start] {
            Some(level) => all.refined(&values, 2, |value| u32::from(value as usize == level)),
            None => all.refined(&values, variable.counts.len(), |value| value),
        }
    }

    fn variable(&self, patterns: &Patterns) -> Variable {
        let values = Codes::collect(patterns.len() as u32, patterns.ids().iter().copied());
        Variable::new(values, patterns.sizes(), self.simd)
    }

    #[inline]
    fn term(&self, count: u32) -> f64 {
        self.n_ln_n
            .get(count as usize)
            .copied()
            .unwrap_or_else(|| n_ln_n(count))
    }

    fn entropy(&self, variable: &Variable) -> f64 {
        let rows = self.total;
        (self.term(rows)
            - variable
                .totals(&self.multiplicities)
                .iter()
                .map(|&count| self.term(count))
                .sum::<f64>())
            / f64::from(rows)
    }

    /// H(X, anchor) for each feature X. The entries of features that are taken mean nothing.
    fn joint_entropies(&self, anchor: &Variable, taken: &[bool]) -> Vec<f64> {
        let (rows, alone) = (f64::from(self.total), self.entropy(anchor));
        let (all, totals) = (self.term(self.total), anchor.totals(&self.multiplicities));
        let anchor = &Anchor {
            variable: anchor,
            multiplicities: &self.multiplicities,
            totals: &totals,
        };
        let (mut entropies, mut work) = (
            vec![0.0; self.features],
            Vec::with_capacity(self.sources.len()),
        );
        let mut rest = &mut entropies[..];
        for source in &self.sources {
            let of_source;
            (of_source, rest) = rest.split_at_mut(source.levels.len());
            if taken[source.start..][..of_source.len()].contains(&false) {
                work.push((source, of_source));
            }
        }
        work.into_par_iter()
            .with_min_len(1 + ROWS_IN_A_TASK / (self.positions.len() + COLUMN_OVERHEAD))
            .for_each(|(source, entropies)| {
                let indicated = source.levels.iter().any(Option::is_some);
                // An indicator splits each of the anchor's counts in two. This is what that adds to their sum of n·ln n.
                let mut changes = vec![
                    0.0;
                    if indicated {
                        source.variable.counts.len()
                    } else {
                        0
                    }
                ];
                let mut whole = 0.0;
                source
                    .variable
                    .cells_with(anchor, self.simd, |value, other, cell| {
                        let term = self.term(cell);
                        whole += term;
                        if indicated {
                            changes[value] += term + self.term(anchor.totals[other] - cell)
                                - self.term(anchor.totals[other]);
                        }
                    });
                for (entropy, level) in entropies.iter_mut().zip(&source.levels) {
                    *entropy = match *level {
                        Some(value) => alone - changes.get(value).unwrap_or(&0.0) / rows,
                        None => (all - whole) / rows,
                    };
                }
            });
        entropies
    }
}

fn n_ln_n(count: u32) -> f64 {
    if count == 0 {
        0.0
    } else {
        f64::from(count) * libm::log(f64::from(count))
    }
}

/// A column as a variable, in which missing is a value of its own, and the value of each code that occurs.
fn discretise(
    column: &Column,
    rows: &[u32],
    weights: &Multiplicities,
    bins: Option<usize>,
    simd: Simd,
) -> (Variable, Vec<u32>) {
    let codes = column.codes.select(rows);
    let by_code = codes.counts(column.distinct());
    let cuts = bins
        .filter(|_| column.is_numeric())
        .map(|bins| match weights.is_empty() {
            true => equal_frequency(column, &by_code, bins),
            false => equal_frequency(column, &weights.counts(column, rows), bins),
        });
    let (mut values, mut counts, mut previous) = (vec![u32::MAX; by_code.len()], Vec::new(), None);
    for code in (0..by_code.len()).filter(|&code| by_code[code] > 0) {
        let category = match &cuts {
            Some(cuts) if code > 0 => 1 + interval(cuts, column.numbers()[code - 1]),
            _ => code,
        };
        if previous.replace(category) != Some(category) {
            counts.push(0);
        }
        let value = counts.len() - 1;
        counts[value] += by_code[code];
        values[code] = value as u32;
    }
    let codes = codes.mapped_within(counts.len() as u32, &values);
    (Variable::new(codes, counts, simd), values)
}
