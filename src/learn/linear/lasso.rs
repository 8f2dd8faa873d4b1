//! The lasso's path, for the search that chooses a point on it.

use std::sync::Arc;

use super::design::Design;
use super::path::Path;
use super::solver::Penalty;
use crate::error::Result;
use crate::learn::{ClassWeight, Predictions, Task};
use crate::table::Feature;
use crate::table::partition::Fold;

pub struct LassoPath {
    design: Arc<Design>,
    path: Path,
}

impl LassoPath {
    /// A fold may hold out rows that are not the task's own, such as the dev split.
    pub fn new(
        task: Task,
        features: &[Feature],
        folds: &[Fold],
        class_weight: ClassWeight,
    ) -> Result<Self> {
        let held_out = folds.iter().flat_map(|fold| &fold.held_out);
        let mut rows = Vec::from_iter(task.train.iter().chain(held_out).copied());
        rows.sort_unstable();
        rows.dedup();
        let design = Design::new(task, features, rows)?;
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
