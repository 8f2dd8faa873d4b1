//! A parent's children: side by side on this machine's threads, or divided among shards.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Placement;
use super::cache::RunCache;
use super::{Mode, Run, child_uuid};
use crate::engine::lab::locked;
use crate::engine::spec::Job;
use crate::error::{Error, Result};
use crate::interrupt::{self, CancelToken};
use crate::learn::python::Python;
use crate::store::{RunRecord, Status};

const STACK_SIZE: usize = 16 << 20;

/// What a parent asks of its children.
#[derive(Clone, Copy)]
enum Demand<'a> {
    /// Each is computed, and must succeed.
    Strict,
    /// One may fail for good. One that equals an earlier run takes that run's results.
    Lenient(&'a RunCache),
}

impl Run<'_> {
    /// Runs the children that the spec declares side by side, and gives them finished, in order.
    pub fn children(&self) -> Result<Vec<RunRecord>> {
        let children = self.job.spec.children(self.seed)?;
        let earlier = children.may_fail.then(|| self.lab.store.benchmarked_runs());
        let earlier = earlier.transpose()?.map(RunCache::among);
        let demand = earlier.as_ref().map_or(Demand::Strict, Demand::Lenient);
        if let Mode::Record(Placement::Cluster(cluster)) = self.mode
            && !children.jobs.is_empty()
        {
            for (position, job) in children.jobs.iter().enumerate() {
                if earlier.as_ref().is_some_and(|earlier| earlier.has(job)) {
                    self.finish_child(job, &self.begin_child(job, position, demand)?, demand)?;
                }
            }
            // The check of the spec has shown that its estimators may run.
            let trust = children.jobs.iter().any(|job| job.spec.runs_python());
            cluster.run(self.lab, self.record, &children, trust)?;
        }
        self.children_under(demand, &children.jobs)
    }

    /// The same for a later batch, which follows from the results of those. Shards do not divide it.
    pub fn follow_ups(&self, jobs: &[Job]) -> Result<Vec<RunRecord>> {
        self.children_under(Demand::Strict, jobs)
    }

    fn children_under(&self, demand: Demand, jobs: &[Job]) -> Result<Vec<RunRecord>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        let first = self.state().children;
        let is_mine = |at: &usize| match self.mode {
            Mode::Record(Placement::Shard(part)) if first == 0 => at % part.of + 1 == part.index,
            _ => true,
        };
        let mine: Vec<usize> = (0..jobs.len()).filter(is_mine).collect();
        let (queue, finished) = (Mutex::new(mine.iter()), AtomicUsize::new(0));
        let work = || -> Result<()> {
            loop {
                interrupt::check()?;
                self.progress("runs", finished.load(Ordering::Relaxed), Some(mine.len()));
                // Begun under the lock, so that ids follow positions.
                let mut waiting = locked(&queue);
                let Some(&at) = waiting.next() else {
                    return Ok(());
                };
                let child = self.begin_child(&jobs[at], first + at, demand);
                drop(waiting);
                let outcome = child.and_then(|child| self.finish_child(&jobs[at], &child, demand));
                // After a failure, no thread begins another child.
                outcome.inspect_err(|_| *locked(&queue) = [].iter())?;
                finished.fetch_add(1, Ordering::Relaxed);
            }
        };
        on_own_pools(mine.len(), &work)?;

        let positions = first..first + jobs.len();
        let mut children = self.lab.store.children(self.record.id)?;
        children.retain(|child| positions.contains(&child.position));
        let is_cut_short = |child: &&RunRecord| {
            child.status == Status::Interrupted && is_mine(&(child.position - first))
        };
        if let Some(child) = children.iter().find(is_cut_short) {
            let (id, child, cause) = (
                self.record.id,
                child.id,
                child.error.as_deref().unwrap_or_default(),
            );
            return Err(Error::Transient(format!(
                "run {id} is not finished, since its run {child} was cut short: {cause}\n\
                 `resume {id} --trust` tries again; if that fails in the same way, the method counts as failed there"
            )));
        }
        children.retain(|child| demand.is_met_by(child));
        let mut state = self.state();
        if children.len() < jobs.len() {
            state.awaits_other_shards = matches!(self.mode, Mode::Record(Placement::Shard(_)));
            return Err(Error::Interrupted);
        }
        state.children += children.len();
        let digests = children.iter().filter_map(|child| child.digest.clone());
        state.child_digests.extend(digests);
        Ok(children)
    }

    fn begin_child(&self, job: &Job, position: usize, demand: Demand) -> Result<RunRecord> {
        let (store, id) = (&self.lab.store, self.record.id);
        let uuid = child_uuid(self.record, position);
        if self.is_recorded()
            && let Some(child) = store.begin_run(&uuid, Some((id, position)), &job.header(), &[])?
        {
            return Ok(child);
        }
        let is_as_asked = |child: &RunRecord| {
            (child.parent, child.position) == (Some(id), position)
                && Job::of(child).is_ok_and(|stored| stored == *job)
        };
        let Some(child) = store.run_with_uuid(&uuid)?.filter(is_as_asked) else {
            let fault = format!(
                "run {id} differs: its child {} is lost or changed",
                position + 1
            );
            return Err(self.note_difference(position, fault));
        };
        if !self.is_recorded() && demand.is_met_by(&child) {
            return Ok(child);
        }
        if !self.is_recorded() || child.status == Status::Done {
            return child.finished();
        }
        self.lab.take_over(job, &child)?;
        Ok(child)
    }

    fn finish_child(&self, job: &Job, child: &RunRecord, demand: Demand) -> Result<()> {
        if !self.is_recorded() {
            let verdict = match child.status {
                Status::Done => self.lab.rerun(child, false)?,
                _ => self.lab.rerun_failure(job, child)?,
            };
            self.state()
                .child_verdicts
                .push((child.position, verdict.clone()));
            return verdict.or_fail();
        }
        let here = Mode::Record(&Placement::Here);
        let execute = || self.lab.execute(job, child, here, false).map(drop);
        match demand {
            _ if child.status == Status::Done => Ok(()),
            Demand::Strict => execute(),
            Demand::Lenient(cache) if cache.finish(self.lab, job, child)? => Ok(()),
            Demand::Lenient(_) => execute().or_else(|fault| match fault {
                Error::Interrupted | Error::Store(_) | Error::File { .. } => Err(fault),
                // `child` is as the last attempt left it. A failure that repeats itself is the method's own.
                Error::Transient(cause) if child.error.as_ref() != Some(&cause) => {
                    self.lab.store.mark_for_retry(child.id)
                }
                _ => Ok(()),
            }),
        }
    }
}

impl Demand<'_> {
    fn is_met_by(self, child: &RunRecord) -> bool {
        child.status == Status::Done
            || (child.status == Status::Failed && matches!(self, Self::Lenient(_)))
    }
}

/// With 0, one thread for each core. Work on these threads stops when `cancel` is raised, and runs Python by `python`.
pub fn thread_pool(
    threads: usize,
    cancel: CancelToken,
    python: Python,
) -> Result<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_SIZE)
        .start_handler(move |_| {
            cancel.watch_on_this_thread();
            python.use_on_this_thread();
        });
    let refused = |cause| Error::failed(format!("cannot start threads ({cause}); lower --threads"));
    builder.build().map_err(refused)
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
            let (own_threads, cancel) =
                ((threads + worker) / workers, CancelToken::of_this_thread());
            let python = Python::of_this_thread();
            scope.spawn(move || thread_pool(own_threads, cancel, python)?.install(work))
        };
        let handles: Vec<_> = (0..workers).map(spawn).collect();
        let mut outcomes = handles.into_iter().map(|handle| handle.join());
        outcomes.try_for_each(|outcome| {
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
