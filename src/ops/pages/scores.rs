//! The tables of a run's own scores, and of the model behind them.

use super::confusion::confusion;
use super::{estimate, metric_of};
use crate::coref::score::MEASURES;
use crate::engine::Lab;
use crate::error::Result;
use crate::render::{Audience, Cell, Page, Table};
use crate::stats::Metric;
use crate::store::tables::{BaselineRow, ImportanceRow, MetricRow, ModelRow, TunedRow};
use crate::store::{RunRecord, ScoredSplit, row};

/// These come first, and then the counts. Any other of [`Metric::ALL`] follows them.
const FIRST_SCORES: [&str; 5] = ["f1", "precision", "recall", "accuracy", "anaphor_accuracy"];

pub const COUNTS: [&str; 4] = ["tp", "fp", "fn", "tn"];

/// Every figure that the run stored as a metric or, on a short page, its estimate.
pub fn add_scores(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    if page.is_short && estimate::add(page, lab, run)? {
        return Ok(());
    }
    let (metrics, baselines) = (
        lab.store.rows(run.id)?,
        lab.store.rows::<BaselineRow>(run.id)?,
    );
    page.table(with_constant_model(scores(&metrics), &baselines).only_for(Audience::People));
    page.table(scores(&metrics).only_for(Audience::Programs));
    page.table(Table::of_stored("baselines", "", baselines).only_for(Audience::Programs));
    page.table(chain_scores(&metrics));
    page.table(other_figures(&metrics));
    if let Some(table) = confusion(lab, run, &metrics)? {
        page.table(table);
    }
    Ok(())
}

pub fn add_tuned(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let tuned = lab.store.rows::<TunedRow>(run.id)?;
    page.detail(Table::of_stored(
        "tuned",
        "Settings that the run chose",
        tuned,
    ));
    Ok(())
}

/// The importances that were measured of the run's model, and a line about it.
pub fn add_model(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let importances = lab.store.rows::<ImportanceRow>(run.id)?;
    let importances = Table::of_stored(
        "importances",
        "Score lost when a column is shuffled",
        importances,
    );
    page.long_table(importances.with_values_of(&metric_of(lab, run)?, &["loss", "deviation"]));
    if let Some(model) = lab.store.row::<ModelRow>(run.id)? {
        let (summary, command) = (model_summary(&model), format!("model {}", run.id));
        page.paragraph(match page.is_short {
            true => summary,
            false => format!("{summary} See `{command}`."),
        });
        page.suggest(command, "what the model has learnt");
    }
    Ok(())
}

pub fn model_summary(model: &ModelRow) -> String {
    let ModelRow {
        learner,
        n_features,
        size,
        ..
    } = model;
    let unit = match learner.as_str() {
        "knn" => "rows",
        "tree" | "c45" | "boost" | "forest" => "leaves",
        "linear" => "coefficients",
        "blend" => "members",
        "lem2" | "ilp" | "mln" => "rules",
        _ => "size",
    };
    let plural = if *n_features == 1 { "" } else { "s" };
    format!("Model: {learner} on {n_features} feature{plural}; {unit}: {size}.")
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

/// A number of rows, or the sum of their weights.
pub fn count_cell(count: f64) -> Cell {
    match count.fract() == 0.0 {
        true => (count as i64).into(),
        false => Cell::Amount(count),
    }
}

pub fn score_cell(name: &str, value: Option<f64>) -> Cell {
    match COUNTS.contains(&name) {
        true => value.map_or(None::<i64>.into(), count_cell),
        false => Cell::of_metric(name, value),
    }
}

fn scores(metrics: &[MetricRow]) -> Table {
    let names = score_names();
    let mut table = Table::new("metrics", "Scores", &[&["split"], &names[..]].concat());
    for split in ScoredSplit::ALL {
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
    let has = |split: &ScoredSplit| baselines.iter().any(|row| row.split == split.name());
    if let Some(split) = ScoredSplit::ALL.into_iter().rfind(has) {
        let cell = |name: &String| {
            let found = baselines
                .iter()
                .find(|row| row.split == split.name() && row.name == *name);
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
    for split in ScoredSplit::ALL {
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
