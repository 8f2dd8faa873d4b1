//! Tests of the readers, and what they share.

mod binary;
mod damage;
mod matrices;
pub mod measurements;
mod quotes;
mod text;
mod values;
mod weights;
mod workbooks;

use std::path::Path;

use super::{RawTable, ReadOptions, Roles, assemble};
use crate::error::Result;
use crate::table::Dataset;

/// The dataset whose splits are `files`, and the notes on it, one a line.
fn read_noted(files: &[&[u8]], options: &ReadOptions, roles: &Roles) -> Result<(Dataset, String)> {
    let (mut table, mut sizes) = (RawTable::new(options)?, [0; 3]);
    for (size, bytes) in sizes.iter_mut().zip(files) {
        *size = table.parse(Path::new("t"), bytes.to_vec())?;
    }
    let (data, notes) = assemble(table.finish(), sizes, roles)?;
    Ok((data, notes.join("\n")))
}

fn read_with(files: &[&[u8]], options: ReadOptions) -> Result<Dataset> {
    Ok(read_noted(files, &options, &Roles::default())?.0)
}

fn read(content: impl AsRef<[u8]>) -> Result<Dataset> {
    read_with(&[content.as_ref()], ReadOptions::default())
}

fn notes(content: impl AsRef<[u8]>) -> String {
    let read = read_noted(
        &[content.as_ref()],
        &ReadOptions::default(),
        &Roles::default(),
    );
    read.unwrap().1
}

fn complaint(content: impl AsRef<[u8]>) -> String {
    read(content).unwrap_err().to_string()
}

/// A missing value is empty.
fn cells(data: &Dataset, name: &str) -> Vec<String> {
    let column = data.column(name).unwrap();
    column.codes.iter().map(|code| column.text(code)).collect()
}
