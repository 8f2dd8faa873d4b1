//! Several runs, with the settings in which they differ.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::{Lab, Spec};
use crate::error::Result;
use crate::ops::pages::labels::{Settings, name_search_by_selector, telling_labels};
use crate::store::tables::{IntervalRow, MetricRow, ModelRow, ParamRow};
use crate::store::{RunRecord, ScoredSplit};

/// Every run with scores has one of these.
const USUAL_METRICS: [&str; 3] = ["f1", "conll_f", "rmse"];

pub struct Grid {
    pub flags: Vec<String>,
    pub points: Vec<GridPoint>,
}

pub struct GridPoint {
    pub run: RunRecord,
    pub spec: Spec,
    /// One for each of the grid's flags.
    pub settings: Vec<String>,
    /// The usual metric and then the one that was asked for, each on every split with the best estimate last.
    pub scores: Vec<MetricRow>,
    pub features: Option<usize>,
    /// Its own, or that of its point on a learning curve.
    pub interval: Option<IntervalRow>,
}

impl GridPoint {
    /// The score that stands for the run: the one that its interval is of, or else its best of the metric asked for.
    pub fn main_score(&self) -> Option<&MetricRow> {
        let has_interval = |score: &&MetricRow| {
            self.interval
                .as_ref()
                .is_none_or(|interval| interval.metric == score.name)
        };
        self.scores.iter().rfind(has_interval)
    }

    pub fn ends(&self) -> Option<(f64, f64)> {
        self.interval
            .as_ref()
            .map(|interval| (interval.low, interval.high))
    }

    fn of(lab: &Lab, run: RunRecord, settings: Vec<String>) -> Result<Self> {
        let (spec, metrics) = (Spec::of(&run)?, lab.store.rows::<MetricRow>(run.id)?);
        let asked = spec
            .scores()
            .metric()
            .map(|metric| metric.name())
            .filter(|name| !USUAL_METRICS.contains(name));
        let mut scores = Vec::new();
        for name in USUAL_METRICS.into_iter().chain(asked) {
            for split in ScoredSplit::ALL {
                scores.extend(
                    metrics
                        .iter()
                        .find(|row| row.split == split.name() && row.name == name)
                        .cloned(),
                );
            }
        }
        Ok(Self {
            features: lab
                .store
                .row::<ModelRow>(run.id)?
                .map(|model| model.n_features),
            interval: lab.store.row(run.id)?,
            run,
            spec,
            settings,
            scores,
        })
    }
}

impl Grid {
    /// The runs need not be of one sweep.
    pub fn of(lab: &Lab, runs: Vec<RunRecord>) -> Result<Self> {
        let mut params: Vec<BTreeMap<String, String>> = Vec::new();
        for run in &runs {
            let rows = lab.store.rows::<ParamRow>(run.id)?.into_iter();
            let mut settings = rows.map(|param| (param.name, param.value)).collect();
            name_search_by_selector(&mut settings);
            params.push(settings);
        }
        let all_flags: BTreeSet<&String> = params.iter().flat_map(BTreeMap::keys).collect();
        let differs = |flag: &&String| {
            params
                .iter()
                .any(|other| other.get(*flag) != params[0].get(*flag))
        };
        let flags: Vec<String> = all_flags.into_iter().filter(differs).cloned().collect();
        let point = |(run, given): (RunRecord, &BTreeMap<String, String>)| {
            let settings = flags
                .iter()
                .map(|flag| given.get(flag).cloned().unwrap_or_default());
            GridPoint::of(lab, run, settings.collect())
        };
        let points = runs
            .into_iter()
            .zip(&params)
            .map(point)
            .collect::<Result<_>>()?;
        Ok(Self { flags, points })
    }

    /// The points that differ in nothing but their seeds, each group with the label that tells it from the others.
    ///
    /// The flag at `along` is left out of the labels, so that the groups of one label form a series along it.
    pub fn over_seeds(&self, along: Option<usize>) -> Vec<(String, Vec<&GridPoint>)> {
        let settings = |point: &GridPoint, skipped: Option<usize>| {
            let all = self.flags.iter().zip(&point.settings).enumerate();
            let kept = all.filter(|&(at, (flag, value))| {
                Some(at) != skipped && flag != "seed" && !value.is_empty()
            });
            Settings::from_iter(kept.map(|(_, (flag, value))| (flag.clone(), value.clone())))
        };
        let mut groups: Vec<(Settings, Vec<&GridPoint>)> = Vec::new();
        for point in &self.points {
            let of_point = settings(point, None);
            match groups.iter_mut().find(|(known, _)| *known == of_point) {
                Some((_, points)) => points.push(point),
                None => groups.push((of_point, vec![point])),
            }
        }
        let labels = telling_labels(&Vec::from_iter(
            groups.iter().map(|(_, points)| settings(points[0], along)),
        ));
        labels
            .into_iter()
            .zip(groups.into_iter().map(|(_, points)| points))
            .collect()
    }

    pub fn of_sweep(lab: &Lab, sweep: &RunRecord) -> Result<Self> {
        let swept = Spec::of(sweep)?.children(sweep.seed)?.jobs.len();
        let children = lab.store.children(sweep.id)?.into_iter();
        let (runs, bootstraps): (Vec<_>, Vec<_>) =
            children.partition(|child| child.position < swept);
        let mut grid = Self::of(lab, runs)?;
        for bootstrap in bootstraps {
            let of = lab.store.inputs(bootstrap.id)?.pop().map(|run| run.id);
            if let Some(point) = grid
                .points
                .iter_mut()
                .find(|point| Some(point.run.id) == of)
            {
                point.interval = lab.store.row(bootstrap.id)?;
            }
        }
        Ok(grid)
    }
}
