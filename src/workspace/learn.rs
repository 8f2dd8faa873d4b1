//! `rank`, `fit` and `select`.

use super::{Features, Learners, Recorded, Workspace, or_default, or_optional};
use crate::error::{Error, Result};
use crate::experiment::fit::Fit;
use crate::experiment::flags::{Bins, Cutoff, Part};
use crate::experiment::limits::allow_sweep;
use crate::experiment::rank::Rank;
use crate::experiment::select::{On, Select};
use crate::experiment::sweep::Lists;
use crate::experiment::training::{Training, USUAL_FOLDS};
use crate::learn::LearnerSpec;
use crate::rank::Method;
use crate::select::Strategy;
use crate::stats::Metric;
use crate::table::Dataset;

const DEFAULT_RANKING: Method = Method::Mrmr;
const DEFAULT_BINS: Bins = Bins(Some(10));
const DEFAULT_METRIC: Metric = Metric::F1;
const DEFAULT_SEARCH: Strategy = Strategy::Auto;
const DEFAULT_MIN_GAIN: f64 = 0.005;
const LEARNER_OF_FIT: &str = "boost";
const LEARNER_OF_SELECT: &str = "tree";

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
    /// The default is `boost` for a fit, and `tree` for a search.
    pub learners: Learners,
    /// Whether each level of a categorical column is a feature of its own.
    pub one_hot: bool,
    /// What a search or a cutoff maximises. The default is F1.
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
}

/// A request to train one model, and score it on each split.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct FitRequest {
    /// The data and the learner.
    pub training: TrainingRequest,
    /// The default is all.
    pub features: Features,
}

/// A request to search for the features that a learner needs. What is left empty has its default.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SelectRequest {
    /// The data and the learner.
    pub training: TrainingRequest,
    /// Several make a sweep. The default is the automatic search.
    pub searches: Vec<Strategy>,
    /// The default is dev or, without one, cross-validation.
    pub on: Option<On>,
    /// The ranking for a ranked search and for `start_top`. Several make a sweep. The default is mRMR.
    pub by: Vec<Method>,
    /// For that ranking. The default is 10.
    pub bins: Option<Bins>,
    /// The start set.
    pub start: Features,
    /// Starts with this many from the top of the ranking. A ranked search without a start set takes 1.
    pub start_top: Option<usize>,
    /// The features that may be tried. The default is all.
    pub pool: Features,
    /// How deep a ranked search goes, or the most features that another may keep.
    pub top: Option<usize>,
    /// The gain that a feature must exceed. The default is 0.005.
    pub min_gain: Option<f64>,
    /// Lets the automatic search choose the learner's settings even though some are given.
    pub tune: bool,
    /// Counts how often each feature is chosen on this many halves of the training split.
    pub resamples: Option<u64>,
}

impl TrainingRequest {
    pub(crate) const USUAL_SHUFFLES: usize = 10;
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

impl SelectRequest {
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
            let (trainings, lists) = workspace.trainings(&request.training, LEARNER_OF_FIT)?;
            let data = workspace.lab.dataset(&trainings[0].data)?;
            let (features, features_from) =
                workspace.resolve_features(&request.features, Some(&data))?;
            let spec = |training| Fit {
                training,
                features: features.clone(),
                features_from: features_from.clone(),
                metric: request.training.metric.unwrap_or(DEFAULT_METRIC),
            };
            workspace.launch(trainings.into_iter().map(spec), lists)
        })
    }

    /// Searches for the features that a learner needs, then trains on them and scores once on the test split.
    pub fn select(&self, request: &SelectRequest) -> Result<Recorded> {
        self.perform(|workspace| {
            let (trainings, lists) = workspace.trainings(&request.training, LEARNER_OF_SELECT)?;
            let specs = workspace.searches(request, &trainings)?;
            let note = unused_ranking(request, &specs);
            let lists = lists
                .with("search", &request.searches)
                .with("by", &request.by);
            Ok(workspace.launch(specs, lists)?.with_notes(note))
        })
    }

    /// One for each learner and share of the training rows, so at least one.
    fn trainings(
        &self,
        request: &TrainingRequest,
        default_learner: &str,
    ) -> Result<(Vec<Training>, Lists)> {
        let learners = request
            .learners
            .specs(&LearnerSpec::defaults(default_learner)?)?;
        allow_sweep(&[learners.len(), request.train_fractions.len()])?;
        let data = self.store().find::<Dataset>(&request.dataset)?;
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
                });
            }
        }
        let lists = request.learners.lists(&learners)?;
        Ok((
            trainings,
            lists.with("train-fraction", &request.train_fractions),
        ))
    }

    fn searches(&self, request: &SelectRequest, trainings: &[Training]) -> Result<Vec<Select>> {
        allow_sweep(&[trainings.len(), request.searches.len(), request.by.len()])?;
        if request.on == Some(On::Test) && request.training.outer.is_some() {
            let fault =
                "--outer estimates a search that has not seen the test split; leave out --on test";
            return Err(Error::usage(fault));
        }
        if request.start.is_given() && request.start_top.is_some() {
            return Err(Error::usage("give --start or --start-top, not both"));
        }
        let data = self.lab.dataset(&trainings[0].data)?;
        let (start, start_from) = self.resolve_features(&request.start, Some(&data))?;
        let (pool, pool_from) = self.resolve_features(&request.pool, Some(&data))?;
        let on = request.on.unwrap_or_else(|| On::honest(&data));
        let may_tune = request.tune || !request.training.learners.has_settings();

        let mut specs = Vec::new();
        for search in or_default(&request.searches, DEFAULT_SEARCH) {
            let usual_start_top = (search == Strategy::Ranked && start.is_empty()).then_some(1);
            for by in or_default(&request.by, DEFAULT_RANKING) {
                specs.extend(trainings.iter().map(|training| Select {
                    training: training.clone(),
                    search,
                    on,
                    metric: request.training.metric.unwrap_or(DEFAULT_METRIC),
                    by,
                    bins: request.bins.unwrap_or(DEFAULT_BINS),
                    start: start.clone(),
                    start_from: start_from.clone(),
                    start_top: request.start_top.or(usual_start_top),
                    pool: pool.clone(),
                    pool_from: pool_from.clone(),
                    top: request.top,
                    min_gain: request.min_gain.unwrap_or(DEFAULT_MIN_GAIN),
                    tune: search == Strategy::Auto && may_tune,
                    resamples: request.resamples,
                }));
            }
        }
        Ok(specs)
    }
}

/// A note for whoever asks for a ranking that no search will use. Stored commands spell out the defaults, and get none.
fn unused_ranking(request: &SelectRequest, specs: &[Select]) -> Option<String> {
    let is_asked_for = request.by.iter().any(|&by| by != DEFAULT_RANKING)
        || request.bins.is_some_and(|bins| bins != DEFAULT_BINS);
    let unheeding = specs.iter().find(|spec| !spec.uses_its_ranking());
    let note = match unheeding.filter(|_| is_asked_for)?.search {
        Strategy::Auto => {
            "--search auto ranks by ReliefF and JMI itself, and does not use --by or --bins"
        }
        _ => "--by and --bins have no effect on a search that follows no ranking",
    };
    Some(format!(
        "{note}; they are for --search ranked and --start-top"
    ))
}
