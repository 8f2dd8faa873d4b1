//! `show`, `steps`, `model` and `predictions`.

use clap::Args;

use super::statistics::held_out_split;
use crate::cli::arguments::{Names, names};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::experiment::derive::rows_where;
use crate::experiment::outcomes::{Outcomes, SPLITS};
use crate::report::views::predictions::{COLUMNS, CONTEXT, Listing};
use crate::report::{Cell, Page, Table, views};
use crate::store::RunRecord;
use crate::store::tables::{PARAMS, STEPS};

/// Show a run's results and the command that made it
#[derive(Args)]
#[command(after_help = "Example:\n  show last --table 3 --format latex --percent")]
pub struct Show {
    run: String,
    /// Print one table: a study's by its number in the paper, any by its name or place
    #[arg(long, value_name = "N|NAME")]
    table: Option<String>,
    /// Break the score down by a column, or by genre or document
    #[arg(long, value_name = "COLUMN", conflicts_with = "table")]
    by: Option<String>,
    /// The split to break down [default: test, else cv, else dev]
    #[arg(long, value_parser = SPLITS, requires = "by")]
    split: Option<String>,
}

impl Show {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let run = context.store().find_run(&self.run)?;
        if let Some(by) = &self.by {
            let split = self
                .split
                .clone()
                .map_or_else(|| held_out_split(context, &run), Ok)?;
            return Ok(Page::list(views::breakdown(
                &context.lab,
                &run,
                &split,
                by,
            )?));
        }
        let mut page = views::of_run(&context.lab, &run)?;
        if let Some(table) = &self.table {
            return page.only(table);
        }
        if context.style.format == crate::report::format::Format::Json {
            page.table(Table::of(
                "params",
                "",
                context.store().rows(run.id, PARAMS)?,
            ));
        }
        let digest = run
            .digest
            .map_or(String::new(), |digest| format!(", digest {digest:.16}"));
        page.paragraph(format!(
            "UUID {}{digest}\nStarted {} by coreflab {}, as:",
            run.uuid, run.started_at, run.version
        ));
        page.listing(run.command);
        Ok(page)
    }
}

fn marked(context: &Context, run: &RunRecord, table: Table) -> Result<Page> {
    let mut page = Page::list(table);
    if views::selected_on_test(&context.lab, run)? {
        page.warnings.push(format!(
            "run {} was selected on test, so its test scores are too high",
            run.id
        ));
    }
    Ok(page)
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
        let run = context.store().find_run(&self.run)?;
        if run.kind != "select" {
            let advice = if context.store().children(run.id)?.is_empty() {
                "--kind select".to_string()
            } else {
                format!("--parent {}", run.id)
            };
            return Err(Error::failed(format!(
                "run {} ({}) is no search; find one with `runs {advice}`",
                run.id, run.kind
            )));
        }
        let mut steps = Table::of("steps", "", context.store().rows(run.id, STEPS)?)
            .with_scores(&["score", "gain"]);
        steps
            .rows
            .retain(|step| !self.accepted || step.last() == Some(&Cell::Integer(1)));
        marked(context, &run, steps)
    }
}

/// Print a run's tree, rules or summary
#[derive(Args)]
#[command(after_help = "Example:\n  model last")]
pub struct Model {
    run: String,
}

impl Model {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        views::model(
            &context.lab,
            &context.store().find_run(&self.run)?,
            &context.style,
        )
    }
}

/// List a run's predictions in file order; extracted pairs are shown in context
#[derive(Args)]
#[command(
    after_help = "Example:\n  predictions last --errors --where \"genre = 'news' AND score > 0.8\""
)]
pub struct Predictions {
    run: String,
    /// [default: test, else cv, dev or train]
    #[arg(long, value_parser = SPLITS)]
    split: Option<String>,
    /// Only the mistakes
    #[arg(long)]
    errors: bool,
    /// SQL over gold, predicted, score and any column of the dataset
    #[arg(long = "where", value_name = "EXPRESSION", allow_hyphen_values = true)]
    condition: Option<String>,
    /// Further columns of the dataset to show
    #[arg(long, value_name = "COLUMNS")]
    columns: Option<Names>,
}

impl Predictions {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let run = context.finished_run(&self.run)?;
        let filter = (self.errors, self.condition.as_deref());
        if let Some(page) = super::corpus::predictions(
            context,
            &run,
            self.split.as_deref(),
            filter,
            &names(&self.columns),
        )? {
            return Ok(page);
        }
        let (_, outcomes) = Outcomes::find(&context.lab, &run, self.split.as_deref())?;
        let listing = Listing::new(&context.lab, outcomes)?;
        let mut shown: Vec<u32> = match &self.condition {
            Some(condition) => rows_where(
                condition,
                &listing.as_columns().iter().collect::<Vec<_>>(),
                listing.rows.len(),
            )?,
            None => (0..listing.rows.len() as u32).collect(),
        };
        shown.retain(|&at| !self.errors || listing.is_error(at as usize));
        let mut extra = names(&self.columns)
            .iter()
            .map(|name| listing.data.column(name))
            .collect::<Result<Vec<_>>>()?;
        let in_context: Vec<_> = CONTEXT
            .iter()
            .filter_map(|name| listing.data.column(name).ok())
            .collect();
        // On a terminal the context needs the room more than the ids do.
        let is_crowded = !in_context.is_empty() && !context.style.is_for_programs();
        extra.extend(in_context);
        let own: Vec<usize> = (0..COLUMNS.len())
            .filter(|&at| listing.has(at) && !(is_crowded && COLUMNS[at] == "group"))
            .collect();
        let columns: Vec<&str> = own
            .iter()
            .map(|&at| COLUMNS[at])
            .chain(extra.iter().map(|column| column.name.as_str()))
            .collect();
        let rows = shown.iter().map(|&at| {
            let own = own
                .iter()
                .map(|&column| listing.value(at as usize, column).into());
            own.chain(
                extra
                    .iter()
                    .map(|column| column.cell(listing.rows[at as usize] as usize).into()),
            )
            .collect()
        });
        marked(
            context,
            &run,
            Table::new("predictions", "", &columns)
                .with_rows(rows)
                .with_scores(&["score"]),
        )
    }
}
