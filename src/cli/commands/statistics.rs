//! `bootstrap` and `compare`.

use clap::Args;

use crate::cli::arguments::within;
use crate::cli::context::Context;
use crate::error::Result;
use crate::experiment::evidence::Unit;
use crate::experiment::limits;
use crate::experiment::outcomes::SPLITS;
use crate::report::Page;
use crate::workspace::{BootstrapRequest, CompareRequest, ResamplingRequest};

#[derive(Args)]
struct ResamplingFlags {
    /// [default: f1; rmse for regression; conll_f for chains]
    #[arg(long)]
    metric: Option<String>,
    /// How many times to resample [default: 10000]
    #[arg(long, value_name = "N", value_parser = within(limits::REPS))]
    reps: Option<usize>,
    /// The interval's confidence [default: 0.95]
    #[arg(long, value_name = "X", value_parser = within(limits::LEVEL))]
    level: Option<f64>,
    /// What is drawn [default: the largest that the data has]
    #[arg(long, ignore_case = true)]
    unit: Option<Unit>,
    /// [default: test, else cv, else dev]
    #[arg(long, value_parser = SPLITS)]
    split: Option<String>,
}

impl ResamplingFlags {
    fn request(&self) -> ResamplingRequest {
        ResamplingRequest {
            metric: self.metric.clone(),
            split: self.split.clone(),
            unit: self.unit,
            reps: self.reps,
            level: self.level,
        }
    }
}

/// Put an interval on a run's score
#[derive(Args)]
#[command(after_help = "Example:\n  bootstrap last --level 0.9")]
pub struct Bootstrap {
    run: String,
    /// How many units each replicate draws [default: all]
    #[arg(long, value_name = "N|all", value_parser = size)]
    size: Option<Size>,
    #[command(flatten)]
    resampling: ResamplingFlags,
}

/// A number of units, or `None` for all.
#[derive(Clone, Copy)]
struct Size(Option<usize>);

fn size(text: &str) -> Result<Size, String> {
    match text.eq_ignore_ascii_case("all") {
        true => Ok(Size(None)),
        false => within(limits::SAMPLE_SIZE)(text).map(|units| Size(Some(units))),
    }
}

impl Bootstrap {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(context.workspace.bootstrap(&BootstrapRequest {
            run: context.workspace.find_run(&self.run)?,
            resampling: self.resampling.request(),
            size: self.size.and_then(|Size(units)| units),
        })?)
    }
}

/// Show what differs between runs, with paired bootstrap intervals and p-values
#[derive(Args)]
#[command(after_help = "Example:\n  compare last~1 last")]
pub struct Compare {
    #[arg(value_name = "RUN", num_args = limits::COMPARED_RUNS.low..=limits::COMPARED_RUNS.high, required = true)]
    runs: Vec<String>,
    #[command(flatten)]
    resampling: ResamplingFlags,
}

impl Compare {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(context.workspace.compare(&CompareRequest {
            runs: context.run_ids(&self.runs)?,
            resampling: self.resampling.request(),
        })?)
    }
}
