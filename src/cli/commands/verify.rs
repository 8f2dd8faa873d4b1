//! `reproduce`, `resume`, `cite` and `bundle`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::context::Context;
use crate::error::Result;
use crate::report::Page;
use crate::report::views::{self, proof};
use crate::store::BundledData;

/// Run again from the store alone, and compare every stored row
#[derive(Args)]
#[command(after_help = "Example:\n  reproduce last")]
pub struct Reproduce {
    #[arg(value_name = "RUN", required_unless_present = "all")]
    runs: Vec<String>,
    /// Every finished run
    #[arg(long, conflicts_with = "runs")]
    all: bool,
}

impl Reproduce {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let runs = context.run_ids(&self.runs)?;
        let reproduction = context
            .workspace
            .reproduce_runs((!self.all).then_some(&runs))?;
        Ok(proof::reproduction(reproduction, &context.style))
    }
}

/// Finish an interrupted run, sweep or study without redoing stored work
#[derive(Args)]
#[command(after_help = "Example:\n  resume last")]
pub struct Resume {
    run: String,
}

impl Resume {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.page(
            context
                .workspace
                .resume(context.workspace.find_run(&self.run)?)?,
        )
    }
}

/// Print what identifies a result: UUID, digest, data hash, version and command
#[derive(Args)]
#[command(after_help = "Example:\n  cite last")]
pub struct Cite {
    run: String,
}

impl Cite {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let citation = context
            .workspace
            .cite(context.workspace.run(&self.run)?.finished()?)?;
        let mut page = views::heading(context.lab(), &citation.run)?;
        page.listing(proof::citation(&citation));
        Ok(page)
    }
}

/// Write a store with just these runs and what they need, for someone else to reproduce
#[derive(Args)]
#[command(after_help = "Example:\n  bundle 12 15 --out paper.db")]
pub struct Bundle {
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<String>,
    /// A new file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Leave out the data, and every model and name that could quote them
    #[arg(long)]
    without_data: bool,
    /// Also hold what the data were made from, with the rows that a subset left out
    #[arg(long, conflicts_with = "without_data")]
    with_ancestors: bool,
}

impl Bundle {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let ids = context.run_ids(&self.runs)?;
        let data = match (self.without_data, self.with_ancestors) {
            (true, _) => BundledData::None,
            (_, true) => BundledData::WithAncestors,
            _ => BundledData::Read,
        };
        let bundled = context.workspace.bundle(&ids, &self.out, data)?;
        Ok(proof::bundle(&self.out, bundled))
    }
}
