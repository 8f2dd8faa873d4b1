//! `--outer`: the whole of a run, repeated in each fold of the training split.

use super::outcomes::{CROSS_VALIDATED, Outcomes, RowSet};
use super::training::Training;
use super::{Job, Run, Spec, exposure, memory};
use crate::error::Result;
use crate::learn::Predictions;
use crate::stats::taken;
use crate::store::RunRecord;

/// Runs a child for each fold, and stores their held-out predictions together as the split `cv`.
pub(super) fn cross_validate(
    run: &Run,
    training: &Training,
    child: impl Fn(Training) -> Spec,
) -> Result<Vec<RunRecord>> {
    let jobs = training
        .outer_folds()
        .map(|fold| Job::new(child(fold), run.seed));
    let children = run.children(&Vec::from_iter(jobs))?;
    if children.is_empty() {
        return Ok(children);
    }
    let (mut rows, mut folds, mut answers) = (Vec::new(), Vec::new(), Vec::new());
    for (number, child) in (0..).zip(&children) {
        let (_, fold) = Outcomes::find(run.lab, child, Some(CROSS_VALIDATED))?;
        rows.extend(fold.rows.to_vec());
        folds.resize(rows.len(), number);
        answers.push(fold.answers);
    }
    let mut order = Vec::from_iter(0..rows.len() as u32);
    order.sort_unstable_by_key(|&at| rows[at as usize]);
    let rows = taken(&rows, &order);
    let folds = taken(&folds, &order);
    memory::examine_folds(run, &training.data, &rows, &folds)?;
    exposure::examine_rows(run, CROSS_VALIDATED, &training.data, &rows, true)?;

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
    outcomes.emit(run, CROSS_VALIDATED, &data, training.one_per_group);
    Ok(children)
}
