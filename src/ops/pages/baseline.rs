//! Says what the constant model scores, on the page of a run that shows the scores of others.

use super::metric_of;
use crate::engine::Lab;
use crate::error::Result;
use crate::render::format::Style;
use crate::render::{Cell, Page, Table};
use crate::stats::{Metric, mean};
use crate::store::tables::BaselineRow;
use crate::store::{RunRecord, ScoredSplit, row};

/// One row for each metric of the run and each dataset of the `scored` runs, on `only_split` or else on the best split of each.
pub fn add(
    page: &mut Page,
    lab: &Lab,
    run: &RunRecord,
    scored: &[RunRecord],
    only_split: Option<ScoredSplit>,
) -> Result<()> {
    let asked = metric_of(lab, run)?;
    let metrics = asked
        .split(',')
        .map(|name| Metric::find(name).map_or([Metric::F1, Metric::Rmse], |metric| [metric; 2]));
    let mut found: Vec<([String; 3], Vec<f64>)> = Vec::new();
    for (metrics, run) in metrics.flat_map(|metrics| scored.iter().map(move |run| (metrics, run))) {
        let mut rows = lab.store.rows::<BaselineRow>(run.id)?;
        rows.retain(|row| metrics.iter().any(|metric| metric.name() == row.name));
        rows.retain(|row| only_split.is_none_or(|split| row.split == split.name()));
        let order = |row: &BaselineRow| ScoredSplit::named(&row.split);
        let Some((row, data)) = rows.into_iter().max_by_key(order).zip(run.data.as_ref()) else {
            continue;
        };
        let key = [data.name.clone(), row.split, row.name];
        match found.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => values.push(row.value),
            None => found.push((key, vec![row.value])),
        }
    }
    if page.is_short && !found.is_empty() {
        page.paragraph(sentence(&found));
    }
    let line = |([dataset, split, metric], values): ([String; 3], Vec<f64>)| {
        let value = Cell::of_metric(&metric, mean(&values));
        row![dataset, split, metric, value]
    };
    let table = Table::new(
        "baselines",
        "The constant model",
        &["dataset", "split", "metric", "value"],
    );
    page.detail(table.with_rows(found.into_iter().map(line)));
    Ok(())
}

/// It names each metric once, and the datasets only if there are several.
fn sentence(found: &[([String; 3], Vec<f64>)]) -> String {
    let has_one_dataset = found.iter().all(|(key, _)| key[0] == found[0].0[0]);
    let part = |(at, ([dataset, _, metric], values)): (usize, &([String; 3], Vec<f64>))| {
        let mut text = Style::default().text(&Cell::of_metric(metric, mean(values)));
        if at == 0 || found[at - 1].0[2] != *metric {
            text = format!("{metric} {text}");
        }
        text.extend((!has_one_dataset).then(|| format!(" on {dataset}")));
        text
    };
    let parts = Vec::from_iter(found.iter().enumerate().map(part));
    format!("The constant model has {}.", parts.join(", "))
}
