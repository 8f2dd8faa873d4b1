//! `doctor`: all that can be checked without running a run again.

use std::path::Path;

use clap::Args;

use super::megabytes;
use crate::engine::steps::Made;
use crate::error::{Error, Result};
use crate::interrupt;
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::{Page, Table};
use crate::store::{Rows, RunFilter, Status, row};

/// Check the store's pages, schema, data, specs and digests, and show what takes the space
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  doctor")]
#[non_exhaustive]
pub struct DoctorRequest {}

/// The state of a store.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Checkup {
    /// Each check's name, with the faults that it found.
    pub checks: Vec<(&'static str, Vec<String>)>,
    /// The size of the file.
    pub bytes: i64,
    /// How much of that is free.
    pub free_bytes: i64,
    /// What each table takes.
    pub space: Rows,
    /// The runs that can be resumed.
    pub interrupted_runs: Vec<i64>,
    /// The processor's vector instructions that are in use.
    pub vector_kernels: String,
}

impl Operation for DoctorRequest {
    type Answer = Checkup;

    fn perform(&self, workspace: &Workspace) -> Result<Checkup> {
        let store = workspace.store();
        workspace.lab.announce("examining");
        let audit_version = |version| {
            // A lab for each, so that memory does not grow with the store.
            let (lab, made) = (workspace.lab.fresh(), Made::of(version)?);
            lab.audit_facts(&made.version.data)?;
            lab.audit_step(&made)
        };
        let checks = vec![
            ("pages", store.damaged_pages()?),
            ("schema", store.schema_faults()),
            ("references", store.broken_references()?),
            (
                "content hashes",
                faults(store.blob_hashes()?, |hash: String| {
                    store.check_blob(&hash).map(drop)
                })?,
            ),
            (
                "datasets and corpora",
                faults(store.versions()?, audit_version)?,
            ),
            (
                "run digests",
                faults(store.all_runs()?, |run| workspace.lab.audit(&run))?,
            ),
        ];
        let interrupted = store.list_runs(&RunFilter {
            status: Some(Status::Interrupted),
            ..RunFilter::default()
        })?;
        let (bytes, free_bytes) = store.size()?;
        Ok(Checkup {
            checks,
            bytes,
            free_bytes,
            space: store.space_by_table()?,
            interrupted_runs: interrupted.iter().map(|listed| listed.run.id).collect(),
            vector_kernels: crate::simd::Simd::chosen()?.name(),
        })
    }

    fn page(&self, found: Checkup, context: &Context) -> Result<Page> {
        Ok(checkup(context.workspace.path(), found))
    }
}

/// What `check` finds wrong with each of `items`, without repeats.
fn faults<T>(
    items: impl IntoIterator<Item = T>,
    check: impl Fn(T) -> Result<()>,
) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for item in items {
        let outcome = check(item);
        interrupt::check()?;
        faults.extend(outcome.err().map(|fault| fault.to_string()));
    }
    faults.dedup();
    Ok(faults)
}
fn checkup(store: &Path, checkup: Checkup) -> Page {
    let Checkup {
        bytes,
        free_bytes,
        vector_kernels,
        ..
    } = checkup;
    let title = format!(
        "{}: {}, of which {} is free. Vector kernels: {vector_kernels}.",
        store.display(),
        megabytes(bytes),
        megabytes(free_bytes)
    );
    let faults: usize = checkup.checks.iter().map(|(_, faults)| faults.len()).sum();
    let mut page = Page::titled(title)
        .field("bytes", bytes)
        .field("free_bytes", free_bytes)
        .field("simd", vector_kernels)
        .field("faults", faults);
    let mut checks = Table::new("checks", "", &["check", "result"]);
    for (check, faults) in checkup.checks {
        checks
            .rows
            .extend(faults.is_empty().then(|| row![check, "ok"]));
        checks
            .rows
            .extend(faults.into_iter().map(|fault| row![check, fault]));
    }
    page.table(checks);
    page.table(Table::of("space", "", checkup.space));
    for id in checkup.interrupted_runs {
        page.warnings.push(format!(
            "run {id} is interrupted; `resume {id}` finishes it"
        ));
    }
    page.failure =
        (faults > 0).then(|| Error::failed(format!("faults found in the store: {faults}")));
    page
}
