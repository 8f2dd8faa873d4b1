//! `--outer`: the whole of a run, repeated in each fold of the training split.

use super::outcomes::{CROSS_VALIDATED, Outcomes, RowSet};
use super::training::Training;
use super::{Job, Run, Spec, exposure};
use crate::error::Result;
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
    let mut pooled: Vec<(u32, (u32, f64))> = Vec::new();
    for child in &children {
        let (_, fold) = Outcomes::find(run.lab, child, Some(CROSS_VALIDATED))?;
        let answers = fold.predicted.into_iter().zip(fold.scores);
        pooled.extend(fold.rows.to_vec().into_iter().zip(answers));
    }
    if pooled.is_empty() {
        return Ok(children);
    }
    pooled.sort_unstable_by_key(|&(row, _)| row);
    let (rows, (predicted, scores)): (Vec<u32>, _) = pooled.into_iter().collect();
    exposure::examine_rows(run, CROSS_VALIDATED, &training.data, &rows, true)?;

    let data = run.lab.dataset(&training.data)?;
    let outcomes = Outcomes {
        hash: training.data.hash.clone(),
        rows: RowSet::Listed(rows),
        classes: data.classes().to_vec(),
        positive: data.positive.clone(),
        predicted,
        scores,
    };
    outcomes.check_against(&data)?;
    outcomes.emit(run, CROSS_VALIDATED, &data, training.one_per_group);
    Ok(children)
}
