//! `fit`: one model on given features, scored on each split.

use serde::{Deserialize, Serialize};

use super::command_line::CommandLine;
use super::final_fit::FinalFit;
use super::outer::cross_validate;
use super::training::Training;
use super::{Experiment, Lab, Run, RunRef};
use crate::error::Result;
use crate::stats::Metric;
use crate::store::DataRef;
use crate::table::Split;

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
    /// What a cutoff is tuned for, and what importance is measured in.
    pub metric: Metric,
}

impl Experiment for Fit {
    fn describe(&self, line: &mut CommandLine) {
        self.training.describe(line);
        line.features("features", &self.features, &self.features_from);
        line.value("metric", &self.metric);
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        self.training.labels_used()
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        lab.check_chosen(&self.features, &self.features_from)?;
        self.training.check(lab, &self.features).map(drop)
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
        let fit = FinalFit {
            training,
            rows,
            learner: &training.learner,
            features: rows.features_or_all(&self.features)?,
            metric: self.metric,
            score_train: true,
        };
        fit.run(run)
    }
}
