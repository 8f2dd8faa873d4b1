//! Launching and resuming a run.

use std::time::Instant;

use super::Placement;
use super::{Mode, Run, derived_uuid};
use crate::engine::Cluster;
use crate::engine::lab::Lab;
use crate::engine::revision::Revisions;
use crate::engine::spec::{Job, RunRef};

use crate::error::{Error, Result};
use crate::store::tables::StepRow;
use crate::store::{Ending, RunRecord, Status, TableRow};

impl Lab {
    /// Records a new run. A shard's parent and children get UUIDs that every other shard derives too.
    pub fn launch(&self, job: &Job, placement: &Placement) -> Result<RunRecord> {
        job.spec.check(self)?;
        let header = job.header();
        let uuid = match placement {
            Placement::Shard(shard) => {
                let (spec, seed, revision) = (&header.spec, header.seed, &header.revision);
                derived_uuid(&format!("{spec} {seed} {revision} {}", shard.of))
            }
            _ => uuid::Uuid::new_v4().to_string(),
        };
        let mode = Mode::Record(placement);
        let begun = self
            .store
            .begin_run(&uuid, None, &header, &self.take_offered())?;
        if let Some(record) = begun {
            return self.execute(job, &record, mode, true);
        }
        let record = self.record(&RunRef { uuid })?;
        if record.status == Status::Done {
            return Ok(record);
        }
        self.check_same_estimator(&record)?;
        if self.store.reopen_run(record.id, &header.revision)? {
            return self.execute(job, &record, mode, true);
        }
        // Another shard in this store owns the parent; this one only adds its children.
        let run = Run::new(self, job, &record, mode, true);
        match run.perform() {
            Err(stop) if !run.state().awaits_other_shards => Err(stop),
            _ => self.store.run(record.id),
        }
    }

    /// Finishes a run, leaning on its stored steps and finished children. One that was sent to a cluster goes on there.
    pub fn resume(&self, record: &RunRecord, placement: &Placement) -> Result<RunRecord> {
        if record.status == Status::Done {
            return Ok(record.clone());
        }
        self.check_parent_is_open(record)?;
        self.audited_ancestry(record)?;
        let job = Job::of(record)?;
        job.spec.check(self)?;
        self.take_over(&job, record)?;
        let earlier = Cluster::of_run(self, record).map(Placement::Cluster);
        let earlier = earlier.as_ref().filter(|_| match placement {
            Placement::Here => true,
            Placement::Cluster(cluster) => !cluster.insists(),
            Placement::Shard(_) => false,
        });
        self.execute(
            &job,
            record,
            Mode::Record(earlier.unwrap_or(placement)),
            true,
        )
    }

    /// A benchmark's digest and ranks rest on which of its runs failed.
    fn check_parent_is_open(&self, record: &RunRecord) -> Result<()> {
        let Some(parent) = record.parent else {
            return Ok(());
        };
        let state = match self.store.run(parent)?.status {
            Status::Done => {
                "has finished without it; run that command again, which takes its finished runs from the store"
            }
            Status::Running => "is still running; wait for it to end",
            Status::Failed | Status::Interrupted => return Ok(()),
        };
        Err(Error::failed(format!(
            "run {} is part of run {parent}, which {state}",
            record.id
        )))
    }

    pub fn take_over(&self, job: &Job, record: &RunRecord) -> Result<()> {
        let (id, then, today) = (
            record.id,
            Revisions::parse(&record.revision),
            job.command_line().revisions,
        );
        // Only steps are kept, so only their corrections stand in the way.
        let corrections = then.corrections_up_to(&today);
        if then.is_ahead_of(&today)
            || corrections
                .iter()
                .any(|since| since.changes(StepRow::TABLE.name))
        {
            return Err(Error::failed(format!(
                "run {id} began with {then}, and this coreflab has {today}; start it anew"
            )));
        }
        self.check_same_estimator(record)?;
        if !self.store.reopen_run(id, &today.to_string())? {
            return Err(Error::failed(format!(
                "run {id} is still running in another process"
            )));
        }
        Ok(())
    }

    pub(super) fn execute(
        &self,
        job: &Job,
        record: &RunRecord,
        mode: Mode,
        watched: bool,
    ) -> Result<RunRecord> {
        let started = Instant::now();
        let run = Run::new(self, job, record, mode, watched);
        let outcome = run.perform();
        let mut state = run.state();
        let ending = match &outcome {
            Ok(()) => {
                let outputs = state.take_outputs();
                let digest = outputs.run_digest(&state.child_digests);
                Ending::Done { digest, outputs }
            }
            Err(Error::Interrupted) => Ending::Interrupted,
            Err(cause) => Ending::Failed {
                error: cause.to_string(),
            },
        };
        let seconds = started.elapsed().as_secs_f64();
        let ended = self
            .store
            .end_run(record.id, &state.unwritten, &ending, seconds);
        match outcome {
            Err(Error::Interrupted) if state.awaits_other_shards => ended?,
            Err(Error::Interrupted) if watched => {
                return Err(Error::RunInterrupted { run: record.id });
            }
            outcome => outcome.and(ended)?,
        }
        self.store.run(record.id)
    }
}
