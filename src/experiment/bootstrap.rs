//! `bootstrap`: an interval for a run's score.

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Unit};
use super::{Experiment, Lab, Run, RunRef};
use crate::error::Result;
use crate::stats::bootstrap::{Statistic, percentile_interval, replicates};
use crate::store::tables::{INTERVALS, REPLICATES};
use crate::store::{RunRecord, row};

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
            reps: 10_000,
            level: 0.95,
        })
    }

    /// Draws `size` units, or as many as there are, and stores each statistic's interval. Gives the replicates.
    pub(super) fn emit(
        &self,
        run: &Run,
        statistics: &[Statistic],
        size: Option<usize>,
    ) -> Result<Vec<Vec<f64>>> {
        let (units, unit) = (statistics[0].units.len(), self.unit.name());
        if units < FEW_UNITS {
            run.remark(format!(
                "there are only {units} {unit}s to resample, too few for an interval to be trusted"
            ));
        }
        run.progress("resampling", 0, 0);
        let size = size.unwrap_or(units);
        let drawn = replicates(statistics, self.reps, size, run.seed)?;
        for (input, (statistic, values)) in statistics.iter().zip(&drawn).enumerate() {
            let interval = percentile_interval(values, self.level);
            if interval.at_extreme {
                run.remark("the interval ends at the most extreme replicates; ask for more --reps");
            }
            let (estimate, low, high) = (statistic.estimate(), interval.low, interval.high);
            run.emit(
                INTERVALS,
                row![
                    input,
                    &self.metric,
                    estimate,
                    low,
                    high,
                    self.level,
                    self.reps,
                    size,
                    unit
                ],
            );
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
    fn positional(&self) -> &'static [&'static str] {
        &["of"]
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        self.statistic(lab).map(drop)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let drawn = self
            .resampling
            .emit(run, &[self.statistic(run.lab)?], self.size)?;
        (1usize..)
            .zip(&drawn[0])
            .for_each(|(rep, &value)| run.emit(REPLICATES, row![rep, value]));
        Ok(())
    }
}
