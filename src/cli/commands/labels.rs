//! `name`, `tag` and `note`.

use clap::Args;

use crate::cli::arguments::{Names, all_names};
use crate::cli::context::Context;
use crate::error::Result;
use crate::report::Page;

/// Name a run: @NAME then stands for it, and tables and figures call it so
#[derive(Args)]
#[command(after_help = "Example:\n  name last baseline")]
pub struct Name {
    run: String,
    /// An empty one removes the name
    #[arg(required = true)]
    text: Vec<String>,
}

impl Name {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (run, text) = (context.workspace.find_run(&self.run)?, self.text.join(" "));
        let (name, loser) = context.workspace.set_name(run, &text)?;
        let title = match name {
            "" => format!("Run {run} has no name now."),
            _ => format!("Run {run} is now @{name}."),
        };
        let mut page = Page::titled(title).field("run", run).field("name", name);
        page.warnings
            .extend(loser.map(|loser| format!("run {loser} had that name, and has none now")));
        Ok(page)
    }
}

/// Tag a run, so that `runs --tag` finds it
#[derive(Args)]
#[command(after_help = "Example:\n  tag last paper draft")]
pub struct Tag {
    run: String,
    #[arg(value_name = "TAG", required = true)]
    tags: Vec<Names>,
    /// Take these tags off
    #[arg(long)]
    remove: bool,
}

impl Tag {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let run = context.workspace.find_run(&self.run)?;
        let tags = context
            .workspace
            .set_tags(run, &all_names(&self.tags), !self.remove)?;
        let title = match tags.is_empty() {
            true => format!("Run {run} has no tags."),
            false => format!("Run {run} has the tags {}.", tags.join(", ")),
        };
        Ok(Page::titled(title).field("run", run).field("tags", tags))
    }
}

/// Write a note on a run; `show` keeps the earlier ones
#[derive(Args)]
#[command(after_help = "Example:\n  note last \"the table in section 4\"")]
pub struct Note {
    run: String,
    /// An empty one removes all the run's notes
    #[arg(required = true)]
    text: Vec<String>,
    /// Add to the present note
    #[arg(long)]
    append: bool,
}

impl Note {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let run = context.workspace.find_run(&self.run)?;
        let (note, replaced) =
            context
                .workspace
                .set_note(run, &self.text.join(" "), self.append)?;
        let mut page = Page::titled(format!("Noted on run {run}."));
        page.warnings.extend(replaced.map(|old| match note.is_empty() {
            true => format!("its note was '{old}'"),
            false => format!("its note was '{old}', which `show {run}` keeps as an earlier one; --append adds to a note"),
        }));
        Ok(page.field("run", run).field("note", note))
    }
}
