//! The sparse rows of libsvm and SVMlight: a label, then `index:value` for each feature that is not zero.
//!
//! A feature is named by its index as written, so the files of several splits agree whatever they leave out.

use std::path::Path;

use super::RawTable;
use super::raw_column::{Declared, Field, Form};
use super::raw_table::{Header, allow_width};
use super::records::SAMPLE;
use crate::error::{Error, Result};
use crate::table::spelling::meaning;

/// scikit-learn writes this, and it is the only sign of a first feature that is always zero.
const ZERO_BASED: &str = "# Column indices are zero-based";
const ZERO: Field = Field {
    text: std::borrow::Cow::Borrowed("0"),
    form: Form::Number,
};

/// A file's cells, by column.
#[derive(Default)]
struct SparseColumns<'a> {
    /// The line and the label of each row.
    labels: Vec<(usize, &'a str)>,
    /// SVMlight's `qid`, by row.
    queries: Vec<(usize, &'a str)>,
    /// For each index, the rows that mention it and their values.
    features: Vec<Vec<(usize, &'a str)>>,
}

fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text
        .lines()
        .map(|line| line.split('#').next().unwrap_or_default().trim());
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok()
}

fn is_entry(word: &str) -> bool {
    word.split_once(':').is_some_and(|(index, value)| {
        (index == "qid" || index.parse::<u64>().is_ok()) && is_number(value)
    })
}

/// Rows of zeros have only their label, so the first longer row decides if it starts with numbers.
/// If it starts with anything else it may be a title, such as `Exported 12:30`, so the other rows must agree.
pub(super) fn recognises(text: &str) -> bool {
    let lines = || {
        content_lines(text)
            .take(SAMPLE * SAMPLE)
            .map(|(_, line)| line)
    };
    let first = lines().find(|line| !is_number(line)).unwrap_or_default();
    let mut words = first.split_whitespace();
    if words
        .next()
        .is_some_and(|labels| labels.split(',').all(is_number))
    {
        return words.next().is_some_and(is_entry);
    }
    let is_row = |line: &str| match line.split_once(char::is_whitespace) {
        Some((_, entries)) => entries.split_whitespace().all(is_entry),
        None => !line.contains([',', ';', '|']),
    };
    lines().all(is_row) && lines().any(|line| line.contains(char::is_whitespace))
}

pub(super) fn read(path: &Path, text: &str, table: &mut RawTable) -> Result<()> {
    let mut columns = SparseColumns::default();
    for (line, content) in content_lines(text) {
        crate::interrupt::check()?;
        columns.add_row(path, line, content)?;
    }
    let known = table
        .columns
        .iter()
        .map(|column| &column.name)
        .chain(&table.expected);
    let known: Vec<usize> = known
        .filter_map(|name| name.strip_prefix('f')?.parse().ok())
        .collect();
    let uses_zero = columns
        .features
        .first()
        .is_some_and(|cells| !cells.is_empty());
    let is_zero_based =
        uses_zero || known.contains(&0) || text.lines().take(SAMPLE).any(|line| line == ZERO_BASED);
    let last = known
        .into_iter()
        .chain([columns.features.len().saturating_sub(1)])
        .max();
    let (first, last) = (usize::from(!is_zero_based), last.unwrap_or(0));
    allow_width(path, 0, last)?;
    columns.features.resize(last + 1, Vec::new());

    let feature = |index| (format!("f{index}"), Declared::Numeric);
    let mut header: Header = (first..=last).map(feature).collect();
    let label_position = header.len();
    header.push(("class".to_string(), Declared::Label));
    if !columns.queries.is_empty() {
        header.push(("qid".to_string(), Declared::Skipped));
        table.note(
            path,
            0,
            "'qid' is kept, and not as a feature; to group rows by it, add --group qid",
        );
    }
    table.widen(&header, &ZERO);
    table.begin(path, 0, header)?;
    let (start, places) = (
        table.rows(),
        columns.labels.iter().map(|&(line, _)| table.place(line)),
    );
    let (places, nowhere): (Vec<_>, _) = (places.collect(), table.place(0));
    let unlisted = columns.features[first..]
        .iter()
        .map(|cells| places.len() - cells.len());
    table.push_columns(places.len(), unlisted.sum(), |position, column| {
        if position == label_position {
            for (&(_, label), &place) in columns.labels.iter().zip(&places) {
                let form = if label.parse().is_ok_and(f64::is_nan) {
                    Form::Number
                } else {
                    Form::Level
                };
                column.push(&Field::new(meaning(label), form), place);
            }
            return Ok(());
        }
        let (cells, absent) = match position < label_position {
            true => (&columns.features[first + position], &ZERO),
            false => (&columns.queries, &Field::EMPTY),
        };
        for &(row, value) in cells {
            column.skip_to(start + row, absent, nowhere);
            column.push(&value_field(value), places[row]);
        }
        column.skip_to(start + places.len(), absent, nowhere);
        Ok(())
    })
}

fn value_field(value: &str) -> Field<'_> {
    match is_number(value) {
        true => Field::new(value, Form::Number),
        false => Field::bare(value),
    }
}

impl<'a> SparseColumns<'a> {
    fn add_row(&mut self, path: &Path, line: usize, content: &'a str) -> Result<()> {
        let fault = |cause: String| Err(Error::at_line(path, line, cause));
        let mut words = content.split_whitespace();
        let (row, label) = (self.labels.len(), words.next().unwrap_or_default());
        if label
            .split_once(':')
            .is_some_and(|(_, weight)| is_number(weight))
        {
            return fault(format!(
                "a libsvm row starts with its label, not with '{label}'; \
                 row weights are not supported, so remove the :weight, or add the missing label"
            ));
        }
        if label.contains(',') {
            return fault(format!(
                "a libsvm row starts with one number or word as its label, not with '{label}'"
            ));
        }
        self.labels.push((line, label));
        for word in words {
            let (index, value) = word.split_once(':').unwrap_or((word, ""));
            let cells = match index.parse::<usize>() {
                _ if index == "qid" => &mut self.queries,
                Ok(index) if !value.is_empty() => {
                    allow_width(path, line, index)?;
                    if self.features.len() <= index {
                        self.features.resize(index + 1, Vec::new());
                    }
                    &mut self.features[index]
                }
                _ => {
                    return fault(format!(
                        "'{word}' is not index:value, as a libsvm row needs"
                    ));
                }
            };
            if cells.last().is_some_and(|&(earlier, _)| earlier == row) {
                return fault(format!("has the index {index} twice; keep one"));
            }
            cells.push((row, value));
        }
        Ok(())
    }
}
