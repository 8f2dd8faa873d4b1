//! Paths over the folds of a search: the lasso's, and that which tunes a penalty for chosen features.

use std::sync::Arc;

use super::design::Design;
use super::path::Path;
use super::solver::Penalty;
use super::{Linear, PATIENCE_OF_A_TRIAL};
use crate::error::Result;
use crate::learn::{ClassWeight, LearnerSpec, Predictions, Task};
use crate::table::Feature;
use crate::table::partition::Fold;

/// A fold may have rows that are not the task's own, such as the dev split.
fn design_for(task: Task, features: &[Feature], folds: &[Fold]) -> Result<Arc<Design>> {
    let of_folds = folds
        .iter()
        .flat_map(|fold| fold.train.iter().chain(&fold.held_out));
    let mut rows = Vec::from_iter(task.train.iter().chain(of_folds).copied());
    rows.sort_unstable();
    rows.dedup();
    Design::new(task, features, rows)
}

/// The penalty of the lowest held-out loss when each fold has the features in `sets` that it chose for itself.
///
/// Features that were chosen on all the rows seem good in every fold, and so would get far too small a penalty.
pub fn nested_lambda(
    linear: &LearnerSpec,
    task: Task,
    folds: &[Fold],
    sets: &[Vec<Feature>],
) -> Result<f64> {
    let mut features = sets.concat();
    features.sort_unstable();
    features.dedup();
    let design = design_for(task, &features, folds)?;
    let mut path = Path::new(task, &design, Linear::new(linear).penalty, folds, true)?;
    path.restrict_folds(sets)?;
    path.best_lambda(PATIENCE_OF_A_TRIAL)
}

pub struct LassoPath {
    design: Arc<Design>,
    path: Path,
}

impl LassoPath {
    pub fn new(
        task: Task,
        features: &[Feature],
        folds: &[Fold],
        class_weight: ClassWeight,
    ) -> Result<Self> {
        let design = design_for(task, features, folds)?;
        let penalty = Penalty {
            alpha: 1.0,
            class_weight,
        };
        let path = Path::new(task, &design, penalty, folds, false)?;
        Ok(Self { design, path })
    }

    /// The next penalty, and the features that have a coefficient there, in column order. `None` at the end.
    pub fn advance(&mut self) -> Result<Option<(f64, Vec<Feature>)>> {
        let Some(point) = self.path.advance()? else {
            return Ok(None);
        };
        let slopes = point.lines.iter().flat_map(|line| &line.slopes);
        let mut features =
            Vec::from_iter(slopes.map(|&(at, _)| self.design.regressors[at].feature));
        features.sort_unstable();
        features.dedup();
        Ok(Some((point.lambda, features)))
    }

    /// What each fold predicts for its held-out rows at that penalty.
    pub fn predictions(&self) -> Vec<Predictions> {
        self.path.predictions()
    }
}
