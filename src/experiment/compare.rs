//! `compare`: paired differences between runs that were scored on the same data.

use serde::{Deserialize, Serialize};

use super::bootstrap::Resampling;
use super::evidence::Evidence;
use super::{Experiment, Lab, Run, RunRef};
use crate::error::{Error, Result};
use crate::stats::bootstrap::{Statistic, holm, p_value, percentile_interval};
use crate::store::row;
use crate::store::tables::DIFFERENCES;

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
    fn positional(&self) -> &'static [&'static str] {
        &["runs"]
    }

    fn check(&self, lab: &Lab) -> Result<()> {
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
        for (at, corrected) in holm(&p_values).into_iter().enumerate() {
            let ((first, second), interval, metric) =
                (pairs[at], &intervals[at], &self.resampling.metric);
            let difference = statistics[second].estimate() - statistics[first].estimate();
            run.emit(
                DIFFERENCES,
                row![
                    first,
                    second,
                    metric,
                    difference,
                    interval.low,
                    interval.high,
                    p_values[at],
                    corrected
                ],
            );
        }
        Ok(())
    }
}
