//! `fit`: one model on given features, scored on each split.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::command_line::CommandLine;
use super::final_fit::FinalFit;
use super::journal::RunJournal;
use super::model_rows::emit_chosen_learner;
use super::outer::cross_validate;
use super::training::{Training, TrainingData};
use super::{Experiment, Lab, Run, RunRef, limits};
use crate::error::{Error, Result};
use crate::select::{Choice, Problem, pipeline};
use crate::stats::Metric;
use crate::store::DataRef;
use crate::table::{Feature, Split};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Fit {
    #[serde(flatten)]
    pub training: Training,
    /// Empty for all.
    pub features: Vec<String>,
    /// The run that chose them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub features_from: Option<RunRef>,
    /// How many of them are taken, from the first on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub top: Option<usize>,
    /// Those of them that are left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// What a cutoff is tuned or a learner is chosen for, and what importance is measured in.
    pub metric: Metric,
}

impl Fit {
    /// The features that the model reads.
    pub fn features_in(&self, rows: &TrainingData) -> Result<Vec<Feature>> {
        let mut features = rows.features_or_all(&self.features)?;
        features.truncate(self.top.unwrap_or(usize::MAX));
        if self.without.is_empty() {
            return Ok(features);
        }
        let left_out = HashSet::from_iter(rows.features(&self.without)?);
        let is_left_out = |feature: &Feature| {
            left_out.contains(feature) || left_out.contains(&Feature::whole(feature.column))
        };
        features.retain(|feature| !is_left_out(feature));
        let is_still_read = |level: &&Feature| features.contains(&Feature::whole(level.column));
        if let Some(level) = left_out.iter().filter(is_still_read).min() {
            let name = level.name(&rows.data);
            return Err(Error::usage(format!(
                "'{name}' is one level of a column, and can be left out only with --one-hot"
            )));
        }
        if features.is_empty() {
            return Err(Error::usage("--without leaves no feature to learn from"));
        }
        Ok(features)
    }

    /// Only the training split is used, so the dev scores stay fair.
    fn choose_learner(
        &self,
        run: &Run,
        rows: &TrainingData,
        features: &[Feature],
    ) -> Result<Choice> {
        let problem = Problem {
            data: &rows.data,
            train: &rows.train,
            folds: rows.folds(self.training.folds, run.seed)?,
            kept: &[],
            metric: self.metric,
            seed: run.seed,
            judge: None,
        };
        let (settings, journal) = (
            self.training.auto_settings(),
            RunJournal::new(run, self.metric)?,
        );
        let choice = pipeline::choose_learner(&problem, &settings, features, &journal)?;
        emit_chosen_learner(run, &self.training.learner, &choice.learner);
        Ok(choice)
    }
}

impl Experiment for Fit {
    fn describe(&self, line: &mut CommandLine) {
        self.training.describe(line);
        line.features("features", &self.features, &self.features_from);
        line.value("top", &self.top);
        line.list("without", &self.without);
        line.value("metric", &self.metric);
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        self.training.labels_used()
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        lab.check_chosen(&self.features, &self.features_from)?;
        limits::TOP.check("top", self.top)?;
        if self.top.is_some() && self.features.is_empty() {
            return Err(Error::usage(
                "--top takes the first of --features; give a rank run there, as in --features last",
            ));
        }
        self.training
            .check(lab, self.metric, |rows| self.features_in(rows))
            .map(drop)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let training = &self.training;
        cross_validate(run, training, |training| {
            Self {
                training,
                ..self.clone()
            }
            .into()
        })?;
        let rows = &training.rows(run.lab, run.seed)?;
        run.announce("training");
        let features = self.features_in(rows)?;
        let choice = training
            .learner
            .is_auto()
            .then(|| self.choose_learner(run, rows, &features));
        let choice = choice.transpose()?;
        let fit = FinalFit {
            training,
            rows,
            learner: choice
                .as_ref()
                .map_or(&training.learner, |choice| &choice.learner),
            features,
            kept: &[],
            cutoff: choice.as_ref().and_then(|choice| choice.cutoff),
            metric: self.metric,
            score_train: true,
            drops_unused_features: false,
        };
        fit.run(run).map(drop)
    }
}
