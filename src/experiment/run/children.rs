//! A parent's children: side by side on this machine's threads, or divided among shards.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::{Mode, Run, derived_uuid};
use crate::error::{Error, Result};
use crate::experiment::Job;
use crate::store::{RunRecord, Status};

impl Run<'_> {
    /// Runs a batch of independent children side by side, and gives them finished, in order.
    ///
    /// Shards divide a parent's first batch, so that one should hold every child that needs no other's result.
    pub fn children(&self, jobs: &[Job]) -> Result<Vec<RunRecord>> {
        let first = self.state().child_digests.len();
        let is_mine = |at: &usize| !matches!(self.mode, Mode::Shard(part) if first == 0 && at % part.of + 1 != part.index);
        let mine: Vec<usize> = (0..jobs.len()).filter(is_mine).collect();
        let (queue, finished) = (Mutex::new(mine.iter()), AtomicUsize::new(0));
        let claim = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || -> Result<()> {
            loop {
                crate::interrupt::check()?;
                self.progress("runs", finished.load(Ordering::Relaxed), mine.len());
                // Begun under the lock, so that ids follow positions.
                let mut waiting = claim();
                let Some(&at) = waiting.next() else {
                    return Ok(());
                };
                let child = self.begin_child(&jobs[at], first + at);
                drop(waiting);
                child
                    .and_then(|child| self.finish_child(&child))
                    .inspect_err(|_| claim().by_ref().for_each(drop))?;
                finished.fetch_add(1, Ordering::Relaxed);
            }
        };
        on_own_pools(mine.len(), &work)?;
        let mut children = self.lab.store.children(self.record.id)?;
        children.retain(|child| {
            (first..first + jobs.len()).contains(&child.position) && child.status == Status::Done
        });
        let mut state = self.state();
        if children.len() < jobs.len() {
            state.awaits_other_shards = matches!(self.mode, Mode::Shard(_));
            return Err(Error::Interrupted);
        }
        state
            .child_digests
            .extend(children.iter().filter_map(|child| child.digest.clone()));
        Ok(children)
    }

    fn begin_child(&self, job: &Job, position: usize) -> Result<RunRecord> {
        let store = &self.lab.store;
        let new = job.new_run(
            derived_uuid(&format!("{} {position}", self.record.uuid)),
            Some((self.record.id, position)),
        );
        if self.mode != Mode::Verify
            && let Some(child) = store.begin_run(&new)?
        {
            return Ok(child);
        }
        // The stored child's own spec is what runs, since a later release may have other defaults.
        let differs = || {
            Error::failed(format!(
                "run {} differs: its child {} is lost or changed",
                self.record.id,
                position + 1
            ))
        };
        let child = store.run_with_uuid(&new.uuid)?.ok_or_else(differs)?;
        let stored = Job::of(&child)?;
        if (stored.spec.kind(), stored.seed, stored.parts().inputs)
            != (new.kind, new.seed, new.inputs)
        {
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
            _ => self
                .lab
                .execute(&Job::of(child)?, child, Mode::Record, false)
                .map(drop),
        }
    }
}

/// With 0, one thread for each core.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(16 << 20)
        .build();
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
        let spawn = |worker: usize| {
            scope.spawn(move || thread_pool((threads + worker) / workers)?.install(work))
        };
        let handles: Vec<_> = (0..workers).map(spawn).collect();
        handles.into_iter().try_for_each(|handle| {
            handle
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
