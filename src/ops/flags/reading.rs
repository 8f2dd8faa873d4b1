//! The flags that say how a file is read.

use std::path::Path;

use clap::Args;

use super::{ArgExt, Names, names};
use crate::error::Result;
use crate::table::read::{DateOrder, Decimal, Quote, ReadOptions};
use crate::text::{split_list, split_names};

/// How a table's file is read, where its content does not say.
#[derive(Args, Debug, Clone, Default)]
#[command(next_help_heading = "Reading the file")]
#[non_exhaustive]
pub struct TableReading {
    /// Such as windows-1250 or gbk
    #[arg(long, usual(USUAL_ENCODING))]
    pub encoding: Option<String>,
    /// One character, or `tab` or `space`
    #[arg(long, visible_alias = "delimiter", value_name = "CHAR", value_parser = separator, usual(FOUND))]
    pub separator: Option<char>,
    /// The mark that encloses a field, or `none` if quotation marks are text
    #[arg(long, value_name = "CHAR|none", usual(FOUND))]
    pub quote: Option<Quote>,
    /// The decimal mark
    #[arg(long, ignore_case = true, usual(FOUND))]
    pub decimal: Option<Decimal>,
    /// Whether the day or the month comes first, or that dates are mere text
    #[arg(long, ignore_case = true, usual(FOUND))]
    pub dates: Option<DateOrder>,
    /// Column names for a file without a header, or a file that lists them, such as an Rseslib .hdr
    #[arg(long, value_name = "A,B,…|FILE")]
    pub names: Option<String>,
    /// The line that holds the header
    #[arg(long, value_name = "N", usual(FOUND))]
    pub header_line: Option<usize>,
    /// What means a missing value, besides an empty field, ? and NA
    #[arg(long, value_name = "A,B,…", allow_hyphen_values = true, value_parser = names, optional())]
    pub missing: Names,
    /// What means a missing value, in place of ? and NA; '' keeps both as values
    #[arg(long, value_name = "A,B,…", allow_hyphen_values = true)]
    pub missing_only: Option<String>,
    /// Read levels that differ only in letter case or a final period as the commonest of them
    #[arg(long)]
    pub merge_spellings: bool,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// Each column is a sample and each row a feature, as in a matrix of genes. A GCT file needs no flag
    #[arg(long)]
    pub transpose: bool,
}

/// How the files of a corpus are read.
#[derive(Args, Debug, Clone, Default)]
#[non_exhaustive]
pub struct CorpusReading {
    /// Such as windows-1250 or gbk
    #[arg(long, usual(USUAL_ENCODING))]
    pub encoding: Option<String>,
    /// In JSON, the key of the chains. Beside gold documents, it is for the response alone
    #[arg(long, value_name = "KEY", usual("that of the file's layout"))]
    pub clusters_key: Option<String>,
}

const USUAL_ENCODING: &str = "UTF-8, or as a byte-order mark says";
const FOUND: &str = "found from the file";

fn separator(text: &str) -> Result<char, &'static str> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok('\t'),
        b"space" => Ok(' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(char::from(byte)),
        _ => Err("expected one character, or tab or space"),
    }
}

impl TableReading {
    pub(crate) fn options(&self) -> ReadOptions {
        let (listed, names_file) = match self.names.as_deref() {
            Some(file) if !file.contains(',') || Path::new(file).is_file() => {
                ("", Some(file.into()))
            }
            list => (list.unwrap_or_default(), None),
        };
        ReadOptions {
            encoding: self.encoding.clone(),
            separator: self.separator,
            quote: self.quote,
            decimal: self.decimal,
            dates: self.dates,
            names: split_names(listed),
            names_file,
            header_line: self.header_line,
            missing: self.missing.clone(),
            missing_only: self.missing_only.as_deref().map(split_list),
            merge_spellings: self.merge_spellings,
            worksheet: self.sheet.clone(),
            transpose: self.transpose,
        }
    }
}

impl CorpusReading {
    pub(crate) fn options(&self) -> crate::coref::format::ReadOptions {
        let Self {
            encoding,
            clusters_key,
        } = self.clone();
        crate::coref::format::ReadOptions {
            encoding,
            clusters_key,
        }
    }
}
