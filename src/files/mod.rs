//! The only way to a user's files, which keeps every reader and writer away from an open store.
//!
//! Closing any descriptor of a store's files cancels all of SQLite's locks on them in this process.
//! Another process may then damage the store. `clippy.toml` forbids the direct calls elsewhere.
#![allow(clippy::disallowed_methods)]

mod draft;
mod lease;
mod output;
mod protected;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::{Path, PathBuf};

#[cfg(feature = "encoder")]
pub use draft::Draft;
pub use draft::{remove_abandoned_drafts, write_new_file};
pub use lease::Lease;
pub use output::Output;
pub use protected::{ProtectedStore, is_same_file, is_store_file};

use crate::error::{Error, Result};

/// Opens a file for reading, unless it belongs to an open store under any name or link.
pub fn open(path: &Path) -> Result<File> {
    if is_store_file(path) {
        let cause = "is the store itself, or one of its side files; name a file of data";
        return Err(Error::in_file(path, cause));
    }
    File::open(path).map_err(|cause| Error::in_file(path, format!("cannot be read: {cause}")))
}

/// `path` with `suffix` added to its file name.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The ending of a file's name, without its dot and in lower case.
pub fn ending(path: &Path) -> String {
    let ending = path.extension().unwrap_or_default();
    ending.to_string_lossy().to_lowercase()
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    let named = path.parent().filter(|folder| *folder != Path::new(""));
    named.unwrap_or(Path::new("."))
}

/// Where `path` leads once all links are followed. The file itself need not exist.
fn destination(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        match path.read_link() {
            Ok(target) => path = folder_of(&path).join(target),
            Err(_) => break,
        }
    }
    match (folder_of(&path).canonicalize(), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => path,
    }
}

fn unwritable(path: &Path, cause: std::io::Error) -> Error {
    Error::in_file(path, format!("cannot be written: {cause}"))
}
