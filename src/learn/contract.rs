//! What every learner offers to `fit`, the searches and the resolver.

use super::{Description, Predictions};
use crate::error::{Error, Result};
use crate::stats::Confusion;
use crate::table::{Column, Dataset, Feature};

/// The most training rows times classes, for a learner that keeps a score for each. Each takes about 15 bytes.
const MAX_SCORES: usize = 100_000_000;

/// What a model may learn from.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub data: &'a Dataset,
    /// Labelled rows, ascending, at least one. Levels, means and cuts come from these alone.
    pub train: &'a [u32],
    /// Labelled rows to stop early on. Often empty, and never the rows that a search scores.
    pub validation: &'a [u32],
    /// Set when each group's rows, which are adjacent, compete with one another and with "none of them".
    /// A learner that can rank then scores a row above 0.5 when it beats "none"; the others ignore this.
    pub competing: bool,
    /// Features that a penalty must spare.
    pub kept: &'a [Feature],
    /// Set where the model only scores a candidate, so that a rougher one will do.
    pub is_trial: bool,
    pub seed: u64,
}

impl<'a> Task<'a> {
    pub fn new(data: &'a Dataset, train: &'a [u32], seed: u64) -> Self {
        Self {
            data,
            train,
            validation: &[],
            competing: false,
            kept: &[],
            is_trial: false,
            seed,
        }
    }

    /// The classes that the training rows have, in order.
    pub fn classes(&self) -> Vec<u32> {
        let counts = self.data.label().counts(self.train);
        let classes = 0..self.data.classes().len() as u32;
        classes
            .filter(|&class| counts[class as usize + 1] > 0)
            .collect()
    }

    pub(super) fn check_size(&self, learner: &str) -> Result<()> {
        let (rows, classes) = (self.train.len(), self.data.classes().len());
        if rows * classes > MAX_SCORES {
            return Err(Error::failed(format!(
                "{rows} rows of {classes} classes pass the limit of {MAX_SCORES} scores for --learner {learner}; \
                 use --train-fraction, or --learner tree"
            )));
        }
        Ok(())
    }
}

/// Feature lists are always in the dataset's column order, so a result depends on the set alone. They may be empty.
pub trait Learner: Send + Sync {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>>;

    /// For a model that is needed only for these predictions. With `only_classes` they may lack their scores.
    fn fit_and_predict(
        &self,
        task: Task,
        features: &[Feature],
        columns: &[Column],
        rows: &[u32],
        _only_classes: bool,
    ) -> Result<Predictions> {
        self.fit(task, features)?.predict(columns, rows)
    }

    /// Prepares to score, on the labelled rows `held_out`, many sets that differ little from `base`.
    ///
    /// Without one, each set is fitted afresh.
    fn trials<'a>(
        &'a self,
        _task: Task<'a>,
        _held_out: &'a [u32],
        _base: &[Feature],
    ) -> Result<Option<Box<dyn Trials + 'a>>> {
        Ok(None)
    }

    /// Prepares to fit `features` and then ever fewer of them, for each task. The first task has the rows of all others.
    ///
    /// Without this, each set is fitted afresh.
    fn narrowings<'a>(
        &'a self,
        _tasks: &[Task<'a>],
        _features: &[Feature],
    ) -> Result<Option<Vec<Box<dyn Narrowing + 'a>>>> {
        Ok(None)
    }
}

/// A learner's fast path for elimination.
pub trait Narrowing: Send {
    /// `features` are among those of the last call.
    fn fit(&mut self, features: &[Feature]) -> Result<Box<dyn Model>>;
}

/// A learner's fast path for searches.
pub trait Trials: Send + Sync {
    /// One matrix for each repeat of the learner. The first is exactly what `fit` and `predict` would give.
    fn confusions(&self, features: &[Feature]) -> Result<Vec<Confusion>>;
}

pub trait Model: Send + Sync {
    /// Finds its columns by name and their levels by text, so `columns` may be of any table.
    /// A seeded draw for a row is keyed by the row's position in `rows`.
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions>;

    fn describe(&self) -> Description;

    /// How much it leans on each feature or column, by name. Only a model that was just fitted need know.
    fn importances(&self) -> Option<Vec<(String, f64)>> {
        None
    }

    /// Stops reading the features that no prediction depends on. Gives the names of the features or columns that it
    /// still reads, or `None` if it cannot tell.
    fn drop_unused_features(&mut self) -> Option<Vec<String>> {
        None
    }

    /// One more than the highest class that it can answer with, or 0 in regression.
    fn classes_needed(&self) -> usize;

    /// The bytes that the learner's `load` reads back, in the frozen form of its `saved.rs`.
    fn to_bytes(&self) -> Vec<u8>;
}

/// Keeps the inputs at the places in `used`. Gives the new place of each that stays, by its old one.
pub(super) fn retain_used<T>(inputs: &mut Vec<T>, used: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut is_used = vec![false; inputs.len()];
    used.for_each(|at| is_used[at] = true);
    let mut flags = is_used.iter();
    inputs.retain(|_| flags.next() == Some(&true));
    let place = |kept: &mut usize, &is_used: &bool| {
        Some(std::mem::replace(kept, *kept + usize::from(is_used)))
    };
    is_used.iter().scan(0, place).collect()
}
