//! A sweep's children, side by side.

use crate::error::Result;
use crate::experiment::Lab;
use crate::report::{Cell, Page, Table};
use crate::store::tables::{INTERVALS, METRICS, MODELS, PARAMS, RANKINGS};
use crate::store::{RunRecord, Status};

const RANKS_SHOWN: usize = 10;

/// The runs of a sweep, with the settings in which they differ.
pub struct Grid {
    pub flags: Vec<String>,
    pub points: Vec<Point>,
}

pub struct Point {
    pub run: RunRecord,
    /// One for each of the grid's flags.
    pub settings: Vec<String>,
    /// The main metric on each split, named as `test_f1`, the best estimate last.
    pub scores: Vec<(String, f64)>,
    pub features: Option<i64>,
    pub interval: Option<(f64, f64)>,
}

impl Grid {
    /// Flags that differ among `runs`, which need not be of one sweep.
    pub fn of(lab: &Lab, runs: Vec<RunRecord>) -> Result<Self> {
        let params = runs
            .iter()
            .map(|run| lab.store.rows(run.id, PARAMS))
            .collect::<Result<Vec<_>>>()?;
        let setting = |at: usize, flag: &str| {
            params[at]
                .records()
                .find(|param| param.text("name") == flag)
                .map_or("", |param| param.text("value"))
        };
        let mut flags: Vec<String> = params
            .iter()
            .flat_map(|params| params.texts("name"))
            .collect();
        flags.sort_unstable();
        flags.dedup();
        flags.retain(|flag| (1..runs.len()).any(|at| setting(at, flag) != setting(0, flag)));
        let mut points = Vec::new();
        for (at, run) in runs.into_iter().enumerate() {
            let metrics = lab.store.rows(run.id, METRICS)?;
            let score = |split: &str| {
                let main = metrics.records().find(|m| {
                    m.text("split") == split && ["f1", "conll_f"].contains(&m.text("name"))
                })?;
                Some((
                    format!("{split}_{}", main.text("name")),
                    main.number("value"),
                ))
            };
            points.push(Point {
                settings: flags
                    .iter()
                    .map(|flag| setting(at, flag).to_string())
                    .collect(),
                scores: ["train", "dev", "cv", "test"]
                    .into_iter()
                    .filter_map(score)
                    .collect(),
                features: lab
                    .store
                    .rows(run.id, MODELS)?
                    .first()
                    .map(|model| model.integer("n_features")),
                interval: None,
                run,
            });
        }
        Ok(Self { flags, points })
    }

    pub fn of_sweep(lab: &Lab, sweep: &RunRecord) -> Result<Self> {
        let children = lab.store.children(sweep.id)?;
        let kind = children.first().map(|child| child.kind.clone());
        let (runs, bootstraps): (Vec<_>, Vec<_>) = children
            .into_iter()
            .partition(|child| Some(&child.kind) == kind.as_ref());
        let mut grid = Self::of(lab, runs)?;
        for bootstrap in bootstraps {
            let of = lab.store.inputs(bootstrap.id)?.pop().map(|run| run.id);
            let ends = lab
                .store
                .rows(bootstrap.id, INTERVALS)?
                .first()
                .map(|row| (row.number("low"), row.number("high")));
            grid.points
                .iter_mut()
                .filter(|point| Some(point.run.id) == of)
                .for_each(|point| point.interval = ends);
        }
        Ok(grid)
    }
}

pub(super) fn add(page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
    let grid = Grid::of_sweep(lab, run)?;
    let scored = grid
        .points
        .iter()
        .max_by_key(|point| point.scores.len())
        .map_or(&[][..], |point| &point.scores);
    let scores = scored.iter().map(|(name, _)| name.as_str());
    let columns = ["run"]
        .into_iter()
        .chain(grid.flags.iter().map(String::as_str))
        .chain(["n_features"])
        .chain(scores);
    let mut table = Table::new(
        "runs",
        "",
        &columns
            .chain(["low", "high", "top", "status"])
            .collect::<Vec<_>>(),
    );
    for point in &grid.points {
        let mut row: Vec<Cell> = vec![point.run.id.into()];
        row.extend(point.settings.iter().map(Cell::from));
        row.push(point.features.into());
        row.extend(scored.iter().map(|(name, _)| {
            point
                .scores
                .iter()
                .find(|own| own.0 == *name)
                .map(|own| own.1)
                .into()
        }));
        let own = lab
            .store
            .rows(point.run.id, INTERVALS)?
            .first()
            .map(|row| (row.number("low"), row.number("high")));
        let (low, high) = point.interval.or(own).unzip();
        let mut top = lab.store.rows(point.run.id, RANKINGS)?.texts("feature");
        top.truncate(RANKS_SHOWN);
        let unfinished = Some(point.run.status)
            .filter(|&status| status != Status::Done)
            .map(Status::name);
        row.extend([
            low.into(),
            high.into(),
            (point.run.kind == "rank").then_some(top).into(),
            unfinished.into(),
        ]);
        table.rows.push(row);
    }
    page.table(table.without_empty_columns());
    Ok(())
}
