//! `backup`: a copy of the store.

use std::path::PathBuf;

use clap::Args;

use crate::error::Result;
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::Page;

/// Copy the store to a new file, safely even while runs go on
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  backup shard1.db")]
pub struct BackupRequest {
    #[arg(required_unless_present = "out")]
    file: Option<PathBuf>,
    /// The same, as other commands spell it
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    out: Option<PathBuf>,
}

impl BackupRequest {
    /// To a new file.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: Some(file.into()),
            out: None,
        }
    }
}

impl Operation for BackupRequest {
    type Answer = PathBuf;

    fn perform(&self, workspace: &Workspace) -> Result<PathBuf> {
        let path = self.file.clone().or(self.out.clone()).unwrap_or_default();
        workspace.store().backup(&path).map(|()| path)
    }

    fn page(&self, path: PathBuf, _: &Context) -> Result<Page> {
        let path = path.display().to_string();
        Ok(Page::titled(format!("Copied the store to {path}.")).field("out", path))
    }
}
