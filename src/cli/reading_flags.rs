//! The flags that say how a table's file is read, and what its columns are.

use std::path::Path;

use clap::Args;

use super::arguments::{Names, names};
use crate::table::read::{Decimal, Quote, ReadOptions};
use crate::text::{split_list, split_names};

#[derive(Args, Debug, Clone)]
pub struct RoleFlags {
    /// The class that F is taken of [default: 1, true or yes, else the rarer of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    pub positive: Option<String>,
    /// Marks rows that belong together, such as one anaphor's candidates
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    /// Marks a larger unit than the group
    #[arg(long, value_name = "COLUMN")]
    pub document: Option<String>,
}

#[derive(Args, Debug, Clone)]
#[command(next_help_heading = "Reading the file")]
pub struct ReadFlags {
    /// Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
    #[arg(long)]
    pub encoding: Option<String>,
    /// One character, or `tab` or `space` [default: found from the file]
    #[arg(long, visible_alias = "delimiter", value_name = "CHAR", value_parser = separator)]
    separator: Option<char>,
    /// The mark that encloses a field, or `none` if quotation marks are text [default: found from the file]
    #[arg(long, value_name = "CHAR|none")]
    quote: Option<Quote>,
    /// The decimal mark [default: found from the file]
    #[arg(long, ignore_case = true)]
    decimal: Option<Decimal>,
    /// Column names for a file without a header, or a file that lists them, such as an Rseslib .hdr
    #[arg(long, value_name = "A,B,…|FILE")]
    names: Option<String>,
    /// The line that holds the header [default: found from the file]
    #[arg(long, value_name = "N")]
    header_line: Option<usize>,
    /// What means a missing value, besides an empty field, ? and NA
    #[arg(long, value_name = "A,B,…", allow_hyphen_values = true)]
    missing: Option<Names>,
    /// What means a missing value, in place of ? and NA; '' keeps both as values
    #[arg(long, value_name = "A,B,…", allow_hyphen_values = true)]
    missing_only: Option<String>,
    /// Read levels that differ only in letter case or a final period as the commonest of them
    #[arg(long)]
    merge_spellings: bool,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text.to_lowercase().as_bytes() {
        b"tab" | b"\\t" => Ok('\t'),
        b"space" => Ok(' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(char::from(byte)),
        _ => Err("expected one character, or tab or space"),
    }
}

impl ReadFlags {
    pub fn options(&self) -> ReadOptions {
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
            names: split_names(listed),
            names_file,
            header_line: self.header_line,
            missing: names(&self.missing),
            missing_only: self.missing_only.as_deref().map(split_list),
            merge_spellings: self.merge_spellings,
            worksheet: self.sheet.clone(),
        }
    }
}
