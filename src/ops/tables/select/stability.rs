//! How far the choices of a search agree, when it is repeated on parts of the training split.

use std::collections::{BTreeMap, BTreeSet};

use super::spec::Select;
use crate::engine::{Lab, Run};
use crate::error::Result;
use crate::ops::tables::training::rows::TrainingData;
use crate::stats::stability_index;
use crate::store::RunRecord;
use crate::store::tables::FrequencyRow;
use crate::table::Split;

/// How many of these runs chose each feature.
pub fn times_chosen(lab: &Lab, runs: &[RunRecord]) -> Result<BTreeMap<String, usize>> {
    let mut times = BTreeMap::new();
    for run in runs {
        for feature in lab.features_of(run)? {
            *times.entry(feature).or_default() += 1;
        }
    }
    Ok(times)
}

/// How often the children chose each feature.
pub fn emit_stability(
    run: &Run,
    select: &Select,
    rows: &TrainingData,
    children: &[RunRecord],
) -> Result<()> {
    let times = times_chosen(run.lab, children)?;
    if times.is_empty() {
        return Ok(());
    }
    // A start set may bring features from outside the pool.
    let offered = [
        rows.features_or_all(&select.pool)?,
        rows.features(&select.start)?,
    ]
    .concat();
    let mut choosable = BTreeSet::from_iter(offered.iter().map(|feature| feature.name(&rows.data)));
    choosable.extend(times.keys().cloned());

    let mut times = Vec::from_iter(times);
    times.sort_by_key(|&(_, chosen)| std::cmp::Reverse(chosen));
    let counts: Vec<usize> = times.iter().map(|&(_, chosen)| chosen).collect();
    let samples = children.len();
    for (position, (feature, chosen)) in (1..).zip(times) {
        run.emit(FrequencyRow {
            position,
            feature,
            chosen,
            samples,
        });
    }
    if let Some(index) = stability_index(&counts, samples, choosable.len()) {
        run.metric(Split::Train, "stability", index);
    }
    Ok(())
}
