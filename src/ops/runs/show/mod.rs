//! `show`: a run's page, or one table of it.

mod breakdown;

use clap::Args;

use crate::engine::Job;
use crate::error::Result;
use crate::learn::python::without_pickles;
use crate::ops::compare::resampling::{USUAL_SPLIT, held_out_split};
use crate::ops::flags::{ArgExt, RunName};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::{page_in, page_of_run, params};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::render::format::Format;
use crate::store::{Rows, RunRecord, ScoredSplit};

/// Show a run's answer or, with --all, all its results and the command that made it
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  show last --table 3 --format latex --percent")]
pub struct ShowRequest {
    /// Any run
    pub run: RunName,
    /// Print every table, and the command. Any other format than `table` always does
    #[arg(long)]
    pub all: bool,
    /// Print one table: a study's by its number in the paper, any by its name or place
    #[arg(long, value_name = "N|NAME")]
    pub table: Option<String>,
    /// Break the score down by a column, or by genre, document or corpus. A terminal gets many numbers as quartiles, unless you add --all
    #[arg(long, value_name = "COLUMN", conflicts_with = "table")]
    pub by: Option<String>,
    /// The split to break down
    #[arg(long, requires = "by", usual(USUAL_SPLIT))]
    pub split: Option<ScoredSplit>,
    /// A program gets the tables of JSON.
    #[arg(skip)]
    format: Option<Format>,
}

requires!(ShowRequest { run: RunName });

/// The tables of a run, as `show` gives them in JSON.
#[derive(Debug, Clone)]
pub struct Shown(Page);

impl Shown {
    /// Each table, with its name.
    pub fn tables(&self) -> Vec<(&str, Rows)> {
        self.0
            .tables()
            .map(|table| (table.key.as_str(), table.values()))
            .collect()
    }

    /// What a reader of them should know.
    pub fn notes(&self) -> &[String] {
        &self.0.warnings
    }
}

impl Operation for ShowRequest {
    type Answer = Shown;

    fn adapt(&mut self, context: &Context) {
        self.format = Some(context.style.format);
    }

    fn perform(&self, workspace: &Workspace) -> Result<Shown> {
        let (lab, run) = (&workspace.lab, workspace.run(&self.run)?);
        let format = self.format.unwrap_or(Format::Json);
        let is_short = format == Format::Table && !self.all;
        if let Some(by) = &self.by {
            let split = held_out_split(workspace, &run, self.split)?;
            let table = breakdown::breakdown(lab, &run, split, by, is_short)?;
            return Ok(Shown(Page::list(table)));
        }
        if is_short && self.table.is_none() {
            return page_in(format, lab, &run).map(Shown);
        }
        let mut page = page_of_run(lab, &run)?.seen_by(format.audience());
        if let Some(table) = &self.table {
            return page.only(table).map(Shown);
        }
        if format == Format::Json {
            page.table(params(lab, &run)?);
        }
        add_provenance(&mut page, &run)?;
        Ok(Shown(page))
    }

    fn page(&self, Shown(page): Shown, _: &Context) -> Result<Page> {
        Ok(page)
    }
}

/// Adds when, by what and with which command the run was made.
fn add_provenance(page: &mut Page, run: &RunRecord) -> Result<()> {
    let digest = run
        .digest
        .as_ref()
        .map_or(String::new(), |digest| format!(", digest {digest:.16}"));
    page.paragraph(format!(
        "UUID {}{digest}\nStarted {} by coreflab {}, as:",
        run.uuid, run.started_at, run.version
    ));
    page.listing(without_pickles(&Job::of(run)?.command_line().command()));
    Ok(())
}
