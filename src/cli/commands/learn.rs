//! `rank`, `fit` and `select`.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, ValueEnum};

use crate::cli::arguments::{Names, features, names, within};
use crate::cli::context::Context;
use crate::cli::learner_flags::LearnerFlags;
use crate::error::Result;
use crate::experiment::flags::{Bins, Cutoff, Part};
use crate::experiment::limits;
use crate::experiment::select::On;
use crate::experiment::select_chains::ChainSearch;
use crate::rank::Method;
use crate::report::Page;
use crate::select::Strategy;
use crate::stats::Metric;
use crate::workspace::{FitRequest, RankRequest, SelectRequest, TrainingRequest};

/// Rank the features on the training split
#[derive(Args)]
#[command(after_help = "Example:\n  rank pairs --by mrmr --top 10")]
pub struct Rank {
    dataset: String,
    /// A comma list makes a sweep [default: mrmr]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    by: Vec<Method>,
    /// [default: all]
    #[arg(long, value_name = "N", value_parser = within(limits::TOP))]
    top: Option<usize>,
    /// Rank each level of a categorical column by itself
    #[arg(long)]
    one_hot: bool,
    /// Bins of equal frequency for numeric columns [default: 10]
    #[arg(long, value_name = "N|none")]
    bins: Option<Bins>,
}

impl Rank {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(context.workspace.rank(&RankRequest {
            dataset: self.dataset.clone(),
            by: self.by.clone(),
            top: self.top,
            one_hot: self.one_hot,
            bins: self.bins,
        })?)
    }
}

#[derive(Args)]
struct TrainingFlags {
    dataset: String,
    /// Make each level of a categorical column a feature of its own, named column.level
    #[arg(long)]
    one_hot: bool,
    /// Folds, wherever cross-validation stands in for a dev split [default: 5]
    #[arg(long, value_name = "N", value_parser = within(limits::FOLDS))]
    folds: Option<usize>,
    /// Also estimate the score by repeating everything in N outer folds of the training split
    #[arg(long, value_name = "N", value_parser = within(limits::FOLDS))]
    outer: Option<usize>,
    /// Call a row positive above this score; `tune` chooses it on dev or by cross-validation
    #[arg(long, value_name = "X|tune")]
    cutoff: Option<Cutoff>,
    /// Choose one antecedent for each anaphor: only a group's best row is positive
    #[arg(long, visible_alias = "per-anaphor")]
    one_per_group: bool,
    /// Measure permutation importance, with N shuffles of each column [default: 10]
    #[arg(long, value_name = "N", value_parser = within(limits::SHUFFLES))]
    importance: Option<Option<usize>>,
    /// Take the test rows from another dataset
    #[arg(long, value_name = "DATASET")]
    test_on: Option<String>,
    /// Train on nested samples of whole documents or groups; a comma list makes a learning curve
    #[arg(long, value_name = "X", value_delimiter = ',', value_parser = within(limits::TRAIN_FRACTION))]
    train_fraction: Vec<f64>,
    /// Be one fold of --outer
    #[arg(long, value_name = "I/N", conflicts_with = "outer")]
    hold_out: Option<Part>,
    /// Be one sample of --resamples
    #[arg(long, value_name = "I")]
    resample: Option<u64>,
    /// Runs whose results suggested the features, or `none` [default: those that chose just these features]
    #[arg(long, value_name = "RUNS|none")]
    chosen_by: Option<Names>,
    #[command(flatten)]
    learner: LearnerFlags,
}

impl TrainingFlags {
    fn request(&self, metric: Option<Metric>) -> TrainingRequest {
        TrainingRequest {
            dataset: self.dataset.clone(),
            learners: self.learner.0.clone(),
            one_hot: self.one_hot,
            metric,
            folds: self.folds,
            outer: self.outer,
            cutoff: self.cutoff,
            one_per_group: self.one_per_group,
            importance: self
                .importance
                .map(|shuffles| shuffles.unwrap_or(TrainingRequest::USUAL_SHUFFLES)),
            test_on: self.test_on.clone(),
            train_fractions: self.train_fraction.clone(),
            hold_out: self.hold_out,
            resample: self.resample,
            chosen_by: self.chosen_by.clone().map(|Names(mut runs)| {
                runs.retain(|run| !run.eq_ignore_ascii_case("none"));
                runs
            }),
        }
    }
}

/// Train one model, and score it on each split
#[derive(Args)]
#[command(
    after_help = "The default learner is boost.\n\nExample:\n  fit pairs --learner tree --cp 0.01,0.001"
)]
pub struct Fit {
    /// Names, groups or globs, or a select, rank or reduct run [default: all]
    #[arg(long, value_name = "FEATURES|RUN")]
    features: Option<Names>,
    /// Take the first N of --features; a comma list gives a score for each number
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = within(limits::TOP))]
    top: Vec<usize>,
    /// Leave out these features, groups or globs
    #[arg(long, value_name = "FEATURES")]
    without: Option<Names>,
    /// What a cutoff or a learner is chosen by, and importance is measured in [default: f1, or rmse]
    #[arg(long, ignore_case = true)]
    metric: Option<Metric>,
    #[command(flatten)]
    training: TrainingFlags,
}

impl Fit {
    pub(super) fn request(&self) -> FitRequest {
        FitRequest {
            training: self.training.request(self.metric),
            features: features(&self.features),
            top: self.top.clone(),
            without: names(&self.without),
        }
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(context.workspace.fit(&self.request())?)
    }
}

/// Search for the features that a learner needs, then score it once on the test split
#[derive(Args)]
#[command(
    after_help = "With no learner, search or setting, it chooses all three, as --learner auto. With a search alone, the learner is tree.\n\nExample:\n  select pairs --learner tree --search ranked --by mi,mrmr"
)]
pub struct Select {
    /// A comma list makes a sweep [default: auto]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    search: Vec<Strategy>,
    /// Where candidates are scored; `test` is Dušek's protocol, and marks the run [default: dev, else cv]
    #[arg(long, ignore_case = true)]
    on: Option<On>,
    /// What sets are judged by. Those that end in _f score the dev chains of extracted pairs [default: f1, or rmse]
    #[arg(long, ignore_case = true, value_parser = search_metrics())]
    metric: Option<String>,
    /// The ranking for `ranked` and --start-top; a comma list makes a sweep [default: mrmr]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    by: Vec<Method>,
    /// Bins of equal frequency for the ranking [default: 10]
    #[arg(long, value_name = "N|none")]
    bins: Option<Bins>,
    /// The start set
    #[arg(long, value_name = "FEATURES|RUN")]
    start: Option<Names>,
    /// Start with the first N of the ranking [default: 1 for `ranked`]
    #[arg(long, value_name = "N", conflicts_with = "start")]
    start_top: Option<usize>,
    /// The features that may be tried [default: all]
    #[arg(long, visible_alias = "features", value_name = "FEATURES|RUN")]
    pool: Option<Names>,
    /// Features that are in every set, such as confounders
    #[arg(long, value_name = "FEATURES|RUN")]
    keep: Option<Names>,
    /// How deep `ranked` goes, or the most features that another search may keep
    #[arg(long, value_name = "N", value_parser = within(limits::TOP))]
    top: Option<usize>,
    /// The gain that a feature must exceed [default: 0.005; for rmse and mae, times the label's deviation]
    #[arg(long, value_name = "X", value_parser = within(limits::GAIN))]
    min_gain: Option<f64>,
    /// Let `auto` choose the learner's setting even though one is given [default: when none is given]
    #[arg(long)]
    tune: bool,
    /// Count how often each feature is chosen on N halves of the training split
    #[arg(long, value_name = "N", value_parser = within(limits::RESAMPLES))]
    resamples: Option<u64>,
    #[command(flatten)]
    training: TrainingFlags,
}

fn search_metrics() -> PossibleValuesParser {
    let of_rows = Metric::value_variants()
        .iter()
        .filter_map(Metric::to_possible_value);
    let of_chains = ChainSearch::metrics().into_iter().map(PossibleValue::new);
    PossibleValuesParser::new(of_rows.chain(of_chains))
}

impl Select {
    pub(super) fn request(&self) -> SelectRequest {
        let of_rows = self.metric.as_deref().and_then(Metric::find);
        SelectRequest {
            training: self.training.request(of_rows),
            chain_metric: self.metric.clone().filter(|_| of_rows.is_none()),
            searches: self.search.clone(),
            on: self.on,
            by: self.by.clone(),
            bins: self.bins,
            start: features(&self.start),
            start_top: self.start_top,
            pool: features(&self.pool),
            keep: features(&self.keep),
            top: self.top,
            min_gain: self.min_gain,
            tune: self.tune,
            resamples: self.resamples,
        }
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(context.workspace.select(&self.request())?)
    }
}
