//! What can be checked of a stored run without running it: that all that is shown of it follows from its spec.

use std::collections::BTreeSet;

use super::child_uuid;
use crate::engine::command_line::is_same_command;
use crate::engine::exposure;
use crate::engine::lab::Lab;
use crate::engine::spec::Job;
use crate::error::{Error, Result};
use crate::store::tables::{ArtifactRow, ParamRow, RunDataRow, SavedModelRow};
use crate::store::{RunRecord, Status};

/// A run may rest on a chain of this many others, each reading the next.
const LONGEST_CHAIN: usize = 200;

pub fn differs(run: &RunRecord, fault: impl std::fmt::Display) -> Error {
    Error::damaged(format!("run {} differs: {fault}", run.id))
}

/// coreflab 0.1 also stored the `revision` of the features, which the spec has too.
fn are_same_params(mut stored: Vec<ParamRow>, today: &[ParamRow]) -> bool {
    stored.retain(|param| param.name != "revision");
    let is_same = |(stored, today): (&ParamRow, &ParamRow)| {
        stored.name == today.name && is_same_command(&stored.value, &today.value)
    };
    stored.len() == today.len() && stored.iter().zip(today).all(is_same)
}

impl Lab {
    /// The run's job, once its command, parameters, inputs and place are known to agree with it.
    pub fn justified_job(&self, run: &RunRecord) -> Result<Job> {
        let job = Job::of(run)?;
        match self.disagreement(run, &job)? {
            Some(part) => Err(differs(
                run,
                format!("its spec does not agree with its {part}"),
            )),
            None => Ok(job),
        }
    }

    /// Names the first stored thing that does not follow from `job`.
    fn disagreement(&self, run: &RunRecord, job: &Job) -> Result<Option<&'static str>> {
        let (store, line) = (&self.store, job.command_line());
        let mut params = line.params();
        params.sort_by(|a, b| a.name.cmp(&b.name));
        let hashes = BTreeSet::from_iter(line.data.iter().map(|data| data.hash.clone()));
        let stored_hashes = store
            .rows::<RunDataRow>(run.id)?
            .into_iter()
            .map(|row| row.hash);
        let stored_inputs = store.inputs(run.id)?.into_iter().map(|input| input.uuid);
        let parent = run.parent.map(|parent| store.run(parent)).transpose()?;
        let agreements = [
            ("kind", run.kind == job.spec.kind()),
            (
                "dataset",
                run.data.as_ref() == line.data.first() && stored_hashes.eq(hashes),
            ),
            (
                "command",
                is_same_command(&run.command, &line.command())
                    || run.command == line.command_of_format_1(),
            ),
            ("parameters", are_same_params(store.rows(run.id)?, &params)),
            (
                "inputs",
                stored_inputs.eq(line.inputs.iter().map(|input| input.uuid.clone())),
            ),
            (
                "parent",
                parent.is_none_or(|parent| run.uuid == child_uuid(&parent, run.position)),
            ),
            ("children", self.has_its_children(run, job)?),
            ("mark", exposure::is_rightly_marked(self, run, job)?),
        ];
        let failed = agreements.into_iter().find(|(_, agrees)| !agrees);
        Ok(failed.map(|(part, _)| part).or(job.spec.contradiction()))
    }

    /// A spec spells out its first children, so they can be checked unrun.
    fn has_its_children(&self, run: &RunRecord, job: &Job) -> Result<bool> {
        let stored = self.store.children(run.id)?;
        if stored.is_empty() {
            return Ok(true);
        }
        let asked = job.spec.children(job.seed).unwrap_or_default();
        let is_as_asked = |child: &RunRecord| match asked.jobs.get(child.position) {
            Some(asked) => Job::of(child).is_ok_and(|stored| stored == *asked),
            None => asked.have_follow_ups,
        };
        Ok(stored.iter().all(is_as_asked))
    }

    /// Fails unless the run agrees with its spec and, if it is finished, with the digests that were taken of it.
    pub fn audit(&self, run: &RunRecord) -> Result<()> {
        self.justified_job(run)?;
        if run.status != Status::Done {
            return Ok(());
        }
        match self.store.broken_seal(run, &self.store.outputs(run.id)?)? {
            Some(fault) => Err(differs(run, fault)),
            None => Ok(()),
        }
    }

    /// Fails unless the predictions and models that the run refers to are there and whole.
    pub fn audit_contents(&self, run: &RunRecord) -> Result<()> {
        let artifacts = self.store.rows::<ArtifactRow>(run.id)?.into_iter();
        let models = self.store.rows::<SavedModelRow>(run.id)?.into_iter();
        let artifacts = artifacts.map(|row| (row.name, row.hash));
        for (name, hash) in artifacts.chain(models.map(|row| (row.name, row.hash))) {
            if self.store.check_blob(&hash) != Ok(true) {
                return Err(differs(
                    run,
                    format!("its {name} ({hash:.12}) is damaged or lost"),
                ));
            }
        }
        Ok(())
    }

    /// The runs that `run` reads, directly or not, each after those that it reads. All have passed the audit.
    pub fn audited_ancestry(&self, run: &RunRecord) -> Result<Vec<RunRecord>> {
        let mut ancestry = Vec::new();
        self.justified_job(run)?;
        self.add_ancestors(run, &mut vec![run.id], &mut ancestry)?;
        Ok(ancestry)
    }

    /// `readers` is the chain of runs that led here.
    fn add_ancestors(
        &self,
        run: &RunRecord,
        readers: &mut Vec<i64>,
        ancestry: &mut Vec<RunRecord>,
    ) -> Result<()> {
        if readers.len() > LONGEST_CHAIN {
            return Err(Error::failed(format!(
                "run {} rests on a chain of over {LONGEST_CHAIN} runs, which is the limit",
                readers[0]
            )));
        }
        for input in self.store.inputs(run.id)? {
            if readers.contains(&input.id) {
                return Err(differs(&input, "it reads its own results"));
            }
            if ancestry.iter().all(|known| known.id != input.id) {
                self.audit(&input)?;
                readers.push(input.id);
                self.add_ancestors(&input, readers, ancestry)?;
                readers.pop();
                ancestry.push(input);
            }
        }
        Ok(())
    }
}
