//! `merge`, `note`, `delete`, `compact`, `backup` and `doctor`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::experiment::Spec;
use crate::report::{Page, Table};
use crate::simd::Simd;
use crate::store::{RunFilter, Status, row};

/// Add other stores' runs and data to this one; merging twice adds nothing
#[derive(Args)]
#[command(after_help = "Example:\n  merge shard1.db shard2.db")]
pub struct Merge {
    #[arg(value_name = "FILE", required = true)]
    stores: Vec<PathBuf>,
}

impl Merge {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let brought = context.store().merge(&self.stores)?;
        let rows = self
            .stores
            .iter()
            .zip(brought)
            .map(|(path, runs)| row![path.display().to_string(), runs]);
        let mut page =
            Page::list(Table::new("stores", "", &["store", "runs_added"]).with_rows(rows));
        for parent in context.store().unfinished_parents()? {
            let done = context
                .store()
                .children(parent.id)?
                .iter()
                .filter(|child| child.status == Status::Done)
                .count();
            match Spec::of(&parent)? {
                // Nothing is left to compute: only its digest is missing.
                Spec::Sweep(sweep) if !sweep.intervals && done == sweep.children.len() => drop(context.lab.resume(&parent)?),
                spec => page.warnings.push(format!(
                    "run {0} ({1}) has {done} finished runs; once all its shards are merged, `resume {0}` does the rest",
                    parent.id,
                    spec.words()
                )),
            }
        }
        Ok(page)
    }
}

/// Attach a note to a run; an empty one removes it
#[derive(Args)]
#[command(after_help = "Example:\n  note last \"Table 3 of the thesis\"")]
pub struct Note {
    run: String,
    #[arg(required = true)]
    text: Vec<String>,
}

impl Note {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (run, note) = (context.store().find_run(&self.run)?, self.text.join(" "));
        context.store().set_note(run.id, &note)?;
        Ok(Page::titled(format!("Noted on run {}.", run.id))
            .field("run", run.id)
            .field("note", note))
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
        if let Some(name) = &self.data {
            context.store().forget(name)?;
            return Ok(
                Page::titled(format!("Dropped '{name}'. `compact` gives the space back."))
                    .field("dropped", name),
            );
        }
        let ids = self
            .runs
            .iter()
            .map(|run| Ok(context.store().find_run(run)?.id))
            .collect::<Result<Vec<_>>>()?;
        let deleted = context.store().delete_runs(&ids)?;
        Ok(Page::titled(format!(
            "Runs deleted: {deleted}. `compact` gives the space back."
        ))
        .field("deleted", deleted))
    }
}

fn megabytes(bytes: i64) -> String {
    format!("{:.2} MB", bytes as f64 / 1e6)
}

/// Drop stored contents that nothing needs, and shrink the file
#[derive(Args)]
#[command(after_help = "Example:\n  compact")]
pub struct Compact {}

impl Compact {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let before = context.store().size()?.0;
        context.store().compact()?;
        let after = context.store().size()?.0;
        let title = format!(
            "The store went from {} to {}.",
            megabytes(before),
            megabytes(after)
        );
        Ok(Page::titled(title)
            .field("bytes_before", before)
            .field("bytes", after))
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
        context.store().backup(&path)?;
        Ok(
            Page::titled(format!("Copied the store to {}.", path.display()))
                .field("out", path.display().to_string()),
        )
    }
}

/// Check the store's pages, references, hashes and digests, and show what takes the space
#[derive(Args)]
#[command(after_help = "Example:\n  doctor")]
pub struct Doctor {}

impl Doctor {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let store = context.store();
        context.lab.watcher.progress("examining", 0, 0);
        let (checks, (bytes, free), simd) =
            (store.examine()?, store.size()?, Simd::chosen()?.name());
        let title = format!(
            "{}: {}, of which {} is free. Vector kernels: {simd}.",
            store.path().display(),
            megabytes(bytes),
            megabytes(free)
        );
        let faults: usize = checks.iter().map(|(_, faults)| faults.len()).sum();
        let mut page = Page::titled(title)
            .field("bytes", bytes)
            .field("free_bytes", free)
            .field("simd", simd)
            .field("faults", faults);
        let rows = checks.into_iter().flat_map(|(check, faults)| {
            if faults.is_empty() {
                vec!["ok".to_string()]
            } else {
                faults
            }
            .into_iter()
            .map(move |result| row![check, result])
        });
        page.table(Table::new("checks", "", &["check", "result"]).with_rows(rows));
        page.table(Table::of("space", "", store.space_by_table()?));
        let unfinished = store.list_runs(&RunFilter {
            status: Some(Status::Interrupted),
            ..RunFilter::default()
        })?;
        page.warnings.extend(
            unfinished
                .integers("id")
                .iter()
                .map(|id| format!("run {id} is interrupted; `resume {id}` finishes it")),
        );
        page.failure =
            (faults > 0).then(|| Error::failed(format!("faults found in the store: {faults}")));
        Ok(page)
    }
}
