//! Which classes a run takes for which.

use std::collections::BTreeMap;

use super::scores::{COUNTS, count_cell};
use crate::engine::Lab;
use crate::engine::results::outcomes::Outcomes;
use crate::error::Result;
use crate::render::Table;
use crate::store::tables::MetricRow;
use crate::store::{RunRecord, ScoredSplit, row};

/// With more classes, a matrix is mostly zeros and fits no screen.
const LARGEST_MATRIX: usize = 12;
const MISTAKES_SHOWN: usize = 15;

/// For a run without a positive class; otherwise the scores already hold the four counts.
pub fn confusion(lab: &Lab, run: &RunRecord, metrics: &[MetricRow]) -> Result<Option<Table>> {
    let is_scored = |&split: &ScoredSplit| MetricRow::find(metrics, split, "f1").is_some();
    let has_counts = metrics
        .iter()
        .any(|metric| COUNTS.contains(&metric.name.as_str()));
    let Some(split) = ScoredSplit::BEST_FIRST
        .into_iter()
        .find(is_scored)
        .filter(|_| !has_counts && !run.withheld)
    else {
        return Ok(None);
    };
    let Some(outcomes) = Outcomes::load(lab, run, split)? else {
        return Ok(None);
    };
    let labelled = outcomes.labelled(&outcomes.labels(lab)?);
    let Some(scored) = labelled.scored.classes() else {
        return Ok(None);
    };
    let classes = &labelled.classes;
    let mut counts: BTreeMap<(usize, usize), f64> = BTreeMap::new();
    for (row, (&gold, &guess)) in scored.gold.iter().zip(&scored.predicted).enumerate() {
        *counts.entry((gold as usize, guess as usize)).or_default() += scored.weights.at(row);
    }
    if classes.len() > LARGEST_MATRIX {
        return Ok(Some(commonest_mistakes(classes, &counts, split)));
    }
    let mut table = Table::new(
        "confusion",
        format!("Predicted classes on {split}"),
        &["gold"],
    );
    table.add_users_columns(classes.iter().cloned());
    for (gold, class) in classes.iter().enumerate() {
        let count = |guess: usize| count_cell(counts.get(&(gold, guess)).copied().unwrap_or(0.0));
        table.rows.push(
            [class.into()]
                .into_iter()
                .chain((0..classes.len()).map(count))
                .collect(),
        );
    }
    Ok(Some(table))
}

/// `counts` are by gold and predicted class.
fn commonest_mistakes(
    classes: &[String],
    counts: &BTreeMap<(usize, usize), f64>,
    split: ScoredSplit,
) -> Table {
    let mut mistakes = Vec::from_iter(counts.iter().filter(|((gold, guess), _)| gold != guess));
    mistakes.sort_by(|a, b| b.1.total_cmp(a.1));
    let line = |&(&(gold, guess), &rows): &(&(usize, usize), &f64)| {
        let of_class: f64 = counts
            .range((gold, 0)..(gold + 1, 0))
            .map(|(_, rows)| rows)
            .sum();
        row![
            &classes[gold],
            &classes[guess],
            count_cell(rows),
            rows / of_class
        ]
    };
    let title = format!(
        "The commonest of {} kinds of mistake on {split}",
        mistakes.len()
    );
    let table = Table::new(
        "confusions",
        title,
        &["gold", "predicted", "rows", "share_of_gold"],
    );
    table.with_rows(mistakes.iter().take(MISTAKES_SHOWN).map(line))
}
