//! Scores a feature set on held-out rows.

use std::cell::LazyCell;

use crate::error::Result;
use crate::learn::{Learner, Task, Trials};
use crate::stats::{Confusion, Metric};
use crate::table::partition::Fold;
use crate::table::{Dataset, Feature};

/// What a search is judged on. A dev or test split is one fold.
pub struct Problem<'a> {
    pub data: &'a Dataset,
    pub folds: Vec<Fold>,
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
    pub fn task(&'a self, fold: &'a Fold) -> Task<'a> {
        Task {
            data: self.data,
            train: &fold.train,
            validation: &[],
            competing: false,
            seed: self.seed,
        }
    }

    pub fn scorer(&'a self, learner: &'a dyn Learner, base: &[Feature]) -> Result<Scorer<'a>> {
        let base = in_column_order(base);
        let trials = self
            .folds
            .iter()
            .filter(|_| self.judge.is_none())
            .map(|fold| learner.trials(self.task(fold), &fold.held_out, &base));
        Ok(Scorer {
            problem: self,
            learner,
            trials: trials.collect::<Result<_>>()?,
        })
    }
}

impl Scorer<'_> {
    /// For each repeat of the learner, the tally over all folds.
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
                    let model = self.learner.fit(self.problem.task(fold), &features)?;
                    let predicted = model.predict(&columns, &fold.held_out)?.classes;
                    vec![Confusion::of(
                        data.classes().len(),
                        &data.classes_of(&fold.held_out),
                        &predicted,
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
        let (tallies, positive) = (self.tallies(features)?, self.problem.data.positive_class());
        Ok(tallies
            .iter()
            .map(|tally| self.problem.metric.of(tally, positive))
            .sum::<f64>()
            / tallies.len() as f64)
    }
}
