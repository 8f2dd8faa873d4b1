//! The list of runs.

use crate::error::Result;
use crate::experiment::{Lab, Spec};
use crate::report::labels::method;
use crate::report::{Cell, Printed, Table};
use crate::store::{Basis, ListedRun, Status, row};

/// For programs.
pub fn in_full(lab: &Lab, runs: &[ListedRun]) -> Result<Table> {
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
    let line = |listed: &ListedRun| {
        let run = &listed.run;
        let (dataset, hash) = run
            .data
            .as_ref()
            .map(|data| (&data.name, &data.hash))
            .unzip();
        Ok(row![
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
            method(lab, run)?,
            lab.store.name_of(run.id)?,
            lab.store.tags_of(run.id)?
        ])
    };
    Ok(Table::new("runs", "", &columns)
        .with_rows(runs.iter().map(line).collect::<Result<Vec<_>>>()?))
}

/// For people. Unless they are `compared` by one metric, each run shows the estimate of the metric that it was given.
pub fn in_brief(lab: &Lab, runs: &[ListedRun], are_compared: bool) -> Result<Table> {
    let columns = ["id", "run", "dataset", "estimate", "started (UTC)", "note"];
    let line = |listed: &ListedRun| {
        let run = &listed.run;
        let mut what = [run.kind.clone(), method(lab, run)?]
            .join(" ")
            .trim_end()
            .to_string();
        what.extend((listed.children > 0).then(|| format!(" ({} runs)", listed.children)));
        let given = super::metric_of(lab, run)?;
        let own = lab
            .store
            .estimates(run.id)?
            .into_iter()
            .find(|estimate| !are_compared && estimate.metric == given);
        let (metric, value) = own.map_or((listed.metric.clone(), listed.score), |estimate| {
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
        remarks.extend(lab.store.name_of(run.id)?.map(|name| format!("@{name}")));
        remarks.extend(
            lab.store
                .tags_of(run.id)?
                .iter()
                .map(|tag| format!("#{tag}")),
        );
        remarks.extend(run.note.clone());
        let note = (!remarks.is_empty()).then(|| remarks.join(" "));
        // A benchmark has several datasets, and the run's own row names only the first.
        let others = match Spec::of(run) {
            Ok(Spec::Benchmark(benchmark)) => benchmark.data.len().saturating_sub(1),
            _ => 0,
        };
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
