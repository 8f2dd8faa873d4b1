//! `history`: the commands that make runs, from the import on.
//!
//! Each line is written from a spec or a step that has passed the audit, and never copied from stored text.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use crate::engine::steps::{Made, Step};
use crate::engine::words::split_words;
use crate::engine::{Lab, RunRef};
use crate::error::Result;
use crate::learn::python::{ESTIMATOR, SELECTOR};
use crate::ops::compare::benchmark::method::Method;
use crate::ops::compare::benchmark::spec::Benchmark;
use crate::ops::coref::extract::Extract;
use crate::ops::flags::{ArgExt, RunName};
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::{Page, Table};
use crate::store::{ContentKind, DataRef, RunRecord, row};

/// Print the commands behind runs as one script, from the import on
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "A line that runs Python gets --require-trust, so that the script needs --trust.\n\nExample:\n  history 12 15 --out paper.coreflab"
)]
#[non_exhaustive]
pub struct HistoryRequest {
    /// The runs to make again
    #[arg(value_name = "RUN", usual("every finished run"))]
    pub runs: Vec<RunName>,
    /// The script
    #[arg(long, value_name = "FILE", usual("standard output"))]
    pub out: Option<PathBuf>,
}

impl Operation for HistoryRequest {
    type Answer = Vec<String>;

    fn perform(&self, workspace: &Workspace) -> Result<Self::Answer> {
        let runs = workspace.ids(&self.runs)?;
        let output = self
            .out
            .as_deref()
            .map(|path| workspace.output_for_runs(path, &runs, &[]));
        let output = output.transpose()?;
        let mut runs = match runs.is_empty() {
            true => workspace.store().finished_roots()?,
            false => runs
                .iter()
                .map(|&run| workspace.store().run(run))
                .collect::<Result<_>>()?,
        };
        runs.sort_by_key(|run| run.id);
        let mut script = Script {
            lab: &workspace.lab,
            lines: Vec::new(),
            runs: Vec::new(),
            contents: BTreeMap::new(),
        };
        for run in &runs {
            workspace.lab.audit(run)?;
            for needed in workspace.lab.audited_ancestry(run)?.iter().chain([run]) {
                script.add_run(needed)?;
            }
        }
        for line in &mut script.lines {
            if !workspace.trusts_stored_code() && names_an_estimator(line) {
                line.push_str(" --require-trust");
            }
        }
        if let Some(output) = output {
            output.write(as_text(&script.lines))?;
        }
        Ok(script.lines)
    }

    fn page(&self, lines: Self::Answer, context: &Context) -> Result<Page> {
        if let Some(path) = &self.out {
            return Ok(Page::wrote(path));
        }
        if context.style.is_for_programs() {
            let rows = lines.into_iter().map(|line| row![line]);
            return Ok(Page::list(
                Table::new("commands", "", &["command"]).with_rows(rows),
            ));
        }
        let mut page = Page::default();
        page.listing(as_text(&lines));
        Ok(page)
    }
}

fn as_text(lines: &[String]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Whether the line has `--estimator` or `--selector`, by itself or inside a benchmark's `--method`.
fn names_an_estimator(line: &str) -> bool {
    let words = |text: &str| split_words(text).unwrap_or_default();
    let has_flag = |word: &String| {
        [ESTIMATOR, SELECTOR]
            .iter()
            .any(|flag| word.contains(&format!("--{flag}")))
    };
    words(line).iter().any(|word| {
        let method = word.split_once('=').map_or("", |(_, command)| command);
        has_flag(word) || words(method).iter().any(has_flag)
    })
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
        if let Some(mut benchmark) = job.spec.get::<Benchmark>().cloned() {
            benchmark
                .methods
                .iter_mut()
                .for_each(Method::write_out_defaults);
            job.spec = benchmark.into();
        }
        let line = job.command_line();
        for data in &line.data {
            self.add_data(data)?;
        }
        if let Some(extract) = job.spec.get::<Extract>()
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
