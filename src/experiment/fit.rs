//! `fit`: one model on given features, scored on each split.

use serde::{Deserialize, Serialize};

use super::classifier::{Final, cross_validate};
use super::training::Training;
use super::{Experiment, Lab, Run};
use crate::error::Result;
use crate::stats::Metric;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fit {
    #[serde(flatten)]
    pub training: Training,
    /// Empty for all.
    pub features: Vec<String>,
    /// What a cutoff is tuned for, and what importance is measured in.
    pub metric: Metric,
}

impl Experiment for Fit {
    fn check(&self, lab: &Lab) -> Result<()> {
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
        let material = &training.material(run.lab, run.seed)?;
        let features = material.features_or_all(&self.features)?;
        run.progress("training", 0, 0);
        Final {
            training,
            material,
            learner: &training.learner,
            features,
            metric: self.metric,
            score_train: true,
        }
        .run(run)
    }
}
