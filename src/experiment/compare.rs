//! `compare`: paired differences between runs that were scored on the same data.

use serde::{Deserialize, Serialize};

use super::bootstrap::Resampling;
use super::command_line::CommandLine;
use super::{Experiment, Lab, Run, RunRef, limits};
use crate::error::{Error, Result};
use crate::stats::bootstrap::Statistic;
use crate::store::tables::DifferenceRow;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Compare {
    pub runs: Vec<RunRef>,
    #[serde(flatten)]
    pub resampling: Resampling,
}

impl Compare {
    fn statistics(&self, lab: &Lab) -> Result<Vec<Statistic>> {
        let runs = self.runs.iter().map(|run| lab.record(run));
        self.resampling
            .paired(lab, &runs.collect::<Result<Vec<_>>>()?)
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
        let tests = self.resampling.test(run, &drawn, &pairs);
        for (&(first, second), test) in pairs.iter().zip(tests) {
            run.emit(DifferenceRow {
                first,
                second,
                metric: self.resampling.metric.clone(),
                difference: statistics[second].estimate() - statistics[first].estimate(),
                low: test.low,
                high: test.high,
                p: test.p,
                p_holm: test.p_holm,
            });
        }
        Ok(())
    }
}
