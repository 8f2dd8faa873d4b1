//! `runs` and `history`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::{Days, NaiveDate, Utc};
use clap::Args;

use crate::cli::context::Context;
use crate::error::Result;
use crate::experiment::{Job, Spec};
use crate::report::{Cell, Page, Table};
use crate::store::{Record, RunFilter, RunOrder, RunRecord, Status, row};

const RUNS_IN_A_TERMINAL: usize = 30;

/// List runs, newest first, with a sweep's or study's children folded
#[derive(Args)]
#[command(after_help = "Example:\n  runs --dataset pairs --kind select --sort metric")]
pub struct Runs {
    /// Only runs on this dataset or corpus
    #[arg(long, value_name = "DATASET|CORPUS")]
    dataset: Option<String>,
    /// Only this command's runs, children too
    #[arg(long)]
    kind: Option<String>,
    /// Only runs in this state
    #[arg(long, ignore_case = true)]
    status: Option<Status>,
    /// The test metric to show, sort and filter by [default: f1 or conll_f]
    #[arg(long)]
    metric: Option<String>,
    /// Only runs whose metric reaches this, children too
    #[arg(long, value_name = "X")]
    at_least: Option<f64>,
    /// Only runs from this day on (UTC): 2026-03-01, `today` or `yesterday`
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<String>,
    /// Only runs up to this day
    #[arg(long, value_name = "DATE", value_parser = date)]
    until: Option<String>,
    /// Only runs whose note holds this text, children too
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Only the children of this run
    #[arg(long, value_name = "RUN")]
    parent: Option<String>,
    /// Unfold children
    #[arg(long)]
    all: bool,
    /// By `metric`, children are unfolded
    #[arg(long, ignore_case = true, default_value = "id")]
    sort: RunOrder,
}

fn date(text: &str) -> Result<String, &'static str> {
    let today = Utc::now().date_naive();
    let spellings = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d.%m.%Y",
        "%d %B %Y",
        "%B %d, %Y",
        "%B %d %Y",
    ];
    let day = match text.to_lowercase().as_str() {
        "today" => Some(today),
        "yesterday" => today.checked_sub_days(Days::new(1)),
        _ => spellings
            .iter()
            .find_map(|spelling| NaiveDate::parse_from_str(text.trim(), spelling).ok()),
    };
    day.map(|day| day.to_string())
        .filter(|day| day.as_str() > "1000")
        .ok_or("expected year-month-day, as in 2026-03-01")
}

impl Runs {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let limit = context.row_limit().map(|rows| {
            if context.globals.limit.is_some() {
                rows
            } else {
                RUNS_IN_A_TERMINAL
            }
        });
        let looks_inside = self.kind.is_some()
            || self.at_least.is_some()
            || self.note.is_some()
            || self.sort == RunOrder::Metric;
        let mut runs = context.store().list_runs(&RunFilter {
            dataset: self.dataset.clone(),
            kind: self.kind.clone(),
            status: self.status,
            metric: self.metric.as_ref().map(|metric| metric.to_lowercase()),
            at_least: self.at_least,
            since: self.since.clone(),
            until: self.until.clone(),
            note: self.note.clone(),
            parent: self
                .parent
                .as_ref()
                .map(|run| context.store().find_run(run))
                .transpose()?
                .map(|run| run.id),
            with_children: self.all || looks_inside,
            order: self.sort,
            limit: limit.map(|rows| rows.saturating_add(1)),
        })?;
        let more = limit
            .filter(|&rows| runs.len() > rows)
            .inspect(|&rows| runs.rows.truncate(rows));
        let metric = self.metric.as_deref().unwrap_or("test score");
        let mut page = Page::list(match context.style.is_for_programs() {
            true => Table::of("runs", "", runs).with_scores(&["score"]),
            false => Table::new(
                "runs",
                "",
                &[
                    "id",
                    "kind",
                    "dataset",
                    "status",
                    metric,
                    "started (UTC)",
                    "note",
                ],
            )
            .with_rows(runs.records().map(brief))
            .without_empty_columns(),
        });
        page.warnings.extend(more.map(|rows| {
            format!("only the first {rows} runs are shown; add a filter, or --limit 0 for all")
        }));
        Ok(page)
    }
}

fn brief(run: Record) -> Vec<Cell> {
    let kind = match run.integer("children") {
        0 => run.text("kind").to_string(),
        children => format!("{} ({children} runs)", run.text("kind")),
    };
    let mark = (run.integer("selected_on_test") == 1).then(|| "[selected on test]".to_string());
    let note = mark
        .into_iter()
        .chain(run.optional("note"))
        .reduce(|mark, note| format!("{mark} {note}"));
    let started = format!("{:.16}", run.text("started_at").replace('T', " "));
    row![
        run.get("id"),
        kind,
        run.get("dataset"),
        run.get("status"),
        run.number("score"),
        started,
        note
    ]
}

/// Print the commands behind runs as one script, from the import on
#[derive(Args)]
#[command(after_help = "Example:\n  history 12 15 --out paper.coreflab")]
pub struct History {
    /// [default: every finished run]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl History {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let mut runs = self
            .runs
            .iter()
            .map(|run| context.store().find_run(run))
            .collect::<Result<Vec<_>>>()?;
        if self.runs.is_empty() {
            runs = context.store().finished_roots()?;
        }
        runs.sort_by_key(|run| run.id);
        let mut script = Script {
            context,
            lines: Vec::new(),
            runs: Vec::new(),
            contents: BTreeMap::new(),
        };
        runs.iter().try_for_each(|run| script.add(run))?;
        let text: String = script
            .lines
            .iter()
            .map(|line| format!("{line}\n"))
            .collect();
        if let Some(path) = &self.out {
            context.write_file(path, text)?;
            return Ok(Page::wrote(path));
        }
        if context.style.is_for_programs() {
            return Ok(Page::list(
                Table::new("commands", "", &["command"])
                    .with_rows(script.lines.into_iter().map(|line| row![line])),
            ));
        }
        let mut page = Page::default();
        page.listing(text);
        Ok(page)
    }
}

struct Script<'a> {
    context: &'a Context,
    lines: Vec<String>,
    /// The ids of the runs that the lines so far make.
    runs: Vec<i64>,
    /// The hash that each kind and name has after the lines so far.
    contents: BTreeMap<(String, String), String>,
}

impl Script<'_> {
    /// How the script names a run that it has made, since ids and UUIDs will be other ones.
    fn reference(&self, run: &RunRecord) -> Result<Option<String>> {
        Ok(
            match (
                self.runs.iter().rev().position(|&id| id == run.id),
                run.parent,
            ) {
                (Some(0), _) => Some("last".to_string()),
                (Some(back), _) => Some(format!("last~{back}")),
                (None, Some(parent)) => self
                    .reference(&self.context.store().run(parent)?)?
                    .map(|parent| format!("{parent}/{}", run.position + 1)),
                (None, None) => None,
            },
        )
    }

    fn add(&mut self, run: &RunRecord) -> Result<()> {
        if self.reference(run)?.is_some() {
            return Ok(());
        }
        let inputs = self.context.store().inputs(run.id)?;
        inputs.iter().try_for_each(|input| self.add(input))?;
        for data in Job::of(run)?.data() {
            for version in self.context.store().lineage(&data)? {
                if self
                    .contents
                    .insert((version.kind, version.name), version.hash.clone())
                    != Some(version.hash)
                {
                    // `extract` is a run too, and `last~N` counts it.
                    self.runs
                        .extend(version.command.starts_with("extract ").then_some(0));
                    self.lines.push(version.command);
                }
            }
        }
        if let Spec::Extract(extract) = Spec::of(run)? {
            let made = self.context.lab.artifact::<String>(run, "dataset_hash")?;
            self.contents
                .extend(made.map(|hash| (("dataset".to_string(), extract.name), hash)));
        }
        let mut command = run.command.clone();
        for input in &inputs {
            command = command.replace(
                &format!("{:.13}", input.uuid),
                &self.reference(input)?.unwrap_or_default(),
            );
        }
        self.lines.push(command);
        self.runs.push(run.id);
        Ok(())
    }
}
