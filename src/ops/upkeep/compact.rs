//! `compact`: the space that nothing needs, given back.

use clap::Args;

use super::megabytes;
use crate::error::Result;
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::Compacted;

/// Drop stored contents that nothing needs, and shrink the file
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  compact")]
#[non_exhaustive]
pub struct CompactRequest {}

impl Operation for CompactRequest {
    type Answer = Compacted;

    fn perform(&self, workspace: &Workspace) -> Result<Compacted> {
        workspace.store().compact()
    }

    fn page(
        &self,
        Compacted {
            bytes_before,
            bytes,
            was_blocked,
        }: Compacted,
        _: &Context,
    ) -> Result<Page> {
        let (before, after) = (megabytes(bytes_before), megabytes(bytes));
        let mut page = Page::titled(format!("The store went from {before} to {after}."));
        if was_blocked {
            page.title = format!("The store did not shrink, and takes {after}.");
            let advice = "another program is reading the store, so the space was not given back; close it, and `compact` again";
            page.warnings.push(advice.to_string());
        }
        Ok(page
            .field("bytes_before", bytes_before)
            .field("bytes", bytes))
    }
}
