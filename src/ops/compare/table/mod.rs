//! `table`: several runs' scores by several metrics, with intervals and tests against the first.

mod page;

use clap::Args;

use super::resampling::{Resampling, USUAL_LEVEL, USUAL_REPS, USUAL_SPLIT, held_out_split};
use crate::engine::exposure::Caveat;
use crate::engine::results::evidence::Evidence;
use crate::engine::{Spec, limits};
use crate::error::{Error, Result};
use crate::ops::flags::{ArgExt, Names, RunName, names, within};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::sweep::Sweep;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::stats::Metric;
use crate::stats::bootstrap::{paired_tests, percentile_interval, replicates};
use crate::store::{RunRecord, ScoredSplit};

const CHAIN_METRICS: [&str; 4] = ["muc_f", "bcub_f", "ceafe_f", "conll_f"];

const CLASS_METRICS: [&str; 4] = ["accuracy", "precision", "recall", "f1"];

const NUMBER_METRICS: [&str; 3] = ["rmse", "mae", "r2"];

/// Print runs by metrics for a paper, with intervals and tests against the first
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  table last~1 last --metrics f1,auc --format latex --percent")]
#[non_exhaustive]
pub struct TableRequest {
    /// A sweep stands for its runs
    #[arg(value_name = "RUN", required = true)]
    pub runs: Vec<RunName>,
    /// The columns
    #[arg(long, value_name = "METRICS", visible_alias = "metric", value_parser = names, optional())]
    #[arg(usual("the usual ones for the first run"))]
    pub metrics: Names,
    /// Where the scores were measured
    #[arg(long, usual(USUAL_SPLIT))]
    pub split: Option<ScoredSplit>,
    /// Leave out the intervals and the tests
    #[arg(long)]
    pub plain: bool,
    /// How many times to resample
    #[arg(long, value_name = "N", value_parser = within(limits::REPS), usual(USUAL_REPS))]
    pub reps: Option<usize>,
    /// The intervals' confidence
    #[arg(long, value_name = "X", value_parser = within(limits::LEVEL), usual(USUAL_LEVEL))]
    pub level: Option<f64>,
}

requires!(TableRequest { runs: Vec<RunName> });

/// Runs by metrics.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ScoreTable {
    /// The columns.
    pub metrics: Vec<String>,
    /// The rows.
    pub systems: Vec<SystemScores>,
    /// The intervals' confidence.
    pub level: f64,
    /// What a reader should know.
    pub notes: Vec<String>,
}

impl ScoreTable {
    fn has_mixed_rules(&self) -> bool {
        let mut rules = self.systems.iter().flat_map(|system| &system.rules);
        let first = rules.next();
        rules.any(|other| Some(other) != first)
    }
}

/// One run's scores.
#[derive(Debug, Clone)]
pub struct SystemScores {
    /// The run's id.
    pub id: i64,
    /// Where they were measured.
    pub split: ScoredSplit,
    /// Whether no choice behind the run has seen that split.
    pub is_estimate: bool,
    /// By which it has scored its chains, in words.
    pub rules: Option<String>,
    /// One for each metric.
    pub scores: Vec<TestedScore>,
    run: RunRecord,
}

/// A score, with how sure it is.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct TestedScore {
    /// `None` if the run has none by this metric.
    pub value: Option<f64>,
    /// Its bootstrap percentile interval.
    pub interval: Option<(f64, f64)>,
    /// Of its difference from the first system, with Holm's correction over the systems.
    pub p_holm: Option<f64>,
}

impl Operation for TableRequest {
    type Answer = ScoreTable;

    fn perform(&self, workspace: &Workspace) -> Result<ScoreTable> {
        let runs = with_sweeps_unfolded(workspace, &self.runs)?;
        if runs.is_empty() || runs.len() > limits::COMPARED_RUNS.high {
            return Err(Error::usage(format!(
                "a table takes from one to at most {} runs",
                limits::COMPARED_RUNS.high
            )));
        }
        let split = held_out_split(workspace, &runs[0], self.split)?;
        let mut how = Resampling::usual(&workspace.lab, &runs[0], split)?;
        (how.reps, how.level) = (
            self.reps.unwrap_or(how.reps),
            self.level.unwrap_or(how.level),
        );
        how.check_limits()?;
        let metrics = chosen_metrics(&self.metrics, &how.metric)?;
        let system = |run: RunRecord| system_scores(workspace, run, self.split, &metrics);
        let mut table = ScoreTable {
            systems: runs.into_iter().map(system).collect::<Result<_>>()?,
            metrics,
            level: how.level,
            notes: Vec::new(),
        };
        for at in (0..table.metrics.len()).filter(|_| !self.plain) {
            how.metric.clone_from(&table.metrics[at]);
            resample(workspace, &mut table, at, &how)?;
        }
        table.notes.dedup();
        if table.has_mixed_rules() && table.notes.is_empty() {
            let note = "these runs were scored by different rules, so each is ranked only among those of its own";
            table.notes.push(note.to_string());
        }
        Ok(table)
    }

    fn page(&self, table: ScoreTable, context: &Context) -> Result<Page> {
        page::page(context.lab(), &table)
    }
}

fn with_sweeps_unfolded(workspace: &Workspace, names: &[RunName]) -> Result<Vec<RunRecord>> {
    let mut runs = Vec::new();
    for name in names {
        let run = workspace.finished(name)?;
        match Spec::of(&run)?.get::<Sweep>() {
            Some(sweep) => runs.extend(
                workspace
                    .store()
                    .children(run.id)?
                    .into_iter()
                    .take(sweep.children.len()),
            ),
            None => runs.push(run),
        }
    }
    Ok(runs)
}

fn system_scores(
    workspace: &Workspace,
    run: RunRecord,
    split: Option<ScoredSplit>,
    metrics: &[String],
) -> Result<SystemScores> {
    let split = held_out_split(workspace, &run, split)?;
    let score = |metric: &String| {
        let value = workspace.store().metric(run.id, split, metric)?;
        Ok(TestedScore {
            value,
            ..TestedScore::default()
        })
    };
    let has_caveat = Caveat::all_of(&workspace.lab, &run)?
        .iter()
        .any(|(marked, _)| *marked == split);
    Ok(SystemScores {
        scores: metrics.iter().map(score).collect::<Result<_>>()?,
        is_estimate: !has_caveat && split != ScoredSplit::Train,
        rules: workspace.store().scoring_rules(run.id)?,
        id: run.id,
        run,
        split,
    })
}

/// Fills in one metric's intervals. Systems that were scored on the same data get the same draws, and are tested.
fn resample(
    workspace: &Workspace,
    table: &mut ScoreTable,
    metric: usize,
    how: &Resampling,
) -> Result<()> {
    let (lab, seed) = (&workspace.lab, workspace.seed()?);
    let has_first = table.systems[0].scores[metric].value.is_some();
    let mut scored = Vec::from_iter(
        table
            .systems
            .iter_mut()
            .filter(|system| system.scores[metric].value.is_some()),
    );
    let runs = Vec::from_iter(scored.iter().map(|system| system.run.clone()));
    let is_pairable = scored
        .iter()
        .all(|system| system.split == how.split && system.rules == scored[0].rules);
    let paired = how
        .paired(lab, &runs)
        .ok()
        .filter(|all| is_pairable && !all.is_empty());
    let drawn = match &paired {
        Some(statistics) => replicates(statistics, how.reps, statistics[0].units.len(), seed)?,
        None => {
            let alone = |system: &&mut SystemScores| {
                let evidence = Evidence::of(lab, &system.run, system.split)?;
                let statistic = evidence.statistic(&how.metric, evidence.largest_unit())?;
                let size = statistic.units.len();
                Ok(replicates(&[statistic], how.reps, size, seed)?.concat())
            };
            scored.iter().map(alone).collect::<Result<_>>()?
        }
    };
    for (entry, values) in scored.iter_mut().zip(&drawn) {
        let interval = percentile_interval(values, how.level);
        entry.scores[metric].interval = Some((interval.low, interval.high));
    }
    if paired.is_some() && has_first {
        let against_first = Vec::from_iter((1..drawn.len()).map(|other| (0, other)));
        for (entry, test) in
            scored[1..]
                .iter_mut()
                .zip(paired_tests(&drawn, &against_first, how.level))
        {
            entry.scores[metric].p_holm = Some(test.p_holm);
        }
    } else if runs.len() > 1 && has_first {
        table.notes.push("these runs were not scored on the same data by the same rules, so their differences are not tested".to_string());
    }
    Ok(())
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
            .find(|metric| **metric == Metric::stored_name(name));
        found
            .cloned()
            .ok_or_else(|| Error::usage(Error::unknown("metric", name, &known)))
    };
    asked.iter().map(find).collect()
}
