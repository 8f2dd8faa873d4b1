//! Earlier runs whose results a new one can take, since a run is a function of its spec, its inputs and its seed.

use foldhash::HashMap;

use crate::engine::lab::Lab;
use crate::engine::spec::Job;
use crate::error::Result;
use crate::store::{Batch, Ending, RunRecord};

/// By spec, seed and revisions.
pub struct RunCache(HashMap<(String, u64, String), RunRecord>);

impl RunCache {
    /// Another version of coreflab may store other outputs, so only this one's runs count.
    pub fn among(mut runs: Vec<RunRecord>) -> Self {
        runs.retain(|run| run.version == env!("CARGO_PKG_VERSION"));
        let keyed = |run: RunRecord| ((run.spec.clone(), run.seed, run.revision.clone()), run);
        Self(runs.into_iter().map(keyed).collect())
    }

    fn find(&self, job: &Job) -> Option<&RunRecord> {
        let header = job.header();
        self.0.get(&(header.spec, header.seed, header.revision))
    }

    /// Whether a job is likely to need no computing. A user's Python code may have changed since.
    pub fn has(&self, job: &Job) -> bool {
        !job.spec.runs_python() && self.find(job).is_some()
    }

    /// Ends a run with the results of an equal one. Tells whether there is one that can be relied on.
    pub fn finish(&self, lab: &Lab, job: &Job, run: &RunRecord) -> Result<bool> {
        let Some(cached) = self.find(job) else {
            return Ok(false);
        };
        // A user's Python code may have changed since, and the cached run's children would not come with it.
        let stands_alone = !job.spec.runs_python() && lab.store.children(cached.id)?.is_empty();
        if !stands_alone || lab.audit(cached).is_err() {
            return Ok(false);
        }
        let outputs = lab.store.outputs(cached.id)?;
        let batch = Batch {
            rows: outputs.rows(),
            ..Batch::default()
        };
        let digest = outputs.run_digest(&[]);
        lab.store
            .end_run(run.id, &batch, &Ending::Done { digest, outputs }, 0.0)?;
        Ok(true)
    }
}
