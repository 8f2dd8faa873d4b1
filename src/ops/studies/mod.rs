//! `study`: a whole paper, as one run.

pub mod demo;
pub mod dusek;
pub mod jia;

use clap::{Args, Subcommand};

use super::answers::Recorded;
use super::operation::{Context, Operation};
use super::workspace::Workspace;
use crate::error::Result;
use crate::render::Page;
use dusek::DusekRequest;
use jia::JiaRequest;

/// Run a whole paper, and print its tables
#[derive(Args, Debug, Clone)]
#[command(after_help = "Example:\n  study dusek pairs")]
pub struct StudyRequest {
    #[command(subcommand)]
    paper: Paper,
}

#[derive(Subcommand, Debug, Clone)]
enum Paper {
    Dusek(DusekRequest),
    Jia(JiaRequest),
}

impl From<DusekRequest> for StudyRequest {
    fn from(request: DusekRequest) -> Self {
        Self {
            paper: Paper::Dusek(request),
        }
    }
}

impl From<JiaRequest> for StudyRequest {
    fn from(request: JiaRequest) -> Self {
        Self {
            paper: Paper::Jia(request),
        }
    }
}

impl Operation for StudyRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        match &self.paper {
            Paper::Dusek(request) => workspace.launch_one(request.spec(workspace)?),
            Paper::Jia(request) => workspace.launch_one(request.spec(workspace)?),
        }
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}
