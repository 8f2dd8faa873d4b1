//! What `fit` and `select` have in common: their flags, the rows that they learn from, and the final model.

pub mod classifier;
pub mod final_fit;
mod importance;
pub mod journal;
pub mod outer;
pub mod rows;
pub mod spec;
pub mod trials;

use clap::Args;

use crate::engine::limits::{self, allow_sweep};
use crate::engine::values::{Cutoff, Part};
use crate::error::Result;
use crate::learn::LearnerSpec;
use crate::learn::python::LABEL_TYPE;
use crate::ops::flags::learners::Learners;
use crate::ops::flags::{ArgExt, Names, names, within};
use crate::ops::sweep::Lists;
use crate::ops::workspace::{Workspace, or_optional};
use crate::select::ModelSelectionSettings;
use crate::stats::Metric;
use crate::table::Dataset;
use spec::{Training, USUAL_FOLDS};

const USUAL_SHUFFLES: usize = 10;
/// As in rpart, for a table whose training split has a missing value.
const SURROGATES: usize = 5;

/// What `fit` and `select` have in common.
#[derive(Args, Debug, Clone, Default)]
pub struct TrainingRequest {
    /// The dataset's name
    pub dataset: String,
    /// What a search, a cutoff or a learner is chosen by. The default is F1, or RMSE in regression.
    #[arg(skip)]
    pub metric: Option<Metric>,
    /// Make each level of a categorical column a feature of its own, named column.level
    #[arg(long)]
    pub one_hot: bool,
    /// Folds, wherever cross-validation stands in for a dev split
    #[arg(long, value_name = "N", value_parser = within(limits::FOLDS), usual(USUAL_FOLDS))]
    pub folds: Option<usize>,
    /// Also estimate the score by repeating everything in N outer folds of the training split
    #[arg(long, value_name = "N", value_parser = within(limits::FOLDS))]
    pub outer: Option<usize>,
    /// Call a row positive above this score; `tune`, or a bound such as 'recall>=0.9', chooses it on dev or by cross-validation
    #[arg(long, value_name = "X|tune|BOUND")]
    pub cutoff: Option<Cutoff>,
    /// Choose one antecedent for each anaphor: only a group's best row is positive
    #[arg(long, visible_alias = "per-anaphor")]
    pub one_per_group: bool,
    /// Measure permutation importance, with N shuffles of each column
    #[arg(long, value_name = "N", value_parser = within(limits::SHUFFLES), usual(USUAL_SHUFFLES))]
    #[arg(num_args = 0..=1, default_missing_value = USUAL_SHUFFLES.to_string())]
    pub importance: Option<usize>,
    /// Take the test rows from another dataset
    #[arg(long, value_name = "DATASET")]
    pub test_on: Option<String>,
    /// Train on nested samples of whole documents or groups; a comma list makes a learning curve
    #[arg(long = "train-fraction", value_name = "X", value_delimiter = ',', value_parser = within(limits::TRAIN_FRACTION))]
    pub train_fractions: Vec<f64>,
    /// Be one fold of --outer
    #[arg(long, value_name = "I/N", conflicts_with = "outer")]
    pub(crate) hold_out: Option<Part>,
    /// Be one sample of --resamples
    #[arg(long, value_name = "I")]
    pub(crate) resample: Option<u64>,
    /// Runs whose results suggested the features, or `none`
    #[arg(long, value_name = "RUNS|none", value_parser = runs_or_none, usual("those that chose just these features"))]
    pub chosen_by: Option<Names>,
    /// The default is `boost` for a fit and `auto` for a selection, but `tree` where a search is named.
    #[command(flatten)]
    pub learners: Learners,
}

pub fn runs_or_none(list: &str) -> Result<Names, &'static str> {
    let mut runs = names(list)?;
    runs.retain(|run| !run.eq_ignore_ascii_case("none"));
    Ok(runs)
}

impl TrainingRequest {
    /// One for each learner and share of the training rows, so at least one.
    pub(crate) fn trainings(
        &self,
        workspace: &Workspace,
        default_learner: &str,
    ) -> Result<(Vec<Training>, Lists)> {
        let mut learners = self
            .learners
            .specs(&LearnerSpec::defaults(default_learner)?)?;
        allow_sweep(&[learners.len(), self.train_fractions.len()])?;
        let data = workspace.store().find::<Dataset>(&self.dataset)?;
        for learner in &mut learners {
            if learner.kind().has(LABEL_TYPE)
                && !learner.holds(LABEL_TYPE)
                && let Some(label) = workspace.lab.imported_label_type(&data)
            {
                *learner = learner.clone().with(LABEL_TYPE, label.values.name())?;
            }
            if learner.kind().has("surrogates") && !learner.holds("surrogates") {
                let has_missing = workspace.lab.dataset(&data)?.has_missing_in_training();
                let count = if has_missing { SURROGATES } else { 0 };
                *learner = learner.clone().with("surrogates", &count.to_string())?;
            }
        }
        let test_on = self
            .test_on
            .as_ref()
            .map(|name| workspace.store().find::<Dataset>(name));
        let test_on = test_on.transpose()?;
        let mut trainings = Vec::new();
        for learner in &learners {
            for train_fraction in or_optional(&self.train_fractions, None) {
                trainings.push(Training {
                    data: data.clone(),
                    learner: learner.clone(),
                    one_hot: self.one_hot,
                    folds: self.folds.unwrap_or(USUAL_FOLDS),
                    train_fraction,
                    test_on: test_on.clone(),
                    cutoff: self.cutoff,
                    one_per_group: self.one_per_group,
                    importance: self.importance,
                    outer: self.outer,
                    hold_out: self.hold_out,
                    resample: self.resample,
                    keeps_class_counts: true,
                    chosen_by: None,
                    auto: learner
                        .is_placeholder()
                        .then(ModelSelectionSettings::current),
                });
            }
        }
        let lists = self.learners.lists(&learners)?;
        Ok((
            trainings,
            lists.with("train-fraction", &self.train_fractions),
        ))
    }
}
