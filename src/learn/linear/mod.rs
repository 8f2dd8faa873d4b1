//! The elastic net of R's glmnet, for a number or for any number of classes.

mod descent;
mod design;
mod gram;
mod kernels;
mod lasso;
mod model;
mod path;
mod response;
mod saved;
mod solver;
#[cfg(test)]
mod tests;
mod values;

use std::sync::Arc;

use rayon::prelude::*;

pub use self::lasso::{LassoPath, nested_lambda};

use self::design::Design;
use self::model::LinearModel;
use self::path::{Path, Point};
use self::solver::{EXACT, Penalty, ROUGH, Solver};
use super::{
    Allowed, ClassWeight, Learner, LearnerKind, LearnerSpec, Model, Narrowing, Origin, Setting,
    Task,
};
use crate::error::Result;
use crate::random::Random;
use crate::table::{Feature, partition};

pub const KIND: LearnerKind = LearnerKind {
    name: "linear",
    revision: 2,
    settings: &[LAMBDA, ALPHA, ClassWeight::SETTING],
    tuned: &[],
    predicts_numbers: true,
    build: |spec| Box::new(Linear::new(spec)),
    load: |bytes| Ok(Box::new(saved::load(bytes)?)),
};

pub(super) const LAMBDA: Setting = Setting {
    name: "lambda",
    default: "tune",
    allowed: Allowed::NumberOr("tune"),
    origin: Origin::First,
    help: "The strength of the penalty; `tune` chooses it in five folds of the training rows",
};

pub(super) const ALPHA: Setting = Setting {
    name: "alpha",
    default: "1",
    allowed: Allowed::Number(0.0, 1.0),
    origin: Origin::First,
    help: "The penalty's kind, from 0 for ridge to 1 for the lasso",
};

const TUNING_FOLDS: usize = 5;
const FOLDS_OF_A_TRIAL: usize = 3;
/// Tuning stops once so many of a fine path's penalties in a row have not lowered the held-out loss.
const PATIENCE: usize = 20;
const PATIENCE_OF_A_TRIAL: usize = 12;
/// Tuning takes only the folds that hold out so many rows outside the commonest class. For a number, half the rows count.
const ENOUGH_HELD_OUT: usize = 4000;
/// With too few rows for folds, the penalty is this share of the one at which the first coefficient enters.
const UNTUNED_SHARE: f64 = 0.1;

struct Linear {
    /// `None` to tune it.
    lambda: Option<f64>,
    penalty: Penalty,
}

/// A solver that has reached its penalty, with the points on the way.
struct Solved {
    solver: Solver,
    path: Vec<Point>,
    is_tuned: bool,
}

impl Linear {
    fn new(spec: &LearnerSpec) -> Self {
        Self {
            lambda: spec.text("lambda").parse().ok(),
            penalty: Penalty {
                alpha: spec.number("alpha"),
                class_weight: ClassWeight::of(spec),
            },
        }
    }

    fn solve(&self, task: Task, design: &Arc<Design>) -> Result<Solved> {
        let count = if task.is_trial {
            FOLDS_OF_A_TRIAL
        } else {
            TUNING_FOLDS
        };
        let mut random = Random::new(task.seed, "lambda folds", 0);
        let mut folds = match self.lambda {
            Some(_) => Vec::new(),
            None => partition::folds(task.data, task.train, count, &mut random).unwrap_or_default(),
        };
        folds.drain(..folds.len().saturating_sub(folds_needed(task, count)));
        let is_coarse = task.is_trial || folds.len() < count;
        let mut path = Path::new(task, design, self.penalty, &folds, is_coarse)?;
        let lambda = match self.lambda {
            Some(lambda) => lambda,
            None if folds.is_empty() => UNTUNED_SHARE * path.largest_lambda(),
            None if task.is_trial => path.best_lambda(PATIENCE_OF_A_TRIAL)?,
            None => path.best_lambda(PATIENCE)?,
        };
        let (mut solver, path) = path.finish_at(lambda)?;
        solver.descend(lambda, if task.is_trial { ROUGH } else { EXACT })?;
        Ok(Solved {
            solver,
            path,
            is_tuned: self.lambda.is_none(),
        })
    }
}

/// How many of `count` folds measure the loss well enough. A tall table's loss is also flat enough for a coarse path.
fn folds_needed(task: Task, count: usize) -> usize {
    let commonest = match task.data.is_regression() {
        true => task.train.len() / 2,
        false => task
            .data
            .label()
            .counts(task.train)
            .into_iter()
            .max()
            .unwrap_or(0) as usize,
    };
    (ENOUGH_HELD_OUT * count).div_ceil((task.train.len() - commonest).max(1))
}

impl Learner for Linear {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        let solved = self.solve(task, &Design::new(task, features, task.train.to_vec())?)?;
        Ok(Box::new(LinearModel::new(&solved, task.data, features)))
    }

    /// A penalty that is tuned is tuned once for each task, on all the features.
    fn narrowings<'a>(
        &'a self,
        tasks: &[Task<'a>],
        features: &[Feature],
    ) -> Result<Option<Vec<Box<dyn Narrowing + 'a>>>> {
        let design = Design::new(tasks[0], features, tasks[0].train.to_vec())?;
        let narrowing = |&task: &Task<'a>| -> Result<Box<dyn Narrowing + 'a>> {
            let mut solved = self.solve(task, &design)?;
            solved.path.clear();
            Ok(Box::new((solved, task)))
        };
        tasks
            .par_iter()
            .with_max_len(1)
            .map(narrowing)
            .collect::<Result<_>>()
            .map(Some)
    }
}

/// Each fit starts from the last, which hardly moves when only weak features leave.
impl Narrowing for (Solved, Task<'_>) {
    fn fit(&mut self, features: &[Feature]) -> Result<Box<dyn Model>> {
        let (solved, task) = self;
        solved.solver.keep_only(features)?;
        Ok(Box::new(LinearModel::new(solved, task.data, features)))
    }
}
