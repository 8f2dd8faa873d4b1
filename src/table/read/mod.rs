//! Reads tables as people save them: delimited text, ARFF, Rseslib files and workbooks.
//!
//! Each format hands rows of text to one [`Sheet`]; only then are kinds decided, so the format leaves no trace.

mod arff;
mod assemble;
mod delimited;
mod grid;
mod levels;
mod numbers;
mod rseslib;
mod sheet;
#[cfg(test)]
mod tests;
mod workbook;

use std::path::Path;

pub use assemble::{Roles, assemble, find_column};
pub use numbers::Decimal;
pub use rseslib::Header as RseslibHeader;
pub use sheet::Sheet;

use crate::error::{Error, Result};
use crate::text;

/// How to read a file, where its content does not say.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub encoding: Option<String>,
    pub separator: Option<u8>,
    pub decimal: Option<Decimal>,
    /// Column names for a file without a header.
    pub names: Vec<String>,
    /// Names and kinds, for such a file, in place of `names`.
    pub rseslib_header: Option<RseslibHeader>,
    /// The line of the header, from 1.
    pub header_line: Option<usize>,
    /// Further spellings of a missing value.
    pub missing: Vec<String>,
    /// Whether levels that differ only in letter case or a final period are one.
    pub merge_spellings: bool,
    pub worksheet: Option<String>,
}

impl Sheet {
    /// Adds a file's rows below those already here, and tells how many they were.
    pub fn read(&mut self, path: &Path) -> Result<usize> {
        self.parse(path, text::read_bytes(path)?)
    }

    /// As `read`, for the bytes of a file that `path` only names.
    pub fn parse(&mut self, path: &Path, bytes: Vec<u8>) -> Result<usize> {
        let before = self.rows();
        let options = self.options().clone();
        if workbook::recognises(&bytes) {
            workbook::read(path, bytes, &options, self)?;
        } else {
            let mut text = text::decode(path, &bytes, options.encoding.as_deref())?;
            drop(bytes);
            if text.contains('\0') {
                return Err(Error::in_file(
                    path,
                    "is not text; if it is UTF-16, say so with --encoding utf-16le",
                ));
            }
            if !text.contains('\n') {
                text = text.replace('\r', "\n");
            }
            if arff::recognises(&text) {
                arff::read(path, &text, self)?;
            } else if rseslib::recognises(&text) || options.rseslib_header.is_some() {
                rseslib::read(path, &text, options.rseslib_header.as_ref(), self)?;
            } else if RseslibHeader::alone(&text).is_some() {
                return Err(Error::in_file(
                    path,
                    "is an Rseslib header with no rows; give it to --names, beside its data",
                ));
            } else {
                delimited::read(path, &text, &options, self)?;
            }
        }
        match self.rows() - before {
            0 => Err(Error::in_file(
                path,
                "is empty below its header: it has no rows",
            )),
            rows => Ok(rows),
        }
    }
}
