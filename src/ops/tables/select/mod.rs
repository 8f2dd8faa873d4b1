//! `select`: a search for features, then one model on those chosen.

pub mod chains;
mod figures;
pub mod page;
pub mod spec;
pub mod stability;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, ValueEnum};

use super::choosers::choosers;
use super::features::{Features, feature_list, resolve_columns};
use super::fit::usual_metrics;
use super::rank::{DEFAULT_BINS, DEFAULT_RANKING};
use super::training::TrainingRequest;
use super::training::spec::Training;
use crate::engine::limits::{self, allow_sweep};
use crate::engine::steps::PairSource;
use crate::engine::values::Bins;
use crate::error::{Error, Result};
use crate::learn::python;
use crate::ops::answers::Recorded;
use crate::ops::coref::resolve::ResolveRequest;
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::flags::{ArgExt, name_of, within};
use crate::ops::operation::{Context, Operation};
use crate::ops::sweep::Lists;
use crate::ops::tables::discover::{DEFAULT_FDR, refuse_chosen_features};
use crate::ops::workspace::{Workspace, or_default, specs_of};
use crate::rank::Method;
use crate::render::Page;
use crate::select::Strategy;
use crate::stats::{Metric, deviation};
use crate::table::{Dataset, Split};
use chains::ChainSearch;
use spec::{On, Select};

const DEFAULT_SEARCH: Strategy = Strategy::Auto;

const DEFAULT_MIN_GAIN: f64 = 0.005;

/// The learner of a request that names none, nor a search or a setting, and that of any other.
const LEARNER_OF_BARE_SELECT: &str = "auto";

const LEARNER_OF_SELECT: &str = "tree";
/// How many features a ranked search starts with, where it is given no start set.
const RANKED_START: usize = 1;

/// Search for the features that a learner needs, then score it once on the test split
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = format!(
    "With no learner, search or setting, it chooses all three, as --learner {LEARNER_OF_BARE_SELECT}. With a search alone, the \
     learner is {LEARNER_OF_SELECT}.\n\nExample:\n  select pairs --learner tree --search ranked --by mi,mrmr"
))]
#[non_exhaustive]
pub struct SelectRequest {
    /// A comma list makes a sweep
    #[arg(long = "search", value_name = "SEARCH", value_delimiter = ',', ignore_case = true, usual(name_of(&DEFAULT_SEARCH)))]
    pub searches: Vec<Strategy>,
    /// What makes your own selector, which has `fit` and `get_support`. It implies --search python
    #[arg(long, value_name = "MODULE:CALLABLE")]
    pub selector: Option<String>,
    /// The false discovery rate of --search discover, which it implies
    #[arg(long, value_name = "RATE", value_parser = within(limits::FDR), usual(DEFAULT_FDR))]
    pub fdr: Option<f64>,
    /// Where candidates are scored; `test` is Dušek's protocol, and marks the run
    #[arg(long, ignore_case = true, usual("dev, else cv"))]
    pub on: Option<On>,
    /// What sets are judged by. Those that end in _f score the dev chains of extracted pairs, and the others rows
    #[arg(long = "metric", value_name = "METRIC", ignore_case = true, value_parser = search_metrics(), usual(usual_metrics()))]
    pub chain_metric: Option<String>,
    /// The ranking for `ranked` and --start-top; a comma list makes a sweep
    #[arg(long, value_delimiter = ',', ignore_case = true, usual(name_of(&DEFAULT_RANKING)))]
    pub by: Vec<Method>,
    /// Bins of equal frequency for the ranking
    #[arg(long, value_name = "N|none", usual(DEFAULT_BINS))]
    pub bins: Option<Bins>,
    /// The start set
    #[arg(long, value_name = "FEATURES|RUN", value_parser = feature_list, optional())]
    pub start: Features,
    /// Start with the first N of the ranking
    #[arg(long, value_name = "N", conflicts_with = "start", usual(format!("{RANKED_START} for `ranked`")))]
    pub start_top: Option<usize>,
    /// The features that may be tried
    #[arg(long, visible_alias = "features", value_name = "FEATURES|RUN", value_parser = feature_list, optional(), usual("all"))]
    pub pool: Features,
    /// Features that are in every set, such as confounders
    #[arg(long, value_name = "FEATURES|RUN", value_parser = feature_list, optional())]
    pub keep: Features,
    /// How deep `ranked` goes, or the most features that another search may keep
    #[arg(long, value_name = "N", value_parser = within(limits::TOP))]
    pub top: Option<usize>,
    /// The gain that a feature must exceed
    #[arg(long, value_name = "X", value_parser = within(limits::GAIN))]
    #[arg(usual(format!("{DEFAULT_MIN_GAIN}; for rmse and mae, times the label's deviation")))]
    pub min_gain: Option<f64>,
    /// Let `auto` choose the learner's setting even though one is given
    #[arg(long, usual("when none is given"))]
    pub tune: bool,
    /// Count how often each feature is chosen on N halves of the training split
    #[arg(long, value_name = "N", value_parser = within(limits::RESAMPLES))]
    pub resamples: Option<u64>,
    /// The data and the learner.
    #[command(flatten)]
    pub training: TrainingRequest,
}

fn search_metrics() -> PossibleValuesParser {
    let of_rows = Metric::value_variants()
        .iter()
        .filter_map(Metric::to_possible_value);
    let of_chains = ChainSearch::metrics().into_iter().map(PossibleValue::new);
    PossibleValuesParser::new(of_rows.chain(of_chains))
}

impl Operation for SelectRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        let (specs, lists) = self.selects(workspace)?;
        let note = unused_ranking(self, &specs);
        let lists = lists.with("search", &self.searches).with("by", &self.by);
        Ok(workspace.launch(specs_of(specs), lists)?.with_notes(note))
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}

impl SelectRequest {
    /// With every default.
    pub fn new(dataset: &str) -> Self {
        let mut request = Self::default();
        request.training.dataset = dataset.to_string();
        request
    }

    /// The metric that was named, unless it is one of rows.
    pub(crate) fn metric_of_chains(&self) -> Option<&str> {
        self.chain_metric
            .as_deref()
            .filter(|name| Metric::find(name).is_none())
    }

    pub(crate) fn selects(&self, workspace: &Workspace) -> Result<(Vec<Select>, Lists)> {
        match self.metric_of_chains() {
            Some(metric) => self.chain_searches(workspace, metric),
            None => {
                let is_bare = self.searches.is_empty()
                    && self.selector.is_none()
                    && self.fdr.is_none()
                    && !self.training.learners.is_given();
                let learner = if is_bare {
                    LEARNER_OF_BARE_SELECT
                } else {
                    LEARNER_OF_SELECT
                };
                let (trainings, lists) = self.training.trainings(workspace, learner)?;
                Ok((self.searches(workspace, &trainings)?, lists))
            }
        }
    }

    /// Each search has the learner and the linking that `resolve --pairs` would have.
    fn chain_searches(&self, workspace: &Workspace, metric: &str) -> Result<(Vec<Select>, Lists)> {
        let (trainings, _) = self.training.trainings(workspace, LEARNER_OF_SELECT)?;
        let resolving = ResolveRequest {
            pairs: Some(self.training.dataset.clone()),
            learners: self.training.learners.clone(),
            ..ResolveRequest::default()
        };
        let corpus = PairSource::of(&workspace.lab, &trainings[0].data)?.corpus;
        let (resolvers, lists) = resolving.resolvers_on(workspace, corpus, Vec::new())?;
        let with_its_learner = |resolver: &Resolve| {
            let learner = resolver.linker.learner.clone()?;
            Some(Training {
                learner,
                ..trainings[0].clone()
            })
        };
        let trainings = Vec::from_iter(resolvers.iter().filter_map(with_its_learner));
        let mut specs = self.searches(workspace, &trainings)?;
        // The trainings vary fastest.
        for (spec, resolver) in specs.iter_mut().zip(resolvers.iter().cycle()) {
            spec.tune = self.tune;
            spec.chains = Some(ChainSearch {
                metric: metric.to_lowercase(),
                resolver: Box::new(resolver.clone()),
            });
        }
        Ok((specs, lists))
    }

    fn searches(&self, workspace: &Workspace, trainings: &[Training]) -> Result<Vec<Select>> {
        allow_sweep(&[trainings.len(), self.searches.len(), self.by.len()])?;
        if self.on == Some(On::Test) && self.training.outer.is_some() {
            let fault =
                "--outer estimates a search that has not seen the test split; leave out --on test";
            return Err(Error::usage(fault));
        }
        if self.start.is_given() && self.start_top.is_some() {
            return Err(Error::usage("give --start or --start-top, not both"));
        }
        let data = workspace.lab.dataset(&trainings[0].data)?;
        let (start, start_from) = resolve_columns(workspace, &self.start, &data)?;
        let (pool, pool_from) = resolve_columns(workspace, &self.pool, &data)?;
        let (keep, keep_from) = resolve_columns(workspace, &self.keep, &data)?;
        let mut typed = Vec::from_iter(pool_from.is_none().then_some(pool.as_slice()));
        for (names, from) in [(&start, &start_from), (&keep, &keep_from)] {
            typed.extend((from.is_none() && !names.is_empty()).then_some(names.as_slice()));
        }
        let chosen_by = choosers(
            workspace,
            self.training.chosen_by.as_deref(),
            &trainings[0].data,
            &typed,
        )?;
        let named = self.chain_metric.as_deref().and_then(Metric::find);
        let metric = named
            .or(self.training.metric)
            .unwrap_or(Metric::usual(data.is_regression()));
        let on = self.on.unwrap_or_else(|| On::honest(&data));
        let may_tune = self.tune || !self.training.learners.has_settings();

        let mut specs = Vec::new();
        let implied = match (&self.selector, self.fdr) {
            (Some(_), _) => Strategy::Python,
            (_, Some(_)) => Strategy::Discover,
            _ => DEFAULT_SEARCH,
        };
        let searches = or_default(&self.searches, implied);
        let discovers = searches.contains(&Strategy::Discover);
        if discovers {
            refuse_chosen_features(
                workspace,
                self.training.chosen_by.as_deref(),
                &trainings[0].data,
                &pool,
            )?;
        }
        if let Some(definition) = &self.selector {
            python::allow_as_typed(&python::selector(definition)?);
        }
        for &search in &searches {
            // Where no search takes the selector, the check of each refuses it.
            let takes_selector =
                search == Strategy::Python || !searches.contains(&Strategy::Python);
            let usual_start_top =
                (search == Strategy::Ranked && start.is_empty()).then_some(RANKED_START);
            for by in or_default(&self.by, DEFAULT_RANKING) {
                specs.extend(trainings.iter().map(|training| {
                    Select {
                        training: Training {
                            chosen_by: chosen_by.clone(),
                            ..training.clone()
                        },
                        search,
                        selector: self.selector.clone().filter(|_| takes_selector),
                        fdr: match search {
                            Strategy::Discover => self.fdr.or(Some(DEFAULT_FDR)),
                            _ => self.fdr.filter(|_| !discovers),
                        },
                        on,
                        metric,
                        by,
                        bins: self.bins.unwrap_or(DEFAULT_BINS),
                        start: start.clone(),
                        start_from: start_from.clone(),
                        start_top: self.start_top.or(usual_start_top),
                        pool: pool.clone(),
                        pool_from: pool_from.clone(),
                        keep: keep.clone(),
                        keep_from: keep_from.clone(),
                        top: self.top,
                        min_gain: self
                            .min_gain
                            .unwrap_or_else(|| default_min_gain(&data, metric)),
                        tune: search == Strategy::Auto && may_tune,
                        resamples: self.resamples,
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
