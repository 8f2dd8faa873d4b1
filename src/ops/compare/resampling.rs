//! How scores are resampled: the flags, the part of a spec, and the intervals on a page.

use std::collections::BTreeSet;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::seeds::{Resampled, seeded_runs_of_each};
use crate::coref::score::{Heads, Matching};
use crate::engine::results::evidence::{Evidence, Unit};
use crate::engine::{CommandLine, Lab, Run, Spec, limits};
use crate::error::{Error, Result};
use crate::ops::answers::Interval;
use crate::ops::flags::{ArgExt, within};
use crate::ops::pages::metric_of;
use crate::ops::workspace::Workspace;
use crate::render::{Cell, Table};
use crate::stats::Metric;
use crate::stats::bootstrap::{PairedTest, Statistic, holm, paired_tests};
use crate::stats::welch::Measured;
use crate::store::tables::IntervalRow;
use crate::store::{RunRecord, ScoredSplit, row};

pub const USUAL_REPS: usize = 10_000;

pub const USUAL_LEVEL: f64 = 0.95;

/// The replicates behind the standard error of a slice.
pub const SLICE_REPS: usize = 1000;

pub const FEW_UNITS: usize = 10;
pub const USUAL_SPLIT: &str = "test, else cv, else dev";

/// How scores are resampled.
#[derive(Args, Debug, Clone, Default)]
#[non_exhaustive]
pub struct ResamplingRequest {
    /// The score; `bootstrap` also takes a comma list
    #[arg(long, usual("f1; rmse for regression; conll_f for chains"))]
    pub metric: Option<String>,
    /// How many times to resample
    #[arg(long, value_name = "N", value_parser = within(limits::REPS), usual(USUAL_REPS))]
    pub reps: Option<usize>,
    /// The interval's confidence
    #[arg(long, value_name = "X", value_parser = within(limits::LEVEL), usual(USUAL_LEVEL))]
    pub level: Option<f64>,
    /// What is drawn
    #[arg(long, ignore_case = true, usual("the largest that the data has"))]
    pub unit: Option<Unit>,
    /// Where the score was measured
    #[arg(long, value_parser = ScoredSplit::ALL.map(ScoredSplit::name), usual(USUAL_SPLIT))]
    pub split: Option<String>,
}

impl ResamplingRequest {
    pub(crate) fn resampling(
        &self,
        workspace: &Workspace,
        runs: &[RunRecord],
    ) -> Result<Resampling> {
        let runs = &seeded_runs_of_each(&workspace.lab, runs)?.concat();
        let unknown = |name| {
            Error::usage(Error::unknown(
                "split",
                name,
                ScoredSplit::ALL.map(ScoredSplit::name),
            ))
        };
        let asked = self
            .split
            .as_deref()
            .map(|name| ScoredSplit::named(name).ok_or_else(|| unknown(name)));
        let asked = asked.transpose()?;
        let best = runs.iter().map(|run| held_out_split(workspace, run, asked));
        // One run may have left its test split unscored.
        let split = best.collect::<Result<Vec<_>>>()?.into_iter().min();
        let split = split.ok_or_else(|| Error::usage("give the runs to resample"))?;
        let usual = runs
            .iter()
            .map(|run| Resampling::usual(&workspace.lab, run, split));
        let usual: Vec<Resampling> = usual.collect::<Result<_>>()?;
        let largest_unit = usual.iter().map(|usual| usual.unit).max();
        Ok(Resampling {
            metric: tidy_list(self.metric.as_ref().unwrap_or(&usual[0].metric)),
            split,
            unit: self.unit.or(largest_unit).unwrap_or(Unit::Row),
            reps: self.reps.unwrap_or(USUAL_REPS),
            level: self.level.unwrap_or(USUAL_LEVEL),
        })
    }
}

/// A comma list in lower case, with each name once.
fn tidy_list(list: &str) -> String {
    let mut seen = BTreeSet::new();
    let names = list.split(',').map(|name| Metric::stored_name(name.trim()));
    Vec::from_iter(names.filter(|name| seen.insert(name.clone()))).join(",")
}

/// The split that was asked for, or else the best that the run did not train on.
pub fn held_out_split(
    workspace: &Workspace,
    run: &RunRecord,
    asked: Option<ScoredSplit>,
) -> Result<ScoredSplit> {
    if let Some(split) = asked.map_or_else(
        || Evidence::held_out_split(&workspace.lab, run),
        |asked| Ok(Some(asked)),
    )? {
        return Ok(split);
    }
    let advice = match Spec::of(run)?.can_be_sharded()? {
        true => format!("give one of its runs, from `runs --parent {}`", run.id),
        false => "use data with a test split, or --outer 5".to_string(),
    };
    Err(Error::failed(format!(
        "run {} ({}) has no scored test predictions; {advice}",
        run.id, run.kind
    )))
}

/// A difference between scores under two rules of matching says nothing about the systems.
pub fn check_same_matching(runs: &[RunRecord]) -> Result<()> {
    let mut first: Option<(i64, (Matching, Option<Heads>))> = None;
    for run in runs {
        let Some(rules) = Spec::of(run)?.scores().rules() else {
            continue;
        };
        let matching = (rules.matching, rules.heads_read());
        let (first_id, first_matching) = *first.get_or_insert((run.id, matching));
        if matching != first_matching {
            return Err(Error::failed(format!(
                "runs {first_id} and {} cannot be compared, since they match mentions by different rules; \
                 score both with the same --match and --heads",
                run.id
            )));
        }
    }
    Ok(())
}
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Resampling {
    /// In a `bootstrap`, it may be a comma list.
    pub metric: String,
    pub split: ScoredSplit,
    pub unit: Unit,
    pub reps: usize,
    pub level: f64,
}

impl Resampling {
    /// The defaults for a run: its main metric, by its largest unit.
    pub fn usual(lab: &Lab, run: &RunRecord, split: ScoredSplit) -> Result<Self> {
        let evidence = Evidence::of(lab, run, split)?;
        let metric = evidence.main_metric().to_string();
        Ok(Self {
            metric,
            split,
            unit: evidence.largest_unit(),
            reps: USUAL_REPS,
            level: USUAL_LEVEL,
        })
    }

    pub fn metrics(&self) -> Vec<&str> {
        self.metric.split(',').collect()
    }

    pub fn describe(&self, line: &mut CommandLine) {
        line.list("metric", &self.metrics());
        line.value("split", &self.split);
        line.value("unit", &self.unit);
        line.value("reps", &self.reps);
        line.value("level", &self.level);
        if self.split == ScoredSplit::Cv {
            line.revisions.add_latest("areas");
        }
    }

    pub fn check_limits(&self) -> Result<()> {
        limits::REPS.check("reps", self.reps)?;
        limits::LEVEL.check("level", self.level)
    }

    /// Each run's score, over the same units. Fails unless all were scored on the same data.
    pub fn paired(&self, lab: &Lab, runs: &[RunRecord]) -> Result<Vec<Statistic>> {
        self.statistics(&self.paired_evidence(lab, runs)?)
    }

    pub fn paired_evidence(&self, lab: &Lab, runs: &[RunRecord]) -> Result<Vec<Evidence>> {
        let split = &self.split;
        if self.metrics().len() > 1 {
            return Err(Error::usage(
                "runs are compared by one --metric; only `bootstrap` takes several",
            ));
        }
        let evidence = runs
            .iter()
            .map(|run| Evidence::of(lab, run, *split))
            .collect::<Result<Vec<_>>>()?;
        for (run, other) in runs.iter().zip(&evidence).skip(1) {
            if let Some(reason) = evidence[0].mismatch(lab, other)? {
                return Err(Error::failed(format!(
                    "runs {} and {} cannot be paired, since their {split} data differ: {reason}. \
                     Score both on the same data (see --test-on), or `bootstrap` each alone",
                    runs[0].id, run.id
                )));
            }
        }
        Ok(evidence)
    }

    pub fn statistics(&self, evidence: &[Evidence]) -> Result<Vec<Statistic>> {
        let Self { metric, unit, .. } = self;
        // One run's units serve all, so another tool's predictions need no group column of their own.
        let richest = evidence
            .iter()
            .min_by_key(|evidence| std::cmp::Reverse(evidence.largest_unit()));
        let units = richest.map_or(Ok(Vec::new()), |evidence| evidence.units(*unit))?;
        evidence
            .iter()
            .map(|evidence| evidence.statistic_over(metric, &units))
            .collect()
    }

    /// Each system's replicates, all from the same draws of `size` units. `statistics` are those of their runs in turn.
    pub fn draw(
        &self,
        run: &Run,
        systems: &[Vec<RunRecord>],
        statistics: &[Statistic],
        size: usize,
    ) -> Result<Vec<Resampled>> {
        let (units, unit) = (statistics[0].units.len(), self.unit.name());
        if units < FEW_UNITS {
            run.remark(format!(
                "there are only {units} {unit}s to resample, too few for an interval to be trusted"
            ));
        }
        run.announce("resampling");
        Resampled::all(systems, statistics, (self.reps, size), run.seed)
    }

    /// For each pair of places in `drawn`, a test of the second less the first.
    pub fn test(
        &self,
        run: &Run,
        drawn: &[Resampled],
        pairs: &[(usize, usize)],
    ) -> Vec<PairedTest> {
        if drawn.iter().any(Resampled::has_seeds) {
            let differences = pairs
                .iter()
                .map(|&(first, second)| drawn[second].less(&drawn[first]));
            let corrected = holm(&Vec::from_iter(differences.clone().map(Measured::p)));
            let test = |(difference, p_holm): (Measured, f64)| {
                let ((low, high), p) = (difference.interval(self.level), difference.p());
                PairedTest {
                    low,
                    high,
                    p,
                    p_holm,
                }
            };
            return differences.zip(corrected).map(test).collect();
        }
        // The least p is 2 / (reps + 1), which Holm's correction multiplies by the tests.
        let (tests, needed) = (pairs.len(), 40 * pairs.len());
        if self.reps < needed {
            run.remark(format!(
                "no p can fall below 0.05 after Holm's correction for {tests} test(s); that takes --reps {needed}"
            ));
        }
        let replicates = Vec::from_iter(drawn.iter().map(|system| &system.replicates));
        paired_tests(&replicates, pairs, self.level)
    }

    /// Draws `size` units, or as many as there are, and stores each statistic's interval. Gives the replicates.
    ///
    /// There is a system for each metric, for one input after another.
    pub fn emit(
        &self,
        run: &Run,
        systems: &[Vec<RunRecord>],
        statistics: &[Statistic],
        size: Option<usize>,
    ) -> Result<Vec<Resampled>> {
        let (units, unit) = (statistics[0].units.len(), self.unit.name());
        let size = size.unwrap_or(units);
        let drawn = self.draw(run, systems, statistics, size)?;
        let metrics = self.metrics();
        for (at, system) in drawn.iter().enumerate() {
            let interval = system.interval(self.level);
            if interval.low == interval.high {
                let which = match metrics.len() {
                    1 => String::new(),
                    count => format!(" of {}", metrics[at % count]),
                };
                run.remark(format!( "the interval{which} has no width, since the replicates' scores are all but equal. That is no certainty: \
                     resampling cannot show a kind of mistake that these {units} {unit}s lack"
                ));
            } else if interval.at_extreme {
                run.remark("the interval ends at the most extreme replicates; ask for more --reps");
            }
            run.emit(IntervalRow {
                input: at / metrics.len(),
                metric: metrics[at % metrics.len()].to_string(),
                estimate: system.estimate(),
                low: interval.low,
                high: interval.high,
                level: self.level,
                reps: self.reps,
                size,
                unit: unit.to_string(),
            });
        }
        Ok(drawn)
    }
}
pub fn intervals(lab: &Lab, run: &RunRecord) -> Result<Table> {
    let columns = [
        "of_run", "metric", "estimate", "low", "high", "level", "reps", "size", "unit",
    ];
    let inputs = seeded_runs_of_each(lab, &lab.store.inputs(run.id)?)?;
    let title = match inputs.iter().any(|runs| runs.len() > 1) {
        true => "Intervals; a sweep's is of its mean, and covers its seeds too",
        false => "Bootstrap percentile intervals",
    };
    let mut table = Table::new("intervals", title, &columns);
    let (asked, mut all) = (metric_of(lab, run)?, Interval::all_of(lab, run)?);
    all.sort_by_key(|(interval, _)| asked.split(',').position(|name| name == interval.metric));
    for (
        Interval {
            of_run,
            estimate,
            low,
            high,
            ..
        },
        how,
    ) in all
    {
        let level = Cell::Amount(how.level);
        let [estimate, low, high] =
            [estimate, low, high].map(|value| Cell::of_metric(&how.metric, value));
        table.rows.push(row![
            of_run, how.metric, estimate, low, high, level, how.reps, how.size, how.unit
        ]);
    }
    Ok(table)
}
