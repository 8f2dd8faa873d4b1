//! `select`.

use super::learn::{DEFAULT_BINS, DEFAULT_RANKING};
use super::resolve::ResolveRequest;
use super::{Features, Recorded, TrainingRequest, Workspace, or_default};
use crate::error::{Error, Result};
use crate::experiment::flags::Bins;
use crate::experiment::limits::{self, allow_sweep};
use crate::experiment::resolve::Resolve;
use crate::experiment::select::{On, Select};
use crate::experiment::select_chains::ChainSearch;
use crate::experiment::steps::PairSource;
use crate::experiment::sweep::Lists;
use crate::experiment::training::Training;
use crate::rank::Method;
use crate::select::Strategy;
use crate::stats::{Metric, deviation};
use crate::table::{Dataset, Split};

const DEFAULT_SEARCH: Strategy = Strategy::Auto;
const DEFAULT_MIN_GAIN: f64 = 0.005;
/// The learner of a request that names none, nor a search or a setting, and that of any other.
const LEARNER_OF_BARE_SELECT: &str = "auto";
const LEARNER_OF_SELECT: &str = "tree";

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
    /// Features that are in every set, and that no penalty shrinks.
    pub keep: Features,
    /// How deep a ranked search goes, or the most features that another may keep.
    pub top: Option<usize>,
    /// The gain that a feature must exceed. The default is 0.005, for `rmse` and `mae` times the label's deviation.
    pub min_gain: Option<f64>,
    /// Lets the automatic search choose the learner's settings even though some are given.
    pub tune: bool,
    /// Counts how often each feature is chosen on this many halves of the training split.
    pub resamples: Option<u64>,
    /// For pairs that were extracted from a corpus: a score of the dev chains to maximise, such as `conll_f`.
    pub chain_metric: Option<String>,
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
    /// Searches for the features that a learner needs, then trains on them and scores once on the test split.
    pub fn select(&self, request: &SelectRequest) -> Result<Recorded> {
        self.perform(|workspace| {
            let (specs, lists) = workspace.selects(request)?;
            let note = unused_ranking(request, &specs);
            let lists = lists
                .with("search", &request.searches)
                .with("by", &request.by);
            Ok(workspace.launch(specs, lists)?.with_notes(note))
        })
    }

    pub(super) fn selects(&self, request: &SelectRequest) -> Result<(Vec<Select>, Lists)> {
        match &request.chain_metric {
            Some(metric) => self.chain_searches(request, metric),
            None => {
                let is_bare = request.searches.is_empty() && !request.training.learners.is_given();
                let learner = if is_bare {
                    LEARNER_OF_BARE_SELECT
                } else {
                    LEARNER_OF_SELECT
                };
                let (trainings, lists) = self.trainings(&request.training, learner)?;
                Ok((self.searches(request, &trainings)?, lists))
            }
        }
    }

    /// Each search has the learner and the linking that `resolve --pairs` would have.
    fn chain_searches(
        &self,
        request: &SelectRequest,
        metric: &str,
    ) -> Result<(Vec<Select>, Lists)> {
        let (trainings, _) = self.trainings(&request.training, LEARNER_OF_SELECT)?;
        let resolving = ResolveRequest {
            pairs: Some(request.training.dataset.clone()),
            learners: request.training.learners.clone(),
            ..ResolveRequest::default()
        };
        let corpus = PairSource::of(&self.lab, &trainings[0].data)?.corpus;
        let (resolvers, lists) = self.resolvers_on(corpus, &resolving)?;
        let with_its_learner = |resolver: &Resolve| {
            let learner = resolver.learner.clone()?;
            Some(Training {
                learner,
                ..trainings[0].clone()
            })
        };
        let trainings = Vec::from_iter(resolvers.iter().filter_map(with_its_learner));
        let mut specs = self.searches(request, &trainings)?;
        // The trainings vary fastest.
        for (spec, resolver) in specs.iter_mut().zip(resolvers.iter().cycle()) {
            spec.tune = request.tune;
            spec.chains = Some(ChainSearch {
                metric: metric.to_lowercase(),
                resolver: Box::new(resolver.clone()),
            });
        }
        Ok((specs, lists))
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
        let (start, start_from) = self.resolve_columns(&request.start, &data)?;
        let (pool, pool_from) = self.resolve_columns(&request.pool, &data)?;
        let (keep, keep_from) = self.resolve_columns(&request.keep, &data)?;
        let mut typed = Vec::from_iter(pool_from.is_none().then_some(pool.as_slice()));
        for (names, from) in [(&start, &start_from), (&keep, &keep_from)] {
            typed.extend((from.is_none() && !names.is_empty()).then_some(names.as_slice()));
        }
        let chosen_by = self.choosers(
            request.training.chosen_by.as_deref(),
            &trainings[0].data,
            &typed,
        )?;
        let metric = request.training.metric_for(&data);
        let on = request.on.unwrap_or_else(|| On::honest(&data));
        let may_tune = request.tune || !request.training.learners.has_settings();

        let mut specs = Vec::new();
        for search in or_default(&request.searches, DEFAULT_SEARCH) {
            let usual_start_top = (search == Strategy::Ranked && start.is_empty()).then_some(1);
            for by in or_default(&request.by, DEFAULT_RANKING) {
                specs.extend(trainings.iter().map(|training| {
                    Select {
                        training: Training {
                            chosen_by: chosen_by.clone(),
                            ..training.clone()
                        },
                        search,
                        on,
                        metric,
                        by,
                        bins: request.bins.unwrap_or(DEFAULT_BINS),
                        start: start.clone(),
                        start_from: start_from.clone(),
                        start_top: request.start_top.or(usual_start_top),
                        pool: pool.clone(),
                        pool_from: pool_from.clone(),
                        keep: keep.clone(),
                        keep_from: keep_from.clone(),
                        top: request.top,
                        min_gain: request
                            .min_gain
                            .unwrap_or_else(|| default_min_gain(&data, metric)),
                        tune: search == Strategy::Auto && may_tune,
                        resamples: request.resamples,
                        chains: None,
                    }
                }));
            }
        }
        Ok(specs)
    }
}

/// One digit of the label's deviation is enough, and tells next to nothing of any fold's labels.
fn default_min_gain(data: &Dataset, metric: Metric) -> f64 {
    if !(metric.has_the_labels_unit() && data.is_regression()) {
        return DEFAULT_MIN_GAIN;
    }
    let gain = DEFAULT_MIN_GAIN * deviation(&data.numbers_of(&data.labelled_rows(Split::Train)));
    let rounded: f64 = format!("{gain:.0e}").parse().unwrap_or(0.0);
    if rounded.is_nan() {
        0.0
    } else {
        rounded.min(limits::GAIN.high)
    }
}

/// A note for whoever asks for a ranking that no search will use. Stored commands spell out the defaults, and get none.
fn unused_ranking(request: &SelectRequest, specs: &[Select]) -> Option<String> {
    let is_asked_for = request.by.iter().any(|&by| by != DEFAULT_RANKING)
        || request.bins.is_some_and(|bins| bins != DEFAULT_BINS);
    let unheeding = specs.iter().find(|spec| !spec.uses_its_ranking());
    let note = match unheeding.filter(|_| is_asked_for)?.search {
        Strategy::Auto => "--search auto makes its own rankings, and does not use --by or --bins",
        _ => "--by and --bins have no effect on a search that follows no ranking",
    };
    Some(format!(
        "{note}; they are for --search ranked and --start-top"
    ))
}
