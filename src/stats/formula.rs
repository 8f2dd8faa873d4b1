//! Each metric as a function of sums over rows. One formula then gives both its value and its bootstrap.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bootstrap::{Score, Statistic};
use super::curves::{area_under_roc, average_precision, ladder_places};
use super::{Basis, Metric, Scored, ScoredClasses, TALLY_WIDTH, mean, tally_places};
use crate::table::RowWeights;

/// Gives a function the places that one row adds to, and how much it adds for each unit of its weight.
type Terms<'a> = dyn Fn(usize, &mut dyn FnMut(usize, f64)) + 'a;

/// A spread that is this small a part of its own squares is only rounding.
const ROUNDING: f64 = 1e-12;
/// AUC needs this share of a class's rows, or of the others, in folds that have both. Pooling is no remedy: a model
/// that was trained without a row scores that row's class lower, so under leave-one-out a blind model would get 0.
const LEAST_SHARE_FOR_AUC: f64 = 0.5;

pub struct Formula<'a> {
    width: usize,
    terms: Box<Terms<'a>>,
    /// It is NaN where the metric is undefined.
    score: Box<Score>,
}

impl<'a> Formula<'a> {
    /// `None` if the predictions lack what the metric needs.
    pub fn of(scored: &'a Scored, metric: Metric) -> Option<Self> {
        match (scored, metric.basis()) {
            (Scored::Numbers(pairs, _), Basis::Numbers) => Some(Self::of_errors(pairs, metric)),
            (Scored::Classes(of_classes), Basis::Counts) if of_classes.has_answers() => {
                Some(Self::of_counts(of_classes, metric))
            }
            (Scored::Classes(of_classes), Basis::Order) => Self::of_order(of_classes, metric),
            (Scored::Classes(of_classes), Basis::Probabilities)
                if of_classes.has_probabilities() =>
            {
                Some(Self::of_losses(of_classes, metric))
            }
            _ => None,
        }
    }

    pub fn value(&self, rows: usize, weights: &RowWeights) -> Option<f64> {
        let mut sums = vec![0.0; self.width];
        for row in 0..rows {
            let weight = weights.at(row);
            (self.terms)(row, &mut |place, amount| sums[place] += weight * amount);
        }
        Some((self.score)(&sums)).filter(|value| !value.is_nan())
    }

    pub fn over(self, units: &[Vec<u32>], weights: &RowWeights) -> Statistic {
        let sums_of = |unit: &Vec<u32>| {
            let mut sums: BTreeMap<u32, f64> = BTreeMap::new();
            for &row in unit {
                let weight = weights.at(row as usize);
                let mut add = |place: usize, amount: f64| {
                    *sums.entry(place as u32).or_default() += weight * amount
                };
                (self.terms)(row as usize, &mut add);
            }
            sums.into_iter().collect()
        };
        Statistic {
            width: self.width,
            units: units.iter().map(sums_of).collect(),
            strata: Vec::new(),
            score: self.score,
        }
    }

    /// A formula in which each row adds to each of a few sums.
    fn of_sums<const N: usize>(
        terms: impl Fn(usize) -> [f64; N] + 'a,
        score: impl Fn([f64; N]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self {
            width: N,
            terms: Box::new(move |row, add| {
                for (place, amount) in terms(row).into_iter().enumerate() {
                    add(place, amount);
                }
            }),
            score: Box::new(move |sums| score(std::array::from_fn(|place| sums[place]))),
        }
    }

    fn of_counts(scored: &'a ScoredClasses, metric: Metric) -> Self {
        let positive = scored.positive;
        Self {
            width: TALLY_WIDTH * scored.classes,
            terms: Box::new(|row, add| {
                for place in tally_places(scored.gold[row] as usize, scored.predicted[row] as usize)
                {
                    add(place, 1.0);
                }
            }),
            score: Box::new(move |tally| metric.of(tally, positive)),
        }
    }

    fn of_errors(pairs: &'a [(f64, f64)], metric: Metric) -> Self {
        // Squares of labels that lie far from zero would cancel, so they are measured from one of them.
        let origin = pairs.first().map_or(0.0, |&(gold, _)| gold);
        let terms = move |row: usize| {
            let (gold, predicted) = pairs[row];
            let (error, offset) = (predicted - gold, gold - origin);
            [1.0, error.abs(), error * error, offset, offset * offset]
        };
        Self::of_sums(terms, move |[rows, absolute, squared, offsets, squares]| {
            let spread = squares - offsets * offsets / rows;
            match metric {
                Metric::Mae => absolute / rows,
                Metric::Rmse => (squared / rows).sqrt(),
                _ if spread <= ROUNDING * squares => f64::from(squared == 0.0),
                _ => 1.0 - squared / spread,
            }
        })
    }

    fn of_losses(scored: &'a ScoredClasses, metric: Metric) -> Self {
        let loss = move |row| match metric {
            Metric::LogLoss => scored.surprise(row),
            _ => scored.squared_error(row),
        };
        Self::of_sums(move |row| [1.0, loss(row)], |[rows, losses]| losses / rows)
    }

    /// Each class has a ladder in each fold, since the scores of different models do not share a scale.
    ///
    /// Where a fold lacks a class or has no other, AUC comes from the other folds. Precision depends on the rows that
    /// this would leave out, so average precision pools the folds.
    fn of_order(scored: &'a ScoredClasses, metric: Metric) -> Option<Self> {
        let fold_of = |row: usize| scored.folds.get(row).copied().unwrap_or(0);
        let mut rows = Vec::from_iter(0..scored.gold.len());
        rows.sort_by_key(|&row| fold_of(row));
        let folds = Vec::from_iter(rows.chunk_by(|&a, &b| fold_of(a) == fold_of(b)));

        // For each class, the place of each row, and its ladders.
        let (mut places, mut ladders, mut width) = (Vec::new(), Vec::<Vec<Range<usize>>>::new(), 0);
        let mut is_complete = true;
        for (class, scores) in scored.contests() {
            let is_own = |row: usize| scored.gold[row] == class;
            let share = share_in_mixed_folds(&folds, is_own);
            is_complete &= share == [1.0; 2];
            let parts = match metric {
                Metric::Auc if share.iter().all(|&share| share < LEAST_SHARE_FOR_AUC) => {
                    return None;
                }
                Metric::PrAuc if share != [1.0; 2] => &[&rows[..]],
                _ => &folds[..],
            };
            let (mut of_rows, mut of_class) = (vec![0; rows.len()], Vec::new());
            for part in parts {
                let scores = Vec::from_iter(part.iter().map(|&row| scores[row]));
                let (within, length) = ladder_places(&scores, |at| is_own(part[at]));
                for (&row, place) in part.iter().zip(within) {
                    of_rows[row] = width as u32 + place;
                }
                of_class.push(width..width + length);
                width += length;
            }
            places.push(of_rows);
            ladders.push(of_class);
        }
        // The score is then exactly the mean of the folds' own.
        if is_complete {
            let of_fold = |fold: usize| {
                ladders
                    .iter()
                    .map(|of_class| of_class[fold].clone())
                    .collect()
            };
            ladders = (0..folds.len()).map(of_fold).collect();
        }
        let area = match metric {
            Metric::Auc => area_under_roc,
            _ => average_precision,
        };
        let score = move |sums: &[f64]| {
            let mean_area = |ladders: &Vec<Range<usize>>| {
                let areas = ladders
                    .iter()
                    .filter_map(|ladder| area(&sums[ladder.clone()]));
                Some(mean(&Vec::from_iter(areas))).filter(|area| !area.is_nan())
            };
            mean(&Vec::from_iter(ladders.iter().filter_map(mean_area)))
        };
        Some(Self {
            width,
            terms: Box::new(move |row, add| {
                for of_class in &places {
                    add(of_class[row] as usize, 1.0);
                }
            }),
            score: Box::new(score),
        })
    }
}

/// The shares of the other rows and of a class's own that lie in folds which have both.
fn share_in_mixed_folds(folds: &[&[usize]], is_own: impl Fn(usize) -> bool) -> [f64; 2] {
    let (mut mixed, mut all) = ([0; 2], [0; 2]);
    for fold in folds {
        let positives = fold.iter().filter(|&&row| is_own(row)).count();
        let counts = [fold.len() - positives, positives];
        for side in 0..2 {
            all[side] += counts[side];
            mixed[side] += if counts.contains(&0) { 0 } else { counts[side] };
        }
    }
    [0, 1].map(|side| mixed[side] as f64 / all[side].max(1) as f64)
}

/// These need [`ScoredClasses::has_probabilities`].
impl ScoredClasses {
    fn probability_of_gold(&self, row: usize) -> f64 {
        let gold = self.gold[row] as usize;
        match self.is_binary() {
            true if Some(gold) == self.positive => self.scores[row],
            true => 1.0 - self.scores[row],
            false => self
                .probabilities
                .row(row)
                .get(gold)
                .copied()
                .unwrap_or(0.0),
        }
    }

    /// One row's part of the log loss.
    pub fn surprise(&self, row: usize) -> f64 {
        -libm::log(
            self.probability_of_gold(row)
                .clamp(f64::EPSILON, 1.0 - f64::EPSILON),
        )
    }

    /// One row's part of the Brier score. Of two classes only one counts, since the other's error is the same.
    pub fn squared_error(&self, row: usize) -> f64 {
        let of_gold = self.probability_of_gold(row);
        let missed = (1.0 - of_gold) * (1.0 - of_gold);
        if self.classes <= 2 {
            return missed;
        }
        let squares: f64 = self
            .probabilities
            .row(row)
            .iter()
            .map(|probability| probability * probability)
            .sum();
        missed + (squares - of_gold * of_gold)
    }
}
