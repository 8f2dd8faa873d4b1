//! Tells a dead run from a slow or paused one.
//!
//! A process that runs experiments holds a lease on a file beside the store, and its runs name that file.

use std::path::PathBuf;
use std::sync::PoisonError;

use super::Store;
use crate::error::{Error, Result};
use crate::files::{self, Lease};

const TOKEN_LENGTH: usize = 12;

pub(super) struct Owner {
    token: String,
    _lease: Lease,
}

impl Store {
    /// Keeps only the hex digits of a token, since a store may come from anyone.
    fn lease_path(&self, token: &str) -> PathBuf {
        let token = token.replace(|letter: char| !letter.is_ascii_hexdigit(), "");
        files::with_suffix(&self.files.lock_prefix(), &token)
    }

    pub(super) fn owner_token(&self) -> Result<String> {
        let mut owner = self.owner.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(owner) = &*owner {
            return Ok(owner.token.clone());
        }
        let token = uuid::Uuid::new_v4().simple().to_string()[..TOKEN_LENGTH].to_string();
        let lease = Lease::take(self.lease_path(&token)).map_err(|cause| {
            let advice = "work on a copy in a folder that can be written, with --db";
            let cause =
                format!("cannot record a run here ({cause}); nothing was changed; {advice}");
            Error::in_file(self.path(), cause)
        })?;
        *owner = Some(Owner {
            token: token.clone(),
            _lease: lease,
        });
        Ok(token)
    }

    /// Stores `interrupted` for each run whose process has died. A read-only store is left as it is.
    pub fn mark_abandoned_runs(&self) -> Result<()> {
        let sql = "SELECT DISTINCT ifnull(owner, '') FROM runs WHERE status = 'running'";
        for token in self.column::<String>(sql, [])? {
            if !Lease::is_held(&self.lease_path(&token)) {
                let sql = "UPDATE runs SET status = 'interrupted'
                           WHERE status = 'running' AND ifnull(owner, '') = ?";
                let _ = self.write(|connection| Ok(connection.execute(sql, [&token])?));
            }
        }
        Ok(())
    }

    /// Removes the lock files and drafts that killed commands left beside the store.
    pub(super) fn remove_leftovers(&self) {
        let folder = files::folder_of(self.path());
        files::remove_abandoned_drafts(folder);
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let token = name.rsplit('-').next().unwrap_or_default();
            let is_lease = token.len() == TOKEN_LENGTH && entry.path() == self.lease_path(token);
            if is_lease && Lease::is_abandoned(&entry.path()) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
}
