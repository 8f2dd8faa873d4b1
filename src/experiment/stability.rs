//! A search, repeated on parts of the training split, and how far its choices agree.

use std::collections::{BTreeMap, BTreeSet};

use super::outer::cross_validate;
use super::select::Select;
use super::training::TrainingData;
use super::{Job, Run};
use crate::error::Result;
use crate::stats::stability_index;
use crate::store::RunRecord;
use crate::store::tables::FrequencyRow;
use crate::table::Split;

impl Select {
    /// Runs the outer folds and the resamples. Gives those whose choices show stability: the resamples, if any.
    pub(super) fn run_repeats(&self, run: &Run) -> Result<Vec<RunRecord>> {
        let child = |training| {
            Self {
                training,
                resamples: None,
                ..self.clone()
            }
            .into()
        };
        let folds = cross_validate(run, &self.training, child)?;
        let half = |index| Job::new(child(self.training.for_child(None, Some(index))), run.seed);
        let halves: Vec<Job> = (1..=self.resamples.unwrap_or(0)).map(half).collect();
        let halves = run.children(&halves)?;
        Ok(if halves.is_empty() { folds } else { halves })
    }

    /// How often the children chose each feature.
    pub(super) fn emit_stability(
        &self,
        run: &Run,
        rows: &TrainingData,
        children: &[RunRecord],
    ) -> Result<()> {
        let mut times: BTreeMap<String, usize> = BTreeMap::new();
        for child in children {
            for feature in run.lab.features_of(child)? {
                *times.entry(feature).or_default() += 1;
            }
        }
        if times.is_empty() {
            return Ok(());
        }
        // A start set may bring features from outside the pool.
        let offered = [
            rows.features_or_all(&self.pool)?,
            rows.features(&self.start)?,
        ]
        .concat();
        let mut choosable =
            BTreeSet::from_iter(offered.iter().map(|feature| feature.name(&rows.data)));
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
            run.metric(Split::Train.name(), "stability", index);
        }
        Ok(())
    }
}
