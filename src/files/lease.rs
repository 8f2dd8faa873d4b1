//! A file that tells whether the process that made it is still alive.
//!
//! The system drops a lock when its process dies, and only then. So there is no heartbeat to miss,
//! and no process id to be reused.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How long a process may take between making its file and locking it.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

pub struct Lease {
    path: PathBuf,
    _locked: File,
}

impl Lease {
    pub fn take(path: PathBuf) -> std::io::Result<Self> {
        let mut file = File::create(&path)?;
        // The byte shows that the lock has been taken. On a full disk the file's age shows it.
        // A file system without locks, as some Lustre mounts are, leaves the lease in doubt.
        let _ = file.lock().and_then(|()| file.write_all(b"\n"));
        Ok(Self {
            path,
            _locked: file,
        })
    }

    /// Whether a live process holds the lease. In doubt, it does.
    pub fn is_held(path: &Path) -> bool {
        match File::open(path) {
            Ok(file) => file.try_lock_shared().is_err(),
            Err(cause) => cause.kind() != ErrorKind::NotFound,
        }
    }

    /// Whether the file was left by a dead process, and is not just about to be locked.
    pub fn is_abandoned(path: &Path) -> bool {
        let Ok(file) = path.symlink_metadata() else {
            return false;
        };
        file.is_file() && (file.len() > 0 || is_old(path)) && !Self::is_held(path)
    }
}

pub(super) fn is_old(path: &Path) -> bool {
    let modified = path.metadata().and_then(|file| file.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > TIME_TO_LOCK))
}

impl Drop for Lease {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
