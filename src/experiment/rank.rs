//! `rank`: a filter ranking of the training split.

use serde::{Deserialize, Serialize};

use super::command_line::CommandLine;
use super::flags::Bins;
use super::training::TrainingData;
use super::{Experiment, Lab, Run, limits, memory};
use crate::error::Result;
use crate::rank::{Method, REVISION, rank};
use crate::store::DataRef;
use crate::store::tables::RankingRow;
use crate::table::{Feature, Split};

/// A leak or an id would stand among so many at the top.
const EXAMINED: usize = 10;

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
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.value("by", &self.by);
        line.value("bins", &self.bins);
        line.value("top", &self.top);
        line.switch("one-hot", self.one_hot);
        line.revisions.add("ranking", REVISION);
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        vec![(&self.data, Split::Train)]
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::BINS.check("bins", self.bins.0)?;
        limits::TOP.check("top", self.top)?;
        TrainingData::new(lab, &self.data, self.one_hot).map(drop)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let rows = TrainingData::new(run.lab, &self.data, self.one_hot)?;
        let top = self.top.unwrap_or(usize::MAX);
        let mut ranking = emit_ranking(run, &rows, self.by, self.bins, top)?;
        ranking.truncate(EXAMINED);
        ranking.sort_unstable();
        memory::examine_features(run, &self.data, &ranking)
    }
}

/// Ranks all features, once for all the runs of a command, and stores the first `top` with this run.
pub(super) fn emit_ranking(
    run: &Run,
    rows: &TrainingData,
    by: Method,
    bins: Bins,
    top: usize,
) -> Result<Vec<Feature>> {
    // Only ReliefF draws rows, so the other rankings serve every seed.
    let seed = if by == Method::Relieff { run.seed } else { 0 };
    let ranking = run.lab.once(
        &format!("ranking {} {by:?} {bins} {top} {seed}", rows.key),
        || {
            let features = rows.features_or_all(&[])?;
            rank(
                &rows.data,
                &rows.train,
                &features,
                by,
                bins.0,
                top.min(features.len()),
                seed,
            )
        },
    )?;
    for (position, &(feature, score)) in (1..).zip(ranking.iter()) {
        let feature = feature.name(&rows.data);
        run.emit(RankingRow {
            position,
            feature,
            score,
        });
    }
    Ok(ranking.iter().map(|&(feature, _)| feature).collect())
}
