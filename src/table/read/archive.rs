//! Looks into a zip file before the workbook's parser does.

use std::io::Cursor;
use std::path::Path;

use super::foreign::refusal;
use super::guard::damaged;
use crate::error::{Error, Result};
use crate::text::Unpacking;

pub(super) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Refuses an archive that is no workbook, or that unpacks to more than a file may hold.
pub(super) fn check_workbook(path: &Path, bytes: &[u8]) -> Result<()> {
    let damaged = |cause| damaged(path, "a workbook or zip archive", cause);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut names, mut unpacking) = (Vec::new(), Unpacking::of(path, bytes.len() as u64));
    for at in 0..archive.len() {
        let part = archive.by_index_raw(at).map_err(damaged)?;
        names.push(String::from_utf8_lossy(part.name_raw()).to_lowercase());
    }
    if let Some((format, advice)) = other_format(&names) {
        return Err(Error::in_file(path, refusal(format, advice)));
    }
    // The sizes that an archive states may be false, so its parts are measured.
    for at in 0..archive.len() {
        let part = archive.by_index(at).map_err(damaged)?;
        unpacking.allow(part.size())?;
        unpacking.measure(part)?;
    }
    Ok(())
}

/// Whether an ods file has a cell that spans rows. Its parser does not tell.
pub(super) fn has_ods_cells_merged_down(bytes: &[u8]) -> bool {
    let content = || {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
        std::io::read_to_string(archive.by_name("content.xml").ok()?).ok()
    };
    let content = content().unwrap_or_default();
    let mut spans = content.split("number-rows-spanned=\"").skip(1);
    spans.any(|rest| !rest.starts_with("1\""))
}

/// What an archive with these parts is, if not a workbook, and what to do.
fn other_format(names: &[String]) -> Option<(&'static str, &'static str)> {
    const AS_CSV: &str = "save the table as CSV or xlsx";
    let has = |ending: &str| names.iter().any(|name| name.ends_with(ending));
    if has("workbook.xml") || has("workbook.bin") || has("content.xml") {
        None
    } else if has(".npy") {
        Some(("an npz archive of NumPy arrays", AS_CSV))
    } else if has("word/document.xml") {
        Some(("a Word document", AS_CSV))
    } else if has(".iwa") {
        Some(("a document of Apple Numbers", AS_CSV))
    } else {
        Some(("a zip archive", "unpack it, and name the table's file"))
    }
}
