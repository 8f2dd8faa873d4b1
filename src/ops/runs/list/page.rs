//! The list of runs.

use super::RunSummary;
use crate::engine::{Lab, Spec};
use crate::error::Result;
use crate::ops::compare::benchmark::spec::Benchmark;
use crate::ops::pages::metric_of;
use crate::render::{Cell, Printed, Table};
use crate::store::{Basis, ListedRun, Status, row};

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
            summary.tags.clone()
        ]
    };
    Table::new("runs", "", &columns).with_rows(runs.iter().map(line))
}

/// For people. Unless they are `compared` by one metric, each run shows the estimate of the metric that it was given.
pub fn in_brief(lab: &Lab, runs: &[RunSummary], are_compared: bool) -> Result<Table> {
    let columns = ["id", "run", "dataset", "estimate", "started (UTC)", "note"];
    let line = |summary: &RunSummary| {
        let (listed, run) = (&summary.listed, &summary.listed.run);
        let mut what = format!("{} {}", run.kind, summary.method)
            .trim_end()
            .to_string();
        what.extend((listed.children > 0).then(|| format!(" ({} runs)", listed.children)));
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

        let mut remarks = Vec::from_iter(
            (run.status != Status::Done).then(|| format!("[{}]", run.status.name())),
        );
        remarks.extend(mark(listed).map(String::from));
        remarks.extend(summary.name.iter().map(|name| format!("@{name}")));
        remarks.extend(summary.tags.iter().map(|tag| format!("#{tag}")));
        remarks.extend(run.note.clone());
        let note = (!remarks.is_empty()).then(|| remarks.join(" "));
        // A benchmark has several datasets, and the run's own row names only the first.
        let spec = Spec::of(run).ok();
        let benchmark = spec.as_ref().and_then(Spec::get::<Benchmark>);
        let others = benchmark.map_or(0, |benchmark| benchmark.data.len().saturating_sub(1));
        let data = run.data.as_ref().map(|data| match others {
            0 => data.name.clone(),
            _ => format!("{} +{others}", data.name),
        });
        let started = format!("{:.16}", run.started_at.replace('T', " "));
        Ok(row![run.id, what, data, estimate, started, note])
    };
    let table = Table::new("runs", "", &columns)
        .with_rows(runs.iter().map(line).collect::<Result<Vec<_>>>()?);
    Ok(table.without_empty_columns())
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
