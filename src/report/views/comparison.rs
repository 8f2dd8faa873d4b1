//! What differs between runs, and whether it is more than chance.

use super::Grid;
use crate::error::Result;
use crate::experiment::Lab;
use crate::report::{Cell, Page, Table};
use crate::store::tables::{DIFFERENCES, METRICS, PARAMS};
use crate::store::{RunRecord, row};

pub(super) fn add(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let runs = lab.store.inputs(run.id)?;
    let mut names = Vec::new();
    for run in &runs {
        let mark = if super::selected_on_test(lab, run)? { " (selected on test)" } else { "" };
        names.push(format!("run {}{mark}", run.id));
    }
    let table = |key, title: &str, first: &str| {
        Table::new(key, title, &[first].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>())
    };
    let line = |name: &str, cells: Vec<Cell>| [vec![name.into()], cells].concat();

    let grid = Grid::of(lab, runs.clone())?;
    let setting = |at: usize| grid.points.iter().map(|point| point.settings[at].replace(',', ", ").into()).collect();
    let settings = grid.flags.iter().enumerate().map(|(at, flag)| line(flag, setting(at)));
    page.table(table("spec", "Settings that differ", "setting").with_rows(settings));

    let mut chosen = Vec::new();
    for run in &runs {
        chosen.push(if run.withheld { Vec::new() } else { lab.features_of(run)? });
    }
    let (shared, _): (Vec<String>, Vec<String>) =
        chosen[0].iter().cloned().partition(|feature| chosen.iter().all(|set| set.contains(feature)));
    if chosen.iter().any(|set| !set.is_empty()) {
        let own = |set: &Vec<String>| set.iter().filter(|f| !shared.contains(f)).cloned().collect::<Vec<_>>().into();
        let title = format!("Selected features, besides the {} that all share", shared.len());
        page.table(table("features", &title, "").with_rows([line("features", chosen.iter().map(own).collect())]));
    }

    let split = lab.store.named(run.id, PARAMS, "split")?.unwrap_or_default();
    let mut metrics = table("metrics", &format!("Scores on {split}"), "metric");
    let stored = lab.store.rows(runs[0].id, METRICS)?;
    for name in stored
        .records()
        .filter(|m| m.text("split") == split)
        .map(|m| m.text("name"))
        .filter(|name| super::is_headline(name))
    {
        let values = runs.iter().map(|run| lab.store.metric(run.id, &split, name).map(Cell::from));
        metrics.rows.push(line(name, values.collect::<Result<_>>()?));
    }
    page.table(metrics);
    page.table(super::results::intervals(lab, run)?);

    let differences = lab.store.rows(run.id, DIFFERENCES)?;
    let rows = differences.records().map(|pair| {
        let [first, second] = ["first", "second"].map(|side| runs[pair.integer(side) as usize].id);
        let [difference, low, high] = ["difference", "low", "high"].map(|column| pair.number(column));
        row![first, second, pair.get("metric"), difference, low, high, pair.get("p"), pair.get("p_holm")]
    });
    let columns = ["first", "second", "metric", "difference", "low", "high", "p", "p_holm"];
    page.table(
        Table::new("differences", "Paired differences: the second run less the first", &columns).with_rows(rows),
    );
    Ok(())
}
