//! A sweep's children, side by side.

use std::collections::BTreeSet;

use super::grid::{Grid, GridPoint};
use crate::engine::Lab;
use crate::error::Result;
use crate::ops::pages::split_name;
use crate::ops::pages::without_pickles;
use crate::ops::tables::rank::Rank;
use crate::render::{Audience, Cell, Page, Table};
use crate::stats::{Metric, deviation, mean};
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
    let mut for_people =
        without_implied_flags(without_pickles(table.clone()), &grid).only_for(Audience::People);
    if let Some(point) = fullest {
        let cv = split_name(lab, &point.run, ScoredSplit::Cv)?.replace(' ', "_");
        for column in &mut for_people.columns {
            if let Some(metric) = column.strip_prefix("cv_") {
                *column = format!("{cv}_{metric}");
            }
        }
    }
    let seeds = grid.flags.iter().any(|flag| flag == "seed");
    let seeds = seeds.then(|| over_seeds(&grid));
    let seeds = seeds.filter(|seeds| !seeds.rows.is_empty());
    match seeds {
        Some(_) => page.detail(for_people),
        None if page.is_short => page.long_table(best_first(for_people, &grid, scores)),
        None => page.table(for_people),
    }
    page.table(table.only_for(Audience::Programs));
    if let Some(seeds) = seeds {
        page.long_table(seeds);
    }
    Ok(())
}

/// A table that will be cut is sorted by the score to choose by, which is never the test split's.
fn best_first(mut table: Table, grid: &Grid, scores: &[MetricRow]) -> Table {
    let is_validation = |split| matches!(split, ScoredSplit::Dev | ScoredSplit::Cv);
    let by = scores.iter().rev().find_map(|score| {
        let split = ScoredSplit::named(&score.split).filter(|&split| is_validation(split))?;
        Some((split, &score.name))
    });
    let rules = |point: &GridPoint| point.spec.scores().rules();
    let mut pairs = grid.points.windows(2);
    let are_alike = pairs.all(|pair| rules(&pair[0]) == rules(&pair[1]));
    let Some((split, metric)) = by.filter(|_| are_alike && table.is_long()) else {
        return table;
    };
    let merit = |point: &GridPoint| {
        let value = MetricRow::find(&point.scores, split, metric);
        let merit = |value| Metric::find(metric).map_or(value, |metric| metric.merit(value));
        value.map_or(f64::NEG_INFINITY, merit)
    };
    let mut rows = Vec::from_iter(grid.points.iter().map(merit).zip(table.rows));
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    table.rows = rows.into_iter().map(|(_, row)| row).collect();
    table.title = format!("By {metric} on {split}");
    table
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
