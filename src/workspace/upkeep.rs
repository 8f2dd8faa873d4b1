//! `merge`, `backup`, `delete` and `compact`.

use std::path::{Path, PathBuf};

use super::Workspace;
use crate::error::Result;
use crate::experiment::Spec;
use crate::store::{Compacted, Merged, Status};

fn unfinished(id: i64, spec: &Spec, done: usize) -> String {
    let words = spec.words();
    format!(
        "run {id} ({words}) has {done} finished runs; once all its shards are merged, `resume {id}` does the rest"
    )
}

impl Workspace {
    pub(crate) fn merge(&self, stores: &[PathBuf]) -> Result<Merged> {
        let Merged {
            runs_added,
            mut notes,
        } = self.store().merge(stores)?;
        for parent in self.store().unfinished_parents()? {
            let children = self.store().children(parent.id)?;
            let done = children
                .iter()
                .filter(|child| child.status == Status::Done)
                .count();
            let spec = Spec::of(&parent)?;
            match &spec {
                // Its Python may not run unasked, so it waits for `resume --trust`.
                _ if spec.check(&self.lab).is_err() => {
                    notes.push(unfinished(parent.id, &spec, done))
                }
                // Nothing is left to compute: only its digest is missing.
                Spec::Sweep(sweep) if !sweep.intervals && done == sweep.children.len() => {
                    self.lab.resume(&parent)?;
                }
                // Only the intervals are left, which are quick.
                Spec::Ablate(ablate) if done == ablate.children(parent.seed).len() => {
                    self.lab.resume(&parent)?;
                }
                Spec::Benchmark(benchmark) if done == benchmark.children(parent.seed).len() => {
                    self.lab.resume(&parent)?;
                }
                _ => notes.push(unfinished(parent.id, &spec, done)),
            }
        }
        Ok(Merged { runs_added, notes })
    }

    /// Where the old store was copied to, if opening it has upgraded it.
    pub(crate) fn upgrade_backup(&self) -> Option<&Path> {
        self.store().upgrade_backup()
    }

    pub(crate) fn backup(&self, path: &Path) -> Result<()> {
        self.store().backup(path)
    }

    /// Tells how many runs that was, with their children.
    pub(crate) fn delete_runs(&self, runs: &[i64]) -> Result<usize> {
        self.store().delete_runs(runs)
    }

    pub(crate) fn delete_name(&self, name: &str) -> Result<()> {
        self.store().forget(name)
    }

    pub(crate) fn compact(&self) -> Result<Compacted> {
        self.store().compact()
    }
}
