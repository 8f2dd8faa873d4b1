//! Tells a dead run from a slow or paused one.
//!
//! A process that runs experiments holds a lock on a file beside the store. The system drops the lock when the
//! process dies, and only then, so there is no heartbeat to miss and no process id to be reused.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use super::Store;
use super::open::beside;
use crate::error::{Error, Result};

pub(super) struct Owner {
    token: String,
    path: PathBuf,
    _lock: File,
}

impl Drop for Owner {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// Keeps only the hex digits of a token, since a store may come from anyone.
fn lock_path(store: &Path, token: &str) -> PathBuf {
    beside(
        store,
        &format!(
            "-lock-{}",
            token.replace(|letter: char| !letter.is_ascii_hexdigit(), "")
        ),
    )
}

impl Store {
    pub(super) fn owner_token(&self) -> Result<String> {
        let mut owner = self.owner.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(owner) = &*owner {
            return Ok(owner.token.clone());
        }
        let token = uuid::Uuid::new_v4().simple().to_string()[..12].to_string();
        let path = lock_path(&self.path, &token);
        let lock = File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(|cause| {
            let advice = "nothing was changed; work on a copy in a folder that can be written, with --db";
            Error::in_file(&self.path, format!("cannot record a run here ({cause}); {advice}"))
        })?;
        *owner = Some(Owner {
            token: token.clone(),
            path,
            _lock: lock,
        });
        Ok(token)
    }

    /// Stores `interrupted` for each run whose process has died. A read-only store is left as it is.
    pub fn mark_abandoned_runs(&self) -> Result<()> {
        for token in self
            .select(
                "SELECT DISTINCT owner FROM runs WHERE status = 'running'",
                [],
            )?
            .texts("owner")
        {
            let path = lock_path(&self.path, &token);
            let alive = match File::open(&path) {
                Ok(file) => matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)),
                Err(cause) => cause.kind() != std::io::ErrorKind::NotFound,
            };
            let sql = "UPDATE runs SET status = 'interrupted' WHERE status = 'running' AND ifnull(owner, '') = ?";
            if !alive
                && self
                    .write(|connection| Ok(connection.execute(sql, [&token])?))
                    .is_ok()
            {
                let _ = std::fs::remove_file(path);
            }
        }
        Ok(())
    }
}
