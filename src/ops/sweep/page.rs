//! A sweep's children, side by side.

use std::collections::BTreeSet;

use super::grid::{Grid, GridPoint};
use crate::engine::Lab;
use crate::error::Result;
use crate::ops::tables::rank::Rank;
use crate::render::{Audience, Cell, Page, Table};
use crate::stats::{deviation, mean};
use crate::store::tables::{MetricRow, RankingRow};
use crate::store::{RunRecord, ScoredSplit, Status, row};

const RANKS_SHOWN: usize = 10;

pub fn add(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let grid = Grid::of_sweep(lab, run)?;
    let fullest = grid.points.iter().max_by_key(|point| point.scores.len());
    let scores = fullest.map_or(&[][..], |point| &point.scores);

    let mut table = Table::new("runs", "", &["run"]);
    table.columns.extend(grid.flags.iter().cloned());
    table.columns.push("n_features".to_string());
    table.columns.extend(
        scores
            .iter()
            .map(|score| format!("{}_{}", score.split, score.name)),
    );
    table
        .columns
        .extend(["low", "high", "top", "status"].map(String::from));
    for point in &grid.points {
        table.rows.push(line(lab, point, scores)?);
    }
    let table = table.without_empty_columns();
    page.table(without_implied_flags(table.clone(), &grid).only_for(Audience::People));
    page.table(table.only_for(Audience::Programs));
    if grid.flags.iter().any(|flag| flag == "seed") {
        page.table(over_seeds(&grid));
    }
    Ok(())
}

/// Leaves out a setting that has one value wherever it occurs, such as `k` in a sweep of learners.
fn without_implied_flags(mut table: Table, grid: &Grid) -> Table {
    for (at, flag) in grid.flags.iter().enumerate() {
        let values = grid.points.iter().map(|point| &point.settings[at]);
        let values = BTreeSet::from_iter(values.filter(|value| !value.is_empty()));
        if let (1, Some(column)) = (
            values.len(),
            table.columns.iter().position(|name| name == flag),
        ) {
            table.columns.remove(column);
            table
                .rows
                .iter_mut()
                .for_each(|row| drop(row.remove(column)));
        }
    }
    table
}

fn over_seeds(grid: &Grid) -> Table {
    let line = |(label, points): (String, Vec<&GridPoint>)| {
        let scores = Vec::from_iter(points.iter().filter_map(|point| point.main_score()));
        let (first, values) = (
            scores.first()?,
            Vec::from_iter(scores.iter().map(|score| score.value)),
        );
        let [mean, deviation] =
            [mean(&values), deviation(&values)].map(|value| Cell::of_metric(&first.name, value));
        Some(row![
            (!label.is_empty()).then_some(label),
            &first.split,
            &first.name,
            values.len(),
            mean,
            deviation
        ])
    };
    let table = Table::new(
        "seeds",
        "Over the seeds",
        &["settings", "split", "metric", "seeds", "mean", "deviation"],
    );
    table
        .with_rows(grid.over_seeds(None).into_iter().filter_map(line))
        .without_empty_columns()
}

/// `scores` say which splits and metrics have a column.
fn line(lab: &Lab, point: &GridPoint, scores: &[MetricRow]) -> Result<Vec<Cell>> {
    let mut row: Vec<Cell> = vec![point.run.id.into()];
    row.extend(point.settings.iter().map(Cell::from));
    row.push(point.features.into());
    let value_of = |score: &MetricRow| {
        MetricRow::find(
            &point.scores,
            ScoredSplit::named(&score.split)?,
            &score.name,
        )
    };
    row.extend(
        scores
            .iter()
            .map(|score| Cell::of_metric(&score.name, value_of(score))),
    );

    let (low, high) = point.ends().unzip();
    let top = match point.spec.is::<Rank>() {
        true => {
            let ranking = lab.store.rows::<RankingRow>(point.run.id)?.into_iter();
            Cell::List(ranking.take(RANKS_SHOWN).map(|rank| rank.feature).collect())
        }
        false => Cell::Empty,
    };
    let unfinished = (point.run.status != Status::Done).then(|| point.run.status.name());
    let metric = point
        .interval
        .as_ref()
        .map_or("", |interval| &interval.metric);
    row.extend([
        Cell::of_metric(metric, low),
        Cell::of_metric(metric, high),
        top,
        unfinished.into(),
    ]);
    Ok(row)
}
