//! `show`, `steps` and `model`.

use clap::Args;

use crate::cli::context::Context;
use crate::error::Result;
use crate::experiment::outcomes::SPLITS;
use crate::report::Page;
use crate::report::format::Format;
use crate::report::{Table, views};

/// Show a run's results and the command that made it
#[derive(Args)]
#[command(after_help = "Example:\n  show last --table 3 --format latex --percent")]
pub struct Show {
    run: String,
    /// Print one table: a study's by its number in the paper, any by its name or place
    #[arg(long, value_name = "N|NAME")]
    table: Option<String>,
    /// Break the score down by a column, or by genre, document or corpus
    #[arg(long, value_name = "COLUMN", conflicts_with = "table")]
    by: Option<String>,
    /// The split to break down [default: test, else cv, else dev]
    #[arg(long, value_parser = SPLITS, requires = "by")]
    split: Option<String>,
}

impl Show {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (lab, run) = (context.lab(), context.workspace.run(&self.run)?);
        if let Some(by) = &self.by {
            let split = context
                .workspace
                .held_out_split(&run, self.split.as_deref())?;
            return Ok(Page::list(views::breakdown(lab, &run, &split, by)?));
        }
        let mut page = views::of_run(lab, &run)?;
        if let Some(table) = &self.table {
            return page.seen_by(context.style.audience()).only(table);
        }
        if context.style.format == Format::Json {
            page.table(views::params(lab, &run)?);
        }
        views::add_provenance(&mut page, &run)?;
        Ok(page)
    }
}

/// List every candidate that a search tried
#[derive(Args)]
#[command(after_help = "Example:\n  steps last --accepted")]
pub struct Steps {
    run: String,
    /// Only the steps that were taken
    #[arg(long)]
    accepted: bool,
}

impl Steps {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let run = context.workspace.run(&self.run)?;
        let steps = Table::of_stored("steps", "", context.workspace.steps(&run, self.accepted)?);
        let steps =
            steps.with_values_of(&views::metric_of(context.lab(), &run)?, &["score", "gain"]);
        views::marked_list(context.lab(), &run, steps)
    }
}

/// Print a run's tree, rules, coefficients or summary
#[derive(Args)]
#[command(after_help = "Example:\n  model last")]
pub struct Model {
    run: String,
}

impl Model {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        views::model(
            context.lab(),
            &context.workspace.run(&self.run)?,
            &context.style,
        )
    }
}
