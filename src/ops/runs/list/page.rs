//! The list of runs.

use unicode_width::UnicodeWidthStr;

use super::RunSummary;
use super::descriptions::descriptions;
use crate::engine::{Lab, Spec};
use crate::error::Result;
use crate::ops::compare::benchmark::spec::Benchmark;
use crate::ops::operation::Context;
use crate::ops::pages::{metric_of, scored_by};
use crate::render::format::{Style, cut};
use crate::render::{Block, Cell, Page, Printed, Table};
use crate::store::{Basis, ListedRun, Status, row};

/// In the table for people.
const RUN_COLUMN: usize = 1;
const STARTED: &str = "started (UTC)";
/// A note is not cut to fewer letters than this.
const SHORTEST_NOTE: usize = 16;
const LONGEST_DATASET: usize = 20;

/// For programs.
pub fn in_full(runs: &[RunSummary]) -> Table {
    let columns = [
        "id",
        "uuid",
        "parent_id",
        "kind",
        "dataset",
        "dataset_hash",
        "command",
        "seed",
        "status",
        "started_at",
        "seconds",
        "version",
        "digest",
        "note",
        "score",
        "children",
        "selected_on_test",
        "basis",
        "metric",
        "method",
        "name",
        "tags",
        "rules",
    ];
    let line = |summary: &RunSummary| {
        let (listed, run) = (&summary.listed, &summary.listed.run);
        let (dataset, hash) = run
            .data
            .as_ref()
            .map(|data| (&data.name, &data.hash))
            .unzip();
        row![
            run.id,
            &run.uuid,
            run.parent,
            &run.kind,
            dataset,
            hash,
            &run.command,
            run.seed.to_string(),
            run.status.name(),
            &run.started_at,
            run.seconds.map(Cell::Amount),
            &run.version,
            run.digest.as_ref(),
            run.note.as_ref(),
            listed.score,
            listed.children,
            usize::from(listed.selected_on_test),
            listed.basis.map(Basis::name),
            listed.metric.as_ref(),
            &summary.method,
            summary.name.as_ref(),
            summary.tags.clone(),
            listed.rules.as_ref()
        ]
    };
    Table::new("runs", "", &columns).with_rows(runs.iter().map(line))
}

/// For people. A ranking has a table for each set of scoring rules.
pub fn in_brief(
    context: &Context,
    runs: &[RunSummary],
    are_compared: bool,
    is_ranked: bool,
) -> Result<Page> {
    let (lab, mut page) = (context.lab(), Page::default());
    let groups = runs.chunk_by(|a, b| !is_ranked || a.listed.rules == b.listed.rules);
    for group in groups.chain(runs.is_empty().then_some(runs)) {
        let rules = group.first().and_then(|run| run.listed.rules.as_ref());
        let title = rules.filter(|_| is_ranked);
        let title = title.map_or(String::new(), |rules| scored_by(rules));
        let mut table = Table::new(
            "runs",
            title,
            &["id", "run", "dataset", "estimate", STARTED],
        );
        for (summary, description) in group.iter().zip(&descriptions(lab, group)?) {
            table
                .rows
                .push(line(lab, summary, description, are_compared)?);
        }
        let notes = group.iter().map(|run| run.listed.run.note.as_deref());
        let table = fitted(
            table.without_empty_columns(),
            notes.collect(),
            &context.style,
        );
        page.blocks.push(Block::Table(table));
    }
    Ok(page)
}

/// Unless runs are `compared` by one metric, each shows the estimate of the metric that it was given.
fn line(
    lab: &Lab,
    summary: &RunSummary,
    description: &str,
    are_compared: bool,
) -> Result<Vec<Cell>> {
    let (listed, run) = (&summary.listed, &summary.listed.run);
    let given = metric_of(lab, run)?;
    let as_asked = lab
        .store
        .estimates(run.id)?
        .into_iter()
        .find(|estimate| !are_compared && estimate.metric == given);
    let (metric, value) = as_asked.map_or((listed.metric.clone(), listed.score), |estimate| {
        (Some(estimate.metric), Some(estimate.value))
    });
    let estimate = metric.zip(value).map(|(metric, value)| Printed {
        unit: metric.clone(),
        ..Printed::of(Cell::of_metric(&metric, value))
    });

    let mut words = vec![description.to_string()];
    words.extend((listed.children > 0).then(|| format!("({} runs)", listed.children)));
    words.extend((run.status != Status::Done).then(|| format!("[{}]", run.status.name())));
    words.extend(mark(listed).map(String::from));
    words.extend(summary.name.iter().map(|name| format!("@{name}")));
    words.extend(summary.tags.iter().map(|tag| format!("#{tag}")));
    // A benchmark has several datasets, and the run's own row names only the first.
    let spec = Spec::of(run).ok();
    let benchmark = spec.as_ref().and_then(Spec::get::<Benchmark>);
    let others = benchmark.map_or(0, |benchmark| benchmark.data.len().saturating_sub(1));
    let data = run.data.as_ref().map(|data| match others {
        0 => data.name.clone(),
        _ => format!("{} +{others}", data.name),
    });
    let started = format!("{:.16}", run.started_at.replace('T', " "));
    Ok(row![run.id, words.join(" "), data, estimate, started])
}

/// Adds each run's note. To keep a run on one line, paths lose their folders, and then go the time,
/// a dataset that all share, and the note's end.
fn fitted(mut table: Table, notes: Vec<Option<&str>>, style: &Style) -> Table {
    let texts = Vec::from_iter(table.rows.iter().map(|row| style.text(&row[RUN_COLUMN])));
    let noted = |(text, note): (&String, &Option<&str>), room: Option<usize>| {
        let Some(note) = note else {
            return text.clone();
        };
        let room = room.map(|room| room.saturating_sub(text.width() + 3).max(SHORTEST_NOTE));
        let note = room.map_or(note.to_string(), |room| cut(note, room));
        format!("{text} \"{note}\"")
    };
    let widths = texts.iter().zip(&notes).map(|run| noted(run, None).width());
    let needed = widths.max().unwrap_or(0);
    let is_tight = |table: &Table| {
        let room = style.room_for(table, RUN_COLUMN);
        room.is_some_and(|room| room < needed)
    };
    let next = RUN_COLUMN + 1;
    let has_datasets = table.columns.iter().any(|name| name == "dataset");
    if has_datasets && is_tight(&table) {
        for row in table.rows.iter_mut().filter(|row| row[next] != Cell::Empty) {
            let name = style.text(&row[next]);
            let file = name.rsplit(['/', '\\']).find(|part| !part.is_empty());
            row[next] = cut(file.unwrap_or(&name), LONGEST_DATASET).into();
        }
    }
    if is_tight(&table) {
        table = table.without(&[STARTED]);
    }
    if is_tight(&table)
        && has_datasets
        && table
            .rows
            .iter()
            .all(|row| row[next] == table.rows[0][next])
    {
        let (title, dataset) = (&table.title, style.text(&table.rows[0][next]));
        table.title = match title.is_empty() {
            true => format!("On {dataset}"),
            false => format!("{title}, on {dataset}"),
        };
        table = table.without(&["dataset"]);
    }
    let room = style.room_for(&table, RUN_COLUMN);
    for (row, run) in table.rows.iter_mut().zip(texts.iter().zip(&notes)) {
        row[RUN_COLUMN] = noted(run, room).into();
    }
    table
}

/// Says what a score is, unless it is a plain test score.
fn mark(listed: &ListedRun) -> Option<&'static str> {
    match listed.basis {
        _ if listed.selected_on_test => Some("[selected on test]"),
        Some(Basis::Outer) => Some("[outer cv]"),
        None if listed.score.is_some() => Some("[no estimate]"),
        _ => None,
    }
}
