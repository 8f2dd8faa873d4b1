//! The forest plots of an ablation.

use super::page::{Finding, findings};
use super::spec::{Ablate, Mode};
use crate::engine::Lab;
use crate::error::Result;
use crate::render::charts::Figure;
use crate::render::charts::rows::{ChartRow, Marks, chart};
use crate::render::{heading_of, percent};
use crate::store::RunRecord;

/// A group alone loses far more than any removal, so on one axis the removals could not be told apart.
pub fn figures(lab: &Lab, run: &RunRecord, ablate: &Ablate, caption: &str) -> Result<Vec<Figure>> {
    let (alone, removed): (Vec<Finding>, Vec<Finding>) = findings(lab, run, ablate)?
        .into_iter()
        .partition(|finding| finding.mode == Mode::Only);
    let how = &ablate.resampling;
    let percent = percent(how.level);
    let measure = format!(
        "{} on {}, less the full model's",
        heading_of(&how.metric),
        how.split
    );
    let row = |Finding { result, .. }: Finding| {
        let label = format!("{} {}", result.mode, result.name);
        ChartRow::new(label, result.difference).between(result.low, result.high)
    };
    let mut figures = Vec::new();
    for (name, subject, findings) in [
        ("ablation", "what each removal costs", removed),
        ("alone", "each group alone", alone),
    ] {
        if !findings.is_empty() {
            let title = format!("{caption}: {subject}, with {percent}% paired intervals");
            let rows = findings.into_iter().map(row).collect();
            figures.push(Figure::new(
                name,
                chart(&title, &measure, Marks::Differences, rows),
            ));
        }
    }
    Ok(figures)
}
