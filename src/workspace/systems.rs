//! `table`: several runs' scores by several metrics, with intervals and tests against the first.

use super::Workspace;
use crate::error::{Error, Result};
use crate::experiment::Spec;
use crate::experiment::bootstrap::Resampling;
use crate::experiment::evidence::Evidence;
use crate::experiment::exposure::Caveat;
use crate::experiment::limits;
use crate::stats::bootstrap::{paired_tests, percentile_interval, replicates};
use crate::store::RunRecord;

const CHAIN_METRICS: [&str; 4] = ["muc_f", "bcub_f", "ceafe_f", "conll_f"];
const CLASS_METRICS: [&str; 4] = ["accuracy", "precision", "recall", "f1"];
const NUMBER_METRICS: [&str; 3] = ["rmse", "mae", "r2"];

/// What is left empty has its default.
pub struct SystemsRequest {
    /// A sweep stands for its runs.
    pub runs: Vec<i64>,
    pub metrics: Vec<String>,
    pub split: Option<String>,
    pub with_intervals: bool,
    pub reps: Option<usize>,
    pub level: Option<f64>,
}

pub struct Systems {
    pub metrics: Vec<String>,
    pub systems: Vec<System>,
    pub level: f64,
    pub notes: Vec<String>,
}

pub struct System {
    pub run: RunRecord,
    pub split: String,
    /// Whether no choice behind it has seen that split.
    pub is_estimate: bool,
    /// One for each metric.
    pub scores: Vec<Score>,
}

#[derive(Default)]
pub struct Score {
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
    /// Of its difference from the first system, with Holm's correction over the systems.
    pub p_holm: Option<f64>,
}

impl Workspace {
    pub(crate) fn systems(&self, request: &SystemsRequest) -> Result<Systems> {
        let runs = self.with_sweeps_unfolded(&request.runs)?;
        if runs.len() > limits::COMPARED_RUNS.high {
            return Err(Error::usage(format!(
                "a table takes at most {} runs",
                limits::COMPARED_RUNS.high
            )));
        }
        let split = self.held_out_split(&runs[0], request.split.as_deref())?;
        let mut how = Resampling::usual(&self.lab, &runs[0], &split)?;
        (how.reps, how.level) = (
            request.reps.unwrap_or(how.reps),
            request.level.unwrap_or(how.level),
        );
        let metrics = chosen_metrics(&request.metrics, &how.metric)?;
        let system = |run: RunRecord| self.system(run, request.split.as_deref(), &metrics);
        let mut table = Systems {
            systems: runs.into_iter().map(system).collect::<Result<_>>()?,
            metrics,
            level: how.level,
            notes: Vec::new(),
        };
        for at in (0..table.metrics.len()).filter(|_| request.with_intervals) {
            how.metric.clone_from(&table.metrics[at]);
            self.resample(&mut table, at, &how)?;
        }
        table.notes.dedup();
        Ok(table)
    }

    fn with_sweeps_unfolded(&self, ids: &[i64]) -> Result<Vec<RunRecord>> {
        let mut runs = Vec::new();
        for &id in ids {
            let run = self.finished(id)?;
            match Spec::of(&run)? {
                Spec::Sweep(sweep) => runs.extend(
                    self.store()
                        .children(id)?
                        .into_iter()
                        .take(sweep.children.len()),
                ),
                _ => runs.push(run),
            }
        }
        Ok(runs)
    }

    fn system(&self, run: RunRecord, split: Option<&str>, metrics: &[String]) -> Result<System> {
        let split = self.held_out_split(&run, split)?;
        let score = |metric: &String| {
            let value = self.store().metric(run.id, &split, metric)?;
            Ok(Score {
                value,
                ..Score::default()
            })
        };
        let has_caveat = Caveat::all_of(&self.lab, &run)?
            .iter()
            .any(|(marked, _)| *marked == split);
        Ok(System {
            scores: metrics.iter().map(score).collect::<Result<_>>()?,
            is_estimate: !has_caveat && split != "train",
            run,
            split,
        })
    }

    /// Fills in one metric's intervals. Systems that were scored on the same data get the same draws, and are tested.
    fn resample(&self, table: &mut Systems, metric: usize, how: &Resampling) -> Result<()> {
        let (lab, seed) = (&self.lab, self.seed()?);
        let has_first = table.systems[0].scores[metric].value.is_some();
        let mut scored = Vec::from_iter(
            table
                .systems
                .iter_mut()
                .filter(|system| system.scores[metric].value.is_some()),
        );
        let runs = Vec::from_iter(scored.iter().map(|system| system.run.clone()));
        let is_pairable = scored.iter().all(|system| system.split == how.split)
            && super::statistics::check_same_matching(&runs).is_ok();
        let paired = how
            .paired(lab, &runs)
            .ok()
            .filter(|all| is_pairable && !all.is_empty());
        let drawn = match &paired {
            Some(statistics) => replicates(statistics, how.reps, statistics[0].units.len(), seed)?,
            None => {
                let alone = |system: &&mut System| {
                    let evidence = Evidence::of(lab, &system.run, &system.split)?;
                    let statistic = evidence.statistic(&how.metric, evidence.largest_unit())?;
                    let size = statistic.units.len();
                    Ok(replicates(&[statistic], how.reps, size, seed)?.concat())
                };
                scored.iter().map(alone).collect::<Result<_>>()?
            }
        };
        for (own, values) in scored.iter_mut().zip(&drawn) {
            let interval = percentile_interval(values, how.level);
            own.scores[metric].interval = Some((interval.low, interval.high));
        }
        if paired.is_some() && has_first {
            let against_first = Vec::from_iter((1..drawn.len()).map(|other| (0, other)));
            for (own, test) in
                scored[1..]
                    .iter_mut()
                    .zip(paired_tests(&drawn, &against_first, how.level))
            {
                own.scores[metric].p_holm = Some(test.p_holm);
            }
        } else if runs.len() > 1 && has_first {
            table.notes.push("these runs were not scored on the same data by the same rules, so their differences are not tested".to_string());
        }
        Ok(())
    }
}

/// Those that were asked for, or else the usual ones beside a run's main metric.
fn chosen_metrics(asked: &[String], main: &str) -> Result<Vec<String>> {
    if asked.is_empty() {
        let lists = [&CHAIN_METRICS[..], &NUMBER_METRICS];
        let usual = lists
            .into_iter()
            .find(|list| list.contains(&main))
            .unwrap_or(&CLASS_METRICS);
        return Ok(usual.iter().map(|name| name.to_string()).collect());
    }
    let known = [Evidence::row_metrics(), Evidence::chain_metrics()].concat();
    let find = |name: &String| {
        let found = known
            .iter()
            .find(|metric| metric.eq_ignore_ascii_case(name));
        found
            .cloned()
            .ok_or_else(|| Error::usage(Error::unknown("metric", name, &known)))
    };
    asked.iter().map(find).collect()
}
