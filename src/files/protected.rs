//! Which files belong to the stores that this process has open.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{destination, with_suffix};

/// What SQLite adds to a database's name for the files that it keeps beside it.
pub(super) const SIDE_SUFFIXES: [&str; 3] = ["-wal", "-shm", "-journal"];

/// A store that is open twice is listed twice.
static OPEN_STORES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn open_stores() -> MutexGuard<'static, Vec<PathBuf>> {
    OPEN_STORES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps readers and writers away from a store's files for as long as it lives.
pub struct ProtectedStore {
    path: PathBuf,
}

impl ProtectedStore {
    pub fn new(path: &Path) -> Self {
        let path = destination(path);
        open_stores().push(path.clone());
        Self { path }
    }

    /// The store's own name, with all links followed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What starts the name of each lock file that tells a live run from a dead one.
    pub fn lock_prefix(&self) -> PathBuf {
        lock_prefix(&self.path)
    }
}

impl Drop for ProtectedStore {
    fn drop(&mut self) {
        let mut stores = open_stores();
        if let Some(at) = stores.iter().position(|path| *path == self.path) {
            stores.swap_remove(at);
        }
    }
}

fn lock_prefix(store: &Path) -> PathBuf {
    with_suffix(store, "-lock-")
}

/// Whether `path` is an open store or one of its side files, present or yet to be made. No file is opened.
pub fn is_store_file(path: &Path) -> bool {
    let wanted = destination(path);
    let belongs_to = |store: &PathBuf| {
        let side_files = SIDE_SUFFIXES.map(|suffix| with_suffix(store, suffix));
        let mut own_files = side_files.iter().chain([store]);
        let prefix = lock_prefix(store);
        let prefix = prefix.as_os_str().as_encoded_bytes();
        let is_lock = wanted.as_os_str().as_encoded_bytes().starts_with(prefix);
        is_lock || own_files.any(|file| *file == wanted || is_same_file(file, path))
    };
    open_stores().iter().any(belongs_to)
}

/// Whether both names lead to one existing file. No file is opened.
#[cfg(unix)]
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    match (first.metadata(), second.metadata()) {
        (Ok(first), Ok(second)) => (first.dev(), first.ino()) == (second.dev(), second.ino()),
        _ => false,
    }
}

#[cfg(not(unix))]
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first.exists() && destination(first) == destination(second)
}
