//! `merge`, `delete`, `compact`, `backup` and `doctor`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::context::Context;
use crate::error::Result;
use crate::report::Page;
use crate::report::Table;
use crate::report::views::proof::{self, megabytes};
use crate::store::row;

/// Add other stores' runs and data to this one; merging twice adds nothing
#[derive(Args)]
#[command(after_help = "Example:\n  merge shard1.db shard2.db")]
pub struct Merge {
    #[arg(value_name = "FILE", required = true)]
    stores: Vec<PathBuf>,
}

impl Merge {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let merged = context.workspace.merge(&self.stores)?;
        let stores = self.stores.iter().zip(merged.runs_added);
        let rows = stores.map(|(path, runs)| row![path.display().to_string(), runs]);
        let mut page =
            Page::list(Table::new("stores", "", &["store", "runs_added"]).with_rows(rows));
        page.warnings = merged.notes;
        Ok(page)
    }
}

/// Delete runs with their children, unless another run needs them; ids are never used again
#[derive(Args)]
#[command(after_help = "Example:\n  delete 7 8")]
pub struct Delete {
    #[arg(value_name = "RUN", required_unless_present = "data")]
    runs: Vec<String>,
    /// Drop a dataset's or corpus's name; its runs still reproduce
    #[arg(long, value_name = "DATASET|CORPUS", conflicts_with = "runs")]
    data: Option<String>,
}

impl Delete {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        const ADVICE: &str = "`compact` gives the space back.";
        if let Some(name) = &self.data {
            context.workspace.delete_name(name)?;
            return Ok(Page::titled(format!("Dropped '{name}'. {ADVICE}")).field("dropped", name));
        }
        let deleted = context
            .workspace
            .delete_runs(&context.run_ids(&self.runs)?)?;
        Ok(Page::titled(format!("Runs deleted: {deleted}. {ADVICE}")).field("deleted", deleted))
    }
}

/// Drop stored contents that nothing needs, and shrink the file
#[derive(Args)]
#[command(after_help = "Example:\n  compact")]
pub struct Compact {}

impl Compact {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let compacted = context.workspace.compact()?;
        let (before, after) = (
            megabytes(compacted.bytes_before),
            megabytes(compacted.bytes),
        );
        let title = match compacted.was_blocked {
            true => format!("The store did not shrink, and takes {after}."),
            false => format!("The store went from {before} to {after}."),
        };
        let mut page = Page::titled(title)
            .field("bytes_before", compacted.bytes_before)
            .field("bytes", compacted.bytes);
        page.warnings.extend(compacted.was_blocked.then(|| {
            "another program is reading the store, so the space was not given back; close it, and `compact` again".to_string()
        }));
        Ok(page)
    }
}

/// Copy the store to a new file, safely even while runs go on
#[derive(Args)]
#[command(after_help = "Example:\n  backup shard1.db")]
pub struct Backup {
    #[arg(required_unless_present = "out")]
    file: Option<PathBuf>,
    /// The same, as other commands spell it
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    out: Option<PathBuf>,
}

impl Backup {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let path = self.file.clone().or(self.out.clone()).unwrap_or_default();
        context.workspace.backup(&path)?;
        Ok(
            Page::titled(format!("Copied the store to {}.", path.display()))
                .field("out", path.display().to_string()),
        )
    }
}

/// Check the store's pages, schema, data, specs and digests, and show what takes the space
#[derive(Args)]
#[command(after_help = "Example:\n  doctor")]
pub struct Doctor {}

impl Doctor {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        Ok(proof::checkup(
            context.workspace.path(),
            context.workspace.doctor()?,
        ))
    }
}
