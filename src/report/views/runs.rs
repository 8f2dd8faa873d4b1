//! The list of runs.

use crate::report::{Cell, Table};
use crate::store::{Basis, ListedRun, row};

/// For programs.
pub fn in_full(runs: &[ListedRun]) -> Table {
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
    ];
    let line = |listed: &ListedRun| {
        let run = &listed.run;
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
            listed.basis.map(Basis::name)
        ]
    };
    Table::new("runs", "", &columns).with_rows(runs.iter().map(line))
}

/// For people. `metric` is the one that was asked for.
pub fn in_brief(runs: &[ListedRun], metric: Option<&str>) -> Table {
    let columns = [
        "id",
        "kind",
        "dataset",
        "status",
        metric.unwrap_or("score"),
        "started (UTC)",
        "note",
    ];
    let line = |listed: &ListedRun| {
        let run = &listed.run;
        let kind = match listed.children {
            0 => run.kind.clone(),
            children => format!("{} ({children} runs)", run.kind),
        };
        let dataset = run.data.as_ref().map(|data| &data.name);
        let started = format!("{:.16}", run.started_at.replace('T', " "));
        let remarks: Vec<&str> = mark(listed)
            .into_iter()
            .chain(run.note.as_deref())
            .collect();
        let note = (!remarks.is_empty()).then(|| remarks.join(" "));
        row![
            run.id,
            kind,
            dataset,
            run.status.name(),
            Cell::of_metric(listed.metric.as_deref().unwrap_or_default(), listed.score),
            started,
            note
        ]
    };
    let table = Table::new("runs", "", &columns).with_rows(runs.iter().map(line));
    table.without_empty_columns()
}

/// Says what a score is, unless it is a plain test score.
fn mark(listed: &ListedRun) -> Option<&'static str> {
    match listed.basis {
        _ if listed.selected_on_test => Some("[selected on test]"),
        Some(Basis::Outer) => Some("[outer folds]"),
        None if listed.score.is_some() => Some("[no estimate]"),
        _ => None,
    }
}
