//! `rank` and `fit`.

use super::features::{all_but, expanded};
use super::{Features, Learners, Recorded, Workspace, or_default, or_optional};
use crate::error::Result;
use crate::experiment::fit::Fit;
use crate::experiment::flags::{Bins, Cutoff, Part};
use crate::experiment::limits::allow_sweep;
use crate::experiment::rank::Rank;
use crate::experiment::sweep::Lists;
use crate::experiment::training::{Training, USUAL_FOLDS};
use crate::learn::LearnerSpec;
use crate::learn::python::LABEL_TYPE;
use crate::rank::Method;
use crate::select::AutoSettings;
use crate::stats::Metric;
use crate::table::Dataset;

pub(super) const DEFAULT_RANKING: Method = Method::Mrmr;
pub(super) const DEFAULT_BINS: Bins = Bins(Some(10));
/// As in rpart, for a table whose training split has a missing value.
const SURROGATES: usize = 5;
const LEARNER_OF_FIT: &str = "boost";

/// A request to rank the features on the training split. What is left empty has its default.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RankRequest {
    /// The dataset's name.
    pub dataset: String,
    /// Several make a sweep. The default is mRMR.
    pub by: Vec<Method>,
    /// How many to rank. The default is all.
    pub top: Option<usize>,
    /// Whether each level of a categorical column is ranked by itself.
    pub one_hot: bool,
    /// The default is 10.
    pub bins: Option<Bins>,
}

/// What `fit` and `select` have in common. What is left empty has its default.
#[derive(Debug, Clone, Default)]
pub struct TrainingRequest {
    /// The dataset's name.
    pub dataset: String,
    /// The default is `boost` for a fit and `auto` for a selection, but `tree` where a search is named.
    pub learners: Learners,
    /// Whether each level of a categorical column is a feature of its own.
    pub one_hot: bool,
    /// What a search or a cutoff is chosen by. The default is F1, or RMSE in regression.
    pub metric: Option<Metric>,
    /// How many folds stand in for a dev split. The default is 5.
    pub folds: Option<usize>,
    /// Also estimates the score, by repeating everything in this many folds of the training split.
    pub outer: Option<usize>,
    /// By default the learner's own classes are taken.
    pub cutoff: Option<Cutoff>,
    /// Whether only each group's best row is positive.
    pub one_per_group: bool,
    /// Measures permutation importance, with this many shuffles of each column.
    pub importance: Option<usize>,
    /// The name of another dataset to take the test rows from.
    pub test_on: Option<String>,
    /// Trains on nested samples of these shares. Several make a learning curve.
    pub train_fractions: Vec<f64>,
    /// Makes the run one fold of `outer`.
    pub(crate) hold_out: Option<Part>,
    /// Makes the run one sample of `resamples`.
    pub(crate) resample: Option<u64>,
    /// References to the runs that suggested the features. By default they are recognised.
    pub(crate) chosen_by: Option<Vec<String>>,
}

/// A request to train one model, and score it on each split.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct FitRequest {
    /// The data and the learner.
    pub training: TrainingRequest,
    /// The default is all.
    pub features: Features,
    /// Takes only so many of them, from the first on. Several make a sweep.
    pub top: Vec<usize>,
    /// Features to leave out, by name, group or glob.
    pub without: Vec<String>,
}

impl TrainingRequest {
    pub(crate) const USUAL_SHUFFLES: usize = 10;

    pub(super) fn metric_for(&self, data: &Dataset) -> Metric {
        self.metric.unwrap_or(Metric::usual(data.is_regression()))
    }
}

impl RankRequest {
    /// With every default.
    pub fn new(dataset: &str) -> Self {
        let dataset = dataset.to_string();
        Self {
            dataset,
            ..Self::default()
        }
    }
}

impl FitRequest {
    /// With every default.
    pub fn new(dataset: &str) -> Self {
        let mut request = Self::default();
        request.training.dataset = dataset.to_string();
        request
    }
}

impl Workspace {
    /// Ranks the features on the training split.
    pub fn rank(&self, request: &RankRequest) -> Result<Recorded> {
        self.perform(|workspace| {
            let data = workspace.store().find::<Dataset>(&request.dataset)?;
            let spec = |by| Rank {
                data: data.clone(),
                by,
                bins: request.bins.unwrap_or(DEFAULT_BINS),
                top: request.top,
                one_hot: request.one_hot,
            };
            let methods = or_default(&request.by, DEFAULT_RANKING);
            workspace.launch(
                methods.into_iter().map(spec),
                Lists::default().with("by", &request.by),
            )
        })
    }

    /// Trains one model, and scores it on each split.
    pub fn fit(&self, request: &FitRequest) -> Result<Recorded> {
        self.perform(|workspace| {
            let (specs, lists) = workspace.fits(request)?;
            workspace.launch(specs, lists)
        })
    }

    pub(super) fn fits(&self, request: &FitRequest) -> Result<(Vec<Fit>, Lists)> {
        let (trainings, lists) = self.trainings(&request.training, LEARNER_OF_FIT)?;
        let data = self.lab.dataset(&trainings[0].data)?;
        let (features, features_from) = self.resolve_columns(&request.features, &data)?;
        let without = expanded(&data, &request.without)?;
        allow_sweep(&[trainings.len(), request.top.len()])?;
        let read = match without.is_empty() {
            true => features.clone(),
            false => all_but(&data, &features, &without),
        };
        let typed = Vec::from_iter(features_from.is_none().then_some(read.as_slice()));
        let chosen_by = self.choosers(
            request.training.chosen_by.as_deref(),
            &trainings[0].data,
            &typed,
        )?;
        let mut specs = Vec::new();
        for mut training in trainings {
            training.chosen_by.clone_from(&chosen_by);
            specs.extend(or_optional(&request.top, None).into_iter().map(|top| Fit {
                training: training.clone(),
                features: features.clone(),
                features_from: features_from.clone(),
                top,
                without: without.clone(),
                metric: request.training.metric_for(&data),
            }));
        }
        Ok((specs, lists.with("top", &request.top)))
    }

    /// One for each learner and share of the training rows, so at least one.
    pub(super) fn trainings(
        &self,
        request: &TrainingRequest,
        default_learner: &str,
    ) -> Result<(Vec<Training>, Lists)> {
        let mut learners = request
            .learners
            .specs(&LearnerSpec::defaults(default_learner)?)?;
        allow_sweep(&[learners.len(), request.train_fractions.len()])?;
        let data = self.store().find::<Dataset>(&request.dataset)?;
        for learner in &mut learners {
            if learner.kind().has(LABEL_TYPE)
                && !learner.holds(LABEL_TYPE)
                && let Some(label) = self.lab.imported_label_type(&data)
            {
                *learner = learner.clone().with(LABEL_TYPE, label.values.name())?;
            }
            if learner.kind().has("surrogates") && !learner.holds("surrogates") {
                let has_missing = self.lab.dataset(&data)?.has_missing_in_training();
                let count = if has_missing { SURROGATES } else { 0 };
                *learner = learner.clone().with("surrogates", &count.to_string())?;
            }
        }
        let test_on = request
            .test_on
            .as_ref()
            .map(|name| self.store().find::<Dataset>(name));
        let test_on = test_on.transpose()?;
        let mut trainings = Vec::new();
        for learner in &learners {
            for train_fraction in or_optional(&request.train_fractions, None) {
                trainings.push(Training {
                    data: data.clone(),
                    learner: learner.clone(),
                    one_hot: request.one_hot,
                    folds: request.folds.unwrap_or(USUAL_FOLDS),
                    train_fraction,
                    test_on: test_on.clone(),
                    cutoff: request.cutoff,
                    one_per_group: request.one_per_group,
                    importance: request.importance,
                    outer: request.outer,
                    hold_out: request.hold_out,
                    resample: request.resample,
                    keeps_class_counts: true,
                    chosen_by: None,
                    auto: learner.is_auto().then(AutoSettings::current),
                });
            }
        }
        let lists = request.learners.lists(&learners)?;
        Ok((
            trainings,
            lists.with("train-fraction", &request.train_fractions),
        ))
    }
}
