//! `steps`: what a search tried.

use clap::Args;

use super::predictions::RunRows;
use crate::engine::Spec;
use crate::error::{Error, Result};
use crate::ops::flags::RunName;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::{marked_list, metric_of};
use crate::ops::tables::select::spec::Select;
use crate::ops::workspace::Workspace;
use crate::render::format::Format;
use crate::render::{Cell, Page, Table};
use crate::store::Rows;
use crate::store::tables::StepRow;

/// List every candidate that a search tried
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  steps last --accepted")]
#[non_exhaustive]
pub struct StepsRequest {
    /// A select run
    pub run: RunName,
    /// Only the steps that were taken
    #[arg(long)]
    pub accepted: bool,
}

requires!(StepsRequest { run: RunName });

impl Operation for StepsRequest {
    type Answer = RunRows;

    fn perform(&self, workspace: &Workspace) -> Result<RunRows> {
        let run = workspace.run(&self.run)?;
        if !Spec::of(&run)?.is::<Select>() {
            let advice = match workspace.store().children(run.id)?.is_empty() {
                true => "--kind select".to_string(),
                false => format!("--parent {}", run.id),
            };
            return Err(Error::failed(format!(
                "run {} ({}) is no search; find one with `runs {advice}`",
                run.id, run.kind
            )));
        }
        let mut steps = workspace.store().rows::<StepRow>(run.id)?;
        steps.retain(|step| step.accepted || !self.accepted);
        Ok(RunRows {
            rows: Rows::from_iter(steps),
            notes: Vec::new(),
            run,
        })
    }

    fn page(&self, steps: RunRows, context: &Context) -> Result<Page> {
        let metric = metric_of(context.lab(), &steps.run)?;
        let mut table =
            Table::of("steps", "", steps.rows).with_values_of(&metric, &["score", "gain"]);
        // The first step lists its features, and a terminal breaks lines only at spaces.
        for cell in table.rows.iter_mut().take(1).flatten() {
            if let (Cell::Text(text), Format::Table) = (cell, context.style.format) {
                *text = text.replace(',', ", ");
            }
        }
        marked_list(context.lab(), &steps.run, table)
    }
}
