//! A run in progress: the sink for its rows, and the starter of its children.
//!
//! Recording and reproducing run the same code. One writes the rows to the store; the other compares them with it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::flags::Part;
use super::{Job, Lab, Spec};
use crate::error::{Error, Result};
use crate::store::tables::{ARTIFACTS, METRICS, REMARKS, SAVED_MODELS, STEPS, Table};
use crate::store::{Batch, Blob, Ending, Results, Row, RunRecord, Status, row};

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

impl Lab {
    /// Records a new run. A shard's parent and children get UUIDs that every other shard derives too.
    pub fn launch(&self, job: &Job, shard: Option<Part>) -> Result<RunRecord> {
        job.check(self)?;
        let mut new = job.new_run(uuid::Uuid::new_v4().to_string(), None);
        if let Some(shard) = shard {
            new.uuid = derived_uuid(&format!("{} {} {} {}", new.spec, new.seed, new.revision, shard.of));
        }
        let mode = shard.map_or(Mode::Record, Mode::Shard);
        if let Some(record) = self.store.begin_run(&new)? {
            return self.execute(job, &record, mode, true);
        }
        let record = self.record(&super::RunRef { uuid: new.uuid })?;
        if record.status == Status::Done {
            Ok(record)
        } else if self.store.reopen_run(record.id)? {
            self.execute(job, &record, mode, true)
        } else {
            // Another shard in this store owns the parent; this one only adds its children.
            let run = Run::new(self, &record, mode, true);
            job.spec
                .experiment()
                .run(&run)
                .or_else(|stop| if run.state().awaits_other_shards { Ok(()) } else { Err(stop) })?;
            self.store.run(record.id)
        }
    }

    /// Finishes a run, leaning on its stored steps and finished children.
    pub fn resume(&self, record: &RunRecord) -> Result<RunRecord> {
        if record.status == Status::Done {
            return Ok(record.clone());
        }
        let job = Job::of(record)?;
        if job.revision() != record.revision {
            let (then, now) = (&record.revision, job.revision());
            return Err(Error::failed(format!(
                "run {} began with {then}, since corrected to {now}; start it anew",
                record.id
            )));
        }
        job.check(self)?;
        self.take_over(record)?;
        self.execute(&job, record, Mode::Record, true)
    }

    fn take_over(&self, record: &RunRecord) -> Result<()> {
        let busy = || Error::failed(format!("run {} is still running in another process", record.id));
        self.store.reopen_run(record.id)?.then_some(()).ok_or_else(busy)
    }

    fn execute(&self, job: &Job, record: &RunRecord, mode: Mode, watched: bool) -> Result<RunRecord> {
        let started = Instant::now();
        let run = Run::new(self, record, mode, watched);
        let outcome = job.spec.experiment().run(&run);
        let state = run.state();
        let ending = match &outcome {
            Ok(()) => Ending::Done { digest: state.results.digest(&state.child_digests) },
            Err(Error::Interrupted) => Ending::Interrupted,
            Err(cause) => Ending::Failed { error: cause.to_string() },
        };
        let ended = self.store.end_run(record.id, &state.unwritten, &ending, started.elapsed().as_secs_f64());
        match (outcome, record.id) {
            (Err(Error::Interrupted), _) if state.awaits_other_shards => ended?,
            (Err(Error::Interrupted), id) if watched => {
                return Err(Error::failed(format!(
                    "run {id} was interrupted; its steps are kept, and `resume {id}` finishes it"
                )));
            }
            (outcome, _) => outcome.and(ended)?,
        }
        self.store.run(record.id)
    }

    /// Runs a finished run afresh, with its children, and fails with the first difference from what is stored.
    pub fn reproduce(&self, record: &RunRecord) -> Result<()> {
        self.verify(&record.clone().finished()?, true)
    }

    fn verify(&self, record: &RunRecord, watched: bool) -> Result<()> {
        let job = Job::of(record)?;
        let run = Run::new(self, record, Mode::Verify, watched);
        job.spec.experiment().run(&run)?;
        let state = run.state();
        let digest = state.results.digest(&state.child_digests);
        let mut difference = self.store.results(record.id)?.first_difference(&state.results, record.withheld);
        if Some(&digest) != record.digest.as_ref() {
            let stored = record.digest.as_deref().unwrap_or_default();
            difference.get_or_insert(format!("its digest is stored as {stored:.16} and is now {digest:.16}"));
        }
        for hash in self.store.rows(record.id, ARTIFACTS)?.texts("hash") {
            if difference.is_none() && !matches!(self.store.blob(&hash), Ok(Some(_))) {
                difference = Some(format!("its stored content {hash:.12} is damaged or lost"));
            }
        }
        let Some(difference) = difference else { return Ok(()) };
        let cause = match job.revision() {
            now if now == record.revision => String::new(),
            now => {
                format!("\nThe cause: a wrong result has been corrected since (then {}; now {now}).", record.revision)
            }
        };
        Err(Error::failed(format!("run {} differs: {difference}{cause}", record.id)))
    }
}

fn derived_uuid(source: &str) -> String {
    let mut bytes = [0; 16];
    blake3::Hasher::new().update(source.as_bytes()).finalize_xof().fill(&mut bytes);
    uuid::Builder::from_custom_bytes(bytes).into_uuid().to_string()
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
        Self { lab, seed: record.seed, record, mode, watched, state: Mutex::new(state) }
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
            let mut remade = self.lab.remade.lock().unwrap_or_else(PoisonError::into_inner);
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
            let commit = move || while ended.recv_timeout(COMMIT_INTERVAL) == Err(Timeout) && self.commit().is_ok() {};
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
        Ok(self.lab.store.rows(self.record.id, STEPS)?.records().map(|step| step.number("score")).collect())
    }

    pub fn progress(&self, what: &str, done: usize, total: usize) {
        if self.watched {
            self.lab.watcher.progress(what, done, total);
        }
    }

    /// Runs a batch of independent children side by side, and gives them finished, in order.
    ///
    /// Shards divide a parent's first batch, so that one should hold every child that needs no other's result.
    pub fn children(&self, jobs: &[Job]) -> Result<Vec<RunRecord>> {
        let first = self.state().child_digests.len();
        let is_mine =
            |at: &usize| !matches!(self.mode, Mode::Shard(part) if first == 0 && at % part.of + 1 != part.index);
        let mine: Vec<usize> = (0..jobs.len()).filter(is_mine).collect();
        let (queue, finished) = (Mutex::new(mine.iter()), AtomicUsize::new(0));
        let claim = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || -> Result<()> {
            loop {
                crate::interrupt::check()?;
                self.progress("runs", finished.load(Ordering::Relaxed), mine.len());
                // Begun under the lock, so that ids follow positions.
                let mut waiting = claim();
                let Some(&at) = waiting.next() else { return Ok(()) };
                let child = self.begin_child(&jobs[at], first + at);
                drop(waiting);
                child.and_then(|child| self.finish_child(&child)).inspect_err(|_| claim().by_ref().for_each(drop))?;
                finished.fetch_add(1, Ordering::Relaxed);
            }
        };
        on_own_pools(mine.len(), &work)?;
        let mut children = self.lab.store.children(self.record.id)?;
        children.retain(|child| (first..first + jobs.len()).contains(&child.position) && child.status == Status::Done);
        let mut state = self.state();
        if children.len() < jobs.len() {
            state.awaits_other_shards = matches!(self.mode, Mode::Shard(_));
            return Err(Error::Interrupted);
        }
        state.child_digests.extend(children.iter().filter_map(|child| child.digest.clone()));
        Ok(children)
    }

    fn begin_child(&self, job: &Job, position: usize) -> Result<RunRecord> {
        let store = &self.lab.store;
        let new =
            job.new_run(derived_uuid(&format!("{} {position}", self.record.uuid)), Some((self.record.id, position)));
        if self.mode != Mode::Verify
            && let Some(child) = store.begin_run(&new)?
        {
            return Ok(child);
        }
        // The stored child's own spec is what runs, since a later release may have other defaults.
        let differs =
            || Error::failed(format!("run {} differs: its child {} is lost or changed", self.record.id, position + 1));
        let child = store.run_with_uuid(&new.uuid)?.ok_or_else(differs)?;
        let stored = Job { spec: Spec::of(&child)?, seed: child.seed };
        if (stored.spec.kind(), stored.seed, stored.parts().inputs) != (new.kind, new.seed, new.inputs) {
            return Err(differs());
        }
        if self.mode == Mode::Verify || child.status == Status::Done {
            return child.finished();
        }
        self.lab.take_over(&child)?;
        Ok(child)
    }

    fn finish_child(&self, child: &RunRecord) -> Result<()> {
        match (self.mode, child.status) {
            (Mode::Verify, _) => self.lab.verify(child, false),
            (_, Status::Done) => Ok(()),
            _ => self.lab.execute(&Job::of(child)?, child, Mode::Record, false).map(drop),
        }
    }
}

/// With 0, one thread for each core.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(16 << 20).build();
    pool.map_err(|cause| Error::failed(format!("cannot start threads ({cause}); lower --threads")))
}

/// Divides the threads among up to `workers` copies of `work`. Each has a pool of its own, because in a shared one
/// a waiting run would steal a whole other run, and could then wait for a value that it is computing itself.
fn on_own_pools(workers: usize, work: &(impl Fn() -> Result<()> + Sync)) -> Result<()> {
    let threads = rayon::current_num_threads();
    let workers = workers.min(threads);
    if workers < 2 {
        return work();
    }
    std::thread::scope(|scope| {
        let spawn = |worker: usize| scope.spawn(move || thread_pool((threads + worker) / workers)?.install(work));
        let handles: Vec<_> = (0..workers).map(spawn).collect();
        handles
            .into_iter()
            .try_for_each(|handle| handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
