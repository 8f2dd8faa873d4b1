//! `compare`: paired differences between runs that were scored on the same data.

use serde::{Deserialize, Serialize};

use super::bootstrap::Resampling;
use super::command_line::CommandLine;
use super::evidence::Evidence;
use super::{Experiment, Lab, Run, RunRef, limits};
use crate::error::{Error, Result};
use crate::stats::bootstrap::{Statistic, holm, p_value, percentile_interval};
use crate::store::tables::DifferenceRow;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Compare {
    pub runs: Vec<RunRef>,
    #[serde(flatten)]
    pub resampling: Resampling,
}

impl Compare {
    fn statistics(&self, lab: &Lab) -> Result<Vec<Statistic>> {
        let Resampling {
            metric,
            split,
            unit,
            ..
        } = &self.resampling;
        let runs = self
            .runs
            .iter()
            .map(|run| lab.record(run))
            .collect::<Result<Vec<_>>>()?;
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
}

impl Experiment for Compare {
    fn describe(&self, line: &mut CommandLine) {
        line.run_operands("runs", &self.runs);
        self.resampling.describe(line);
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        let limits::Limit { low, high } = limits::COMPARED_RUNS;
        if !limits::COMPARED_RUNS.allows(self.runs.len()) {
            return Err(Error::usage(format!("compare takes {low} to {high} runs")));
        }
        self.resampling.check_limits()?;
        self.statistics(lab).map(drop)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let statistics = self.statistics(run.lab)?;
        let drawn = self.resampling.emit(run, &statistics, None)?;
        let pairs: Vec<(usize, usize)> = (0..drawn.len())
            .flat_map(|a| (a + 1..drawn.len()).map(move |b| (a, b)))
            .collect();
        let test = |&(first, second): &(usize, usize)| {
            let differences: Vec<f64> = drawn[second]
                .iter()
                .zip(&drawn[first])
                .map(|(b, a)| b - a)
                .collect();
            (
                percentile_interval(&differences, self.resampling.level),
                p_value(&differences),
            )
        };
        let (intervals, p_values): (Vec<_>, Vec<f64>) = pairs.iter().map(test).unzip();
        for (at, p_holm) in holm(&p_values).into_iter().enumerate() {
            let (first, second) = pairs[at];
            run.emit(DifferenceRow {
                first,
                second,
                metric: self.resampling.metric.clone(),
                difference: statistics[second].estimate() - statistics[first].estimate(),
                low: intervals[at].low,
                high: intervals[at].high,
                p: p_values[at],
                p_holm,
            });
        }
        Ok(())
    }
}
