//! `rank`: a filter ranking of the training split.

use serde::{Deserialize, Serialize};

use super::flags::Bins;
use super::training::Material;
use super::{Experiment, Lab, Run};
use crate::error::Result;
use crate::rank::{Method, rank};
use crate::store::tables::RANKINGS;
use crate::store::{DataRef, row};
use crate::table::Feature;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Rank {
    pub data: DataRef,
    pub by: Method,
    pub bins: Bins,
    pub top: Option<usize>,
    pub one_hot: bool,
}

impl Experiment for Rank {
    fn check(&self, lab: &Lab) -> Result<()> {
        Material::new(lab, &self.data, self.one_hot).map(drop)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let material = Material::new(run.lab, &self.data, self.one_hot)?;
        emit_ranking(
            run,
            &material,
            self.by,
            self.bins,
            self.top.unwrap_or(usize::MAX),
        )
        .map(drop)
    }
}

/// Ranks all features, once for all the runs of a command, and stores the first `top` with this run.
pub(super) fn emit_ranking(
    run: &Run,
    material: &Material,
    by: Method,
    bins: Bins,
    top: usize,
) -> Result<Vec<Feature>> {
    let ranking = run.lab.once(
        &format!("ranking {} {by:?} {bins} {top}", material.key),
        || {
            let features = material.features_or_all(&[])?;
            rank(
                &material.data,
                &material.train,
                &features,
                by,
                bins.0,
                top.min(features.len()),
            )
        },
    )?;
    for (position, (feature, score)) in (1usize..).zip(ranking.iter()) {
        run.emit(
            RANKINGS,
            row![position, feature.name(&material.data), *score],
        );
    }
    Ok(ranking.iter().map(|&(feature, _)| feature).collect())
}
