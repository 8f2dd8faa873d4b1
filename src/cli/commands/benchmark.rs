//! `benchmark` and `table`.

use clap::{Args, Command, FromArgMatches};

use super::learn::{Fit, Select};
use super::resolve::Resolve;
use crate::cli::arguments::{Names, misuse, names, within};
use crate::cli::context::Context;
use crate::cli::lines;
use crate::error::{Error, Result};
use crate::experiment::limits;
use crate::experiment::outcomes::SPLITS;
use crate::report::{Page, views};
use crate::workspace::benchmark::{BenchmarkRequest, MethodRequest, ModelRequest};
use crate::workspace::systems::SystemsRequest;

/// Compare methods on several datasets or corpora, with ranks and tests
#[derive(Args)]
#[command(
    after_help = "What an earlier benchmark has run is not run again.\n\nExample:\n  \
    benchmark pairs --outer 3 --method 'few=select --top 3' --method all=fit"
)]
pub struct Benchmark {
    /// A comma list
    #[arg(value_name = "DATASET|CORPUS")]
    data: Names,
    /// A name, and a fit, select or resolve with its flags; repeat it for each method
    #[arg(long, value_name = "NAME=COMMAND", required = true)]
    method: Vec<String>,
    /// It also steers each method that has none of its own [default: f1, rmse or conll_f]
    #[arg(long)]
    metric: Option<String>,
    /// Score in N stratified folds of the training split, which keep groups whole [default: on the test split]
    #[arg(long, value_name = "N", value_parser = within(limits::FOLDS))]
    outer: Option<usize>,
    /// Do it all N times, each with the next seed and so with other folds [default: 1]
    #[arg(long, value_name = "N", value_parser = within(limits::REPEATS))]
    repeats: Option<usize>,
    /// Test each method against this one alone, which needs fewer datasets [default: test all pairs]
    #[arg(long, value_name = "NAME")]
    against: Option<String>,
}

/// Reads flags as those of `command`, with a name in the place of its data.
fn parse<T: Args + FromArgMatches>(
    command: &'static str,
    flags: &[String],
) -> Result<T, clap::Error> {
    let words = [command, "DATA"]
        .into_iter()
        .chain(flags.iter().map(String::as_str));
    T::from_arg_matches(&T::augment_args(Command::new(command)).try_get_matches_from(words)?)
}

fn method(text: &str) -> Result<MethodRequest> {
    let malformed = || {
        Error::usage(format!(
            "--method takes a name and a fit, select or resolve without its data, as in \"near=fit --learner knn\", not '{text}'"
        ))
    };
    let (name, command) = text.split_once('=').ok_or_else(malformed)?;
    let (name, command) = (name.trim().to_string(), command.trim().to_string());
    let words = lines::words(&command)
        .filter(|_| !name.is_empty())
        .ok_or_else(malformed)?;
    let model = match words
        .split_first()
        .map(|(first, flags)| (first.as_str(), flags))
    {
        Some(("fit", flags)) => {
            parse("fit", flags).map(|fit: Fit| ModelRequest::Fit(fit.request()))
        }
        Some(("select", flags)) => {
            parse("select", flags).map(|select: Select| ModelRequest::Select(select.request()))
        }
        Some(("resolve", flags)) => {
            parse("resolve", flags).map(|resolve: Resolve| ModelRequest::Resolve(resolve.request()))
        }
        _ => return Err(malformed()),
    };
    let model = model
        .map_err(|fault| Error::usage(format!("in the method '{name}': {}", misuse(&fault))))?;
    Ok(MethodRequest {
        name,
        command,
        model,
    })
}

impl Benchmark {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(
            context.workspace.benchmark(&BenchmarkRequest {
                data: names(&Some(self.data.clone())),
                methods: self
                    .method
                    .iter()
                    .map(|text| method(text))
                    .collect::<Result<_>>()?,
                metric: self.metric.clone(),
                outer: self.outer,
                repeats: self.repeats,
                against: self.against.clone(),
            })?,
        )
    }
}

/// Print runs by metrics for a paper, with intervals and tests against the first
#[derive(Args)]
#[command(after_help = "Example:\n  table last~1 last --metrics f1,auc --format latex --percent")]
pub struct Table {
    /// A sweep stands for its runs
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<String>,
    /// [default: the usual ones for the first run]
    #[arg(long, value_name = "METRICS", visible_alias = "metric")]
    metrics: Option<Names>,
    /// [default: test, else cv, else dev]
    #[arg(long, value_parser = SPLITS)]
    split: Option<String>,
    /// Leave out the intervals and the tests
    #[arg(long)]
    plain: bool,
    /// How many times to resample [default: 10000]
    #[arg(long, value_name = "N", value_parser = within(limits::REPS))]
    reps: Option<usize>,
    /// The intervals' confidence [default: 0.95]
    #[arg(long, value_name = "X", value_parser = within(limits::LEVEL))]
    level: Option<f64>,
}

impl Table {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let systems = context.workspace.systems(&SystemsRequest {
            runs: context.run_ids(&self.runs)?,
            metrics: names(&self.metrics),
            split: self.split.clone(),
            with_intervals: !self.plain,
            reps: self.reps,
            level: self.level,
        })?;
        views::systems::page(context.lab(), &systems)
    }
}
