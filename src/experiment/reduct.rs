//! `reduct`: the positive region, core and reducts of the training split.

use serde::{Deserialize, Serialize};

use super::training::Material;
use super::{Experiment, Lab, Run};
use crate::error::Result;
use crate::rough::{self, Discretize, Reducts, Wanted};
use crate::store::tables::REDUCTS;
use crate::store::{DataRef, row};
use crate::table::Dataset;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Reduct {
    pub data: DataRef,
    /// Empty for all.
    pub features: Vec<String>,
    pub all: bool,
    /// Set with `all`.
    pub max_reducts: Option<usize>,
    pub johnson: bool,
    pub discretize: String,
    pub intervals: usize,
}

impl Experiment for Reduct {
    fn check(&self, lab: &Lab) -> Result<()> {
        Material::new(lab, &self.data, false)?
            .features_or_all(&self.features)
            .map(drop)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let material = Material::new(run.lab, &self.data, false)?;
        let mut features = material.features_or_all(&self.features)?;
        features.sort_unstable();
        let wanted = match (self.all, self.johnson) {
            (true, _) => Wanted::All(self.max_reducts.unwrap_or(rough::DEFAULT_LIMIT)),
            (_, true) => Wanted::Johnson,
            _ => Wanted::Shortest,
        };
        run.progress("searching", 0, 0);
        let discretize = Discretize::named(&self.discretize, self.intervals);
        let found = rough::reducts(
            &material.data,
            &material.train,
            &features,
            discretize,
            wanted,
        )?;
        emit_reducts(run, &material.data, material.train.len(), &found);
        Ok(())
    }
}

/// Stores the core as reduct 0, and the figures of a table of `rows` rows.
pub fn emit_reducts(run: &Run, data: &Dataset, rows: usize, found: &Reducts) {
    for (number, set) in [&found.core].into_iter().chain(&found.reducts).enumerate() {
        set.iter()
            .for_each(|feature| run.emit(REDUCTS, row![number, feature.name(data)]));
    }
    run.metric(
        "train",
        "positive_region_size",
        found.positive_region as f64,
    );
    run.metric(
        "train",
        "dependency",
        found.positive_region as f64 / rows as f64,
    );
    run.metric("train", "distinct_rows", found.distinct_rows as f64);
    run.metric("train", "core_size", found.core.len() as f64);
    run.metric("train", "reducts", found.reducts.len() as f64);
    if found.cut_short {
        run.metric("train", "cut_short", 1.0);
    }
    found.remarks.iter().for_each(|remark| run.remark(remark));
}
