//! `evaluate`, `bootstrap` and `compare`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::arguments::{ReadFlags, RoleFlags, within};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::experiment::bootstrap::{self, Resampling};
use crate::experiment::evidence::{Evidence, Unit};
use crate::experiment::outcomes::SPLITS;
use crate::experiment::{compare, evaluate};
use crate::report::Page;
use crate::store::RunRecord;
use crate::table::Role;
use crate::table::answers::{AnswerOptions, Answers, read_answers};

/// Record another tool's predictions as a run
#[derive(Args)]
#[command(
    after_help = "Example:\n  evaluate theirs.csv --gold class --predicted guess --group anaph_id"
)]
pub struct Evaluate {
    file: PathBuf,
    /// The true classes
    #[arg(long, value_name = "COLUMN")]
    gold: String,
    /// The tool's answers
    #[arg(long, value_name = "COLUMN")]
    predicted: String,
    #[command(flatten)]
    roles: RoleFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Evaluate {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let roles = self.roles.roles();
        let Answers {
            data,
            predicted,
            notes,
        } = read_answers(&AnswerOptions {
            file: self.file.clone(),
            gold: self.gold.clone(),
            predicted: self.predicted.clone(),
            positive: roles.positive,
            group: roles.group,
            document: roles.document,
            reading: self.reading.options(),
        })?;
        let name = |role| data.with_role(role).map(|column| column.name.clone());
        let mut page = context.record([evaluate::Evaluate {
            data: context.store().put_unnamed(&self.file, &data)?,
            gold: data.label().name.clone(),
            predicted,
            positive: data.positive.clone(),
            group: name(Role::Group),
            document: name(Role::Document),
        }])?;
        page.warnings.extend(notes);
        Ok(page)
    }
}

#[derive(Args)]
struct ResamplingFlags {
    /// [default: f1, or conll_f for chains]
    #[arg(long)]
    metric: Option<String>,
    /// How many times to resample
    #[arg(long, value_name = "N", default_value = "10000", value_parser = within(1usize, 1_000_000))]
    reps: usize,
    /// The interval's confidence
    #[arg(long, value_name = "X", default_value = "0.95", value_parser = within(0.01, 0.9999))]
    level: f64,
    /// What is drawn [default: the largest that the data has]
    #[arg(long, ignore_case = true)]
    unit: Option<Unit>,
    /// [default: test, else cv, else dev]
    #[arg(long, value_parser = SPLITS)]
    split: Option<String>,
}

pub(super) fn held_out_split(context: &Context, run: &RunRecord) -> Result<String> {
    let advice = match run.kind.as_str() {
        "sweep" | "study" => format!("give one of its runs, from `runs --parent {}`", run.id),
        _ => "use data with a test split, or --outer 5".to_string(),
    };
    let none = || {
        Error::failed(format!(
            "run {} ({}) has no scored test predictions; {advice}",
            run.id, run.kind
        ))
    };
    Evidence::held_out_split(&context.lab, run)?
        .map(str::to_string)
        .ok_or_else(none)
}

impl ResamplingFlags {
    fn resampling(&self, context: &Context, runs: &[RunRecord]) -> Result<Resampling> {
        let split = self
            .split
            .clone()
            .map_or_else(|| held_out_split(context, &runs[0]), Ok)?;
        let usual = runs
            .iter()
            .map(|run| Resampling::usual(&context.lab, run, &split))
            .collect::<Result<Vec<_>>>()?;
        let metric = self
            .metric
            .as_ref()
            .unwrap_or(&usual[0].metric)
            .to_lowercase();
        let unit = self
            .unit
            .or(usual.iter().map(|usual| usual.unit).max())
            .unwrap_or(Unit::Row);
        Ok(Resampling {
            metric,
            split,
            unit,
            reps: self.reps,
            level: self.level,
        })
    }
}

/// Put an interval on a run's score
#[derive(Args)]
#[command(after_help = "Example:\n  bootstrap last --level 0.9")]
pub struct Bootstrap {
    run: String,
    /// How many units each replicate draws [default: all]
    #[arg(long, value_name = "N|all", value_parser = size, default_value = "all")]
    size: usize,
    #[command(flatten)]
    resampling: ResamplingFlags,
}

/// 0 stands for all.
fn size(text: &str) -> Result<usize, String> {
    if text.eq_ignore_ascii_case("all") {
        Ok(0)
    } else {
        within(1, 50_000_000)(text)
    }
}

impl Bootstrap {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let run = [context.finished_run(&self.run)?];
        let (resampling, size) = (
            self.resampling.resampling(context, &run)?,
            Some(self.size).filter(|&size| size > 0),
        );
        context.record([bootstrap::Bootstrap {
            of: (&run[0]).into(),
            resampling,
            size,
        }])
    }
}

/// Show what differs between runs, with paired bootstrap intervals and p-values
#[derive(Args)]
#[command(after_help = "Example:\n  compare last~1 last")]
pub struct Compare {
    #[arg(value_name = "RUN", num_args = 2..=30, required = true)]
    runs: Vec<String>,
    #[command(flatten)]
    resampling: ResamplingFlags,
}

impl Compare {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let runs = self
            .runs
            .iter()
            .map(|run| context.finished_run(run))
            .collect::<Result<Vec<_>>>()?;
        let resampling = self.resampling.resampling(context, &runs)?;
        context.record([compare::Compare {
            runs: runs.iter().map(Into::into).collect(),
            resampling,
        }])
    }
}
