//! `compare`: paired differences between runs that were scored on the same data.

pub mod disagreements;
mod page;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::resampling::{Resampling, ResamplingRequest, check_same_matching};
use super::seeds::seeded_runs_of_each;
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, RunRef, Scores, limits};
use crate::error::{Error, Result};
use crate::ops::answers::{Difference, Recorded};
use crate::ops::flags::RunName;
use crate::ops::operation::{Context, Operation};
use crate::ops::pages::figures::Figures;
use crate::ops::workspace::Workspace;
use crate::render::charts::Figure;
use crate::render::charts::rows::{ChartRow, Marks};
use crate::render::{Page, percent};
use crate::stats::bootstrap::Statistic;
use crate::store::tables::DifferenceRow;
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

/// Show what differs between runs, with paired bootstrap intervals and p-values
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "A sweep over seeds counts as one system, and its interval covers the seeds too.\n\nExample:\n  compare last~1 last"
)]
#[non_exhaustive]
pub struct CompareRequest {
    /// The ids of two or more runs.
    #[arg(skip)]
    pub runs: Vec<i64>,
    #[arg(id = "runs", value_name = "RUN", num_args = limits::COMPARED_RUNS.low..=limits::COMPARED_RUNS.high, required = true)]
    typed_runs: Vec<RunName>,
    /// How they are resampled.
    #[command(flatten)]
    pub resampling: ResamplingRequest,
}

impl CompareRequest {
    /// With every default.
    pub fn new(runs: impl IntoIterator<Item = i64>) -> Self {
        let runs = runs.into_iter().collect();
        Self {
            runs,
            ..Self::default()
        }
    }
}

impl Operation for CompareRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        let ids = [workspace.ids(&self.typed_runs)?, self.runs.clone()].concat();
        let runs: Vec<RunRecord> = ids
            .into_iter()
            .map(|run| workspace.finished(run))
            .collect::<Result<_>>()?;
        check_same_matching(&seeded_runs_of_each(&workspace.lab, &runs)?.concat())?;
        let resampling = self.resampling.resampling(workspace, &runs)?;
        workspace.launch_one(Compare {
            runs: runs.iter().map(Into::into).collect(),
            resampling,
        })
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Compare {
    pub runs: Vec<RunRef>,
    #[serde(flatten)]
    pub resampling: Resampling,
}

impl Compare {
    /// The runs of each system's seeds, and then all their statistics in turn.
    fn statistics(&self, lab: &Lab) -> Result<(Vec<Vec<RunRecord>>, Vec<Statistic>)> {
        let runs = self.runs.iter().map(|run| lab.record(run));
        let systems = seeded_runs_of_each(lab, &runs.collect::<Result<Vec<_>>>()?)?;
        let statistics = self.resampling.paired(lab, &systems.concat())?;
        Ok((systems, statistics))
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

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::new()
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::OfInputs(self.resampling.split)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let (systems, statistics) = self.statistics(run.lab)?;
        let drawn = self.resampling.emit(run, &systems, &statistics, None)?;
        let pairs: Vec<(usize, usize)> = (0..drawn.len())
            .flat_map(|a| (a + 1..drawn.len()).map(move |b| (a, b)))
            .collect();
        let tests = self.resampling.test(run, &drawn, &pairs);
        for (&(first, second), test) in pairs.iter().zip(tests) {
            run.emit(DifferenceRow {
                first,
                second,
                metric: self.resampling.metric.clone(),
                difference: drawn[second].estimate() - drawn[first].estimate(),
                low: test.low,
                high: test.high,
                p: test.p,
                p_holm: test.p_holm,
            });
        }
        Ok(())
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        page::add(page, lab, run, self)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        let mut figures = Figures::of(lab, run, caption);
        let labels = figures.add_intervals(self.resampling.level)?;
        let label = |run: i64| {
            labels
                .iter()
                .find(|(id, _)| *id == run)
                .map_or("", |(_, label)| label)
        };
        let row = |pair: Difference| {
            let label = format!("{} − {}", label(pair.runs.1), label(pair.runs.0));
            ChartRow::new(label, pair.difference).between(pair.low, pair.high)
        };
        let rows = Difference::all_of(lab, run)?.into_iter().map(row).collect();
        let title = format!(
            "paired differences, with {}% intervals",
            percent(self.resampling.level)
        );
        figures.add_chart(
            "differences",
            &title,
            &figures.metric()?,
            Marks::Differences,
            rows,
        );
        Ok(figures.list)
    }
}
