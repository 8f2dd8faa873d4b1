//! `runs`: the list of runs.

mod descriptions;
pub mod moment;
mod page;

use clap::Args;
use clap::builder::PossibleValuesParser;

use crate::engine::Lab;
use crate::error::Result;
use crate::learn::LEARNERS;
use crate::ops::flags::{ArgExt, Names, RunName, name_of, names};
use crate::ops::operation::{Context, Operation};
use crate::ops::pages::labels::method;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::select::Strategy;
use crate::stats::Metric;
use crate::store::{Estimate, ListedRun, RunFilter, RunOrder, Status};
use moment::Moment;

const RUNS_IN_A_TERMINAL: usize = 20;

/// List runs, newest first, with a sweep's or study's children folded
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  runs --dataset pairs --kind select --sort metric")]
pub struct RunsRequest {
    /// Only runs on this dataset or corpus
    #[arg(long, value_name = "DATASET|CORPUS")]
    pub dataset: Option<String>,
    /// Only this command's runs, children too
    #[arg(long)]
    pub kind: Option<String>,
    /// Only runs of this learner, children too
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(LEARNERS.iter().map(|kind| kind.name)))]
    pub learner: Option<String>,
    /// Only runs of this search, children too
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    pub search: Option<Strategy>,
    /// Only runs that have all these tags, children too.
    #[arg(skip)]
    pub tags: Names,
    /// Only runs that have all these tags, children too
    #[arg(long = "tag", value_name = "TAG", value_parser = names)]
    typed_tags: Vec<Names>,
    /// Only runs in this state
    #[arg(long, ignore_case = true)]
    pub status: Option<Status>,
    /// The metric to show, sort and filter by
    #[arg(long, usual("f1, conll_f or rmse"))]
    pub metric: Option<String>,
    /// Only runs whose metric is at least this good, children too
    #[arg(long, value_name = "X")]
    pub at_least: Option<f64>,
    /// Only runs from this day on (UTC), or of this age at most: 2026-03-01, `yesterday`, 2h, 3d
    #[arg(long, value_name = "DATE")]
    pub since: Option<Moment>,
    /// Only runs up to this day, or of this age at least
    #[arg(long, value_name = "DATE")]
    pub until: Option<Moment>,
    /// Only runs whose note holds this text, children too
    #[arg(long, value_name = "TEXT")]
    pub note: Option<String>,
    /// Only the children of this run
    #[arg(long, value_name = "RUN")]
    pub parent: Option<RunName>,
    /// Unfold children
    #[arg(long)]
    pub all: bool,
    /// By `metric`, children are unfolded
    #[arg(long, ignore_case = true, default_value_t, value_enum)]
    pub sort: RunOrder,
    /// The most runs that are listed. The default is all.
    #[arg(skip)]
    pub limit: Option<usize>,
}

/// One run of a list.
#[derive(Debug, Clone)]
pub struct RunSummary {
    /// Its id.
    pub id: i64,
    /// The command that made it, such as `fit`.
    pub kind: String,
    /// What it did, in a few words, such as `knn, greedy`.
    pub method: String,
    /// Whether it has finished.
    pub status: Status,
    /// The metric that the list is by, with the run's estimate of it.
    pub estimate: Option<Estimate>,
    /// Its name, without the `@`.
    pub name: Option<String>,
    /// Its tags.
    pub tags: Vec<String>,
    listed: ListedRun,
}

impl RunSummary {
    fn of(lab: &Lab, listed: ListedRun) -> Result<Self> {
        let (run, score) = (&listed.run, listed.metric.clone().zip(listed.score));
        Ok(Self {
            id: run.id,
            kind: run.kind.clone(),
            method: method(lab, run)?,
            status: run.status,
            estimate: score
                .zip(listed.basis)
                .map(|((metric, value), basis)| Estimate {
                    metric,
                    value,
                    basis,
                }),
            name: lab.store.name_of(run.id)?,
            tags: lab.store.tags_of(run.id)?,
            listed,
        })
    }
}

impl Operation for RunsRequest {
    type Answer = Vec<RunSummary>;

    fn adapt(&mut self, context: &Context) {
        let shown = context.row_limit.map(|rows| {
            if context.is_limit_given {
                rows
            } else {
                RUNS_IN_A_TERMINAL
            }
        });
        // One more shows whether there are more.
        self.limit = shown.map(|rows| rows.saturating_add(1));
    }

    fn perform(&self, workspace: &Workspace) -> Result<Self::Answer> {
        let tags = [self.tags.clone(), self.typed_tags.concat()].concat();
        // Children are unfolded if the filter looks for what only they may have.
        let looks_inside = self.kind.is_some()
            || self.at_least.is_some()
            || self.note.is_some()
            || self.learner.is_some()
            || self.search.is_some()
            || !tags.is_empty()
            || self.sort == RunOrder::Metric;
        let parent = self.parent.as_ref().map(|run| workspace.run(run));
        let listed = workspace.store().list_runs(&RunFilter {
            dataset: self.dataset.clone(),
            kind: self.kind.clone(),
            status: self.status,
            metric: self.metric.as_deref().map(Metric::stored_name),
            at_least: self.at_least,
            since: self.since.clone().map(|since| since.0),
            until: self.until.clone().map(|until| until.0),
            note: self.note.clone(),
            learner: self.learner.clone(),
            search: self.search.as_ref().map(name_of),
            tags,
            parent: parent.transpose()?.map(|parent| parent.id),
            with_children: self.all || looks_inside,
            order: self.sort,
            limit: self.limit,
        })?;
        listed
            .into_iter()
            .map(|run| RunSummary::of(&workspace.lab, run))
            .collect()
    }

    fn page(&self, mut runs: Self::Answer, context: &Context) -> Result<Page> {
        let is_cut = Some(runs.len()) == self.limit;
        runs.truncate(runs.len() - usize::from(is_cut));
        let is_ranked = self.sort == RunOrder::Metric;
        let are_compared = self.metric.is_some() || self.at_least.is_some() || is_ranked;
        let mut page = match context.style.is_for_programs() {
            true => Page::list(page::in_full(&runs)),
            false => page::in_brief(context, &runs, are_compared, is_ranked)?,
        };
        if is_cut {
            let rows = runs.len();
            page.warnings.push(format!(
                "only the first {rows} runs are shown; add a filter, or --limit 0 for all"
            ));
        }
        Ok(page)
    }
}
