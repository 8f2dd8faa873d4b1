//! Reads tables as people save them: delimited text, ARFF, Rseslib, libsvm, workbooks, Parquet, Arrow and MATLAB files.
//!
//! Each format hands its cells to one [`RawTable`], as text with what the format says of it. That becomes a
//! [`TextTable`] once missing values are known. Only then are kinds decided, so the format leaves no trace.

mod archive;
mod arff;
mod assemble;
mod body;
mod columnar;
mod delimited;
mod digits;
mod foreign;
mod guard;
mod header;
mod kinds;
mod levels;
mod libsvm;
mod matlab;
mod notes;
mod numbers;
mod options;
mod orange;
mod placeholders;
mod quoting;
mod raw_column;
mod raw_table;
mod records;
mod rseslib;
#[cfg(test)]
mod tests;
mod text_table;
mod times;
mod workbook;

use std::path::Path;

pub use assemble::Roles;
pub(super) use assemble::{assemble, assemble_with, find_class};
pub(super) use kinds::Treatment;
pub(super) use notes::first_few;
pub(super) use numbers::is_number;
pub use options::{Decimal, Quote, ReadOptions};
pub(super) use raw_table::RawTable;
pub(super) use text_table::{TextTable, is_default_missing_word};

use crate::error::{Error, Result};
use crate::text;

/// Raised whenever a file that was read wrongly is read otherwise, and so gets another hash.
pub const REVISION: u32 = 3;

impl RawTable {
    /// Adds the rows of a file, or of a folder of Parquet parts, below those already here. Tells how many they were.
    pub fn read(&mut self, path: &Path) -> Result<usize> {
        if !path.is_dir() {
            return self.parse(path, text::read_bytes(path)?);
        }
        let before = self.rows();
        columnar::read_folder(path, self)?;
        self.rows_since(before, path)
    }

    /// As `read`, for the bytes of a file that `path` only names.
    pub fn parse(&mut self, path: &Path, bytes: Vec<u8>) -> Result<usize> {
        let before = self.rows();
        let is_binary = foreign::is_binary(&bytes);
        if workbook::recognises(&bytes) {
            workbook::read(path, &bytes, self)?;
        } else if matlab::recognises(&bytes) {
            matlab::read(path, &bytes, self)?;
        } else if is_binary && columnar::is_parquet(&bytes) {
            columnar::read_parquet(path, bytes, &[], self)?;
        } else if is_binary && columnar::is_arrow(&bytes) {
            columnar::read_arrow(path, bytes, self)?;
        } else {
            let text = self.decode(path, bytes)?;
            self.parse_text(path, &text)?;
        }
        self.rows_since(before, path)
    }

    fn rows_since(&self, before: usize, path: &Path) -> Result<usize> {
        match self.rows() - before {
            0 => Err(Error::in_file(
                path,
                "is empty below its header: it has no rows",
            )),
            rows => Ok(rows),
        }
    }

    fn decode(&self, path: &Path, bytes: Vec<u8>) -> Result<String> {
        let encoding = self.options.encoding.as_deref();
        let decoded = text::decode(path, &bytes, encoding);
        let is_text = decoded.as_ref().is_ok_and(|text| !text.contains('\0'));
        if !is_text {
            if let Some(refusal) = foreign::binary_format(&bytes) {
                return Err(Error::in_file(path, refusal));
            }
            let is_declared =
                encoding.is_some() || encoding_rs::Encoding::for_bom(&bytes).is_some();
            if decoded.is_ok() || !is_declared && bytes.contains(&0) {
                let (line, cause) = foreign::why_not_text(&bytes);
                return Err(raw_table::fault_at(path, line, cause));
            }
        }
        drop(bytes);
        let text = text::with_line_feeds(decoded?);
        // Files that were joined each bring their own byte-order mark.
        Ok(match text.contains("\n\u{feff}") {
            true => text.replace("\n\u{feff}", "\n"),
            false => text,
        })
    }

    fn parse_text(&mut self, path: &Path, text: &str) -> Result<()> {
        if arff::recognises(text) {
            return arff::read(path, text, self);
        }
        if rseslib::recognises(text) || self.rseslib_header.is_some() {
            return rseslib::read(path, text, self.rseslib_header.clone().as_ref(), self);
        }
        if rseslib::RseslibHeader::alone(text).is_some() {
            let cause = "is an Rseslib header with no rows; give it to --names, beside its data";
            return Err(Error::in_file(path, cause));
        }
        if !self.options.describes_delimited_text() {
            if libsvm::recognises(text) {
                return libsvm::read(path, text, self);
            }
            if let Some(refusal) = foreign::text_format(text) {
                return Err(Error::in_file(path, refusal));
            }
        }
        delimited::read(path, text, self)
    }
}
