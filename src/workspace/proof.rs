//! `reproduce`, `resume`, `cite` and `doctor`.

use super::{Recorded, Workspace};
use crate::error::{Error, Result};
use crate::experiment::steps::Made;
use crate::experiment::{Job, Verdict};
use crate::interrupt;
use crate::store::{DataRef, Rows, RunFilter, RunRecord, Status};

pub struct Reproduced {
    pub run: RunRecord,
    pub children: usize,
    pub verdict: Verdict,
}

pub struct Reproduction {
    pub runs: Vec<Reproduced>,
    /// The choosers that a bundle holds without their data, and that cannot run.
    pub passed_over: Vec<i64>,
    /// Redefined views and added triggers, by which other tools could be misled about these runs.
    pub schema_faults: Vec<String>,
}

/// What identifies a result.
pub struct Citation {
    pub run: RunRecord,
    /// The UUIDs of the runs that it reads.
    pub inputs: Vec<String>,
    /// What it and those runs read.
    pub data: Vec<DataRef>,
    pub command: String,
}

pub struct Checkup {
    /// Each check's name, with the faults that it found.
    pub checks: Vec<(&'static str, Vec<String>)>,
    pub bytes: i64,
    pub free_bytes: i64,
    pub space: Rows,
    pub interrupted_runs: Vec<i64>,
    pub vector_kernels: String,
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

impl Workspace {
    /// Runs a finished run again from the store alone, with its children, and compares all that it stored.
    pub fn reproduce(&self, run: i64) -> Result<Verdict> {
        self.perform(|workspace| {
            let Reproduction {
                mut runs,
                schema_faults,
                ..
            } = workspace.reproduce_runs(Some(&[run]))?;
            let altered = schema_faults.into_iter().next().map(Verdict::Differs);
            Ok(altered.unwrap_or_else(|| runs.remove(0).verdict))
        })
    }

    /// With no list, every finished run.
    pub(crate) fn reproduce_runs(&self, runs: Option<&[i64]>) -> Result<Reproduction> {
        let is_all = runs.is_none();
        let runs: Vec<RunRecord> = match runs {
            Some(ids) => ids
                .iter()
                .map(|&run| self.finished(run))
                .collect::<Result<_>>()?,
            None => self.store().finished_roots()?,
        };
        if runs.is_empty() {
            let path = self.path().display();
            return Err(Error::failed(format!(
                "{path} has no finished runs; check --db"
            )));
        }
        let whole = Vec::from_iter(runs.iter().filter(|run| !run.withheld).map(|run| run.id));
        let choosers = match is_all && whole.len() < runs.len() {
            // A spec that cannot be read gets its own verdict.
            true => self.choosers_of_other_data(&whole).unwrap_or_default(),
            false => Default::default(),
        };
        let reproduce = |run: RunRecord| {
            // A lab for each, so that memory does not grow with the store.
            let verdict = self.lab.fresh().reproduce(&run)?;
            interrupt::check()?;
            let children = self.store().children(run.id)?.len();
            Ok(Reproduced {
                run,
                children,
                verdict,
            })
        };
        let mut runs: Vec<_> = runs.into_iter().map(reproduce).collect::<Result<_>>()?;
        let passed_over = runs.extract_if(.., |Reproduced { run, verdict, .. }| {
            run.withheld && choosers.contains(&run.id) && matches!(verdict, Verdict::CannotRun(_))
        });
        Ok(Reproduction {
            passed_over: passed_over.map(|passed| passed.run.id).collect(),
            runs,
            schema_faults: self.store().schema_faults(),
        })
    }

    /// Finishes an interrupted run, without redoing its stored steps or finished children.
    pub fn resume(&self, run: i64) -> Result<Recorded> {
        self.perform(|workspace| {
            let stored = workspace.store().run(run)?;
            let note =
                (stored.status == Status::Done).then(|| format!("run {run} was already finished"));
            Ok(Recorded::from(workspace.lab.resume(&stored)?).with_notes(note))
        })
    }

    pub(crate) fn cite(&self, run: RunRecord) -> Result<Citation> {
        let line = self.lab.justified_job(&run)?.command_line();
        let (command, mut data, mut inputs) = (line.command(), line.data, Vec::new());
        for input in self.store().inputs(run.id)? {
            let mut more = Job::of(&input)?.command_line().data;
            more.retain(|source| !data.contains(source));
            data.extend(more);
            inputs.push(input.uuid);
        }
        Ok(Citation {
            run,
            inputs,
            data,
            command,
        })
    }

    /// Checks everything that can be checked without running a run again.
    pub(crate) fn doctor(&self) -> Result<Checkup> {
        let store = self.store();
        self.lab.announce("examining");
        let audit_version = |version| {
            // A lab for each, so that memory does not grow with the store.
            let (lab, made) = (self.lab.fresh(), Made::of(version)?);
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
                    store.blob(&hash).map(drop)
                })?,
            ),
            (
                "datasets and corpora",
                faults(store.versions()?, audit_version)?,
            ),
            (
                "run digests",
                faults(store.all_runs()?, |run| self.lab.audit(&run))?,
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
}
