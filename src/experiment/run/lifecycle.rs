//! Launching, resuming and reproducing a run.

use std::time::Instant;

use super::{Mode, Run, derived_uuid};
use crate::error::{Error, Result};
use crate::experiment::flags::Part;
use crate::experiment::{Job, Lab, RunRef};
use crate::store::tables::ARTIFACTS;
use crate::store::{Ending, RunRecord, Status};

impl Lab {
    /// Records a new run. A shard's parent and children get UUIDs that every other shard derives too.
    pub fn launch(&self, job: &Job, shard: Option<Part>) -> Result<RunRecord> {
        job.check(self)?;
        let mut new = job.new_run(uuid::Uuid::new_v4().to_string(), None);
        if let Some(shard) = shard {
            new.uuid = derived_uuid(&format!(
                "{} {} {} {}",
                new.spec, new.seed, new.revision, shard.of
            ));
        }
        let mode = shard.map_or(Mode::Record, Mode::Shard);
        if let Some(record) = self.store.begin_run(&new)? {
            return self.execute(job, &record, mode, true);
        }
        let record = self.record(&RunRef { uuid: new.uuid })?;
        if record.status == Status::Done {
            Ok(record)
        } else if self.store.reopen_run(record.id)? {
            self.execute(job, &record, mode, true)
        } else {
            // Another shard in this store owns the parent; this one only adds its children.
            let run = Run::new(self, &record, mode, true);
            job.spec.experiment().run(&run).or_else(|stop| {
                if run.state().awaits_other_shards {
                    Ok(())
                } else {
                    Err(stop)
                }
            })?;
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

    pub(super) fn take_over(&self, record: &RunRecord) -> Result<()> {
        let busy = || {
            Error::failed(format!(
                "run {} is still running in another process",
                record.id
            ))
        };
        self.store
            .reopen_run(record.id)?
            .then_some(())
            .ok_or_else(busy)
    }

    pub(super) fn execute(
        &self,
        job: &Job,
        record: &RunRecord,
        mode: Mode,
        watched: bool,
    ) -> Result<RunRecord> {
        let started = Instant::now();
        let run = Run::new(self, record, mode, watched);
        let outcome = job.spec.experiment().run(&run);
        let state = run.state();
        let ending = match &outcome {
            Ok(()) => Ending::Done {
                digest: state.results.digest(&state.child_digests),
            },
            Err(Error::Interrupted) => Ending::Interrupted,
            Err(cause) => Ending::Failed {
                error: cause.to_string(),
            },
        };
        let ended = self.store.end_run(
            record.id,
            &state.unwritten,
            &ending,
            started.elapsed().as_secs_f64(),
        );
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

    pub(super) fn verify(&self, record: &RunRecord, watched: bool) -> Result<()> {
        let job = Job::of(record)?;
        let run = Run::new(self, record, Mode::Verify, watched);
        job.spec.experiment().run(&run)?;
        let state = run.state();
        let digest = state.results.digest(&state.child_digests);
        let mut difference = self
            .store
            .results(record.id)?
            .first_difference(&state.results, record.withheld);
        if Some(&digest) != record.digest.as_ref() {
            let stored = record.digest.as_deref().unwrap_or_default();
            difference.get_or_insert(format!(
                "its digest is stored as {stored:.16} and is now {digest:.16}"
            ));
        }
        for hash in self.store.rows(record.id, ARTIFACTS)?.texts("hash") {
            if difference.is_none() && !matches!(self.store.blob(&hash), Ok(Some(_))) {
                difference = Some(format!("its stored content {hash:.12} is damaged or lost"));
            }
        }
        let Some(difference) = difference else {
            return Ok(());
        };
        let cause = match job.revision() {
            now if now == record.revision => String::new(),
            now => {
                format!(
                    "\nThe cause: a wrong result has been corrected since (then {}; now {now}).",
                    record.revision
                )
            }
        };
        Err(Error::failed(format!(
            "run {} differs: {difference}{cause}",
            record.id
        )))
    }
}
