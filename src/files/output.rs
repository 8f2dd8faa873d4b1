//! The file that `--out` names.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::protected::SIDE_SUFFIXES;
use super::{destination, folder_of, is_same_file, is_store_file, unwritable};
use crate::error::{Error, Result};

/// A place that may be written. It is checked first, so that a refusal comes before any long work.
#[derive(Debug, Clone)]
pub struct Output {
    path: PathBuf,
}

impl Output {
    /// `inputs` are the files and folders that the same command reads.
    pub fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        refuse_store_files(path)?;
        let cause = if is_database(path) {
            "is a database, and would be overwritten; choose another name"
        } else if path.is_file() && inputs.iter().any(|input| is_or_holds(input, path)) {
            "is an input of this command, and would be overwritten; choose another name"
        } else if path.is_dir()
            || path.to_string_lossy().ends_with(std::path::is_separator)
            || !folder_of(path).is_dir()
        {
            "cannot be written; name a file in a folder that exists"
        } else {
            return Ok(Self { path: path.into() });
        };
        Err(Error::in_file(path, cause))
    }

    /// Refuses to replace one of the files that `name` was made from.
    pub fn check_spares(&self, name: &str, sources: &[PathBuf]) -> Result<()> {
        if sources.iter().any(|source| is_or_holds(source, &self.path)) {
            let cause =
                format!("is a source of '{name}', and would be overwritten; choose another name");
            return Err(Error::in_file(&self.path, cause));
        }
        Ok(())
    }

    /// Refuses a place in a folder that is read as one table, which any other file there would change or spoil.
    pub fn check_is_outside(&self, table: &Path) -> Result<()> {
        let target = destination(&self.path);
        if target
            .ancestors()
            .skip(1)
            .any(|folder| is_same_file(folder, table))
        {
            let cause = format!(
                "is in {}, a source folder whose files are read as one table; choose another folder",
                table.display()
            );
            return Err(Error::in_file(&self.path, cause));
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file whole, or leaves it as it was.
    pub fn write(&self, content: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(|sink| sink.write_all(content.as_ref()).map_err(Error::failed))
    }

    /// The same for content that comes piece by piece.
    pub fn write_with(
        &self,
        write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
    ) -> Result<()> {
        let unwritable = |cause| unwritable(&self.path, cause);
        let fill = |path: &Path| {
            let file = File::create(path).map_err(unwritable)?;
            let mut sink = WatchedFile { file, fault: None };
            let outcome = write(&mut sink);
            sink.fault.map_or(outcome, |cause| Err(unwritable(cause)))?;
            Ok(sink.file)
        };
        if self.is_stream() {
            return fill(&self.path).map(drop);
        }
        let target = destination(&self.path);
        let old_permissions = target.metadata().map(|old| old.permissions()).ok();
        if old_permissions.is_some() {
            // A rename would replace a write-protected file, so the system is asked first.
            File::options()
                .append(true)
                .open(&target)
                .map_err(unwritable)?;
        }
        let draft = Draft::beside(&target).map_err(unwritable)?;
        let file = fill(&draft.path())?;
        if let Some(permissions) = old_permissions {
            file.set_permissions(permissions).map_err(unwritable)?;
        }
        file.sync_data().map_err(unwritable)?;
        drop(file);
        draft.move_to(&target).map_err(unwritable)
    }

    /// A pipe, a device or `/dev/stdout` must be written into, and cannot be replaced.
    fn is_stream(&self) -> bool {
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
            .iter()
            .any(|start| self.path.starts_with(start));
        is_descriptor || (self.path.exists() && !self.path.is_file())
    }
}

/// Keeps the system's fault, which a format's writer would report as its own.
struct WatchedFile {
    file: File,
    fault: Option<std::io::Error>,
}

impl Write for WatchedFile {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.file
            .write_all(bytes)
            .map_err(|cause| self.fault.insert(cause).kind())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Refuses the files of an open store, and the side files of any other database.
pub(super) fn refuse_store_files(path: &Path) -> Result<()> {
    let name = destination(path);
    let name = name.to_string_lossy();
    let mut owners = SIDE_SUFFIXES
        .iter()
        .filter_map(|suffix| name.strip_suffix(suffix));
    if is_store_file(path) || owners.any(|owner| is_database(Path::new(owner))) {
        let cause = "is a database or one of its side files; choose another name";
        return Err(Error::in_file(path, cause));
    }
    Ok(())
}

fn is_database(path: &Path) -> bool {
    const MAGIC: &[u8; 15] = b"SQLite format 3";
    let mut start = [0; MAGIC.len()];
    let mut read_start = || File::open(path).and_then(|mut file| file.read_exact(&mut start));
    is_store_file(path) || (path.is_file() && read_start().is_ok() && start == *MAGIC)
}

/// Whether `input` is `file`, or a folder that holds it at any depth.
fn is_or_holds(input: &Path, file: &Path) -> bool {
    let entries = input.read_dir().into_iter().flatten().flatten();
    let mut inside = entries
        .map(|entry| entry.path())
        .filter(|entry| !(entry.is_symlink() && entry.is_dir()));
    is_same_file(input, file) || inside.any(|entry| is_or_holds(&entry, file))
}
