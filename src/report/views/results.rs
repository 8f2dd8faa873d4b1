//! The tables of a single run: whichever results it stored.

use super::confusion::confusion;
use super::{SPLITS_IN_ORDER, selection};
use crate::coref::score::MEASURES;
use crate::error::Result;
use crate::experiment::{Lab, Spec};
use crate::report::{Audience, Cell, Page, Table};
use crate::stats::Metric;
use crate::store::tables::{
    BaselineRow, FrequencyRow, ImportanceRow, MetricRow, ModelRow, RankingRow, ReductRow, TunedRow,
};
use crate::store::{RunRecord, row};
use crate::workspace::Interval;

/// These come first, and then the counts. Any other of [`Metric::ALL`] follows them.
const FIRST_SCORES: [&str; 5] = ["f1", "precision", "recall", "accuracy", "anaphor_accuracy"];
pub(super) const COUNTS: [&str; 4] = ["tp", "fp", "fn", "tn"];

pub(super) fn add(page: &mut Page, lab: &Lab, run: &RunRecord, spec: &Spec) -> Result<()> {
    let (store, id) = (&lab.store, run.id);
    match spec {
        Spec::Rank(_) => {
            let title = format!("Ranking by {}", store.param(id, "by")?.unwrap_or_default());
            page.table(Table::of_stored(
                "ranking",
                title,
                store.rows::<RankingRow>(id)?,
            ));
        }
        Spec::Select(select) => selection::add(page, lab, run, select)?,
        _ => {}
    }
    selection::add_learner_trials(page, lab, run)?;
    page.table(Table::of_stored(
        "tuned",
        "Settings that the run chose",
        store.rows::<TunedRow>(id)?,
    ));
    page.table(reducts(&store.rows(id)?));
    let metrics = store.rows(id)?;
    let baselines = store.rows::<BaselineRow>(id)?;
    page.table(with_constant_model(scores(&metrics), &baselines).only_for(Audience::People));
    page.table(scores(&metrics).only_for(Audience::Programs));
    page.table(Table::of_stored("baselines", "", baselines).only_for(Audience::Programs));
    page.table(chain_scores(&metrics));
    page.table(other_figures(&metrics));
    if let Some(table) = confusion(lab, run, &metrics)? {
        page.table(table);
    }
    page.table(intervals(lab, run)?);
    let frequencies = store.rows::<FrequencyRow>(id)?;
    page.table(Table::of_stored(
        "frequencies",
        "How often each feature was chosen",
        frequencies,
    ));
    let importances = store.rows::<ImportanceRow>(id)?;
    let importances = Table::of_stored(
        "importances",
        "Score lost when a column is shuffled",
        importances,
    );
    page.table(importances.with_values_of(&super::metric_of(lab, run)?, &["loss", "deviation"]));
    for model in store.rows::<ModelRow>(id)? {
        page.paragraph(format!(
            "{} See `model {id}`.",
            super::model::summary(&model)
        ));
    }
    Ok(())
}

fn reducts(rows: &[ReductRow]) -> Table {
    let line = |set: &[ReductRow]| {
        let name = match set[0].reduct {
            0 => "core".to_string(),
            number => number.to_string(),
        };
        let features: Vec<String> = set.iter().map(|row| row.feature.clone()).collect();
        row![name, set.len(), features]
    };
    let table = Table::new(
        "reducts",
        "Core and reducts",
        &["reduct", "size", "features"],
    );
    table.with_rows(rows.chunk_by(|a, b| a.reduct == b.reduct).map(line))
}

fn score_names() -> Vec<&'static str> {
    let others = Metric::ALL.map(Metric::name).into_iter();
    let others = others.filter(|name| !FIRST_SCORES.contains(name));
    FIRST_SCORES
        .into_iter()
        .chain(COUNTS)
        .chain(others)
        .collect()
}

pub(super) fn score_cell(name: &str, value: Option<f64>) -> Cell {
    match COUNTS.contains(&name) {
        true => value.map(|count| count as i64).into(),
        false => Cell::of_metric(name, value),
    }
}

fn scores(metrics: &[MetricRow]) -> Table {
    let names = score_names();
    let mut table = Table::new("metrics", "Scores", &[&["split"], &names[..]].concat());
    for split in SPLITS_IN_ORDER {
        let value = |name: &str| MetricRow::find(metrics, split, name);
        if Metric::ALL
            .iter()
            .any(|metric| value(metric.name()).is_some())
        {
            let mut row = row![split];
            row.extend(names.iter().map(|name| score_cell(name, value(name))));
            table.rows.push(row);
        }
    }
    table.without_empty_columns()
}

/// Adds a row for the constant model on the last split, which is the one to report.
fn with_constant_model(mut scores: Table, baselines: &[BaselineRow]) -> Table {
    let has = |split: &&str| baselines.iter().any(|row| row.split == *split);
    if let Some(split) = SPLITS_IN_ORDER.into_iter().rfind(has) {
        let cell = |name: &String| {
            let found = baselines
                .iter()
                .find(|row| row.split == split && row.name == *name);
            Cell::of_metric(name, found.map(|row| row.value))
        };
        let mut row = row!["constant"];
        row.extend(scores.columns[1..].iter().map(cell));
        scores.rows.push(row);
        scores.title = format!("Scores, and the constant model's on {split}");
    }
    scores
}

fn chain_measures() -> impl Iterator<Item = &'static str> {
    MEASURES.into_iter().chain(["conll"])
}

fn chain_scores(metrics: &[MetricRow]) -> Table {
    let mut table = Table::new(
        "chain_metrics",
        "Chain scores",
        &["split", "metric", "precision", "recall", "f"],
    );
    for split in SPLITS_IN_ORDER {
        let value = |name: &str| MetricRow::find(metrics, split, name);
        for name in chain_measures() {
            let [precision, recall, f] =
                ["p", "r", "f"].map(|part| value(&format!("{name}_{part}")));
            if f.is_some() {
                table.rows.push(row![split, name, precision, recall, f]);
            }
        }
    }
    table
}

/// Whatever the tables of scores and the path of a search do not show.
fn other_figures(metrics: &[MetricRow]) -> Table {
    let shown = [&score_names()[..], &["selection_score"]].concat();
    let is_shown = |name: &str| {
        let stem = name.rsplit_once('_').map_or("", |(stem, _)| stem);
        shown.contains(&name) || chain_measures().any(|measure| measure == stem)
    };
    let others = metrics.iter().filter(|metric| !is_shown(&metric.name));
    Table::of_stored("figures", "", others.cloned())
}

pub(super) fn intervals(lab: &Lab, run: &RunRecord) -> Result<Table> {
    let columns = [
        "of_run", "metric", "estimate", "low", "high", "level", "reps", "size", "unit",
    ];
    let mut table = Table::new("intervals", "Bootstrap percentile intervals", &columns);
    for (
        Interval {
            of_run,
            estimate,
            low,
            high,
        },
        how,
    ) in Interval::all_of(lab, run)?
    {
        let level = Cell::Amount(how.level);
        let [estimate, low, high] =
            [estimate, low, high].map(|value| Cell::of_metric(&how.metric, value));
        table.rows.push(row![
            of_run, how.metric, estimate, low, high, level, how.reps, how.size, how.unit
        ]);
    }
    Ok(table)
}
