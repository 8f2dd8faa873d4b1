//! `runs` and `history`.

use std::collections::BTreeMap;

use super::Workspace;
use crate::error::Result;
use crate::experiment::benchmark::Method;
use crate::experiment::steps::{Made, Step};
use crate::experiment::{Lab, RunRef, Spec};
use crate::store::{ContentKind, DataRef, ListedRun, RunFilter, RunOrder, RunRecord};

impl Workspace {
    /// Children are unfolded if the filter looks for what only they may have.
    pub(crate) fn runs(&self, mut filter: RunFilter) -> Result<Vec<ListedRun>> {
        filter.with_children |= filter.kind.is_some()
            || filter.at_least.is_some()
            || filter.note.is_some()
            || filter.learner.is_some()
            || filter.search.is_some()
            || !filter.tags.is_empty()
            || filter.order == RunOrder::Metric;
        filter.metric = filter.metric.map(|metric| metric.to_lowercase());
        self.store().list_runs(&filter)
    }

    /// The commands that make these runs, or else all finished ones, from the import on.
    ///
    /// Each line is written from a spec or a step that has passed the audit, and never copied from stored text.
    pub(crate) fn history(&self, runs: &[i64]) -> Result<Vec<String>> {
        let mut runs = match runs.is_empty() {
            true => self.store().finished_roots()?,
            false => runs
                .iter()
                .map(|&run| self.store().run(run))
                .collect::<Result<_>>()?,
        };
        runs.sort_by_key(|run| run.id);
        let mut script = Script {
            lab: &self.lab,
            lines: Vec::new(),
            runs: Vec::new(),
            contents: BTreeMap::new(),
        };
        for run in &runs {
            self.lab.audit(run)?;
            for needed in self.lab.audited_ancestry(run)?.iter().chain([run]) {
                script.add_run(needed)?;
            }
        }
        Ok(script.lines)
    }
}

struct Script<'a> {
    lab: &'a Lab,
    lines: Vec<String>,
    /// One entry for each run that the lines so far make: its id here, unless it came in as a dataset's step.
    runs: Vec<Option<i64>>,
    /// The hash that each kind and name has after the lines so far.
    contents: BTreeMap<(ContentKind, String), String>,
}

impl Script<'_> {
    /// How the script names a run that it has made, since ids and UUIDs will be other ones.
    fn reference(&self, run: &RunRecord) -> Result<Option<String>> {
        let back = self.runs.iter().rev().position(|&id| id == Some(run.id));
        Ok(match (back, run.parent) {
            (Some(0), _) => Some("last".to_string()),
            (Some(back), _) => Some(format!("last~{back}")),
            (None, None) => None,
            (None, Some(parent)) => {
                let parent = self.lab.store.run(parent)?;
                // This also shows that the parents do not run in a circle.
                self.lab.justified_job(&parent)?;
                let position = run.position + 1;
                self.reference(&parent)?
                    .map(|parent| format!("{parent}/{position}"))
            }
        })
    }

    /// The runs that it reads must have been added.
    fn add_run(&mut self, run: &RunRecord) -> Result<()> {
        if self.reference(run)?.is_some() {
            return Ok(());
        }
        let mut job = self.lab.justified_job(run)?;
        if let Spec::Benchmark(benchmark) = &mut job.spec {
            benchmark
                .methods
                .iter_mut()
                .for_each(Method::write_out_defaults);
        }
        let line = job.command_line();
        for data in &line.data {
            self.add_data(data)?;
        }
        if let Spec::Extract(extract) = &job.spec
            && let Some(made) = extract.made(self.lab, run)?
        {
            self.contents
                .insert((ContentKind::Dataset, made.name), made.hash);
        }
        let mut references = BTreeMap::new();
        for input in self.lab.store.inputs(run.id)? {
            references.insert(
                input.uuid.clone(),
                self.reference(&input)?.unwrap_or_default(),
            );
        }
        let name_run = |input: &RunRef| references.get(&input.uuid).cloned().unwrap_or_default();
        self.lines.push(line.command_naming_runs(&name_run));
        self.runs.push(Some(run.id));
        Ok(())
    }

    /// Adds the steps after the last one whose result the script has under its name.
    fn add_data(&mut self, data: &DataRef) -> Result<()> {
        let lineage = self.lab.lineage(data)?;
        let key = |made: &Made| (made.version.kind, made.version.data.name.clone());
        let is_there = |made| self.contents.get(&key(made)) == Some(&made.version.data.hash);
        let first_needed = lineage.iter().rposition(is_there).map_or(0, |at| at + 1);
        for made in &lineage[first_needed..] {
            self.lab.audit_step(made)?;
            self.contents
                .insert(key(made), made.version.data.hash.clone());
            // `extract` is a run too, and `last~N` counts it.
            if matches!(made.step, Step::Extract { .. }) {
                self.runs.push(None);
            }
            self.lines.push(self.lab.command_for_today(made)?);
        }
        Ok(())
    }
}
