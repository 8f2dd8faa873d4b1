//! `rank`, `fit` and `select`.

use clap::Args;

use crate::cli::arguments::{LearnerFlags, Names, allow_sweep, within};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::experiment::flags::{Bins, Cutoff, Part};
use crate::experiment::select::On;
use crate::experiment::training::Training;
use crate::experiment::{fit, rank, select};
use crate::rank::Method;
use crate::report::Page;
use crate::select::Strategy;
use crate::stats::Metric;
use crate::table::Dataset;

/// Rank the features on the training split
#[derive(Args)]
#[command(after_help = "Example:\n  rank pairs --by mrmr --top 10")]
pub struct Rank {
    dataset: String,
    /// A comma list makes a sweep
    #[arg(
        long,
        value_delimiter = ',',
        ignore_case = true,
        default_value = "mrmr"
    )]
    by: Vec<Method>,
    /// [default: all]
    #[arg(long, value_name = "N", value_parser = within(1, u32::MAX as usize))]
    top: Option<usize>,
    /// Rank each level of a categorical column by itself
    #[arg(long)]
    one_hot: bool,
    /// Bins of equal frequency for numeric columns
    #[arg(long, value_name = "N|none", default_value = "10")]
    bins: Bins,
}

impl Rank {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let data = context.dataset(&self.dataset)?;
        let Self {
            bins, top, one_hot, ..
        } = *self;
        context.record(self.by.iter().map(|&by| rank::Rank {
            data: data.clone(),
            by,
            bins,
            top,
            one_hot,
        }))
    }
}

#[derive(Args)]
struct TrainingFlags {
    dataset: String,
    /// Make each level of a categorical column a feature of its own, named column.level
    #[arg(long)]
    one_hot: bool,
    /// What a search or a cutoff maximises
    #[arg(long, ignore_case = true, default_value = "f1")]
    metric: Metric,
    /// Folds, wherever cross-validation stands in for a dev split
    #[arg(long, value_name = "N", default_value = "5", value_parser = within(2usize, 1000))]
    folds: usize,
    /// Also estimate the score by repeating everything in N outer folds of the training split
    #[arg(long, value_name = "N", value_parser = within(2usize, 1000))]
    outer: Option<usize>,
    /// Call a row positive above this score; `tune` chooses it on dev or by cross-validation
    #[arg(long, value_name = "X|tune")]
    cutoff: Option<Cutoff>,
    /// Choose one antecedent for each anaphor: only a group's best row is positive
    #[arg(long, visible_alias = "per-anaphor")]
    one_per_group: bool,
    /// Measure permutation importance, with N shuffles of each column
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "10", value_parser = within(1usize, 1000))]
    importance: Option<usize>,
    /// Take the test rows from another dataset
    #[arg(long, value_name = "DATASET")]
    test_on: Option<String>,
    /// Train on nested samples of whole documents or groups; a comma list makes a learning curve
    #[arg(long, value_name = "X", value_delimiter = ',', value_parser = within(0.000001, 1.0))]
    train_fraction: Vec<f64>,
    /// Be one fold of --outer
    #[arg(long, value_name = "I/N", conflicts_with = "outer")]
    hold_out: Option<Part>,
    /// Be one sample of --resamples
    #[arg(long, value_name = "I")]
    resample: Option<u64>,
    #[command(flatten)]
    learner: LearnerFlags,
}

impl TrainingFlags {
    fn trainings(&self, context: &Context, default_learner: &str) -> Result<Vec<Training>> {
        let learners = self.learner.specs(default_learner)?;
        allow_sweep(&[learners.len(), self.train_fraction.len()])?;
        if self.hold_out.is_some_and(|part| part.of < 2) {
            return Err(Error::usage("--hold-out needs at least two folds"));
        }
        let data = context.dataset(&self.dataset)?;
        let test_on = self
            .test_on
            .as_ref()
            .map(|name| context.dataset(name))
            .transpose()?;
        let mut fractions: Vec<Option<f64>> =
            self.train_fraction.iter().copied().map(Some).collect();
        fractions.resize(fractions.len().max(1), None);
        let Self {
            one_hot,
            folds,
            cutoff,
            one_per_group,
            importance,
            outer,
            hold_out,
            resample,
            ..
        } = *self;
        let pairs = learners.iter().flat_map(|learner| {
            fractions
                .iter()
                .map(move |&fraction| (learner.clone(), fraction))
        });
        let training = |(learner, train_fraction)| {
            let (data, test_on) = (data.clone(), test_on.clone());
            Training {
                data,
                learner,
                one_hot,
                folds,
                train_fraction,
                test_on,
                cutoff,
                one_per_group,
                importance,
                outer,
                hold_out,
                resample,
            }
        };
        Ok(pairs.map(training).collect())
    }
}

pub(super) fn feature_names(
    context: &Context,
    data: &Dataset,
    list: &Option<Names>,
) -> Result<Vec<String>> {
    context.feature_names(list, |name| {
        data.columns
            .iter()
            .any(|column| column.name.eq_ignore_ascii_case(name))
    })
}

/// Train one model, and score it on each split
#[derive(Args)]
#[command(
    after_help = "The default learner is boost.\n\nExample:\n  fit pairs --learner tree --cp 0.01,0.001"
)]
pub struct Fit {
    /// Names, or a select or reduct run [default: all]
    #[arg(long, value_name = "FEATURES|RUN")]
    features: Option<Names>,
    #[command(flatten)]
    training: TrainingFlags,
}

impl Fit {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (trainings, metric) = (
            self.training.trainings(context, "boost")?,
            self.training.metric,
        );
        let features = feature_names(
            context,
            &*context.lab.dataset(&trainings[0].data)?,
            &self.features,
        )?;
        context.record(trainings.into_iter().map(|training| fit::Fit {
            training,
            features: features.clone(),
            metric,
        }))
    }
}

/// Search for the features that a learner needs, then score it once on the test split
#[derive(Args)]
#[command(
    after_help = "The default learner is tree.\n\nExample:\n  select pairs --learner tree --search ranked --by mi,mrmr"
)]
pub struct Select {
    /// A comma list makes a sweep
    #[arg(
        long,
        value_delimiter = ',',
        ignore_case = true,
        default_value = "auto"
    )]
    search: Vec<Strategy>,
    /// Where candidates are scored; `test` is Dušek's protocol, and marks the run [default: dev, else cv]
    #[arg(long, ignore_case = true)]
    on: Option<On>,
    /// The ranking for `ranked` and --start-top; a comma list makes a sweep
    #[arg(
        long,
        value_delimiter = ',',
        ignore_case = true,
        default_value = "mrmr"
    )]
    by: Vec<Method>,
    /// Bins of equal frequency for the ranking
    #[arg(long, value_name = "N|none", default_value = "10")]
    bins: Bins,
    /// The start set
    #[arg(long, value_name = "FEATURES|RUN")]
    start: Option<Names>,
    /// Start with the first N of the ranking [default: 1 for `ranked`]
    #[arg(long, value_name = "N", conflicts_with = "start")]
    start_top: Option<usize>,
    /// The features that may be tried [default: all]
    #[arg(long, visible_alias = "features", value_name = "FEATURES|RUN")]
    pool: Option<Names>,
    /// How deep `ranked` goes, or the most features that another search may keep
    #[arg(long, value_name = "N", value_parser = within(1, u32::MAX as usize))]
    top: Option<usize>,
    /// The gain that a feature must exceed
    #[arg(long, value_name = "X", default_value = "0.005", value_parser = within(0.0, 1.0))]
    min_gain: f64,
    /// Let `auto` choose the learner's setting even though one is given [default: when none is given]
    #[arg(long)]
    tune: bool,
    /// Count how often each feature is chosen on N halves of the training split
    #[arg(long, value_name = "N", value_parser = within(2u64, 1000))]
    resamples: Option<u64>,
    #[command(flatten)]
    training: TrainingFlags,
}

impl Select {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let trainings = self.training.trainings(context, "tree")?;
        allow_sweep(&[trainings.len(), self.search.len(), self.by.len()])?;
        if self.on == Some(On::Test) && self.training.outer.is_some() {
            return Err(Error::usage(
                "--outer estimates a search that has not seen the test split; leave out --on test",
            ));
        }
        let data = context.lab.dataset(&trainings[0].data)?;
        let (start, pool) = (
            feature_names(context, &data, &self.start)?,
            feature_names(context, &data, &self.pool)?,
        );
        let mut specs = Vec::new();
        for (&search, &by) in self
            .search
            .iter()
            .flat_map(|search| self.by.iter().map(move |by| (search, by)))
        {
            specs.extend(trainings.iter().map(|training| {
                select::Select {
                    training: training.clone(),
                    search,
                    on: self.on.unwrap_or_else(|| On::honest(&data)),
                    metric: self.training.metric,
                    by,
                    bins: self.bins,
                    start: start.clone(),
                    start_top: self
                        .start_top
                        .or((search == Strategy::Ranked && start.is_empty()).then_some(1)),
                    pool: pool.clone(),
                    top: self.top,
                    min_gain: self.min_gain,
                    tune: search == Strategy::Auto
                        && (self.tune || self.training.learner.settings.is_empty()),
                    resamples: self.resamples,
                }
            }));
        }
        context.record(specs)
    }
}
