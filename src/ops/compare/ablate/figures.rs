//! The forest plots of an ablation, and its heat maps.

use super::page::{Finding, findings};
use super::spec::{Ablate, Mode};
use crate::engine::Lab;
use crate::error::Result;
use crate::render::charts::Figure;
use crate::render::charts::heat_map::{HeatCell, heat_map};
use crate::render::charts::rows::{ChartRow, Marks, chart};
use crate::render::{heading_of, percent};
use crate::store::RunRecord;
use crate::store::tables::AblationSliceRow;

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
    let row = |finding: &Finding| {
        let result = &finding.result;
        ChartRow::new(finding.label(), result.difference).between(result.low, result.high)
    };
    let cell = |slice: &AblationSliceRow| {
        let (value, marked) = (slice.difference, slice.low > 0.0 || slice.high < 0.0);
        (!value.is_nan()).then_some(HeatCell { value, marked })
    };
    let (mut figures, mut forests) = (Vec::new(), Vec::new());
    for ([name, name_of_map], subject, findings) in [
        (["ablation", "slices"], "what each removal costs", removed),
        (["alone", "alone-slices"], "each group alone", alone),
    ] {
        let Some(first) = findings.first() else {
            continue;
        };
        let title = format!("{caption}: {subject}, with {percent}% paired intervals");
        let rows = findings.iter().map(row).collect();
        forests.push(Figure::new(
            name,
            chart(&title, &measure, Marks::Differences, rows),
        ));
        if let Some(by) = ablate.by.as_ref().filter(|_| !first.slices.is_empty()) {
            let title = format!("{caption}: {subject}, by {by}. {measure}");
            let rows = Vec::from_iter(findings.iter().map(Finding::label));
            let columns = Vec::from_iter(first.slices.iter().map(|row| row.slice.clone()));
            let cells = Vec::from_iter(
                findings
                    .iter()
                    .map(|finding| finding.slices.iter().map(cell).collect()),
            );
            figures.push(Figure::new(
                name_of_map,
                heat_map(&title, &rows, &columns, &cells),
            ));
        }
    }
    figures.extend(forests);
    Ok(figures)
}
