//! `resume`: the rest of a run that was interrupted.

use clap::Args;

use crate::error::Result;
use crate::ops::answers::Recorded;
use crate::ops::flags::RunName;
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::Status;

/// Finish an interrupted run, sweep or study without redoing stored work
#[derive(Args)]
#[command(after_help = "Example:\n  resume last")]
pub struct ResumeRequest {
    run: RunName,
}

impl Workspace {
    /// Finishes an interrupted run, without redoing its stored steps or finished children.
    pub fn resume(&self, run: i64) -> Result<Recorded> {
        self.perform(|workspace| ResumeRequest { run: run.into() }.perform(workspace))
    }
}

impl Operation for ResumeRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        let stored = workspace.run(&self.run)?;
        let note = (stored.status == Status::Done)
            .then(|| format!("run {} was already finished", stored.id));
        Ok(Recorded::from(workspace.lab.resume(&stored, workspace.placement())?).with_notes(note))
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}
