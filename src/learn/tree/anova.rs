//! Splits for a numeric label, by the sum of squares that they remove.

use super::by_code::{Cell, SumsByCode, add, cells_of, total};
use super::grow::{BestSplit, MIN_BUCKET, Split, Splitter};
use super::model::{Node, Test};
use crate::learn::class_counts::ClassCounts;
use crate::learn::label_scale::LabelScale;
use crate::table::{Dataset, Feature, Multiplicities, RowWeights};

/// The places in a cell of the number of rows, and of the sum of their labels less the node's mean.
const ROWS: usize = 0;
const SUM: usize = 1;

pub struct Anova<'a> {
    data: &'a Dataset,
    features: &'a [Feature],
    multiplicities: &'a Multiplicities,
    by_code: SumsByCode<2>,
}

/// The labels of a node's rows.
struct Spread {
    mean: f64,
    /// Each one's distance from the mean.
    residuals: Vec<f64>,
    weights: RowWeights,
    sum_of_squares: f64,
}

impl Spread {
    fn of(data: &Dataset, multiplicities: &Multiplicities, rows: &[u32]) -> Self {
        let weights = multiplicities
            .by_position(rows)
            .into_iter()
            .map(f64::from)
            .collect();
        let mut residuals = data.numbers_of(rows);
        let mean = LabelScale::weighted(&residuals, &weights).mean;
        residuals.iter_mut().for_each(|label| *label -= mean);
        Self {
            mean,
            sum_of_squares: weights.sum(residuals.iter().map(|residual| residual * residual)),
            residuals,
            weights,
        }
    }
}

pub fn leaf(data: &Dataset, multiplicities: &Multiplicities, rows: &[u32]) -> Node {
    let spread = Spread::of(data, multiplicities, rows);
    Node {
        label: 0,
        rows: multiplicities.total(rows),
        errors: 0,
        risk: spread.sum_of_squares,
        score: spread.mean,
        counts: ClassCounts::default(),
        branch: None,
    }
}

impl<'a> Anova<'a> {
    pub fn new(
        data: &'a Dataset,
        features: &'a [Feature],
        multiplicities: &'a Multiplicities,
    ) -> Self {
        Self {
            data,
            features,
            multiplicities,
            by_code: SumsByCode::default(),
        }
    }
}

impl Splitter for Anova<'_> {
    type Item = u32;
    type Tally = ();

    fn row(row: u32) -> u32 {
        row
    }

    fn class_counts(&self, _: &[u32]) -> Vec<u32> {
        Vec::new()
    }

    fn tally(&self, _: &[u32]) {}

    fn subtract((): &mut (), (): &()) {}

    fn offer_splits(&mut self, rows: &[u32], (): &(), best_split: &mut BestSplit) {
        let Spread {
            residuals,
            weights,
            sum_of_squares: risk,
            ..
        } = Spread::of(self.data, self.multiplicities, rows);
        let least = f64::from(self.multiplicities.of_rows(MIN_BUCKET));
        let amounts = residuals
            .into_iter()
            .enumerate()
            .map(|(at, residual)| [weights.at(at), weights.at(at) * residual]);
        let rows = Vec::from_iter(rows.iter().copied().zip(amounts));
        let mut indexes = 0..;
        for run in self.features.chunk_by(|a, b| a.column == b.column) {
            let column = run[0].source(self.data);
            let of_column = self.by_code.of(column, &rows);
            let all = total(of_column);
            for (feature, index) in run.iter().zip(&mut indexes) {
                let mut cells = cells_of(of_column, all, feature.level);
                let has_levels = !column.is_numeric() && feature.level.is_none();
                if has_levels {
                    let mean = |cell: &Cell<2>| cell.1[SUM] / cell.1[ROWS];
                    cells.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
                }
                let Some(Prefix {
                    in_a,
                    removed,
                    a_is_left,
                }) = best_prefix(&cells, least)
                else {
                    continue;
                };
                let test = || match has_levels {
                    true => Test::levels((0..).zip(&cells).map(|(at, cell)| (cell.0, at < in_a))),
                    false => {
                        Test::between_codes(*feature, column, cells[in_a - 1].0, cells[in_a].0)
                    }
                };
                best_split.offer(removed / risk, || Split {
                    feature: index,
                    test: test(),
                    a_is_left,
                });
            }
        }
    }
}

/// The best division of some cells into the first few and the rest.
struct Prefix {
    in_a: usize,
    /// Of the sum of squares.
    removed: f64,
    a_is_left: bool,
}

/// Either side must have the `least` size.
fn best_prefix(cells: &[Cell<2>], least: f64) -> Option<Prefix> {
    let (all, mut a, mut best) = (total(cells), [0.0; 2], None::<Prefix>);
    let mean = all[SUM] / all[ROWS];
    for (in_a, cell) in (1..).zip(cells) {
        add(&mut a, cell.1);
        let (rows_a, rows_b) = (a[ROWS], all[ROWS] - a[ROWS]);
        if rows_a.min(rows_b) < least {
            continue;
        }
        let excess = a[SUM] - rows_a * mean;
        let removed = excess * excess / rows_a + excess * excess / rows_b;
        if removed > best.as_ref().map_or(0.0, |best| best.removed) {
            best = Some(Prefix {
                in_a,
                removed,
                a_is_left: excess < 0.0,
            });
        }
    }
    best
}
