//! The flags that go with any command.

use std::path::PathBuf;

use clap::Args;

use super::terminal::{takes_colour, terminal_width};
use crate::engine::limits::Limit;
use crate::engine::values::Part;
use crate::engine::{Cluster, Placement};
use crate::ops::DEFAULT_SEED;
use crate::ops::flags::{ArgExt, name_of, within};
use crate::render::format::{Format, Style};

const THREADS: Limit<usize> = Limit { low: 1, high: 1024 };
const DIGITS: Limit<usize> = Limit { low: 0, high: 17 };
const ROWS_IN_A_TERMINAL: usize = 100;

#[derive(Args, Debug, Clone, Default)]
#[command(next_help_heading = "Global flags")]
pub struct Globals {
    /// The store [default: $COREFLAB_DB, else coreflab.db]
    #[arg(long, global = true, value_name = "FILE")]
    pub db: Option<PathBuf>,
    /// How results are printed
    #[arg(long, global = true, usual(name_of(&Format::default())), ignore_case = true)]
    pub format: Option<Format>,
    /// Any number below 2^64; a comma list makes a sweep
    #[arg(long, global = true, usual(DEFAULT_SEED), value_name = "N", value_delimiter = ',', action = clap::ArgAction::Set)]
    pub seed: Option<Vec<u64>>,
    /// Results never depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = within(THREADS))]
    pub threads: Option<usize>,
    /// Run one part of a sweep, benchmark or study
    #[arg(long, global = true, value_name = "I/N")]
    pub shard: Option<Part>,
    /// Run a sweep, benchmark, ablation or study as a job array of N shards, and merge them
    #[arg(long, global = true, value_name = "slurm:N")]
    pub cluster: Option<Cluster>,
    /// Options for sbatch, such as '--time=2:00:00 --cpus-per-task=8'
    #[arg(
        long,
        global = true,
        value_name = "OPTIONS",
        allow_hyphen_values = true
    )]
    pub sbatch: Option<String>,
    /// Let Python code that the store holds run, as a stored estimator needs
    #[arg(long, global = true)]
    pub trust: bool,
    /// Refuse the command without --trust. `history` adds it to lines that run Python
    #[arg(long, global = true, hide = true)]
    pub require_trust: bool,
    /// Decimal places
    #[arg(long, global = true, value_name = "N", value_parser = within(DIGITS))]
    pub digits: Option<usize>,
    /// Print scores as percentages
    #[arg(long, global = true)]
    pub percent: bool,
    /// Print at most N rows of a table; 0 for all
    #[arg(long, global = true, usual(format!("{ROWS_IN_A_TERMINAL} in the table format, else all")), value_name = "N")]
    pub limit: Option<usize>,
}

impl Globals {
    /// These flags, with `defaults` where they say nothing.
    pub fn over(self, defaults: &Self) -> Self {
        Self {
            db: self.db.or_else(|| defaults.db.clone()),
            format: self.format.or(defaults.format),
            seed: self.seed.or_else(|| defaults.seed.clone()),
            threads: self.threads.or(defaults.threads),
            shard: self.shard.or(defaults.shard),
            cluster: self.cluster.or_else(|| defaults.cluster.clone()),
            sbatch: self.sbatch.or_else(|| defaults.sbatch.clone()),
            trust: self.trust || defaults.trust,
            require_trust: self.require_trust,
            digits: self.digits.or(defaults.digits),
            percent: self.percent || defaults.percent,
            limit: self.limit.or(defaults.limit),
        }
    }

    pub fn placement(&self) -> crate::error::Result<Placement> {
        let options = self.sbatch.as_deref();
        match (self.shard, self.cluster.clone(), options) {
            (None, None, None) => Ok(Placement::Here),
            (Some(part), None, None) => Ok(Placement::Shard(part)),
            (None, Some(cluster), _) => Ok(Placement::Cluster(
                cluster.with_options(options.unwrap_or_default()),
            )),
            (Some(_), Some(_), _) => Err(crate::Error::usage(
                "--cluster makes its own shards; leave out --shard",
            )),
            (_, None, Some(_)) => Err(crate::Error::usage("--sbatch is for --cluster slurm:N")),
        }
    }

    pub fn style(&self) -> Style {
        Style {
            format: self.format.unwrap_or_default(),
            digits: self.digits,
            percent: self.percent,
            width: terminal_width(),
            colour: takes_colour(&std::io::stdout()),
        }
    }

    /// How many rows of a table will be printed.
    pub fn row_limit(&self) -> Option<usize> {
        let is_for_a_terminal = self.format.unwrap_or_default() == Format::Table;
        let limit = self
            .limit
            .or(is_for_a_terminal.then_some(ROWS_IN_A_TERMINAL));
        limit.filter(|&rows| rows > 0)
    }

    pub fn store_path(&self) -> PathBuf {
        let from_environment = || {
            std::env::var_os("COREFLAB_DB")
                .filter(|path| !path.is_empty())
                .map(PathBuf::from)
        };
        self.db
            .clone()
            .or_else(from_environment)
            .unwrap_or_else(|| "coreflab.db".into())
    }
}
