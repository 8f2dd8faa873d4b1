//! Runs a finished run afresh, and judges what is stored by it.

use super::audit::differs;
use super::{Mode, Run, packages};
use crate::engine::lab::Lab;
use crate::engine::revision::{Correction, Revisions};
use crate::engine::spec::{Job, Spec};
use crate::error::{Error, Result};
use crate::learn::python::Python;
use crate::store::tables::{ModelRow, OutputDigestRow, SavedModelRow};
use crate::store::{Output, Outputs, Proof, RunRecord, TableRow};

/// What running a run again has shown.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// Everything that the run stored came out the same.
    Identical,
    /// It differs only where a wrong result has been corrected since. Each correction is named.
    Corrected(Vec<String>),
    /// What is stored is not what the run gives. The text says where.
    Differs(String),
    /// It could not be run, as when its data are absent. The text says why.
    CannotRun(String),
}

impl Verdict {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Identical => "identical",
            Self::Corrected(_) => "corrected",
            Self::Differs(_) => "differs",
            Self::CannotRun(_) => "cannot run",
        }
    }

    pub(crate) fn or_fail(&self) -> Result<()> {
        match self {
            Self::Identical | Self::Corrected(_) => Ok(()),
            Self::Differs(fault) => Err(Error::damaged(fault)),
            Self::CannotRun(cause) => Err(Error::failed(cause)),
        }
    }

    /// The verdict on a run whose checking has failed so. Only a cancellation stays an error.
    fn of_error(error: Error) -> Result<Self> {
        match error {
            Error::Interrupted => Err(error),
            Error::Damaged(fault) => Ok(Self::Differs(fault)),
            other => Ok(Self::CannotRun(other.to_string())),
        }
    }

    /// The first failure among several verdicts, or else all their corrections.
    fn of_all(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let mut corrections = Vec::new();
        for verdict in verdicts {
            match verdict {
                Self::Identical => {}
                Self::Corrected(more) => corrections.extend(more),
                failure => return failure,
            }
        }
        corrections.sort_unstable();
        corrections.dedup();
        match corrections.is_empty() {
            true => Self::Identical,
            false => Self::Corrected(corrections),
        }
    }
}

impl Run<'_> {
    pub fn note_difference(&self, position: usize, fault: String) -> Error {
        let verdict = Verdict::Differs(fault.clone());
        self.state().child_verdicts.push((position, verdict));
        Error::damaged(fault)
    }
}

impl Lab {
    /// Runs a finished run afresh, with its children. The runs and data that it reads are audited.
    pub fn reproduce(&self, record: &RunRecord) -> Result<Verdict> {
        let record = &record.clone().finished()?;
        match self.prepare_rerun(record) {
            Ok(()) => self.rerun(record, true),
            Err(error) => Verdict::of_error(error),
        }
    }

    fn prepare_rerun(&self, record: &RunRecord) -> Result<()> {
        for run in self.audited_ancestry(record)?.iter().chain([record]) {
            for data in Job::of(run)?.command_line().data {
                self.remake_if_absent(&data)?;
                self.audit_facts(&data)?;
                self.audit_lineage(&data)?;
            }
        }
        Spec::of(record)?.check(self)
    }

    pub fn rerun(&self, record: &RunRecord, watched: bool) -> Result<Verdict> {
        match self.try_rerun(record, watched).or_else(Verdict::of_error)? {
            Verdict::Differs(fault) => {
                Ok(Verdict::Differs(self.with_changed_packages(record, fault)?))
            }
            verdict => Ok(verdict),
        }
    }

    /// A run that is stored as failed must fail again, unless its training has been corrected since.
    pub fn rerun_failure(&self, job: &Job, record: &RunRecord) -> Result<Verdict> {
        let since =
            Revisions::parse(&record.revision).corrections_up_to(&job.command_line().revisions);
        let mending = since
            .into_iter()
            .filter(|since| since.changes(ModelRow::TABLE.name));
        let mending = Vec::from_iter(mending.map(ToString::to_string));
        match Run::new(self, job, record, Mode::Reproduce, false).perform() {
            Ok(()) if !mending.is_empty() => Ok(Verdict::Corrected(mending)),
            Ok(()) => Verdict::of_error(differs(record, "it failed, and now succeeds")),
            Err(Error::Interrupted) => Err(Error::Interrupted),
            Err(_) => Ok(Verdict::Identical),
        }
    }

    fn with_changed_packages(&self, record: &RunRecord, fault: String) -> Result<String> {
        let changes = packages::changes(
            &self.store.rows(record.id)?,
            &Python::of_this_thread().packages(),
        );
        // A parent differs by a child, which has said so itself.
        let has_children = !self.store.children(record.id)?.is_empty();
        Ok(match changes.filter(|_| !has_children) {
            None => fault,
            Some(changes) => format!("{fault}. Python packages have changed: {changes}"),
        })
    }

    fn try_rerun(&self, record: &RunRecord, watched: bool) -> Result<Verdict> {
        let job = self.justified_job(record)?;
        let (then, today) = (
            Revisions::parse(&record.revision),
            job.command_line().revisions,
        );
        if then.is_ahead_of(&today) {
            let id = record.id;
            return Err(Error::failed(format!(
                "run {id} was made with {then}, and this coreflab has only {today}; upgrade"
            )));
        }
        let run = Run::new(self, &job, record, Mode::Reproduce, watched);
        let outcome = run.perform();
        let mut state = run.state();
        // Threads end in any order, and the verdict must not depend on that.
        state.child_verdicts.sort_by_key(|&(position, _)| position);
        let of_children =
            Verdict::of_all(state.child_verdicts.drain(..).map(|(_, verdict)| verdict));
        if of_children.or_fail().is_err() {
            return Ok(of_children);
        }
        outcome?;
        if self.store.children(record.id)?.len() != state.children {
            return Err(differs(
                record,
                "it has a child that its spec does not make",
            ));
        }
        let comparison = Comparison {
            lab: self,
            record,
            stored: self.store.outputs(record.id)?,
            digests: self.store.rows(record.id)?,
            corrections: [
                then.corrections_up_to(&today),
                self.corrections_of_remade_inputs(record)?,
            ]
            .concat(),
        };
        let verdict_on_rows = comparison.judge(state.take_outputs(), &state.child_digests)?;
        self.audit_contents(record)?;
        // A correction excuses a model that is not today's, and no run's digest covers its model.
        if verdict_on_rows != Verdict::Identical
            && !record.withheld
            && job.spec.estimator().is_none()
            && !job.spec.has_true_model(self, record)?
        {
            return Err(differs(record, "its model does not give its predictions"));
        }
        Ok(Verdict::of_all([verdict_on_rows, of_children]))
    }

    /// A bundle without data has no models, so a run that reads one gets it as it is trained today.
    fn corrections_of_remade_inputs(&self, record: &RunRecord) -> Result<Vec<&'static Correction>> {
        let mut corrections = Vec::new();
        for input in self
            .store
            .inputs(record.id)?
            .iter()
            .filter(|input| input.withheld)
        {
            let today = Job::of(input)?.command_line().revisions;
            corrections.extend(Revisions::parse(&input.revision).corrections_up_to(&today));
        }
        corrections.retain(|since| since.changes(SavedModelRow::TABLE.name));
        Ok(corrections)
    }
}

/// What is stored of one run, ready to be set beside a rerun.
struct Comparison<'a> {
    lab: &'a Lab,
    record: &'a RunRecord,
    stored: Outputs,
    digests: Vec<OutputDigestRow>,
    /// Those made since the run.
    corrections: Vec<&'static Correction>,
}

impl Comparison<'_> {
    fn judge(&self, mut fresh: Outputs, child_digests: &[String]) -> Result<Verdict> {
        // An output that is newer than the run is ignored. The run's digest shows if one was deleted instead.
        let newer = fresh.iter().filter(|output| self.is_newer(output));
        let newer: Vec<String> = newer.map(|output| output.name.clone()).collect();
        let whole_digest = fresh.run_digest(child_digests);
        fresh.retain(|output| !newer.contains(&output.name));

        let mut explanations = Vec::new();
        for (output, difference) in self.differences(&fresh)? {
            let explanation = self.explanation(&output);
            explanations.extend(explanation.ok_or_else(|| differs(self.record, difference))?);
        }
        let (stored_digest, digest) = (
            self.record.digest.as_deref(),
            fresh.run_digest(child_digests),
        );
        if explanations.is_empty() && stored_digest != Some(&digest) {
            // A bundle of format 1 kept no digest of what it left out, so only the whole can differ.
            let mut undigested = self.digests.iter().filter(|row| row.digest.is_none());
            let explanation = undigested.find_map(|row| self.explanation(&row.output));
            let stored_digest = stored_digest.unwrap_or_default();
            let fault = match stored_digest == whole_digest {
                true => format!("it has lost its {}", newer.join(", ")),
                false => {
                    format!("its digest is stored as {stored_digest:.16} and is now {digest:.16}")
                }
            };
            explanations.extend(explanation.ok_or_else(|| differs(self.record, fault))?);
        }
        // A correction excuses a rerun that differs, and never an edit.
        if let Some(fault) = self.lab.store.broken_seal(self.record, &self.stored)? {
            return Err(differs(self.record, fault));
        }
        if self.record.withheld && !self.is_whole_once_completed(fresh, child_digests) {
            return Err(differs(
                self.record,
                "its rows and children do not match its digest",
            ));
        }
        Ok(Verdict::of_all([Verdict::Corrected(explanations)]))
    }

    /// Whether the stored outputs give the run's digest, once the rerun supplies those that a bundle left out.
    fn is_whole_once_completed(&self, mut fresh: Outputs, child_digests: &[String]) -> bool {
        fresh.retain(|output| self.stored.get(&output.name).is_none());
        // What was left out and has been corrected since cannot be supplied.
        let cannot_tell = fresh
            .iter()
            .any(|output| self.explanation(&output.name).is_some());
        fresh.add(&self.stored);
        cannot_tell || Some(fresh.run_digest(child_digests)) == self.record.digest
    }

    fn digest_of(&self, output: &str) -> Option<&OutputDigestRow> {
        self.digests.iter().find(|row| row.output == output)
    }

    fn is_newer(&self, output: &Output) -> bool {
        let is_known =
            self.digest_of(&output.name).is_some() || self.stored.get(&output.name).is_some();
        output.table.proof == Proof::Digest && !is_known
    }

    /// Each correction that can have changed an output, if there is any.
    fn explanation(&self, output: &str) -> Option<Vec<String>> {
        let found = self
            .corrections
            .iter()
            .filter(|since| since.changes(output));
        Some(Vec::from_iter(found.map(ToString::to_string))).filter(|found| !found.is_empty())
    }

    /// Each output that differs, with where it does.
    fn differences(&self, fresh: &Outputs) -> Result<Vec<(String, String)>> {
        let is_rerun = |output: &&Output| Output::proof_of(&output.name) != Proof::Written;
        let mut differences = Vec::new();
        for output in fresh.iter().filter(is_rerun) {
            let name = &output.name;
            let difference = match self.stored.get(name) {
                Some(stored) => stored.first_difference(output),
                None if self.lab.store.is_withheld(self.record, name)? => {
                    let taken = self.digest_of(name).and_then(|row| row.digest.as_ref());
                    let is_changed = taken.is_some_and(|taken| *taken != output.digest());
                    is_changed.then(|| format!("the digest of its {name} is another now"))
                }
                None => Some(format!("it has lost its {name}")),
            };
            differences.extend(difference.map(|difference| (name.clone(), difference)));
        }
        for Output { name, .. } in self.stored.iter().filter(is_rerun) {
            if fresh.get(name).is_none() {
                differences.push((
                    name.clone(),
                    format!("{name} is stored, and is not made now"),
                ));
            }
        }
        Ok(differences)
    }
}
