//! The forest plots of an ablation.

use super::Figure;
use super::rows::{ChartRow, Marks, chart};
use crate::error::Result;
use crate::experiment::Lab;
use crate::experiment::ablate::{Ablate, Mode};
use crate::report::views::ablation::{Finding, findings};
use crate::store::RunRecord;

/// A group alone loses far more than any removal, so on one axis the removals could not be told apart.
pub(super) fn figures(
    lab: &Lab,
    run: &RunRecord,
    ablate: &Ablate,
    caption: &str,
) -> Result<Vec<Figure>> {
    let (alone, removed): (Vec<Finding>, Vec<Finding>) = findings(lab, run, ablate)?
        .into_iter()
        .partition(|finding| finding.mode == Mode::Only);
    let how = &ablate.resampling;
    let percent = (1e4 * how.level).round() / 100.0;
    let measure = format!(
        "{} on {}, less the full model's",
        crate::report::views::heading_of(&how.metric),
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
