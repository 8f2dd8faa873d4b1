//! `explain`: the Shapley values of a stored model's predictions.

pub mod contributions;
pub mod figures;
mod page;
pub mod spec;
mod subject;

use clap::Args;

use crate::engine::{Spec, limits};
use crate::error::Result;
use crate::ops::answers::Recorded;
use crate::ops::flags::{ArgExt, RunName, within, within_or_all};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::ScoredSplit;
use spec::Explain;
use subject::Subject;

const DEFAULT_BACKGROUND: usize = 100;
const DEFAULT_PERMUTATIONS: usize = 1;
const DEFAULT_TOP: usize = 200;
/// The rows times the features that are explained by default, within the two bounds on the rows.
const DEFAULT_CELLS: usize = 10_000;
const FEWEST_ROWS: usize = 100;
const MOST_ROWS: usize = 1000;

/// Say how far each feature moves a model's predictions, and which way, by Shapley values
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  explain last --row 3")]
#[non_exhaustive]
pub struct ExplainRequest {
    /// A fit or select run, an apply run on a table, or an explanation of one
    pub run: RunName,
    /// The rows whose predictions are explained; cv is for the run of one outer fold
    #[arg(long, ignore_case = true, usual("test, else dev, else train"))]
    pub split: Option<ScoredSplit>,
    /// Explain only this row, counted from 1 within its split
    #[arg(long, value_name = "N", value_parser = within(limits::TOP), conflicts_with = "rows")]
    pub row: Option<usize>,
    /// The most rows to explain; of more, a sample is drawn
    #[arg(long, value_name = "N|all", value_parser = most_rows)]
    #[arg(usual(format!("{MOST_ROWS}, and down to {FEWEST_ROWS} for many features")))]
    pub rows: Option<usize>,
    /// How many training rows stand for all, and lend their values to absent features
    #[arg(long, value_name = "N", value_parser = within(limits::BACKGROUND), usual(DEFAULT_BACKGROUND))]
    pub background: Option<usize>,
    /// The orders of the features that are tried with each background row
    #[arg(long, value_name = "N", value_parser = within(limits::SHUFFLES), usual(DEFAULT_PERMUTATIONS))]
    pub permutations: Option<usize>,
    /// The most features that are explained singly; the others count as one
    #[arg(long, value_name = "N", value_parser = within(limits::EXPLAINED_FEATURES), usual(DEFAULT_TOP))]
    pub top: Option<usize>,
}

requires!(ExplainRequest { run: RunName });

fn most_rows(text: &str) -> Result<usize, String> {
    Ok(within_or_all(limits::TOP)(text)?.unwrap_or(limits::TOP.high))
}

impl Operation for ExplainRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        let mut run = workspace.finished(&self.run)?;
        // So that `explain last --row 3` can follow `explain last`.
        if let Some(earlier) = Spec::of(&run)?.get::<Explain>() {
            run = workspace.lab.record(&earlier.of)?;
        }
        workspace.lab.audited_ancestry(&run)?;
        let subject = Subject::of(&workspace.lab, &run, self.split)?;
        let usual_rows = (DEFAULT_CELLS / subject.used.len().max(1)).clamp(FEWEST_ROWS, MOST_ROWS);
        let most_rows = self.rows.unwrap_or(usual_rows).min(subject.rows.len());
        workspace.launch_one(Explain {
            of: (&run).into(),
            split: subject.split,
            row: self.row,
            rows: self.row.is_none().then_some(most_rows),
            background: self.background.unwrap_or(DEFAULT_BACKGROUND),
            permutations: self.permutations.unwrap_or(DEFAULT_PERMUTATIONS),
            top: self.top.unwrap_or(DEFAULT_TOP),
        })
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}
