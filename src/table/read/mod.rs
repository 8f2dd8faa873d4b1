//! Reads tables as people save them: delimited text, GCT, ARFF, Rseslib, libsvm, workbooks, Parquet, Arrow and MATLAB files.
//!
//! Each format hands its cells to one [`RawTable`], as text with what the format says of it. That becomes a
//! [`TextTable`] once missing values are known. Only then are kinds decided, so the format leaves no trace.

mod archive;
mod arff;
mod assemble;
mod blocks;
mod body;
mod columnar;
mod date_columns;
mod delimited;
mod digits;
mod foreign;
mod guard;
mod header;
mod kinds;
mod label_file;
mod levels;
mod libsvm;
mod matlab;
mod measurements;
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
mod transpose;
mod workbook;

use std::path::Path;

pub use assemble::Roles;
pub(super) use assemble::{SortedDates, assemble, assemble_with, find_class};
pub(super) use date_columns::Sorting;
pub(super) use kinds::Treatment;
pub(super) use measurements::Measurements;
pub(super) use notes::first_few;
pub(super) use numbers::is_number;
pub use options::{DateOrder, Decimal, Quote, ReadOptions};
pub(super) use raw_table::RawTable;
pub use raw_table::is_within_limits;
pub(super) use text_table::{TextTable, is_default_missing_word};

use crate::error::{Error, Result};
use crate::text;

/// Raised whenever a file that was read wrongly is read otherwise, and so gets another hash.
pub const REVISION: u32 = 4;

enum TextFormat {
    Arff,
    Gct,
    SeriesMatrix,
    Rseslib,
    Libsvm,
    Delimited,
    /// With the reason.
    Refused(String),
}

impl RawTable {
    /// Adds the rows of a file, or of a folder of Parquet parts, below those already here. Tells how many they were.
    pub fn read(&mut self, path: &Path) -> Result<usize> {
        let before = self.rows();
        if self.options.transpose {
            self.add_transposed(path, |matrix| matrix.read(path).map(drop))?;
        } else if path.is_dir() {
            columnar::read_folder(path, self)?;
        } else if !(path.is_file() && self.stream(path)?) {
            return self.parse(path, text::read_bytes(path)?);
        }
        self.rows_since(before, path)
    }

    /// Reads a file piece by piece if its format allows, and tells whether it did.
    fn stream(&mut self, path: &Path) -> Result<bool> {
        let top = text::top(path, foreign::TOP)?;
        if foreign::is_binary(&top) && columnar::is_parquet(&top) {
            return columnar::read_parquet(path, || crate::files::open(path), &[], self)
                .map(|()| true);
        }
        Ok(self.options.encoding.is_none()
            && !matlab::recognises(&top)
            && delimited::stream(path, self)?)
    }

    /// As `read`, for the bytes of a file that `path` only names.
    pub fn parse(&mut self, path: &Path, bytes: Vec<u8>) -> Result<usize> {
        let before = self.rows();
        let is_binary = foreign::is_binary(&bytes);
        if self.options.transpose {
            self.add_transposed(path, |matrix| matrix.parse(path, bytes).map(drop))?;
        } else if workbook::recognises(&bytes) {
            workbook::read(path, &bytes, self)?;
        } else if matlab::recognises(&bytes) {
            matlab::read(path, &bytes, self)?;
        } else if is_binary && columnar::is_parquet(&bytes) {
            let bytes = bytes::Bytes::from(bytes);
            columnar::read_parquet(path, || Ok(bytes.clone()), &[], self)?;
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

    /// For text that is not simply UTF-8, and for bytes that are no text.
    fn transcode(&self, path: &Path, bytes: &[u8]) -> Result<String> {
        let encoding = self.options.encoding.as_deref();
        let decoded = text::decode(path, bytes, encoding);
        let is_text = decoded.as_ref().is_ok_and(|text| !text.contains('\0'));
        if !is_text {
            if let Some(refusal) = foreign::binary_format(bytes) {
                return Err(Error::in_file(path, refusal));
            }
            let is_declared = encoding.is_some() || encoding_rs::Encoding::for_bom(bytes).is_some();
            if decoded.is_ok() || !is_declared && bytes.contains(&0) {
                let (line, cause) = foreign::why_not_text(bytes);
                return Err(raw_table::fault_at(path, line, cause));
            }
        }
        decoded
    }

    fn decode(&self, path: &Path, bytes: Vec<u8>) -> Result<String> {
        let is_plain = |text: &str| {
            self.options.encoding.is_none() && !text.starts_with('\u{feff}') && !text.contains('\0')
        };
        let text = match String::from_utf8(bytes) {
            Ok(text) if is_plain(&text) => text,
            Ok(text) => self.transcode(path, text.as_bytes())?,
            Err(fault) => self.transcode(path, fault.as_bytes())?,
        };
        let text = text::with_line_feeds(text);
        // Files that were joined each bring their own byte-order mark.
        Ok(match text.contains("\n\u{feff}") {
            true => text.replace("\n\u{feff}", "\n"),
            false => text,
        })
    }

    fn format_of(&self, text: &str) -> TextFormat {
        let may_be_other = !self.options.describes_delimited_text();
        if arff::recognises(text) {
            TextFormat::Arff
        } else if transpose::is_gct(text) {
            TextFormat::Gct
        } else if may_be_other && transpose::is_series_matrix(text) {
            TextFormat::SeriesMatrix
        } else if rseslib::recognises(text) || self.rseslib_header.is_some() {
            TextFormat::Rseslib
        } else if rseslib::RseslibHeader::alone(text).is_some() {
            let cause = "is an Rseslib header with no rows; give it to --names, beside its data";
            TextFormat::Refused(cause.into())
        } else if may_be_other && libsvm::recognises(text) {
            TextFormat::Libsvm
        } else {
            let refusal = foreign::text_format(text).filter(|_| may_be_other);
            refusal.map_or(TextFormat::Delimited, TextFormat::Refused)
        }
    }

    fn is_delimited(&self, text: &str) -> bool {
        matches!(self.format_of(text), TextFormat::Delimited)
    }

    fn parse_text(&mut self, path: &Path, text: &str) -> Result<()> {
        match self.format_of(text) {
            TextFormat::Arff => arff::read(path, text, self),
            TextFormat::Gct => transpose::read_gct(path, text, self),
            TextFormat::SeriesMatrix => transpose::read_series_matrix(path, text, self),
            TextFormat::Rseslib => {
                rseslib::read(path, text, self.rseslib_header.clone().as_ref(), self)
            }
            TextFormat::Libsvm => libsvm::read(path, text, self),
            TextFormat::Delimited => delimited::read(path, text, self),
            TextFormat::Refused(cause) => Err(Error::in_file(path, cause)),
        }
    }
}
