//! `delete`: runs, or the name of some data.

use clap::Args;

use crate::error::{Error, Result};
use crate::ops::flags::RunName;
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::Page;

/// Delete runs with their children, unless another run needs them; ids are never used again
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  delete 7 8")]
#[non_exhaustive]
pub struct DeleteRequest {
    /// The runs
    #[arg(value_name = "RUN", required_unless_present = "data")]
    pub runs: Vec<RunName>,
    /// Drop a dataset's or corpus's name; its runs still reproduce
    #[arg(long, value_name = "DATASET|CORPUS", conflicts_with = "runs")]
    pub data: Option<String>,
}

impl Operation for DeleteRequest {
    /// How many runs that was, with their children.
    type Answer = usize;

    fn perform(&self, workspace: &Workspace) -> Result<usize> {
        match (&self.data, self.runs.is_empty()) {
            (Some(name), true) => workspace.store().forget(name).map(|()| 0),
            (None, false) => workspace.store().delete_runs(&workspace.ids(&self.runs)?),
            _ => Err(Error::usage("give either runs or --data")),
        }
    }

    fn page(&self, deleted: usize, _: &Context) -> Result<Page> {
        const ADVICE: &str = "`compact` gives the space back.";
        Ok(match &self.data {
            Some(name) => {
                Page::titled(format!("Dropped '{name}'. {ADVICE}")).field("dropped", name)
            }
            None => {
                Page::titled(format!("Runs deleted: {deleted}. {ADVICE}")).field("deleted", deleted)
            }
        })
    }
}
