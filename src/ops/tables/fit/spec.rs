//! The spec of a fit, and its run.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::engine::results::model_rows::emit_chosen_learner;
use crate::engine::values::Part;
use crate::engine::{
    Children, CommandLine, Experiment, Job, Lab, Run, RunRef, Scores, Spec, limits,
};
use crate::error::{Error, Result};
use crate::learn::{LearnerSpec, python};
use crate::ops::pages::figures::Figures;
use crate::ops::pages::scores::{add_model, add_scores, add_tuned};
use crate::ops::tables::select::page::add_selected;
use crate::ops::tables::select::spec::{emit_selected, stored_selected};
use crate::ops::tables::training::classifier::Classifier;
use crate::ops::tables::training::final_fit::FinalFit;
use crate::ops::tables::training::journal::RunJournal;
use crate::ops::tables::training::outer::pool_folds;
use crate::ops::tables::training::rows::TrainingData;
use crate::ops::tables::training::spec::Training;
use crate::ops::tables::training::trials::{add_learner_trials, trial_curves};
use crate::render::Page;
use crate::render::charts::Figure;
use crate::select::{Choice, Problem, model_selection};
use crate::stats::Metric;
use crate::store::{DataRef, RunRecord};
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

    fn with(&self, training: Training) -> Self {
        Self {
            training,
            ..self.clone()
        }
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
        let choice = model_selection::select_learner(&problem, &settings, features, &journal)?;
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

    fn children(&self, seed: u64) -> Result<Children> {
        let folds = self.training.outer_folds();
        Ok(Children::repeats(
            folds.map(|fold| Job::new(self.with(fold), seed)),
        ))
    }

    fn scores(&self) -> Scores {
        Scores::Rows(Some(self.metric))
    }

    fn run(&self, run: &Run) -> Result<()> {
        let training = &self.training;
        pool_folds(run, training, &run.children()?)?;
        let rows = &training.rows(run.lab, run.seed)?;
        run.announce("training");
        let features = self.features_in(rows)?;
        let choice = training
            .learner
            .is_placeholder()
            .then(|| self.choose_learner(run, rows, &features));
        let choice = choice.transpose()?;
        let given = features.len();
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
        let kept = fit.run(run)?;
        if kept.len() < given {
            emit_selected(run, &rows.data, &kept);
        }
        Ok(())
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_learner_trials(page, lab, run)?;
        if !run.withheld
            && let Some(kept) = self.chosen_features(lab, run)?
        {
            add_selected(page, kept);
        }
        add_tuned(page, lab, run)?;
        add_scores(page, lab, run)?;
        add_model(page, lab, run)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        let mut figures = Figures::of(lab, run, caption);
        figures.list.extend(figures.model()?);
        figures.add_sizes(trial_curves(&figures.rows()?))?;
        figures.add_scores()?;
        figures.with_predictions()
    }

    fn learner(&self) -> Option<&LearnerSpec> {
        Some(&self.training.learner)
    }

    fn has_true_model(&self, lab: &Lab, run: &RunRecord) -> Result<bool> {
        Classifier::gives_stored_predictions(lab, run, &self.training)
    }

    fn in_fold(&self, hold_out: Option<Part>) -> Option<Spec> {
        let training = Training {
            hold_out,
            ..self.training.clone()
        };
        Some(self.with(training).into())
    }

    /// Those that a user's estimator kept, if it left any out.
    fn chosen_features(&self, lab: &Lab, run: &RunRecord) -> Result<Option<Vec<String>>> {
        if self.training.learner.name() != python::KIND.name {
            return Ok(None);
        }
        Ok(Some(stored_selected(lab, run)?).filter(|kept| !kept.is_empty()))
    }

    fn choosers(&self) -> &[RunRef] {
        self.training.choosers()
    }
}
