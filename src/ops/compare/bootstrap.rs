//! `bootstrap`: an interval for a run's score.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::resampling::{Resampling, ResamplingRequest, intervals};
use super::seeds::seeded_runs;
use crate::engine::results::evidence::Evidence;
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, RunRef, Scores, limits};
use crate::error::Result;
use crate::ops::answers::Recorded;
use crate::ops::flags::{ArgExt, Bound, RunName, within_or_all};
use crate::ops::operation::{Context, Operation};
use crate::ops::pages::figures::Figures;
use crate::ops::pages::labels::labels;
use crate::ops::workspace::Workspace;
use crate::render::charts::Figure;
use crate::render::charts::rows::{ChartRow, Marks};
use crate::render::{Page, heading_of, percent};
use crate::stats::Metric;
use crate::stats::bootstrap::Statistic;
use crate::store::tables::{IntervalRow, ReplicateRow};
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

/// Put an interval on a run's score
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  bootstrap last --metric auc,recall,specificity --level 0.9")]
#[non_exhaustive]
pub struct BootstrapRequest {
    /// The run's id.
    #[arg(skip)]
    pub run: i64,
    #[arg(id = "run", value_name = "RUN", required = true)]
    typed_run: Option<RunName>,
    /// How many units each replicate draws
    #[arg(long, value_name = "N|all", value_parser = within_or_all(limits::SAMPLE_SIZE), optional(), usual("all"))]
    pub size: Bound,
    /// How it is resampled.
    #[command(flatten)]
    pub resampling: ResamplingRequest,
}

impl BootstrapRequest {
    /// With every default.
    pub fn new(run: i64) -> Self {
        Self {
            run,
            ..Self::default()
        }
    }
}

impl Operation for BootstrapRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        let runs = [workspace.finished(self.typed_run.clone().unwrap_or(self.run.into()))?];
        let resampling = self.resampling.resampling(workspace, &runs)?;
        workspace.launch_one(Bootstrap {
            of: (&runs[0]).into(),
            resampling,
            size: self.size,
        })
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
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
    /// For each metric: the runs of its seeds, and then all their statistics in turn.
    fn statistics(&self, lab: &Lab) -> Result<(Vec<Vec<RunRecord>>, Vec<Statistic>)> {
        let Resampling { split, unit, .. } = self.resampling;
        let (runs, metrics) = (
            seeded_runs(lab, &lab.record(&self.of)?)?,
            self.resampling.metrics(),
        );
        let evidence = runs.iter().map(|run| Evidence::of(lab, run, split));
        let evidence = evidence.collect::<Result<Vec<_>>>()?;
        let of_metric = |metric| {
            evidence
                .iter()
                .map(move |evidence| evidence.statistic(metric, unit))
        };
        let statistics = metrics
            .iter()
            .copied()
            .flat_map(of_metric)
            .collect::<Result<_>>()?;
        Ok((vec![runs; metrics.len()], statistics))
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
        let drawn = self
            .resampling
            .emit(run, &systems, &statistics, self.size)?;
        for (rep, &value) in (1..).zip(&drawn[0].replicates) {
            run.emit(ReplicateRow { rep, value });
        }
        Ok(())
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        page.table(intervals(lab, run)?);
        Ok(())
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        let mut figures = Figures::of(lab, run, caption);
        match &self.resampling.metrics()[..] {
            [_] => drop(figures.add_intervals(self.resampling.level)?),
            metrics => figures.add_intervals_by_metric(metrics, self.resampling.level)?,
        }
        Ok(figures.list)
    }
}

impl Figures<'_> {
    /// Errors in the label's unit get a chart of their own.
    fn add_intervals_by_metric(&mut self, metrics: &[&str], level: f64) -> Result<()> {
        let mut intervals: Vec<IntervalRow> = self.rows()?;
        intervals.sort_by_key(|interval| metrics.iter().position(|&name| name == interval.metric));
        let (errors, scores): (Vec<_>, Vec<_>) = intervals.into_iter().partition(|interval| {
            Metric::find(&interval.metric).is_some_and(Metric::has_the_labels_unit)
        });
        let row = |interval: IntervalRow| {
            ChartRow::new(heading_of(&interval.metric), interval.estimate)
                .between(interval.low, interval.high)
        };
        let title = format!("{}% bootstrap intervals", percent(level));
        for (name, axis, intervals) in [
            ("intervals", "score", scores),
            ("error-intervals", "error", errors),
        ] {
            self.add_chart(
                name,
                &title,
                axis,
                Marks::Points,
                intervals.into_iter().map(row).collect(),
            );
        }
        Ok(())
    }

    /// Gives the label of each run that was resampled.
    pub fn add_intervals(&mut self, level: f64) -> Result<Vec<(i64, String)>> {
        let inputs = self.lab.store.inputs(self.run.id)?;
        let labels = labels(self.lab, &inputs)?;
        let row = |(interval, label): (IntervalRow, &String)| {
            ChartRow::new(label, interval.estimate).between(interval.low, interval.high)
        };
        let rows = self.rows()?.into_iter().zip(&labels).map(row).collect();
        let title = format!("{}% bootstrap intervals", percent(level));
        self.add_chart("intervals", &title, &self.metric()?, Marks::Points, rows);
        Ok(inputs.iter().map(|input| input.id).zip(labels).collect())
    }
}
