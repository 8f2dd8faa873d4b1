//! What a command has to work with.

use super::globals::Globals;
use crate::error::Result;
use crate::experiment::Lab;
use crate::report::format::Style;
use crate::report::{Page, views};
use crate::workspace::{Recorded, Workspace};

pub struct Context<'a> {
    pub workspace: &'a Workspace,
    pub globals: &'a Globals,
    pub style: Style,
}

impl Context<'_> {
    /// What pages and figures read stored results through.
    pub fn lab(&self) -> &Lab {
        self.workspace.lab()
    }

    pub fn run_ids(&self, references: &[String]) -> Result<Vec<i64>> {
        references
            .iter()
            .map(|run| self.workspace.find_run(run))
            .collect()
    }

    /// The page of a run that has just been made.
    pub fn page(&self, recorded: Recorded) -> Result<Page> {
        let mut page = views::of_run(self.lab(), &recorded.run)?;
        page.warn(recorded.notes);
        Ok(page)
    }
}
