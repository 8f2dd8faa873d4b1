//! `merge`: other stores' runs and data, added to this one.

use std::path::PathBuf;

use clap::Args;

use crate::engine::Placement;
use crate::engine::{Children, Spec};
use crate::error::Result;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::workspace::Workspace;
use crate::render::{Page, Table};
use crate::store::{Merged, Status, row};

/// Add other stores' runs and data to this one; merging twice adds nothing
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  merge shard1.db shard2.db")]
#[non_exhaustive]
pub struct MergeRequest {
    /// The other stores
    #[arg(value_name = "FILE", required = true)]
    pub stores: Vec<PathBuf>,
}

requires!(MergeRequest { stores: Vec<PathBuf> });

impl Operation for MergeRequest {
    type Answer = Merged;

    fn perform(&self, workspace: &Workspace) -> Result<Merged> {
        let (lab, mut merged) = (&workspace.lab, workspace.store().merge(&self.stores)?);
        for parent in lab.store.unfinished_parents()? {
            let children = lab.store.children(parent.id)?;
            let done = children
                .iter()
                .filter(|child| child.status == Status::Done)
                .count();
            let spec = Spec::of(&parent)?;
            // Only the parent's summary is left, which is quick.
            let is_whole = |asked: Children| {
                asked.can_be_sharded && !asked.have_follow_ups && asked.jobs.len() == done
            };
            // Its Python may not run unasked, so it then waits for `resume --trust`.
            if spec.check(lab).is_ok() && is_whole(spec.children(parent.seed)?) {
                lab.resume(&parent, &Placement::Here)?;
                continue;
            }
            let (id, words) = (parent.id, spec.words());
            merged.notes.push(format!(
                "run {id} ({words}) has {done} finished runs; once all its shards are merged, `resume {id}` does the rest"
            ));
        }
        Ok(merged)
    }

    fn page(&self, merged: Merged, _: &Context) -> Result<Page> {
        let stores = self.stores.iter().zip(merged.runs_added);
        let rows = stores.map(|(path, runs)| row![path.display().to_string(), runs]);
        let mut page =
            Page::list(Table::new("stores", "", &["store", "runs_added"]).with_rows(rows));
        page.warnings = merged.notes;
        Ok(page)
    }
}
