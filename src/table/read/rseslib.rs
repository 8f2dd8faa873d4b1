//! Rseslib's tables: a header of one attribute a line, then rows parted by spaces or commas.
//!
//! The header stands between `\beginheader` and `\endheader`, or in a file of its own.

use std::path::Path;

use super::RawTable;
use super::raw_column::{Declared, Field};
use super::records::Record;
use crate::error::{Error, Result};

const KINDS: [(&str, Declared); 5] = [
    ("decision", Declared::Label),
    ("skip", Declared::Skipped),
    ("text", Declared::Skipped),
    ("numeric", Declared::Numeric),
    ("nominal", Declared::Categorical),
];

#[derive(Debug, Clone, Default)]
pub(super) struct RseslibHeader {
    columns: Vec<(String, Declared)>,
    missing: Vec<String>,
}

fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn words(line: &str) -> Vec<&str> {
    line.split([' ', '\t', ','])
        .filter(|word| !word.is_empty())
        .collect()
}

fn is_mark(line: &str, mark: &str) -> bool {
    line.strip_prefix('\\')
        .is_some_and(|word| word.eq_ignore_ascii_case(mark))
}

pub(super) fn recognises(text: &str) -> bool {
    content_lines(text)
        .take(3)
        .any(|(_, line)| is_mark(line, "beginheader"))
}

impl RseslibHeader {
    /// The header that `text` is, if it is one and nothing else.
    pub fn alone(text: &str) -> Option<Self> {
        let lines = content_lines(text)
            .filter(|(_, line)| !is_mark(line, "beginheader") && !is_mark(line, "endheader"));
        let header = Self::parse(Path::new(""), lines).ok()?;
        header
            .columns
            .iter()
            .any(|column| column.1 == Declared::Label)
            .then_some(header)
    }

    fn parse<'a>(path: &Path, lines: impl Iterator<Item = (usize, &'a str)>) -> Result<Self> {
        let mut header = Self::default();
        for (number, line) in lines {
            let fields = words(line);
            let Some((name, rest)) = fields.split_first() else {
                continue;
            };
            let name = name.trim_end_matches([':', '=']);
            if name.eq_ignore_ascii_case("missing_value") {
                header.missing.extend(
                    rest.iter()
                        .filter(|word| !matches!(**word, "=" | ":"))
                        .map(ToString::to_string),
                );
                continue;
            }
            let cause = || {
                format!(
                    "'{name}' needs a kind, as in 'conditional, numeric' or 'decision, nominal'"
                )
            };
            let kind = KINDS
                .iter()
                .find(|(word, _)| rest.iter().any(|field| field.eq_ignore_ascii_case(word)));
            header.columns.push((
                name.to_string(),
                kind.ok_or_else(|| Error::at_line(path, number, cause()))?.1,
            ));
        }
        Ok(header)
    }
}

/// Reads a file with a header of its own, or else with the one `given`.
pub(super) fn read(
    path: &Path,
    text: &str,
    given: Option<&RseslibHeader>,
    table: &mut RawTable,
) -> Result<()> {
    let (header, end) = match given.filter(|_| !recognises(text)) {
        Some(header) => (header.clone(), 0),
        None => {
            let end = content_lines(text).find(|(_, line)| is_mark(line, "endheader"));
            let end = end
                .ok_or_else(|| Error::in_file(path, "has no \\endheader line"))?
                .0;
            let lines = content_lines(text)
                .skip_while(|(_, line)| !is_mark(line, "beginheader"))
                .skip(1);
            (
                RseslibHeader::parse(path, lines.take_while(|&(number, _)| number < end))?,
                end,
            )
        }
    };
    let width = header.columns.len();
    table.begin(path, end.max(1), header.columns)?;
    for (number, line) in content_lines(text).skip_while(|&(number, _)| number <= end) {
        let cells = words(line);
        if cells.len() != width {
            let cause = format!(
                "has {} values, but {width} attributes are declared",
                cells.len()
            );
            return Err(Error::at_line(path, number, cause));
        }
        let field = |cell| match cell == "?" || header.missing.iter().any(|word| word == cell) {
            true => Field::EMPTY,
            false => Field::bare(cell),
        };
        table.push_rows(&[&Record {
            line: number,
            after_gap: false,
            fields: cells.into_iter().map(field).collect(),
        }])?;
    }
    Ok(())
}
