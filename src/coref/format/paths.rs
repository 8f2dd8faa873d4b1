//! Reads the documents of files and folders.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Parsed, Side, parse_file};
use crate::error::{Error, Result};
use crate::text;

/// How to read a corpus's files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct ReadOptions {
    /// UTF-8 if there is none, or as a byte-order mark says.
    pub encoding: Option<String>,
    /// The key of the chains in JSON, in place of the layout's own.
    pub clusters_key: Option<String>,
}

/// Reads files, and the files below folders in byte order of their names.
pub fn read_paths(paths: &[PathBuf], side: Side, options: &ReadOptions) -> Result<Parsed> {
    let mut all = Parsed::default();
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        list_files(path, &mut files, &mut all.warnings)?;
        if files.len() == before {
            return Err(Error::in_file(
                path,
                "is a folder with no corpus file in it",
            ));
        }
    }
    let clusters_key = options.clusters_key.as_deref();
    let read = |file: &PathBuf| {
        let content = text::read(file, options.encoding.as_deref())?;
        parse_file(file, &content, side, clusters_key)
    };
    let parsed_files: Vec<Result<Parsed>> = files.par_iter().map(read).collect();
    // A BRAT folder also holds texts and settings, whose errors would not name the format.
    for (file, parsed) in files.iter().zip(&parsed_files) {
        if let (Some("ann"), Err(cause)) =
            (file.extension().and_then(|ending| ending.to_str()), parsed)
        {
            return Err(cause.clone());
        }
    }
    for (file, parsed) in files.into_iter().zip(parsed_files) {
        let parsed = parsed?;
        all.files.push((file, parsed.documents.len()));
        all.append(parsed);
    }
    if let Some(path) = paths.first() {
        all.settle_chains(path, side, clusters_key)?;
    }
    Ok(all)
}

pub(super) fn list_files(
    path: &Path,
    files: &mut Vec<PathBuf>,
    warnings: &mut Vec<String>,
) -> Result<()> {
    if !path.is_dir() {
        files.push(path.to_path_buf());
        return Ok(());
    }
    let listing = std::fs::read_dir(path)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        listing.map_err(|cause| Error::in_file(path, format!("cannot be read: {cause}")))?;
    entries.sort();
    for entry in entries {
        let name = entry
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let is_litter = name.starts_with('.')
            || ["thumbs.db", "desktop.ini", "__macosx"].contains(&name.as_str());
        let is_note = name.ends_with(".md")
            || ["readme", "licen"]
                .iter()
                .any(|start| name.starts_with(start));
        if is_note && !name.contains(".conll") && !name.contains(".json") {
            warnings.push(format!(
                "{}: skipped, as it is not a corpus file",
                entry.display()
            ));
        } else if crate::files::is_store_file(&entry) {
            warnings.push(format!(
                "{}: skipped, as it belongs to the store",
                entry.display()
            ));
        } else if entry.is_symlink() && entry.is_dir() {
            warnings.push(format!(
                "{}: skipped, as it is a link to a folder",
                entry.display()
            ));
        } else if !is_litter {
            list_files(&entry, files, warnings)?;
        }
    }
    Ok(())
}
