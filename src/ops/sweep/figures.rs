//! A sweep's scores against the setting that it varies, such as a learning curve. Several seeds give error bars.

use super::grid::{Grid, GridPoint};
use crate::engine::Lab;
use crate::error::Result;
use crate::ops::tables::rank::Rank;
use crate::ops::tables::select::spec::Select;
use crate::render::charts::Figure;
use crate::render::charts::panels::{self, Panel, Panels, Point, ranking_panel};
use crate::render::charts::rows::{ChartRow, Marks, chart};
use crate::render::{deviation_bar, heading_of};
use crate::stats::{deviation, mean};
use crate::store::RunRecord;

const MOST_PANELS: usize = 12;
/// More series than this get a panel each.
const MOST_LINES: usize = 4;
const FRACTION: &str = "train-fraction";

pub fn figures(lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
    let grid = Grid::of_sweep(lab, run)?;
    let Some(score) = grid.points.iter().find_map(GridPoint::main_score) else {
        return Ok(Vec::from_iter(rankings(lab, &grid, caption)?));
    };
    let measure = format!("{} on {}", heading_of(&score.name), score.split);
    let bars = match grid.flags.iter().any(|flag| flag == "seed") {
        true => ", as the mean and deviation over the seeds",
        false if grid.points.iter().any(|point| point.interval.is_some()) => ", with 95% intervals",
        false => "",
    };
    let title = format!("{caption}: {measure}{bars}");

    let is_numeric = |&at: &usize| {
        grid.flags[at] != "seed"
            && grid
                .points
                .iter()
                .all(|point| point.settings[at].parse::<f64>().is_ok())
    };
    let fraction = grid.flags.iter().position(|flag| flag == FRACTION);
    let along = fraction.or((0..grid.flags.len()).find(is_numeric));
    if let Some(panels) = along.and_then(|along| series(&grid, along, &title, &measure)) {
        return Ok(vec![Figure::new(
            fraction.map_or("sweep", |_| "learning-curve"),
            panels.draw(),
        )]);
    }
    let row = |(label, seeds): (String, Vec<&GridPoint>)| {
        let Point { y, interval, .. } = point(&seeds)?;
        Some(ChartRow {
            interval,
            ..ChartRow::new(label, y)
        })
    };
    let rows = grid.over_seeds(None).into_iter().filter_map(row).collect();
    Ok(vec![Figure::new(
        "sweep",
        chart(&title, &measure, Marks::Points, rows),
    )])
}

/// The score of runs that differ only in their seeds. A search's is labelled with its number of features.
fn point(seeds: &[&GridPoint]) -> Option<Point> {
    let scores = Vec::from_iter(
        seeds
            .iter()
            .filter_map(|point| Some(point.main_score()?.value)),
    );
    let (y, spread) = (mean(&scores), deviation(&scores));
    let searches = seeds.iter().filter(|point| point.spec.is::<Select>());
    let sizes = Vec::from_iter(searches.filter_map(|point| Some(point.features? as f64)));
    let metric = &seeds.iter().find_map(|point| point.main_score())?.name;
    Some(Point {
        x: 0.0,
        y,
        label: (!sizes.is_empty()).then(|| mean(&sizes).round().to_string()),
        interval: if scores.len() > 1 {
            Some(deviation_bar(metric, y, spread))
        } else {
            seeds[0].ends()
        },
    })
}

/// One series for each combination of the other settings. `None` if they are too many.
fn series(grid: &Grid, along: usize, title: &str, measure: &str) -> Option<Panels> {
    let (flag, number) = (&grid.flags[along], |text: &String| {
        text.parse().unwrap_or(1.0)
    });
    let mut steps = Vec::from_iter(
        grid.points
            .iter()
            .map(|point| point.settings[along].clone()),
    );
    steps.sort_by(|a, b| f64::total_cmp(&number(a), &number(b)));
    steps.dedup();
    steps.retain(|_| flag != FRACTION);

    let mut lines: Vec<(String, Vec<Point>)> = Vec::new();
    for (label, seeds) in grid.over_seeds(Some(along)) {
        let value = &seeds[0].settings[along];
        let x = steps
            .iter()
            .position(|step| step == value)
            .map_or(number(value), |at| at as f64);
        let placed_point = point(&seeds).map(|placed| Point { x, ..placed });
        match lines.iter_mut().find(|(known, _)| *known == label) {
            Some((_, line)) => line.extend(placed_point),
            None => lines.push((label, Vec::from_iter(placed_point))),
        }
    }
    lines
        .iter_mut()
        .for_each(|(_, line)| line.sort_by(|a, b| a.x.total_cmp(&b.x)));
    let has_sizes = lines
        .iter()
        .flat_map(|(_, line)| line)
        .any(|point| point.label.is_some());
    let panel = |title: String, lines| Panel {
        title,
        x_title: flag.clone(),
        steps: steps.clone(),
        counts: false,
        lines,
    };
    let (legend, panels) = match lines.len() {
        ..=MOST_LINES => {
            let (legend, lines) = lines.into_iter().unzip();
            (legend, vec![panel(String::new(), lines)])
        }
        count if count <= MOST_PANELS => (
            Vec::new(),
            lines
                .into_iter()
                .map(|(label, line)| panel(label, vec![line]))
                .collect(),
        ),
        _ => return None,
    };
    Some(Panels {
        title: format!(
            "{title}{}",
            if has_sizes {
                "; n is the number of features selected"
            } else {
                ""
            }
        ),
        y_title: measure.to_string(),
        legend,
        groups: vec![panels],
        shared_scale: true,
    })
}

fn rankings(lab: &Lab, grid: &Grid, caption: &str) -> Result<Option<Figure>> {
    let mut panels = Vec::new();
    for (label, seeds) in grid.over_seeds(None).into_iter().take(MOST_PANELS) {
        if seeds[0].spec.is::<Rank>() {
            panels.push(ranking_panel(&label, &lab.store.rows(seeds[0].run.id)?));
        }
    }
    let title = format!("{caption}: scores in rank order");
    Ok((!panels.is_empty()).then(|| Figure::new("rankings", panels::rankings(&title, panels))))
}
