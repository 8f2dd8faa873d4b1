//! One line: global flags and a command.

use std::path::PathBuf;

use clap::{Args, Parser};

use super::arguments::within;
use super::commands::Command;
use crate::experiment::flags::Part;
use crate::report::format::Format;

const FIRST_STEPS: &str = "\
With no command: a prompt on a terminal, or else a script from standard input.
RUN is an id, `last`, or the start of a UUID. `help COMMAND` gives flags and an example.

Example:
  coreflab demo";

#[derive(Parser)]
#[command(name = "coreflab", version, after_help = FIRST_STEPS, args_override_self = true, max_term_width = 110)]
/// A workbench for coreference and feature-selection research
pub struct Line {
    #[command(flatten)]
    pub globals: Globals,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Args, Debug, Clone, Default)]
#[command(next_help_heading = "Global flags")]
pub struct Globals {
    /// The store [default: $COREFLAB_DB, else coreflab.db]
    #[arg(long, global = true, value_name = "FILE")]
    pub db: Option<PathBuf>,
    /// How results are printed [default: table]
    #[arg(long, global = true, ignore_case = true)]
    pub format: Option<Format>,
    /// Any number below 2^64; a comma list makes a sweep [default: 1]
    #[arg(long, global = true, value_name = "N", value_delimiter = ',', action = clap::ArgAction::Set)]
    pub seed: Option<Vec<u64>>,
    /// Results never depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = within(1usize, 1024))]
    pub threads: Option<usize>,
    /// Run one part of a sweep or study
    #[arg(long, global = true, value_name = "I/N")]
    pub shard: Option<Part>,
    /// Decimal places
    #[arg(long, global = true, value_name = "N", value_parser = within(0usize, 17))]
    pub digits: Option<usize>,
    /// Print scores as percentages
    #[arg(long, global = true)]
    pub percent: bool,
    /// Print at most N rows of a table; 0 for all [default: 100 in the table format, else all]
    #[arg(long, global = true, value_name = "N")]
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
            digits: self.digits.or(defaults.digits),
            percent: self.percent || defaults.percent,
            limit: self.limit.or(defaults.limit),
        }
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
