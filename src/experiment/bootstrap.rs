//! `bootstrap`: an interval for a run's score.

use serde::{Deserialize, Serialize};

use super::command_line::CommandLine;
use super::evidence::{Evidence, Unit};
use super::outcomes::CROSS_VALIDATED;
use super::{Experiment, Lab, Run, RunRef, limits};
use crate::error::{Error, Result};
use crate::stats::bootstrap::{
    PairedTest, Statistic, paired_tests, percentile_interval, replicates,
};
use crate::store::RunRecord;
use crate::store::tables::{IntervalRow, ReplicateRow};

pub const USUAL_REPS: usize = 10_000;
pub const USUAL_LEVEL: f64 = 0.95;
const FEW_UNITS: usize = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Resampling {
    pub metric: String,
    pub split: String,
    pub unit: Unit,
    pub reps: usize,
    pub level: f64,
}

impl Resampling {
    /// The defaults for a run: its main metric, by its largest unit.
    pub fn usual(lab: &Lab, run: &RunRecord, split: &str) -> Result<Self> {
        let evidence = Evidence::of(lab, run, split)?;
        let metric = evidence.main_metric().to_string();
        Ok(Self {
            metric,
            split: split.to_string(),
            unit: evidence.largest_unit(),
            reps: USUAL_REPS,
            level: USUAL_LEVEL,
        })
    }

    pub(super) fn describe(&self, line: &mut CommandLine) {
        line.value("metric", &self.metric);
        line.value("split", &self.split);
        line.value("unit", &self.unit);
        line.value("reps", &self.reps);
        line.value("level", &self.level);
        if self.split == CROSS_VALIDATED {
            line.revisions.add_latest("areas");
        }
    }

    pub(super) fn check_limits(&self) -> Result<()> {
        limits::REPS.check("reps", self.reps)?;
        limits::LEVEL.check("level", self.level)
    }

    /// Each run's score, over the same units. Fails unless all were scored on the same data.
    pub fn paired(&self, lab: &Lab, runs: &[RunRecord]) -> Result<Vec<Statistic>> {
        let Self {
            metric,
            split,
            unit,
            ..
        } = self;
        let evidence = runs
            .iter()
            .map(|run| Evidence::of(lab, run, split))
            .collect::<Result<Vec<_>>>()?;
        for (run, other) in runs.iter().zip(&evidence).skip(1) {
            if let Some(reason) = evidence[0].mismatch(other) {
                return Err(Error::failed(format!(
                    "runs {} and {} cannot be paired, since their {split} data differ: {reason}. \
                     Score both on the same data (see --test-on), or `bootstrap` each alone",
                    runs[0].id, run.id
                )));
            }
        }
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

    /// Each statistic's replicates, all from the same draws of `size` units.
    pub(super) fn draw(
        &self,
        run: &Run,
        statistics: &[Statistic],
        size: usize,
    ) -> Result<Vec<Vec<f64>>> {
        let (units, unit) = (statistics[0].units.len(), self.unit.name());
        if units < FEW_UNITS {
            run.remark(format!(
                "there are only {units} {unit}s to resample, too few for an interval to be trusted"
            ));
        }
        run.announce("resampling");
        replicates(statistics, self.reps, size, run.seed)
    }

    /// For each pair of places in `drawn`, a test of the second less the first.
    pub(super) fn test(
        &self,
        run: &Run,
        drawn: &[Vec<f64>],
        pairs: &[(usize, usize)],
    ) -> Vec<PairedTest> {
        // The least p is 2 / (reps + 1), which Holm's correction multiplies by the tests.
        let (tests, needed) = (pairs.len(), 40 * pairs.len());
        if self.reps < needed {
            run.remark(format!(
                "no p can fall below 0.05 after Holm's correction for {tests} test(s); that takes --reps {needed}"
            ));
        }
        paired_tests(drawn, pairs, self.level)
    }

    /// Draws `size` units, or as many as there are, and stores each statistic's interval. Gives the replicates.
    pub(super) fn emit(
        &self,
        run: &Run,
        statistics: &[Statistic],
        size: Option<usize>,
    ) -> Result<Vec<Vec<f64>>> {
        let (units, unit) = (statistics[0].units.len(), self.unit.name());
        let size = size.unwrap_or(units);
        let drawn = self.draw(run, statistics, size)?;
        for (input, (statistic, values)) in statistics.iter().zip(&drawn).enumerate() {
            let interval = percentile_interval(values, self.level);
            if interval.low == interval.high {
                run.remark(format!(
                    "the interval has no width, since the replicates' scores are all but equal. That is no certainty: \
                     resampling cannot show a kind of mistake that these {units} {unit}s lack"
                ));
            } else if interval.at_extreme {
                run.remark("the interval ends at the most extreme replicates; ask for more --reps");
            }
            run.emit(IntervalRow {
                input,
                metric: self.metric.clone(),
                estimate: statistic.estimate(),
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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Bootstrap {
    pub of: RunRef,
    #[serde(flatten)]
    pub resampling: Resampling,
    pub size: Option<usize>,
}

impl Bootstrap {
    fn statistic(&self, lab: &Lab) -> Result<Statistic> {
        let Resampling {
            metric,
            split,
            unit,
            ..
        } = &self.resampling;
        Evidence::of(lab, &lab.record(&self.of)?, split)?.statistic(metric, *unit)
    }
}

impl Experiment for Bootstrap {
    fn describe(&self, line: &mut CommandLine) {
        line.run_operands("of", std::slice::from_ref(&self.of));
        self.resampling.describe(line);
        line.value("size", &self.size);
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        self.resampling.check_limits()?;
        limits::SAMPLE_SIZE.check("size", self.size)?;
        self.statistic(lab).map(drop)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let drawn = self
            .resampling
            .emit(run, &[self.statistic(run.lab)?], self.size)?;
        for (rep, &value) in (1..).zip(&drawn[0]) {
            run.emit(ReplicateRow { rep, value });
        }
        Ok(())
    }
}
