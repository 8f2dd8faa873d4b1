//! The intervals of Jia's study, as forest plots.

use super::page::{SystemIntervals, system_intervals};
use super::spec::Jia;
use crate::engine::Lab;
use crate::error::Result;
use crate::render::charts::Figure;
use crate::render::charts::rows::{ChartRow, Marks, chart};
use crate::store::RunRecord;

pub fn figures(lab: &Lab, run: &RunRecord, study: &Jia, caption: &str) -> Result<Vec<Figure>> {
    let (mut muc_rows, mut bcub_rows) = (Vec::new(), Vec::new());
    for runs in study.runs(&lab.store.children(run.id)?)? {
        for SystemIntervals {
            name, muc, bcub, ..
        } in system_intervals(lab, &runs)?
        {
            let label = match runs.group.genres.is_empty() {
                true => name.to_string(),
                false => format!("{}: {name}", runs.group.name),
            };
            muc_rows.push(ChartRow::new(&label, muc.estimate).between(muc.low, muc.high));
            bcub_rows.push(ChartRow::new(&label, bcub.estimate).between(bcub.low, bcub.high));
        }
    }
    let title = format!("{caption}: each system, with a 95% interval by document");
    let charts = [("muc", "MUC F", muc_rows), ("bcub", "B³ F", bcub_rows)].into_iter();
    let drawn = charts.filter(|(.., rows)| !rows.is_empty());
    Ok(drawn
        .map(|(name, measure, rows)| Figure::new(name, chart(&title, measure, Marks::Points, rows)))
        .collect())
}
