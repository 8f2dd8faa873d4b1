//! A run in progress: the sink for its rows.
//!
//! Recording and reproducing run the same code. One writes the rows to the store; the other compares them with it.

mod audit;
mod cache;
mod children;
mod label_type;
mod lifecycle;
mod packages;
mod reproduce;

use std::sync::mpsc::RecvTimeoutError::Timeout;
use std::sync::{Mutex, MutexGuard, mpsc};
use std::time::Duration;

use super::exposure;
use super::lab::{Lab, locked};
use super::spec::Job;
use super::values::Part;
use crate::engine::Cluster;
use crate::error::Result;
use crate::interrupt::CancelToken;
use crate::learn::python::Python;
use crate::store::records::{PICKLED, Record};
use crate::store::tables::{ArtifactRow, MetricRow, RemarkRow, SavedModelRow, StepRow};
use crate::store::{
    Batch, Blob, NewVersion, Outputs, Row, RunRecord, ScoredSplit, SqlTable, TableRow,
};

pub use children::thread_pool;
pub use reproduce::Verdict;

const COMMIT_INTERVAL: Duration = Duration::from_millis(250);

/// Where the first batch of a run's children is computed.
#[derive(Debug, Clone, Default)]
pub enum Placement {
    #[default]
    Here,
    /// Only this part of it is, and other processes have the rest.
    Shard(Part),
    Cluster(Cluster),
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Record(&'a Placement),
    Reproduce,
}

pub struct Run<'a> {
    pub lab: &'a Lab,
    pub seed: u64,
    pub job: &'a Job,
    record: &'a RunRecord,
    mode: Mode<'a>,
    /// Only the run that the user waits for shows its progress.
    watched: bool,
    python: Python,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    emitted: Vec<(&'static SqlTable, Row)>,
    unwritten: Batch,
    remarks: Vec<String>,
    /// How many Python packages have been emitted.
    packages: usize,
    children: usize,
    /// Of those that did not fail.
    child_digests: Vec<String>,
    /// When reproducing: what was found of the children, by position.
    child_verdicts: Vec<(usize, Verdict)>,
    awaits_other_shards: bool,
}

impl State {
    fn take_outputs(&mut self) -> Outputs {
        Outputs::of(std::mem::take(&mut self.emitted))
    }
}

fn derived_uuid(source: &str) -> String {
    let mut bytes = [0; 16];
    let mut stream = blake3::Hasher::new()
        .update(source.as_bytes())
        .finalize_xof();
    stream.fill(&mut bytes);
    uuid::Builder::from_custom_bytes(bytes)
        .into_uuid()
        .to_string()
}

/// Every shard derives the same UUID for a child, and no run can be its own ancestor.
fn child_uuid(parent: &RunRecord, position: usize) -> String {
    derived_uuid(&format!("{} {position}", parent.uuid))
}

impl<'a> Run<'a> {
    fn new(
        lab: &'a Lab,
        job: &'a Job,
        record: &'a RunRecord,
        mode: Mode<'a>,
        watched: bool,
    ) -> Self {
        Self {
            lab,
            seed: record.seed,
            job,
            record,
            mode,
            watched,
            python: Python::of_this_thread(),
            state: Mutex::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    fn perform(&self) -> Result<()> {
        exposure::emit_labels_seen(self)?;
        self.emit_label_type();
        self.job.spec.run(self)?;
        self.emit_packages();
        Ok(())
    }

    /// Whether its rows go to the store, as they do unless it is being reproduced.
    pub fn is_recorded(&self) -> bool {
        matches!(self.mode, Mode::Record(_))
    }

    /// Adds a row, or replaces the one with the same key.
    pub fn emit<R: TableRow>(&self, row: R) {
        self.emit_values(R::TABLE, row.into_values());
    }

    fn emit_values(&self, table: &'static SqlTable, values: Row) {
        let mut state = self.state();
        if self.is_recorded() {
            state.unwritten.rows.push((table, values.clone()));
        }
        state.emitted.push((table, values));
    }

    pub fn metric(&self, split: impl Into<ScoredSplit>, name: &str, value: f64) {
        let (split, name) = (split.into().to_string(), name.to_string());
        self.emit(MetricRow { split, name, value });
    }

    /// Something that the user should know. It is stored, and is no part of the run's digest.
    pub fn remark(&self, text: impl Into<String>) {
        let (text, mut state) = (text.into(), self.state());
        if state.remarks.contains(&text) {
            return;
        }
        let position = state.remarks.len();
        state.remarks.push(text.clone());
        drop(state);
        self.emit(RemarkRow { position, text });
    }

    /// Makes the remarks of a run that this one stands for.
    pub fn repeat_remarks(&self, of: &RunRecord) -> Result<()> {
        let remarks = self.lab.store.rows::<RemarkRow>(of.id)?;
        remarks.into_iter().for_each(|row| self.remark(row.text));
        Ok(())
    }

    pub fn has_remarked(&self, start: &str) -> bool {
        self.state()
            .remarks
            .iter()
            .any(|text| text.starts_with(start))
    }

    /// Stores a result too large for rows, such as `predictions.test`. It must hold no word of the data.
    pub fn artifact(&self, name: &str, record: &impl Record) {
        let (name, hash) = (name.to_string(), self.keep(Blob::of(record)));
        self.emit(ArtifactRow { name, hash });
    }

    /// Stores what `apply` needs.
    pub fn save_model(&self, name: &str, record: &impl Record) {
        let blob = Blob::of(record);
        if self.record.withheld {
            self.lab.remember_remade(self.record, name, blob.clone());
        }
        let ending = self.job.spec.estimator().map_or("", |_| PICKLED);
        let (name, hash) = (format!("{name}{ending}"), self.keep(blob));
        self.emit(SavedModelRow { name, hash });
    }

    fn keep(&self, blob: Blob) -> String {
        let hash = blob.hash.clone();
        if self.is_recorded() {
            self.state().unwritten.blobs.push(blob);
        }
        hash
    }

    /// Gives a dataset its name, in the transaction that ends the run.
    pub fn publish(&self, version: NewVersion) {
        if self.is_recorded() {
            self.state().unwritten.versions.push(version);
        }
    }

    /// Makes the rows so far visible to other processes, and safe from a crash.
    pub fn commit(&self) -> Result<()> {
        let mut state = self.state();
        if self.is_recorded() && !state.unwritten.rows.is_empty() {
            self.lab.store.append(self.record.id, &state.unwritten)?;
            state.unwritten = Batch::default();
        }
        Ok(())
    }

    /// Does `work`, and meanwhile commits its rows several times a second.
    pub fn committing<T>(&self, work: impl FnOnce() -> T) -> T {
        let (working, ended) = mpsc::channel::<()>();
        let cancel = CancelToken::of_this_thread();
        std::thread::scope(|scope| {
            // Rows that cannot be written stay in the batch, so the run's own next commit reports the fault.
            let commit = move || {
                cancel.watch_on_this_thread();
                while ended.recv_timeout(COMMIT_INTERVAL) == Err(Timeout) && self.commit().is_ok() {
                }
            };
            let _ = std::thread::Builder::new().spawn_scoped(scope, commit);
            let outcome = work();
            drop(working);
            outcome
        })
    }

    /// The scores of the steps that an earlier attempt stored, in order. Reproducing leans on none.
    pub fn stored_scores(&self) -> Result<Vec<f64>> {
        if !self.is_recorded() {
            return Ok(Vec::new());
        }
        let steps = self.lab.store.rows::<StepRow>(self.record.id)?;
        Ok(steps.iter().map(|step| step.score).collect())
    }

    pub fn progress(&self, what: &str, done: usize, total: Option<usize>) {
        if self.watched {
            self.lab.progress(what, done, total);
        }
    }

    /// Tells of work whose length is not known.
    pub fn announce(&self, what: &str) {
        self.progress(what, 0, None);
    }
}
