//! A file that takes its name only once it is whole.

use std::path::{Path, PathBuf};

use super::lease::is_old;
use super::output::refuse_store_files;
use super::{Lease, folder_of, unwritable};
use crate::error::{Error, Result};

const PREFIX: &str = ".coreflab-";
const SUFFIX: &str = ".part";
const LEASE: &str = "lease";

/// A hidden folder beside the target. It also holds any side files that SQLite makes for the draft.
pub struct Draft {
    folder: PathBuf,
    lease: Option<Lease>,
}

impl Draft {
    pub fn beside(target: &Path) -> std::io::Result<Self> {
        remove_abandoned_drafts(folder_of(target));
        let name = format!("{PREFIX}{}{SUFFIX}", uuid::Uuid::new_v4().simple());
        let folder = folder_of(target).join(name);
        std::fs::create_dir(&folder)?;
        let mut draft = Self {
            folder,
            lease: None,
        };
        draft.lease = Some(Lease::take(draft.folder.join(LEASE))?);
        Ok(draft)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("draft")
    }

    pub fn move_to(self, target: &Path) -> std::io::Result<()> {
        std::fs::rename(self.path(), target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.lease = None;
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

/// Removes the drafts that killed commands left in `folder`.
pub fn remove_abandoned_drafts(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if !name.starts_with(PREFIX) || !name.ends_with(SUFFIX) {
            continue;
        }
        let (draft, lease) = (entry.path(), entry.path().join(LEASE));
        if Lease::is_abandoned(&lease) || (!lease.exists() && is_old(&draft)) {
            let _ = std::fs::remove_dir_all(draft);
        }
    }
}

/// Has `write` make a file under another name, and moves it to `path`, which must be free.
pub fn write_new_file<T>(path: &Path, write: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    if path.symlink_metadata().is_ok() {
        let cause = "exists already; remove it, or choose another name";
        return Err(Error::in_file(path, cause));
    }
    refuse_store_files(path)?;
    let draft = Draft::beside(path).map_err(|cause| unwritable(path, cause))?;
    let outcome = write(&draft.path())?;
    draft
        .move_to(path)
        .map_err(|cause| unwritable(path, cause))?;
    Ok(outcome)
}
