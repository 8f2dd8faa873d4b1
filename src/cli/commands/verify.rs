//! `reproduce`, `resume`, `cite` and `bundle`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::report::{Page, Table, views};
use crate::store::row;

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
        let named = self.runs.iter().map(|run| context.finished_run(run));
        let runs = if self.all {
            context.store().finished_roots()?
        } else {
            named.collect::<Result<_>>()?
        };
        if runs.is_empty() {
            return Err(Error::failed(format!(
                "{} has no finished runs; check --db",
                context.store().path().display()
            )));
        }
        let mut table = Table::new("runs", "", &["run", "kind", "children", "digest", "result"]);
        let mut failures = Vec::new();
        for run in &runs {
            if run.withheld {
                super::remake::missing_data(context, run)?;
            }
            // A lab for each, so that memory does not grow with the store.
            let outcome = context.lab.fresh().reproduce(run);
            crate::interrupt::check()?;
            let result = match &outcome {
                Ok(()) => "identical",
                Err(cause) if cause.to_string().contains(" differs: ") => "differs",
                Err(_) => "cannot run",
            };
            let digest = run.digest.as_ref().map(|d| {
                if context.style.is_for_programs() {
                    d.clone()
                } else {
                    format!("{d:.16}")
                }
            });
            table.rows.push(row![
                run.id,
                &run.kind,
                context.store().children(run.id)?.len(),
                digest,
                result
            ]);
            failures.extend(
                outcome
                    .err()
                    .map(|cause| cause.to_string())
                    .filter(|cause| !failures.contains(cause)),
            );
        }
        let failure = (!failures.is_empty()).then(|| Error::failed(failures.join("\n")));
        Ok(Page {
            failure,
            ..Page::list(table)
        })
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
        let run = context.store().find_run(&self.run)?;
        let mut page = views::of_run(&context.lab, &context.lab.resume(&run)?)?;
        page.warnings.extend(
            run.digest
                .map(|_| format!("run {} was already finished", run.id)),
        );
        Ok(page)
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
        let run = context.finished_run(&self.run)?;
        let mut page = views::heading(&context.lab, &run)?;
        page.listing(views::citation(&context.lab, &run)?);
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
}

impl Bundle {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let ids = self
            .runs
            .iter()
            .map(|run| Ok(context.finished_run(run)?.id))
            .collect::<Result<Vec<_>>>()?;
        let (runs, path) = (
            context
                .store()
                .bundle(&ids, &self.out, !self.without_data)?,
            self.out.display().to_string(),
        );
        let first = if self.without_data {
            "Once the same data are imported there, verify"
        } else {
            "Verify"
        };
        let title = format!(
            "Wrote {runs} runs to {path}. {first} them with:\n  coreflab --db {path} reproduce --all"
        );
        Ok(Page::titled(title).field("out", path).field("runs", runs))
    }
}
