//! One model in the cache that Python's `huggingface_hub` shares.
//!
//! `blobs/HASH` holds a file, `snapshots/COMMIT/NAME` links to it, and `refs/main` names the commit.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ring::digest::{Algorithm, Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};

use crate::error::{Error, Result};
use crate::files::{Draft, Output, folder_of};

#[derive(Clone)]
pub struct Cache {
    pub folder: PathBuf,
    locks: PathBuf,
}

impl Cache {
    pub fn new(root: &Path, model: &str) -> Self {
        let name = format!("models--{}", model.replace('/', "--"));
        Self {
            folder: root.join(&name),
            locks: root.join(".locks").join(name),
        }
    }

    pub fn blob(&self, hash: &str) -> PathBuf {
        self.folder.join("blobs").join(hash)
    }

    fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    fn main_ref(&self) -> PathBuf {
        self.folder.join("refs").join("main")
    }

    pub fn main_snapshot(&self) -> Option<PathBuf> {
        let commit = crate::text::read(&self.main_ref(), None).ok()?;
        Some(self.snapshot(commit.trim()))
    }

    /// The newest first.
    pub fn snapshots(&self) -> Vec<PathBuf> {
        let entries = self.snapshot("").read_dir().into_iter().flatten().flatten();
        let mut snapshots = Vec::from_iter(entries.map(|entry| entry.path()));
        snapshots
            .sort_by_cached_key(|path| path.metadata().and_then(|folder| folder.modified()).ok());
        snapshots.reverse();
        snapshots
    }

    /// Takes a blob's lock, and calls `on_wait` first if another process has it. The lock only spares a second
    /// download, since a blob appears whole or not at all, so a file system without locks is no fault.
    #[allow(clippy::disallowed_methods)]
    pub fn lock(&self, hash: &str, on_wait: impl FnOnce()) -> Option<File> {
        fs::create_dir_all(&self.locks).ok()?;
        let file = File::create(self.locks.join(format!("{hash}.lock"))).ok()?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            on_wait();
            file.lock().ok()?;
        }
        Some(file)
    }

    pub fn draft(&self) -> Result<Draft> {
        let beside = self.blob("draft");
        fs::create_dir_all(folder_of(&beside))
            .and_then(|()| Draft::beside(&beside))
            .map_err(|cause| self.unwritable(cause))
    }

    /// Links each named file to its blob, and only then makes `commit` the main one. Gives the snapshot.
    pub fn publish(&self, commit: &str, files: &[(&str, String)]) -> Result<PathBuf> {
        let (snapshot, main_ref) = (self.snapshot(commit), self.main_ref());
        for folder in [&snapshot, folder_of(&main_ref)] {
            fs::create_dir_all(folder).map_err(|cause| self.unwritable(cause))?;
        }
        for (name, hash) in files {
            let draft = self.draft()?;
            symlink(&Path::new("../../blobs").join(hash), &draft.path())
                .or_else(|_| fs::copy(self.blob(hash), draft.path()).map(drop))
                .and_then(|()| draft.move_to(&snapshot.join(name)))
                .map_err(|cause| self.unwritable(cause))?;
        }
        Output::new(&main_ref, &[])?.write(commit)?;
        Ok(snapshot)
    }

    pub fn unwritable(&self, cause: io::Error) -> Error {
        let cause = format!("cannot be written: {cause}; HF_HUB_CACHE names another cache");
        Error::in_file(&self.folder, cause)
    }
}

#[cfg(unix)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(not(unix))]
fn symlink(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn sha256(path: &Path) -> Result<String> {
    digest(&SHA256, "", path)
}

/// A hash of 40 digits is Git's, or on some mirrors a plain SHA-1.
pub fn has_hash(path: &Path, hash: &str) -> bool {
    let matches =
        |algorithm, prefix: &str| digest(algorithm, prefix, path).is_ok_and(|found| found == hash);
    let git_prefix = format!("blob {}\0", path.metadata().map_or(0, |file| file.len()));
    match hash.len() {
        40 => [&git_prefix, ""]
            .iter()
            .any(|prefix| matches(&SHA1_FOR_LEGACY_USE_ONLY, prefix)),
        _ => matches(&SHA256, ""),
    }
}

fn digest(algorithm: &'static Algorithm, prefix: &str, path: &Path) -> Result<String> {
    let mut bytes = prefix.as_bytes().chain(crate::files::open(path)?);
    let (mut context, mut buffer) = (Context::new(algorithm), vec![0; 1 << 16]);
    while let count @ 1.. = bytes
        .read(&mut buffer)
        .map_err(|cause| Error::in_file(path, cause))?
    {
        context.update(&buffer[..count]);
    }
    Ok(context
        .finish()
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect())
}
