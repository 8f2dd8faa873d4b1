//! `runs` and `history`.

use std::path::PathBuf;

use chrono::{Days, NaiveDate, SecondsFormat, TimeDelta, Utc};
use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};

use crate::cli::arguments::{Names, all_names};
use crate::cli::context::Context;
use crate::cli::lines;
use crate::error::Result;
use crate::learn::LEARNERS;
use crate::learn::python::ESTIMATOR;
use crate::report::Page;
use crate::report::{Table, views};
use crate::select::Strategy;
use crate::store::{RunFilter, RunOrder, Status, row};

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
    /// Only runs of this learner, children too
    #[arg(long, ignore_case = true, hide_possible_values = true, value_parser = PossibleValuesParser::new(LEARNERS.iter().map(|kind| kind.name)))]
    learner: Option<String>,
    /// Only runs of this search, children too
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    search: Option<Strategy>,
    /// Only runs that have all these tags, children too
    #[arg(long, value_name = "TAG")]
    tag: Vec<Names>,
    /// Only runs in this state
    #[arg(long, ignore_case = true)]
    status: Option<Status>,
    /// The metric to show, sort and filter by [default: f1, conll_f or rmse]
    #[arg(long)]
    metric: Option<String>,
    /// Only runs whose metric is at least this good, children too
    #[arg(long, value_name = "X")]
    at_least: Option<f64>,
    /// Only runs from this day on (UTC), or of this age at most: 2026-03-01, `yesterday`, 2h, 3d
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<String>,
    /// Only runs up to this day, or of this age at least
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

/// The time that lies so far back, as in `90m`, `2h`, `3 days` or `1w`.
fn time_ago(age: &str) -> Option<String> {
    let (count, unit) = age.split_at(age.find(|letter: char| letter.is_alphabetic())?);
    let units = [
        ("seconds", 1),
        ("minutes", 60),
        ("hours", 3600),
        ("days", 86_400),
        ("weeks", 604_800),
    ];
    let (_, seconds) = units
        .into_iter()
        .find(|(name, _)| name.starts_with(&unit.to_lowercase()))?;
    let span = TimeDelta::try_seconds(i64::from(count.trim().parse::<u16>().ok()?) * seconds)?;
    Some(
        Utc::now()
            .checked_sub_signed(span)?
            .to_rfc3339_opts(SecondsFormat::Secs, true),
    )
}

fn date(text: &str) -> Result<String, &'static str> {
    if let Some(time) = time_ago(text.trim()) {
        return Ok(time);
    }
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
        .ok_or("expected year-month-day, as in 2026-03-01, or an age such as 2h or 3d")
}

impl Runs {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let is_unasked = context.globals.limit.is_none();
        let limit = context.globals.row_limit();
        let limit = limit.map(|rows| if is_unasked { RUNS_IN_A_TERMINAL } else { rows });
        let parent = self
            .parent
            .as_ref()
            .map(|run| context.workspace.find_run(run));
        let mut runs = context.workspace.runs(RunFilter {
            dataset: self.dataset.clone(),
            kind: self.kind.clone(),
            status: self.status,
            metric: self.metric.clone(),
            at_least: self.at_least,
            since: self.since.clone(),
            until: self.until.clone(),
            note: self.note.clone(),
            learner: self.learner.clone(),
            search: self
                .search
                .and_then(|search| Some(search.to_possible_value()?.get_name().to_string())),
            tags: all_names(&self.tag),
            parent: parent.transpose()?,
            with_children: self.all,
            order: self.sort,
            // One more shows whether there are more.
            limit: limit.map(|rows| rows.saturating_add(1)),
        })?;
        let cut = limit.filter(|&rows| runs.len() > rows);
        runs.truncate(cut.unwrap_or(usize::MAX));
        let are_compared =
            self.metric.is_some() || self.at_least.is_some() || self.sort == RunOrder::Metric;
        let mut page = Page::list(match context.style.is_for_programs() {
            true => views::runs::in_full(context.lab(), &runs)?,
            false => views::runs::in_brief(context.lab(), &runs, are_compared)?,
        });
        page.warnings.extend(cut.map(|rows| {
            format!("only the first {rows} runs are shown; add a filter, or --limit 0 for all")
        }));
        Ok(page)
    }
}

/// Print the commands behind runs as one script, from the import on
#[derive(Args)]
#[command(
    after_help = "A line that runs Python gets --require-trust, so that the script needs --trust.\n\nExample:\n  history 12 15 --out paper.coreflab"
)]
pub struct History {
    /// [default: every finished run]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// Whether the line has `--estimator`, by itself or inside a benchmark's `--method`.
fn names_an_estimator(line: &str) -> bool {
    let words = |text: &str| lines::words(text).unwrap_or_default();
    let flag = format!("--{ESTIMATOR}");
    words(line).iter().any(|word| {
        let method = word.split_once('=').map_or("", |(_, command)| command);
        word.contains(&flag) || words(method).iter().any(|inner| inner.contains(&flag))
    })
}

impl History {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let runs = context.run_ids(&self.runs)?;
        let output = self.out.as_deref();
        let output = output.map(|path| context.workspace.output_for_runs(path, &runs, &[]));
        let output = output.transpose()?;
        let mut lines = context.workspace.history(&runs)?;
        for line in &mut lines {
            if !context.globals.trust && names_an_estimator(line) {
                line.push_str(" --require-trust");
            }
        }
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        if let Some(output) = output {
            output.write(text)?;
            return Ok(Page::wrote(output.path()));
        }
        if context.style.is_for_programs() {
            let rows = lines.into_iter().map(|line| row![line]);
            return Ok(Page::list(
                Table::new("commands", "", &["command"]).with_rows(rows),
            ));
        }
        let mut page = Page::default();
        page.listing(text);
        Ok(page)
    }
}
