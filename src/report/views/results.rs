//! The tables of a single run: whichever results it stored.

use super::SPLITS_IN_ORDER;
use crate::coref::score::MEASURES;
use crate::error::Result;
use crate::experiment::outcomes::{Outcomes, SPLITS};
use crate::experiment::select::Select;
use crate::experiment::{Lab, Spec};
use crate::report::{Cell, Page, Table};
use crate::select::Action;
use crate::stats::{Confusion, Metric};
use crate::store::tables::{
    FrequencyRow, ImportanceRow, MetricRow, ModelRow, RankingRow, ReductRow, StepRow, TunedRow,
};
use crate::store::{RunRecord, row};
use crate::workspace::Interval;

/// These come first. Any other of [`Metric::ALL`] follows them.
const FIRST_SCORES: [&str; 5] = ["f1", "precision", "recall", "accuracy", "anaphor_accuracy"];
pub(super) const COUNTS: [&str; 4] = ["tp", "fp", "fn", "tn"];
const LARGEST_MATRIX: usize = 12;
const LARGEST_START_SHOWN: usize = 12;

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
        Spec::Select(select) => add_selection(page, lab, run, select)?,
        _ => {}
    }
    page.table(Table::of_stored(
        "tuned",
        "Settings that the run chose",
        store.rows::<TunedRow>(id)?,
    ));
    page.table(reducts(&store.rows(id)?));
    let metrics = store.rows(id)?;
    page.table(scores(&metrics));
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
    page.table(importances.with_scores(&["loss", "deviation"]));
    for model in store.rows::<ModelRow>(id)? {
        page.paragraph(format!(
            "{} See `model {id}`.",
            super::model::summary(&model)
        ));
    }
    Ok(())
}

fn add_selection(page: &mut Page, lab: &Lab, run: &RunRecord, select: &Select) -> Result<()> {
    let steps = lab.store.rows::<StepRow>(run.id)?;
    let line = |step: &StepRow| {
        let names = step.feature.clone().unwrap_or_default();
        let feature = match names.split(',').count() {
            _ if step.action != Action::Start.name() => names,
            size if size > LARGEST_START_SHOWN => format!("({size} features)"),
            _ => names.replace(',', ", "),
        };
        row![step.step, &step.action, feature, step.score, step.gain]
    };
    let title = format!(
        "Accepted steps, of {} tried, scored on {}",
        steps.len(),
        select.on.name()
    );
    let path = Table::new(
        "path",
        title,
        &["step", "action", "feature", "score", "gain"],
    );
    page.table(path.with_rows(steps.iter().filter(|step| step.accepted).map(line)));
    if run.digest.is_some() && !run.withheld {
        let selected = lab.features_of(run)?;
        page.paragraph(format!(
            "Selected ({}): {}",
            selected.len(),
            selected.join(", ")
        ));
        page.fields.push(("selected".to_string(), selected.into()));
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
    FIRST_SCORES.into_iter().chain(others).collect()
}

fn scores(metrics: &[MetricRow]) -> Table {
    let names = score_names();
    let mut table = Table::new(
        "metrics",
        "Scores",
        &[&["split"], &names[..], &COUNTS].concat(),
    );
    for split in SPLITS_IN_ORDER {
        let value = |name: &str| MetricRow::find(metrics, split, name);
        if value("f1").is_some() {
            let mut row = row![split];
            row.extend(names.iter().map(|name| Cell::from(value(name))));
            row.extend(COUNTS.map(|name| Cell::from(value(name).map(|count| count as i64))));
            table.rows.push(row);
        }
    }
    table.without_empty_columns()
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
    let shown = [&score_names()[..], &COUNTS, &["selection_score"]].concat();
    let is_shown = |name: &str| {
        let stem = name.rsplit_once('_').map_or("", |(stem, _)| stem);
        shown.contains(&name) || chain_measures().any(|measure| measure == stem)
    };
    let others = metrics.iter().filter(|metric| !is_shown(&metric.name));
    Table::of_stored("figures", "", others.cloned())
}

/// For a few classes and no positive one; otherwise the scores already hold the four counts.
fn confusion(lab: &Lab, run: &RunRecord, metrics: &[MetricRow]) -> Result<Option<Table>> {
    let is_scored = |split: &&str| MetricRow::find(metrics, split, "f1").is_some();
    let has_counts = metrics
        .iter()
        .any(|metric| COUNTS.contains(&metric.name.as_str()));
    let Some(split) = SPLITS
        .into_iter()
        .find(is_scored)
        .filter(|_| !has_counts && !run.withheld)
    else {
        return Ok(None);
    };
    let Some(outcomes) = Outcomes::load(lab, run, split)? else {
        return Ok(None);
    };
    let labelled = outcomes.labelled(&outcomes.dataset(lab)?);
    let classes = &labelled.classes;
    if classes.len() > LARGEST_MATRIX {
        return Ok(None);
    }
    let matrix = Confusion::of(classes.len(), &labelled.gold, &labelled.predicted);
    let mut table = Table::new(
        "confusion",
        format!("Predicted classes on {split}"),
        &["gold"],
    );
    table.columns.extend(classes.iter().cloned());
    for (gold, class) in classes.iter().enumerate() {
        let counts = (0..classes.len()).map(|guess| matrix.count(gold, guess).into());
        table
            .rows
            .push([class.into()].into_iter().chain(counts).collect());
    }
    Ok(Some(table))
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
        table.rows.push(row![
            of_run, how.metric, estimate, low, high, level, how.reps, how.size, how.unit
        ]);
    }
    Ok(table)
}
