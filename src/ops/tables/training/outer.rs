//! `--outer`: the whole of a run, repeated in each fold of the training split.

use super::spec::Training;
use crate::engine::results::outcomes::{Outcomes, RowSet};
use crate::engine::{Run, exposure, memory};
use crate::error::Result;
use crate::learn::Predictions;
use crate::stats::taken;
use crate::store::{RunRecord, ScoredSplit};

/// Stores the held-out predictions of the `children`, one for each fold, together as the split `cv`.
pub fn pool_folds(run: &Run, training: &Training, children: &[RunRecord]) -> Result<()> {
    if children.is_empty() {
        return Ok(());
    }
    let (mut rows, mut folds, mut answers) = (Vec::new(), Vec::new(), Vec::new());
    for (number, child) in (0..).zip(children) {
        let (_, fold) = Outcomes::find(run.lab, child, Some(ScoredSplit::Cv))?;
        rows.extend(fold.rows.to_vec());
        folds.resize(rows.len(), number);
        answers.push(fold.answers);
    }
    let mut order = Vec::from_iter(0..rows.len() as u32);
    order.sort_unstable_by_key(|&at| rows[at as usize]);
    let rows = taken(&rows, &order);
    let folds = taken(&folds, &order);
    memory::examine_folds(run, &training.data, &rows, &folds)?;
    exposure::examine_rows(run, ScoredSplit::Cv, &training.data, &rows, true)?;

    let data = run.lab.dataset(&training.data)?;
    let outcomes = Outcomes {
        hash: training.data.hash.clone(),
        rows: RowSet::Listed(rows),
        classes: data.classes().to_vec(),
        positive: data.positive.clone(),
        answers: Predictions::joined(&answers).take(&order),
        folds,
    };
    outcomes.check_against(&data)?;
    outcomes.emit(run, ScoredSplit::Cv, &data, training.one_per_group);
    Ok(())
}
