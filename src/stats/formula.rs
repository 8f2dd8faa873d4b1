//! Each metric as a function of sums over rows. One formula then gives both its value and its bootstrap.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bootstrap::{Score, Statistic};
use super::curves::{area_under_roc, average_precision, ladder_places};
use super::{Basis, Metric, Scored, ScoredClasses, TALLY_WIDTH, mean, tally_places};

/// Gives a function the places that one row adds to, and how much it adds.
type Terms<'a> = dyn Fn(usize, &mut dyn FnMut(usize, f64)) + 'a;

/// A spread that is this small a part of its own squares is only rounding.
const ROUNDING: f64 = 1e-12;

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
            (Scored::Numbers(pairs), Basis::Numbers) => Some(Self::of_errors(pairs, metric)),
            (Scored::Classes(own), Basis::Counts) => Some(Self::of_counts(own, metric)),
            (Scored::Classes(own), Basis::Order) => {
                let by_fold = Self::of_order(own, metric, &own.folds);
                match own.folds.is_empty() || by_fold.value(own.gold.len()).is_some() {
                    true => Some(by_fold),
                    false => Some(Self::of_order(own, metric, &[])),
                }
            }
            (Scored::Classes(own), Basis::Probabilities) if own.has_probabilities() => {
                Some(Self::of_losses(own, metric))
            }
            _ => None,
        }
    }

    pub fn value(&self, rows: usize) -> Option<f64> {
        let mut sums = vec![0.0; self.width];
        for row in 0..rows {
            (self.terms)(row, &mut |place, amount| sums[place] += amount);
        }
        Some((self.score)(&sums)).filter(|value| !value.is_nan())
    }

    pub fn over(self, units: &[Vec<u32>]) -> Statistic {
        let sums_of = |unit: &Vec<u32>| {
            let mut sums: BTreeMap<u32, f64> = BTreeMap::new();
            let mut add = |place: usize, amount| *sums.entry(place as u32).or_default() += amount;
            for &row in unit {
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

    fn of_counts(own: &'a ScoredClasses, metric: Metric) -> Self {
        let positive = own.positive;
        Self {
            width: TALLY_WIDTH * own.classes,
            terms: Box::new(|row, add| {
                for place in tally_places(own.gold[row] as usize, own.predicted[row] as usize) {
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

    fn of_losses(own: &'a ScoredClasses, metric: Metric) -> Self {
        let loss = move |row| match metric {
            Metric::LogLoss => own.surprise(row),
            _ => own.squared_error(row),
        };
        Self::of_sums(move |row| [1.0, loss(row)], |[rows, losses]| losses / rows)
    }

    /// Each class has a ladder in each fold, since the scores of different models do not share a scale.
    fn of_order(own: &'a ScoredClasses, metric: Metric, folds: &[u16]) -> Self {
        let fold_of = |row: usize| folds.get(row).copied().unwrap_or(0);
        let mut rows = Vec::from_iter(0..own.gold.len());
        rows.sort_by_key(|&row| fold_of(row));
        let contests = own.contests();

        let mut places = vec![vec![0; rows.len()]; contests.len()];
        let (mut ladders, mut width): (Vec<Vec<Range<usize>>>, usize) = (Vec::new(), 0);
        for fold in rows.chunk_by(|&a, &b| fold_of(a) == fold_of(b)) {
            let mut of_fold = Vec::new();
            for ((class, scores), places) in contests.iter().zip(&mut places) {
                let scores = Vec::from_iter(fold.iter().map(|&row| scores[row]));
                let (within, length) = ladder_places(&scores, |at| own.gold[fold[at]] == *class);
                for (&row, place) in fold.iter().zip(within) {
                    places[row] = width as u32 + place;
                }
                of_fold.push(width..width + length);
                width += length;
            }
            ladders.push(of_fold);
        }
        let area = match metric {
            Metric::Auc => area_under_roc,
            _ => average_precision,
        };
        let score = move |sums: &[f64]| {
            let of_fold = |classes: &Vec<Range<usize>>| {
                let areas = classes
                    .iter()
                    .filter_map(|ladder| area(&sums[ladder.clone()]));
                Some(mean(&Vec::from_iter(areas))).filter(|area| !area.is_nan())
            };
            mean(&Vec::from_iter(ladders.iter().filter_map(of_fold)))
        };
        Self {
            width,
            terms: Box::new(move |row, add| {
                for of_class in &places {
                    add(of_class[row] as usize, 1.0);
                }
            }),
            score: Box::new(score),
        }
    }
}

/// These need [`ScoredClasses::has_probabilities`].
impl ScoredClasses {
    fn chance_of_gold(&self, row: usize) -> f64 {
        let gold = self.gold[row] as usize;
        match self.is_binary() {
            true if Some(gold) == self.positive => self.scores[row],
            true => 1.0 - self.scores[row],
            false => self.chances.row(row).get(gold).copied().unwrap_or(0.0),
        }
    }

    /// One row's part of the log loss.
    pub fn surprise(&self, row: usize) -> f64 {
        -libm::log(
            self.chance_of_gold(row)
                .clamp(f64::EPSILON, 1.0 - f64::EPSILON),
        )
    }

    /// One row's part of the Brier score. Of two classes only one counts, since the other's error is the same.
    pub fn squared_error(&self, row: usize) -> f64 {
        let own = self.chance_of_gold(row);
        let missed = (1.0 - own) * (1.0 - own);
        if self.classes <= 2 {
            return missed;
        }
        let squares: f64 = self
            .chances
            .row(row)
            .iter()
            .map(|chance| chance * chance)
            .sum();
        missed + (squares - own * own)
    }
}
