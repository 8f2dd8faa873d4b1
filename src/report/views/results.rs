//! The tables of a single run: whichever results it stored.

use crate::error::Result;
use crate::experiment::Lab;
use crate::experiment::outcomes::{Outcomes, SPLITS};
use crate::report::{Cell, Page, Table};
use crate::stats::Confusion;
use crate::store::tables::{
    FREQUENCIES, IMPORTANCES, INTERVALS, METRICS, MODELS, PARAMS, RANKINGS, REDUCTS, STEPS, TUNED,
};
use crate::store::{Rows, RunRecord, row};

const SCORES: [&str; 5] = ["f1", "precision", "recall", "accuracy", "anaphor_accuracy"];
const COUNTS: [&str; 4] = ["tp", "fp", "fn", "tn"];
const CHAIN_METRICS: [&str; 7] = ["mentions", "muc", "bcub", "ceafm", "ceafe", "blanc", "lea"];
const LARGEST_MATRIX: usize = 12;

pub(super) fn add(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let rows = |table| lab.store.rows(run.id, table);
    if run.kind == "rank" {
        let by = lab.store.named(run.id, PARAMS, "by")?.unwrap_or_default();
        page.table(Table::of(
            "ranking",
            format!("Ranking by {by}"),
            rows(RANKINGS)?,
        ));
    }
    if run.kind == "select" {
        add_selection(page, lab, run)?;
    }
    page.table(Table::of(
        "tuned",
        "Settings that the run chose",
        rows(TUNED)?,
    ));
    page.table(reducts(&rows(REDUCTS)?));
    add_metrics(page, &rows(METRICS)?);
    if let Some(table) = confusion(lab, run)? {
        page.table(table);
    }
    page.table(intervals(lab, run)?);
    page.table(Table::of(
        "frequencies",
        "How often each feature was chosen",
        rows(FREQUENCIES)?,
    ));
    let importance = Table::of(
        "importances",
        "Score lost when a column is shuffled",
        rows(IMPORTANCES)?,
    );
    page.table(importance.with_scores(&["loss", "deviation"]));
    for model in rows(MODELS)?.records() {
        page.paragraph(format!(
            "{} See `model {}`.",
            super::model::summary(model),
            run.id
        ));
    }
    Ok(())
}

fn add_selection(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let steps = lab.store.rows(run.id, STEPS)?;
    let accepted = steps
        .records()
        .filter(|step| step.integer("accepted") == 1)
        .map(|step| {
            let feature = match (step.text("action"), step.text("feature").split(',').count()) {
                ("start", size @ 13..) => format!("({size} features)"),
                ("start", _) => step.text("feature").replace(',', ", "),
                _ => step.text("feature").to_string(),
            };
            row![
                step.get("step"),
                step.get("action"),
                feature,
                step.number("score"),
                step.number("gain")
            ]
        });
    let on = lab.store.named(run.id, PARAMS, "on")?.unwrap_or_default();
    let title = format!("Accepted steps, of {} tried, scored on {on}", steps.len());
    page.table(
        Table::new(
            "path",
            title,
            &["step", "action", "feature", "score", "gain"],
        )
        .with_rows(accepted),
    );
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

fn reducts(rows: &Rows) -> Table {
    let records: Vec<_> = rows.records().collect();
    let sets = records
        .chunk_by(|a, b| a.get("reduct") == b.get("reduct"))
        .map(|set| {
            let name = if set[0].integer("reduct") == 0 {
                "core".to_string()
            } else {
                set[0].get("reduct").to_string()
            };
            row![
                name,
                set.len(),
                set.iter()
                    .map(|row| row.text("feature").to_string())
                    .collect::<Vec<_>>()
            ]
        });
    Table::new(
        "reducts",
        "Core and reducts",
        &["reduct", "size", "features"],
    )
    .with_rows(sets)
}

fn add_metrics(page: &mut Page, metrics: &Rows) {
    let value = |split: &str, name: &str| {
        metrics
            .records()
            .find(|m| m.text("split") == split && m.text("name") == name)
            .map(|m| m.number("value"))
    };
    let splits = ["train", "dev", "cv", "test"].into_iter();
    let mut scores = Table::new(
        "metrics",
        "Scores",
        &[&["split"], &SCORES[..], &COUNTS].concat(),
    );
    for split in splits.clone().filter(|split| value(split, "f1").is_some()) {
        let counts = COUNTS.map(|name| value(split, name).map(|count| count as i64).into());
        scores.rows.push(
            [
                &[split.into()],
                &SCORES.map(|name| value(split, name).into())[..],
                &counts,
            ]
            .concat(),
        );
    }
    page.table(scores.without_empty_columns());

    let mut chains = Table::new(
        "chain_metrics",
        "Chain scores",
        &["split", "metric", "precision", "recall", "f"],
    );
    for split in splits.filter(|split| value(split, "conll_f").is_some()) {
        for name in CHAIN_METRICS.into_iter().chain(["conll"]) {
            let [precision, recall, f] =
                ["p", "r", "f"].map(|part| value(split, &format!("{name}_{part}")));
            chains.rows.push(row![split, name, precision, recall, f]);
        }
    }
    page.table(chains);

    let is_shown = |name: &str| {
        let stem = name.rsplit_once('_').map_or("", |(stem, _)| stem);
        SCORES.contains(&name)
            || COUNTS.contains(&name)
            || CHAIN_METRICS.contains(&stem)
            || ["conll", "selection"].contains(&stem)
    };
    let others = metrics
        .records()
        .filter(|m| !is_shown(m.text("name")))
        .map(|m| m.cells());
    page.table(
        Table::new("figures", "", &["split", "name", "value"])
            .with_rows(others.map(|row| row.iter().map(Cell::from).collect())),
    );
}

/// For a few classes and no positive one; otherwise the scores already hold the four counts.
fn confusion(lab: &Lab, run: &RunRecord) -> Result<Option<Table>> {
    for split in SPLITS {
        if run.withheld || lab.store.metric(run.id, split, "tp")?.is_some() {
            break;
        }
        let Some(outcomes) = Outcomes::load(lab, run, split)? else {
            continue;
        };
        let judged = outcomes.judge(&outcomes.dataset(lab)?);
        if judged.classes.len() > LARGEST_MATRIX || judged.rows.is_empty() {
            break;
        }
        let matrix = Confusion::of(judged.classes.len(), &judged.gold, &judged.predicted);
        let columns: Vec<&str> = ["gold"]
            .into_iter()
            .chain(judged.classes.iter().map(String::as_str))
            .collect();
        let rows = judged.classes.iter().enumerate().map(|(gold, class)| {
            [class.into()]
                .into_iter()
                .chain((0..judged.classes.len()).map(|guess| matrix.count(gold, guess).into()))
                .collect()
        });
        return Ok(Some(
            Table::new(
                "confusion",
                format!("Predicted classes on {split}"),
                &columns,
            )
            .with_rows(rows),
        ));
    }
    Ok(None)
}

pub(super) fn intervals(lab: &Lab, run: &RunRecord) -> Result<Table> {
    let mut table = Table::of(
        "intervals",
        "Bootstrap percentile intervals",
        lab.store.rows(run.id, INTERVALS)?,
    );
    table.columns[0] = "of_run".to_string();
    table
        .rows
        .iter_mut()
        .zip(lab.store.inputs(run.id)?)
        .for_each(|(row, input)| row[0] = input.id.into());
    Ok(table.with_scores(&["estimate", "low", "high"]))
}
