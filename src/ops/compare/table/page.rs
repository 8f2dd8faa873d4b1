//! Systems by metrics, as a paper prints them.

use super::{ScoreTable, SystemScores, TestedScore};
use crate::engine::Lab;
use crate::error::Result;
use crate::ops::pages::labels::labels;
use crate::ops::pages::split_name;
use crate::render::{Audience, Cell, Page, Printed, Table, heading_of, percent};
use crate::stats::Metric;
use crate::store::row;

pub fn page(lab: &Lab, table: &ScoreTable) -> Result<Page> {
    let labels = labels(
        lab,
        &Vec::from_iter(table.systems.iter().map(|system| system.run.clone())),
    )?;
    let split = |system: &SystemScores| split_name(lab, &system.run, system.split);
    let splits = table.systems.iter().map(split).collect::<Result<_>>()?;
    let mut page = Page::default();
    page.table(for_people(table, &labels, splits).only_for(Audience::People));
    page.table(for_programs(table, &labels).only_for(Audience::Programs));
    page.warnings.clone_from(&table.notes);
    Ok(page)
}

fn title(table: &ScoreTable, first: &str, mut splits: Vec<&str>) -> String {
    let scores = || table.systems.iter().flat_map(|system| &system.scores);
    splits.sort_unstable();
    splits.dedup();
    let mut title = format!("Scores on {}", splits.join(" or "));
    if scores().any(|score| score.interval.is_some()) {
        title += &format!(", with {}% bootstrap intervals", percent(table.level));
    }
    if let Some(rules) = &table.systems[0].rules
        && !table.has_mixed_rules()
    {
        title += &format!(" ({rules})");
    }
    let has_rivals = |system| rivals(table, system).count() > 1;
    if table.systems.iter().any(has_rivals) {
        title += match table.has_mixed_rules() {
            true => ". The best under the same rules is marked",
            false => ". The best is marked",
        };
    }
    if scores().any(|score| score.p_holm.is_some()) {
        let limit = (1e4 * (1.0 - table.level)).round() / 1e4;
        title +=
            &format!("; † differs from {first} at p < {limit}, paired and with Holm's correction");
    }
    title
}

/// The systems that were scored by the same rules as this one, itself among them.
fn rivals<'a>(
    table: &'a ScoreTable,
    system: &'a SystemScores,
) -> impl Iterator<Item = &'a SystemScores> {
    let all = table.systems.iter();
    all.filter(|other| other.rules == system.rules)
}

fn for_people(table: &ScoreTable, labels: &[String], splits: Vec<&str>) -> Table {
    let is_best = |system: &SystemScores, metric: usize, value: f64| {
        let merit = |value: f64| {
            Metric::find(&table.metrics[metric]).map_or(value, |metric| metric.merit(value))
        };
        let estimates = rivals(table, system).filter(|system| system.is_estimate);
        rivals(table, system).count() > 1
            && estimates
                .filter_map(|system| system.scores[metric].value)
                .all(|other| merit(other) <= merit(value))
    };
    let line = |(system, label): (&SystemScores, &String)| {
        let cell = |(metric, score): (usize, &TestedScore)| {
            let number = |value: f64| Cell::of_metric(&table.metrics[metric], value);
            Cell::from(score.value.map(|value| {
                Printed {
                    interval: score
                        .interval
                        .map(|ends| <[f64; 2]>::from(ends).map(number)),
                    is_best: system.is_estimate && is_best(system, metric, value),
                    is_significant: score.p_holm.is_some_and(|p| p < 1.0 - table.level),
                    ..Printed::of(number(value))
                }
            }))
        };
        let mark = if system.is_estimate {
            ""
        } else {
            " (no estimate)"
        };
        row![format!("{label}{mark}")]
            .into_iter()
            .chain(system.scores.iter().enumerate().map(cell))
            .collect()
    };
    let mut printed = Table::new("systems", title(table, &labels[0], splits), &["System"]);
    printed
        .columns
        .extend(table.metrics.iter().map(|metric| heading_of(metric)));
    let mut rows = Vec::from_iter(table.systems.iter().zip(labels));
    rows.sort_by_key(|(system, _)| {
        let mut all = table.systems.iter();
        all.position(|other| other.rules == system.rules)
    });
    for group in rows.chunk_by(|a, b| a.0.rules == b.0.rules) {
        if let Some(rules) = &group[0].0.rules
            && table.has_mixed_rules()
        {
            let mut heading = row![format!("({rules})")];
            heading.resize(printed.columns.len(), Cell::Empty);
            printed.rows.push(heading);
        }
        printed.rows.extend(group.iter().copied().map(line));
    }
    printed
}

fn for_programs(table: &ScoreTable, labels: &[String]) -> Table {
    let mut listed = Table::new("systems", "", &["run", "system", "split", "is_estimate"]);
    for metric in &table.metrics {
        listed
            .columns
            .extend(["", "_low", "_high", "_p_holm"].map(|ending| format!("{metric}{ending}")));
    }
    let has_rules = table.systems.iter().any(|system| system.rules.is_some());
    listed.columns.extend(has_rules.then(|| "rules".into()));
    for (system, label) in table.systems.iter().zip(labels) {
        let mut row = row![
            system.run.id,
            label,
            system.split,
            usize::from(system.is_estimate)
        ];
        for (metric, score) in table.metrics.iter().zip(&system.scores) {
            let (low, high) = score.interval.unzip();
            row.extend([score.value, low, high].map(|value| Cell::of_metric(metric, value)));
            row.push(score.p_holm.map(Cell::Amount).into());
        }
        row.extend(has_rules.then(|| system.rules.as_ref().into()));
        listed.rows.push(row);
    }
    listed
}
