//! Scores a feature set on held-out rows.

use std::cell::LazyCell;

use crate::error::{Error, Result};
use crate::learn::{Learner, Predictions, Task, Trials};
use crate::random::Random;
use crate::stats::{Basis, Confusion, Metric, Scored, standard_error};
use crate::table::partition::{self, Fold};
use crate::table::{Dataset, Feature, RowWeights};

/// A single held-out split is dealt into so many parts, to see how far its score would vary.
const PARTS_OF_A_SPLIT: usize = 5;

/// What a search is judged on. A dev or test split is one fold.
pub struct Problem<'a> {
    pub data: &'a Dataset,
    /// All the rows that may be learnt from.
    pub train: &'a [u32],
    pub folds: Vec<Fold>,
    /// Features that are in every set.
    pub kept: &'a [Feature],
    pub metric: Metric,
    pub seed: u64,
    /// Where there is one, it alone scores the sets, and the folds only give the rows to rank on.
    pub judge: Option<&'a dyn Judge>,
}

/// Scores a set of features by something other than the classes of rows, with a learner of its own.
pub trait Judge: Sync {
    /// The features are in column order.
    fn score(&self, features: &[Feature]) -> Result<f64>;
}

/// Scores sets that differ little from the one that it was made for.
pub struct Scorer<'a> {
    problem: &'a Problem<'a>,
    learner: &'a dyn Learner,
    trials: Vec<Option<Box<dyn Trials + 'a>>>,
}

pub(super) fn in_column_order(features: &[Feature]) -> Vec<Feature> {
    let mut sorted = features.to_vec();
    sorted.sort_unstable();
    sorted
}

impl<'a> Problem<'a> {
    /// For a model that only scores a candidate.
    pub fn task(&self, train: &'a [u32]) -> Task<'a> {
        Task {
            kept: self.kept,
            is_trial: true,
            ..Task::new(self.data, train, self.seed)
        }
    }

    /// More folds of `rows`, to steady a score that rests on few. None if the rows do not fill them.
    pub(super) fn added_folds(&self, rows: &[u32], count: usize) -> Vec<Fold> {
        let mut random = Random::new(self.seed, "auto folds", 0);
        partition::folds(self.data, rows, count, &mut random).unwrap_or_default()
    }

    /// The rows that any fold scores, ascending.
    pub fn held_out(&self) -> Vec<u32> {
        let mut rows = Vec::from_iter(self.folds.iter().flat_map(|fold| &fold.held_out).copied());
        rows.sort_unstable();
        rows
    }

    pub fn names(&self, features: &[Feature]) -> Vec<String> {
        features
            .iter()
            .map(|feature| feature.name(self.data))
            .collect()
    }

    pub fn merit(&self, scored: &Scored) -> Result<f64> {
        let undefined = || {
            let cause = scored.why_undefined(self.metric);
            Error::failed(format!(
                "on the rows that score the search, {cause}; choose another --metric"
            ))
        };
        Ok(self
            .metric
            .merit(scored.value(self.metric).ok_or_else(undefined)?))
    }

    /// Takes each fold's predictions for its held-out rows.
    pub fn scored(&self, predictions: Vec<Predictions>) -> Vec<Scored> {
        let by_fold = predictions.into_iter().zip(&self.folds);
        by_fold
            .map(|(answers, fold)| answers.scored(self.data, &fold.held_out))
            .collect()
    }

    /// How far the score of these folds would vary by chance, judged by how far they differ.
    pub fn standard_error(&self, folds: &[Scored]) -> f64 {
        let value = |part: &Scored| part.value(self.metric).filter(|_| part.len() > 0);
        let values: Vec<f64> = match folds {
            [only] => {
                let part = |first: u32| {
                    Vec::from_iter((first..only.len() as u32).step_by(PARTS_OF_A_SPLIT))
                };
                (0..PARTS_OF_A_SPLIT as u32)
                    .filter_map(|first| value(&only.take(&part(first))))
                    .collect()
            }
            _ => folds.iter().filter_map(value).collect(),
        };
        standard_error(&values)
    }

    /// Whether scores come from counts of classes, for which a learner may have a fast path.
    pub fn is_counted(&self) -> bool {
        self.judge.is_none() && self.metric.basis() == Basis::Counts
    }

    pub fn scorer(&'a self, learner: &'a dyn Learner, base: &[Feature]) -> Result<Scorer<'a>> {
        let base = in_column_order(base);
        let trials = self
            .folds
            .iter()
            .filter(|_| self.is_counted())
            .map(|fold| learner.trials(self.task(&fold.train), &fold.held_out, &base));
        Ok(Scorer {
            problem: self,
            learner,
            trials: trials.collect::<Result<_>>()?,
        })
    }
}

impl Scorer<'_> {
    /// For each fold, a fresh model's predictions beside the labels.
    pub fn scored(&self, features: &[Feature]) -> Result<Vec<Scored>> {
        let (features, problem) = (in_column_order(features), self.problem);
        let columns = Vec::from_iter(Feature::sources(&features, problem.data).cloned());
        let predict = |fold: &Fold| {
            crate::interrupt::check()?;
            self.learner.fit_and_predict(
                problem.task(&fold.train),
                &features,
                &columns,
                &fold.held_out,
                false,
            )
        };
        Ok(problem.scored(problem.folds.iter().map(predict).collect::<Result<_>>()?))
    }

    /// For a counted metric: for each repeat of the learner, the tally over all folds.
    pub fn tallies(&self, features: &[Feature]) -> Result<Vec<Vec<f64>>> {
        let (features, data) = (in_column_order(features), self.problem.data);
        let mut tallies: Vec<Vec<f64>> = Vec::new();
        // A model finds its columns by name, which in a wide table would cost more than fitting it.
        let columns = LazyCell::new(|| Vec::from_iter(Feature::sources(&features, data).cloned()));
        for (fold, trials) in self.problem.folds.iter().zip(&self.trials) {
            crate::interrupt::check()?;
            let confusions = match trials {
                Some(trials) => trials.confusions(&features)?,
                None => {
                    let task = self.problem.task(&fold.train);
                    let predicted = self
                        .learner
                        .fit_and_predict(task, &features, &columns, &fold.held_out, true)?
                        .classes;
                    vec![Confusion::of(
                        data.classes().len(),
                        &data.classes_of(&fold.held_out),
                        &predicted,
                        &RowWeights::of(data, &fold.held_out),
                    )]
                }
            };
            tallies.resize(confusions.len(), Vec::new());
            confusions
                .iter()
                .zip(&mut tallies)
                .for_each(|(confusion, tally)| confusion.add_to(tally));
        }
        Ok(tallies)
    }

    pub fn score(&self, features: &[Feature]) -> Result<f64> {
        if let Some(judge) = self.problem.judge {
            return judge.score(&in_column_order(features));
        }
        if !self.problem.is_counted() {
            return self.problem.merit(&Scored::pooled(&self.scored(features)?));
        }
        let (tallies, positive) = (self.tallies(features)?, self.problem.data.positive_class());
        Ok(tallies
            .iter()
            .map(|tally| self.problem.metric.of(tally, positive))
            .sum::<f64>()
            / tallies.len() as f64)
    }
}
