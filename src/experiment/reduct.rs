//! `reduct`: the positive region, core and reducts of the training split.

use serde::{Deserialize, Serialize};

use super::chains::{Selection, check_genres, nothing_to_learn};
use super::command_line::CommandLine;
use super::training::TrainingData;
use super::{Experiment, Lab, Run, RunRef, limits};
use crate::coref::features::{self, FeatureSet, Revision};
use crate::error::Result;
use crate::rough::{self, Discretize, Reducts, Wanted};
use crate::store::DataRef;
use crate::store::tables::ReductRow;
use crate::table::{Dataset, Split};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Reduct {
    pub data: DataRef,
    /// Empty for all.
    pub features: Vec<String>,
    /// The run that chose them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub features_from: Option<RunRef>,
    pub all: bool,
    /// Set with `all`.
    pub max_reducts: Option<usize>,
    pub johnson: bool,
    pub discretize: String,
    pub intervals: usize,
}

impl Experiment for Reduct {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.features("features", &self.features, &self.features_from);
        line.switch("all", self.all);
        line.value("max-reducts", &self.max_reducts);
        line.switch("johnson", self.johnson);
        line.value("discretize", &self.discretize);
        line.value("intervals", &self.intervals);
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        vec![(&self.data, Split::Train)]
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        limits::REDUCTS.check("max-reducts", self.max_reducts)?;
        limits::INTERVALS.check("intervals", self.intervals)?;
        lab.check_chosen(&self.features, &self.features_from)?;
        TrainingData::new(lab, &self.data, false)?
            .with_classes("a reduct")?
            .features_or_all(&self.features)
            .map(drop)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let rows = TrainingData::new(run.lab, &self.data, false)?;
        let mut features = rows.features_or_all(&self.features)?;
        features.sort_unstable();
        let wanted = match (self.all, self.johnson) {
            (true, _) => Wanted::All(self.max_reducts.unwrap_or(rough::DEFAULT_LIMIT)),
            (_, true) => Wanted::Johnson,
            _ => Wanted::Shortest,
        };
        run.announce("searching");
        let discretize = Discretize::named(&self.discretize, self.intervals);
        let found = rough::reducts(&rows.data, &rows.train, &features, discretize, wanted)?;
        emit_reducts(run, &rows.data, rows.train.len(), &found);
        Ok(())
    }
}

/// The core and a shortest reduct of Jia's features, on Soon's training pairs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CorpusReduct {
    pub data: DataRef,
    pub genres: Vec<String>,
}

impl CorpusReduct {
    fn training(&self, lab: &Lab) -> Result<Selection> {
        Ok(Selection::new(
            lab.corpus(&self.data)?,
            &[Split::Train],
            &self.genres,
        ))
    }
}

impl Experiment for CorpusReduct {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.list("genres", &self.genres);
        line.feature_set(FeatureSet::Soon, Revision::First);
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        vec![(&self.data, Split::Train)]
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        check_genres(&*lab.corpus(&self.data)?, &self.genres)?;
        match self.training(lab)?.has_links() {
            true => Ok(()),
            false => Err(nothing_to_learn(&self.data)),
        }
    }

    fn run(&self, run: &Run) -> Result<()> {
        let data =
            features::training_pairs(&self.training(run.lab)?.documents(), FeatureSet::Soon)?;
        let (rows, features) = (data.labelled_rows(Split::Train), data.features());
        let found = rough::reducts(&data, &rows, &features, Discretize::None, Wanted::Shortest)?;
        emit_reducts(run, &data, rows.len(), &found);
        Ok(())
    }
}

/// Stores the core as reduct 0, and the figures of a table of `rows` rows.
fn emit_reducts(run: &Run, data: &Dataset, rows: usize, found: &Reducts) {
    for (reduct, set) in [&found.core].into_iter().chain(&found.reducts).enumerate() {
        for feature in set.iter().map(|feature| feature.name(data)) {
            run.emit(ReductRow { reduct, feature });
        }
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
