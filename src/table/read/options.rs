//! How to read a file, where its content does not say.

use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Every field is a plain value, and every default means "as the file shows".
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct ReadOptions {
    pub encoding: Option<String>,
    /// An ASCII character. A space stands for any run of spaces.
    pub separator: Option<char>,
    pub quote: Option<Quote>,
    pub decimal: Option<Decimal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dates: Option<DateOrder>,
    /// Column names for a file without a header.
    pub names: Vec<String>,
    /// A file that lists such names, or an Rseslib header, in place of `names`.
    pub names_file: Option<PathBuf>,
    /// The line of the header, from 1.
    pub header_line: Option<usize>,
    /// Further words for a missing value. They hold even where the file quotes or declares them.
    pub missing: Vec<String>,
    /// Such words in place of `?` and `NA`.
    pub missing_only: Option<Vec<String>>,
    /// Whether levels that differ only in letter case or a final period are one.
    pub merge_spellings: bool,
    pub worksheet: Option<String>,
    /// Whether each column is a sample, and each row a feature.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub transpose: bool,
}

impl ReadOptions {
    /// Whether the user has said that the file is delimited text, whatever else it may look like.
    pub(super) fn describes_delimited_text(&self) -> bool {
        self.separator.is_some() || self.header_line.is_some() || !self.names.is_empty()
    }
}

/// The mark between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Decimal {
    Point,
    Comma,
}

/// How dates are read, where they do not show it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// 01/02/2024 is in February
    Dmy,
    /// 01/02/2024 is in January
    Mdy,
    /// Dates are levels, and no time
    Text,
}

/// What encloses a field. It is typed and stored as `none`, or as the character itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Quote {
    /// Quotation marks are text.
    None,
    /// An ASCII punctuation mark.
    Mark(u8),
}

impl FromStr for Quote {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_bytes() {
            b"none" | b"" => Ok(Self::None),
            &[mark] if mark.is_ascii_punctuation() && mark != b'\\' => Ok(Self::Mark(mark)),
            _ => Err("expected one punctuation mark, or none"),
        }
    }
}

impl TryFrom<String> for Quote {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Quote> for String {
    fn from(quote: Quote) -> Self {
        match quote {
            Quote::None => "none".to_string(),
            Quote::Mark(mark) => char::from(mark).to_string(),
        }
    }
}
