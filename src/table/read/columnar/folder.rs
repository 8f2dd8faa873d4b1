//! A folder of Parquet parts, as Spark, Dask and pyarrow write one table.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::{Partition, is_parquet, read_parquet};
use crate::error::{Error, Result};
use crate::table::read::RawTable;
use crate::text;

/// How Hive's layout spells a missing value in a folder's name.
const MISSING: &str = "__HIVE_DEFAULT_PARTITION__";

pub fn read_folder(folder: &Path, table: &mut RawTable) -> Result<()> {
    if folder.join("_delta_log").exists() {
        let cause = "is a Delta table, whose parts may hold deleted rows; save it as plain Parquet";
        return Err(Error::in_file(folder, cause));
    }
    let before = table.files.len();
    read_parts(folder, folder, &[], table)?;
    match table.files.len() > before {
        true => Ok(()),
        false => Err(Error::in_file(
            folder,
            "is a folder with no Parquet file in it",
        )),
    }
}

fn read_parts(
    top: &Path,
    folder: &Path,
    partition: &Partition,
    table: &mut RawTable,
) -> Result<()> {
    for (name, path) in entries(folder)? {
        if path.is_dir() {
            let key = name.split_once('=').map(|(key, value)| {
                (
                    decoded(key),
                    if value == MISSING {
                        String::new()
                    } else {
                        decoded(value)
                    },
                )
            });
            read_parts(top, &path, &[partition, key.as_slice()].concat(), table)?;
            continue;
        }
        let bytes = bytes::Bytes::from(text::read_bytes(&path)?);
        if !is_parquet(&bytes) {
            let cause = format!(
                "is a folder, which must hold only Parquet parts, and {} is none; move it, or name one file",
                path.display()
            );
            return Err(Error::in_file(top, cause));
        }
        read_parquet(&path, || Ok(bytes.clone()), partition, table)?;
    }
    Ok(())
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// By name, with `part.2` before `part.10`. Files such as `_SUCCESS` and `.part.crc` are left out.
fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let unreadable = |cause| Error::in_file(folder, format!("cannot be read: {cause}"));
    let mut entries = Vec::new();
    for entry in std::fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with(['.', '_']) || name.contains('=') && entry.path().is_dir() {
            entries.push((name, entry.path()));
        }
    }
    entries.sort_by_cached_key(|(name, _)| (natural_order(name), name.clone()));
    Ok(entries)
}

/// The name with each number padded to one width.
fn natural_order(name: &str) -> Vec<u8> {
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padded = |run: &[u8]| match run[0].is_ascii_digit() {
        true => [&b"0".repeat(20usize.saturating_sub(run.len())), run].concat(),
        false => run.to_vec(),
    };
    runs.flat_map(padded).collect()
}
