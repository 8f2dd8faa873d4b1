//! A run in progress: the sink for its rows.
//!
//! Recording and reproducing run the same code. One writes the rows to the store; the other compares them with it.

mod children;
mod lifecycle;

use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;

pub use children::thread_pool;

use super::Lab;
use super::flags::Part;
use crate::error::Result;
use crate::store::tables::{ARTIFACTS, METRICS, REMARKS, SAVED_MODELS, STEPS, Table};
use crate::store::{Batch, Blob, Results, Row, RunRecord, row};

const COMMIT_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Record,
    /// Records one part of the first batch of children.
    Shard(Part),
    Verify,
}

pub struct Run<'a> {
    pub lab: &'a Lab,
    pub seed: u64,
    record: &'a RunRecord,
    mode: Mode,
    /// Only the run that the user waits for shows its progress.
    watched: bool,
    state: Mutex<State>,
}

struct State {
    results: Results,
    unwritten: Batch,
    remarks: Vec<String>,
    child_digests: Vec<String>,
    awaits_other_shards: bool,
}

fn derived_uuid(source: &str) -> String {
    let mut bytes = [0; 16];
    blake3::Hasher::new()
        .update(source.as_bytes())
        .finalize_xof()
        .fill(&mut bytes);
    uuid::Builder::from_custom_bytes(bytes)
        .into_uuid()
        .to_string()
}

impl<'a> Run<'a> {
    fn new(lab: &'a Lab, record: &'a RunRecord, mode: Mode, watched: bool) -> Self {
        let state = State {
            results: Results::default(),
            unwritten: Batch::default(),
            remarks: Vec::new(),
            child_digests: Vec::new(),
            awaits_other_shards: false,
        };
        Self {
            lab,
            seed: record.seed,
            record,
            mode,
            watched,
            state: Mutex::new(state),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a row, without its `run_id`, or replaces the one with the same key.
    pub fn emit(&self, table: &'static Table, row: Row) {
        let mut state = self.state();
        if self.mode != Mode::Verify {
            state.unwritten.rows.push((table, row.clone()));
        }
        state.results.push(table, row);
    }

    pub fn metric(&self, split: &str, name: &str, value: f64) {
        self.emit(METRICS, row![split, name, value]);
    }

    /// Something that the user should know. It is stored, and is no part of the digest.
    pub fn remark(&self, text: impl Into<String>) {
        let (text, mut state) = (text.into(), self.state());
        if !state.remarks.contains(&text) {
            let row = row![state.remarks.len(), &text];
            state.unwritten.rows.push((REMARKS, row));
            state.remarks.push(text);
        }
    }

    /// Stores a result too large for rows, such as `predictions.test`. It must hold no word of the data.
    pub fn artifact(&self, name: &str, value: &impl Serialize) {
        self.keep(ARTIFACTS, name, Blob::of(value));
    }

    /// Stores what `apply` needs.
    pub fn save_model(&self, name: &str, model: &impl Serialize) {
        if self.mode != Mode::Verify {
            self.keep(SAVED_MODELS, name, Blob::of(model));
        } else if self.record.withheld {
            let mut remade = self
                .lab
                .remade
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            remade.insert((self.record.id, name.to_string()), Blob::of(model));
        }
    }

    fn keep(&self, table: &'static Table, name: &str, blob: Blob) {
        self.emit(table, row![name, &blob.hash]);
        self.state().unwritten.blobs.push(blob);
    }

    /// Makes the rows so far visible to other processes, and safe from a crash.
    pub fn commit(&self) -> Result<()> {
        let mut state = self.state();
        if self.mode != Mode::Verify && !state.unwritten.rows.is_empty() {
            self.lab.store.append(self.record.id, &state.unwritten)?;
        }
        state.unwritten = Batch::default();
        Ok(())
    }

    /// Does `work`, and meanwhile commits its rows several times a second.
    pub(super) fn committing<T>(&self, work: impl FnOnce() -> T) -> T {
        let (working, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            // Rows that cannot be written stay in the batch, so the run's own next commit reports the fault.
            let commit = move || {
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
    pub(super) fn stored_scores(&self) -> Result<Vec<f64>> {
        if self.mode == Mode::Verify {
            return Ok(Vec::new());
        }
        Ok(self
            .lab
            .store
            .rows(self.record.id, STEPS)?
            .records()
            .map(|step| step.number("score"))
            .collect())
    }

    pub fn progress(&self, what: &str, done: usize, total: usize) {
        if self.watched {
            self.lab.watcher.progress(what, done, total);
        }
    }
}
