//! The path of penalties, which the training rows and each of their folds go down together.

use std::sync::Arc;

use rayon::prelude::*;

use super::design::Design;
use super::response::Family;
use super::solver::{Line, Penalty, ROUGH, Solver, weighted_places};
use crate::error::Result;
use crate::learn::{Predictions, Task};
use crate::table::Feature;
use crate::table::partition::Fold;

const PENALTIES: usize = 100;
/// A coarse path has one of every so many.
const COARSE_STEP: usize = 4;
/// The last penalty's share of the first, with more rows than regressors and with fewer.
const LAST_SHARE: f64 = 1e-4;
const LAST_SHARE_IF_WIDE: f64 = 1e-2;
/// After so many penalties, the path ends once nearly all is explained or a step explains next to nothing.
const FEWEST_PENALTIES: usize = 5;
const NEARLY_ALL: f64 = 0.999;
const NEXT_TO_NOTHING: f64 = 1e-5;

/// The solution for all training rows at one penalty.
pub struct Point {
    pub lambda: f64,
    pub lines: Vec<Line>,
    explained: f64,
}

struct FoldSolver {
    solver: Solver,
    /// The places of its held-out rows, each with its weight.
    held_out: Vec<(usize, f64)>,
}

pub struct Path {
    whole: Solver,
    folds: Vec<FoldSolver>,
    /// Falling.
    lambdas: Vec<f64>,
    /// How many of a fine path's penalties one of its own stands for.
    step: usize,
    points: Vec<Point>,
}

impl Path {
    pub fn new(
        task: Task,
        design: &Arc<Design>,
        penalty: Penalty,
        folds: &[Fold],
        is_coarse: bool,
    ) -> Result<Self> {
        let of_fold = |fold: &Fold| {
            let task = Task {
                train: &fold.train,
                ..task
            };
            Ok(FoldSolver {
                solver: Solver::new(task, design, penalty)?,
                held_out: weighted_places(task, design, penalty.class_weight, &fold.held_out),
            })
        };
        let (whole, folds) = rayon::join(
            || Solver::new(task, design, penalty),
            || folds.par_iter().map(of_fold).collect::<Result<_>>(),
        );
        let whole = whole?;
        let last = if task.train.len() < design.regressors.len() {
            LAST_SHARE_IF_WIDE
        } else {
            LAST_SHARE
        };
        let largest = whole.largest_lambda();
        let lambda = |at: usize| largest * libm::pow(last, at as f64 / (PENALTIES - 1) as f64);
        let step = if is_coarse { COARSE_STEP } else { 1 };
        let mut lambdas = Vec::from_iter((0..PENALTIES).step_by(step).map(lambda));
        lambdas.dedup();
        Ok(Self {
            whole,
            folds: folds?,
            lambdas,
            step,
            points: Vec::new(),
        })
    }

    /// Leaves each fold only its own features, which are in column order.
    pub fn restrict_folds(&mut self, sets: &[Vec<Feature>]) -> Result<()> {
        let mut folds = self.folds.iter_mut().zip(sets);
        folds.try_for_each(|(fold, set)| fold.solver.keep_only(set))
    }

    pub fn largest_lambda(&self) -> f64 {
        self.lambdas[0]
    }

    fn has_ended(&self) -> bool {
        let [.., before, last] = &self.points[..] else {
            return false;
        };
        let scale = match self.whole.design.response.family {
            Family::Number(_) => last.explained,
            Family::Classes { .. } => 1.0,
        };
        let is_spent = last.explained > NEARLY_ALL
            || last.explained - before.explained < NEXT_TO_NOTHING * scale;
        self.points.len() >= FEWEST_PENALTIES && is_spent
    }

    /// Solves for the next penalty. `None` at the end of the path.
    pub fn advance(&mut self) -> Result<Option<&Point>> {
        let Some(&lambda) = self
            .lambdas
            .get(self.points.len())
            .filter(|_| !self.has_ended())
        else {
            return Ok(None);
        };
        let (whole, is_first) = (&mut self.whole, self.points.is_empty());
        let descend_whole = || {
            // A new solver already has the lasso's first solution, and rounding must not let a coefficient in.
            if !is_first {
                whole.descend(lambda, ROUGH)?;
            }
            Ok(Point {
                lambda,
                lines: whole.lines(),
                explained: whole.explained(),
            })
        };
        let folds = self.folds.par_iter_mut().with_max_len(1);
        let (point, folds): (Result<Point>, Result<()>) = rayon::join(descend_whole, || {
            folds.try_for_each(|fold| fold.solver.descend(lambda, ROUGH))
        });
        folds?;
        self.points.push(point?);
        Ok(self.points.last())
    }

    /// The penalty of the lowest held-out loss. The search ends `patience` penalties of a fine path after it.
    pub fn best_lambda(&mut self, patience: usize) -> Result<f64> {
        let (mut best, mut lowest, mut since) = (self.largest_lambda(), f64::INFINITY, 0);
        while since < patience
            && let Some(&Point { lambda, .. }) = self.advance()?
        {
            let sum = |fold: &FoldSolver| {
                let mass: f64 = fold.held_out.iter().map(|(_, weight)| weight).sum();
                mass * fold.solver.loss(fold.held_out.iter().copied())
            };
            let sums: Vec<f64> = self.folds.par_iter().map(sum).collect();
            since += self.step;
            let loss: f64 = sums.iter().sum();
            if loss < lowest {
                (best, lowest, since) = (lambda, loss, 0);
            }
        }
        Ok(best)
    }

    /// What each fold now predicts for its held-out rows.
    pub fn predictions(&self) -> Vec<Predictions> {
        let predict = |FoldSolver { solver, held_out }: &FoldSolver| {
            let score = |output, row: usize| solver.score(output, held_out[row].0).into();
            solver
                .design
                .response
                .family
                .predictions(held_out.len(), score)
        };
        self.folds.par_iter().map(predict).collect()
    }

    /// The solver of all training rows at the last point before `lambda`, and every point that was reached.
    pub fn finish_at(mut self, lambda: f64) -> Result<(Solver, Vec<Point>)> {
        self.folds.clear();
        let is_on_the_way = |path: &Self| {
            path.lambdas
                .get(path.points.len())
                .is_some_and(|&next| next >= lambda)
        };
        while is_on_the_way(&self) && self.advance()?.is_some() {}
        if let Some(point) = self.points.iter().rfind(|point| point.lambda >= lambda) {
            self.whole.restore(point.lambda, &point.lines);
        }
        Ok((self.whole, self.points))
    }
}
