//! The page and the figure of what `discover` found.

use super::TestedCluster;
use super::spec::Discover;
use crate::engine::Lab;
use crate::error::{Result, first_of};
use crate::ops::pages::figures::{Figures, bars};
use crate::render::charts::rows::{ChartRow, Marks};
use crate::render::{Cell, Page, Table};
use crate::store::tables::{DatasetFactsRow, DiscoveryRow};
use crate::store::{DataRef, RunRecord, row};
use crate::table::Column;

const STAND_INS_SHOWN: usize = 4;
/// Of the clusters that fall short, so many are named if their q-value is below one half.
const RUNNERS_UP: usize = 3;
/// A figure's axis ends here, so that the ones in doubt can be told apart.
const SMALLEST_Q_DRAWN: f64 = 1e-10;

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, spec: &Discover) -> Result<()> {
    let rows = lab.store.rows::<DiscoveryRow>(run.id)?;
    let table = discoveries(lab, &spec.data, &rows, spec.fdr)?;
    page.long_table(match page.is_short {
        true => table.without_empty_columns(),
        false => table,
    });
    let missed = TestedCluster::all_of(&rows)
        .into_iter()
        .filter(|cluster| !cluster.is_discovered);
    let close = missed.filter_map(|cluster| {
        Some(format!(
            "{} (q {:.2})",
            cluster.features[0],
            cluster.q.filter(|&q| q < 0.5)?
        ))
    });
    let close = Vec::from_iter(close.take(RUNNERS_UP));
    if !close.is_empty() {
        page.paragraph(format!("Next, and not discovered: {}", close.join(", ")));
    }
    let selected = rows
        .into_iter()
        .filter(|row| row.discovered)
        .map(|row| row.feature);
    page.fields
        .push(("selected".to_string(), Vec::from_iter(selected).into()));
    Ok(())
}

pub fn discoveries(lab: &Lab, data: &DataRef, rows: &[DiscoveryRow], fdr: f64) -> Result<Table> {
    let mut clusters = TestedCluster::all_of(rows);
    clusters.retain(|cluster| cluster.is_discovered);
    let facts = lab.store.facts::<DatasetFactsRow>(&data.hash)?.pop();
    let subject = facts.map_or("the label".to_string(), |facts| match facts.positive {
        Some(class) => format!("the chance that '{}' is '{class}'", facts.label),
        None => format!("'{}'", facts.label),
    });
    let title = format!(
        "Discovered: {} of {} features, at a false discovery rate of {fdr}. Each tells something about {subject} that the others do not",
        clusters.len(),
        rows.len()
    );
    let is_shown = |name: &str| clusters.iter().any(|cluster| cluster.features[0] == name);
    // A bundle may lack the table, and then its levels' names.
    let data = lab
        .some_columns(data, |_, heading| {
            !heading.is_numeric && is_shown(&heading.name)
        })
        .ok();
    let line = |cluster: &TestedCluster| {
        let (feature, stand_ins) = (&cluster.features[0], &cluster.features[1..]);
        let levels = data
            .as_ref()
            .and_then(|data| data.column(feature).ok())
            .map(Column::levels);
        let effect = match (cluster.effect.as_deref(), levels) {
            (Some(effect @ ("up" | "down")), Some([_, level])) => Some(format!("{level} {effect}")),
            _ => cluster.effect.clone(),
        };
        let stand_ins = (!stand_ins.is_empty()).then(|| first_of(stand_ins, STAND_INS_SHOWN));
        row![feature, effect, cluster.q.map(Cell::Amount), stand_ins]
    };
    let table = Table::new(
        "discoveries",
        title,
        &["feature", "effect", "q", "stand_ins"],
    );
    Ok(table.with_rows(clusters.iter().map(line)))
}

impl Figures<'_> {
    pub fn add_discoveries(&mut self, fdr: f64) -> Result<()> {
        let mut clusters = TestedCluster::all_of(&self.rows()?);
        let found = clusters
            .iter()
            .filter(|cluster| cluster.is_discovered)
            .count();
        clusters.retain(|cluster| cluster.q.is_some());
        clusters.truncate(found + RUNNERS_UP);
        let bar = |cluster: &TestedCluster| {
            let label = match (cluster.is_discovered, &cluster.effect) {
                (true, Some(effect)) => format!("{} ({effect})", cluster.features[0]),
                _ => format!("{} (not discovered)", cluster.features[0]),
            };
            let bar = ChartRow::new(
                label,
                libm::log10(1.0 / cluster.q.unwrap_or(1.0).max(SMALLEST_Q_DRAWN)),
            );
            ChartRow {
                others: vec![libm::log10(1.0 / fdr)],
                ..bar
            }
        };
        let measure = format!("−log₁₀ q, up to 10; the tick is at q = {fdr}");
        self.add_chart(
            "discoveries",
            "the evidence for each feature",
            &measure,
            Marks::Points,
            bars(&clusters, bar),
        );
        Ok(())
    }
}
