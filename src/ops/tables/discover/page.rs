//! The page and the figure of what `discover` found.

use super::TestedCluster;
use crate::engine::Lab;
use crate::error::{Result, first_of};
use crate::ops::pages::figures::{Figures, bars};
use crate::render::charts::rows::{ChartRow, Marks};
use crate::render::{Cell, Page, Table};
use crate::store::tables::DiscoveryRow;
use crate::store::{RunRecord, row};

const STAND_INS_SHOWN: usize = 4;
/// Of the clusters that fall short, so many are named if their q-value is below one half.
const RUNNERS_UP: usize = 3;
/// A figure's axis ends here, so that the ones in doubt can be told apart.
const SMALLEST_Q_DRAWN: f64 = 1e-10;

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord, fdr: f64) -> Result<()> {
    let rows = lab.store.rows::<DiscoveryRow>(run.id)?;
    page.table(discoveries(&rows, fdr));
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

pub fn discoveries(rows: &[DiscoveryRow], fdr: f64) -> Table {
    let mut clusters = TestedCluster::all_of(rows);
    clusters.retain(|cluster| cluster.is_discovered);
    let title = format!(
        "Discovered: {} of {} features, at a false discovery rate of {fdr}. Each tells something that the others do not",
        clusters.len(),
        rows.len()
    );
    let line = |cluster: TestedCluster| {
        let (feature, stand_ins) = (&cluster.features[0], &cluster.features[1..]);
        let stand_ins = (!stand_ins.is_empty()).then(|| first_of(stand_ins, STAND_INS_SHOWN));
        row![
            feature,
            cluster.effect,
            cluster.q.map(Cell::Amount),
            stand_ins
        ]
    };
    Table::new(
        "discoveries",
        title,
        &["feature", "effect", "q", "stand_ins"],
    )
    .with_rows(clusters.into_iter().map(line))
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
