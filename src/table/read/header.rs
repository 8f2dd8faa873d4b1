//! Finds the header among the first records of a text file or a worksheet: past titles, and above units.

use std::path::Path;

use super::numbers::is_number;
use super::placeholders::is_placeholder;
use super::raw_column::Declared;
use super::raw_table::{Header, allow_width};
use super::records::{Record, SAMPLE, usual_width};
use super::{RawTable, is_default_missing_word, orange};
use crate::error::{Error, Result};

/// Where the table starts.
pub(super) struct Heading {
    pub header: Header,
    pub line: usize,
    /// The position in the sample of the first row of data.
    pub first_row: usize,
}

pub(super) fn find(path: &Path, table: &mut RawTable, sample: &[Record]) -> Result<Heading> {
    if sample.is_empty() {
        return Err(Error::in_file(path, "is empty"));
    }
    for record in sample {
        allow_width(path, record.line, record.width())?;
    }
    let (given, given_line) = (table.options.names.clone(), table.options.header_line);
    let mut start = first_below_title(path, sample, given_line, !given.is_empty())?;
    // In a matrix, samples may have numbers for names, and a row of words holds their classes.
    let is_matrix = table.is_matrix;
    let lacks_only_corner =
        |record: &Record| record.filled() > 2 && record.filled() + 1 == sample[start].width();
    if is_matrix && given_line.is_none() && sample[..start].last().is_some_and(lacks_only_corner) {
        start -= 1;
    }
    // Orange's rows are often half empty, so its names may have been taken for a title.
    let earliest = if given_line.is_some() { start } else { 0 };
    let orange = (earliest..=start).find_map(|at| orange::heading(sample, at));
    if let Some(heading) = orange.filter(|_| given.is_empty()) {
        let remark = "the names here and the two rows below are read as Orange's header";
        table.note(path, heading.line, remark);
        return Ok(heading);
    }
    let (first, below) = (&sample[start], &sample[start + 1..]);
    if start > 0 {
        let remark = format!("the lines above line {} are taken as a title", first.line);
        table.note(path, 0, remark);
    }
    let mut names: Vec<String> = first.texts().map(|name| name.trim().to_string()).collect();
    let mut first_row = start + 1;
    if !given.is_empty() {
        let lowered = |names: &[String]| {
            names
                .iter()
                .map(|name| name.to_lowercase())
                .collect::<Vec<_>>()
        };
        if lowered(&names) != lowered(&given) && given_line.is_none() {
            first_row = start;
        }
        names = given;
    } else if given_line.is_none() && !is_matrix && looks_like_data(first, below) {
        let cause = format!(
            "looks like data, not a header; name the columns with --names a,b,… or, if it is one, add --header-line {}",
            first.line
        );
        return Err(Error::at_line(path, first.line, cause));
    } else if names.len() + 1 == usual_width(sample).0 && names_its_rows(below) {
        // R's write.table gives the row names no heading.
        names.insert(0, String::new());
    }
    if let Some((units, below)) = sample[first_row..].split_first()
        && !is_matrix
        && holds_units(units, below)
    {
        table.note(path, units.line, "taken as units, not as a row");
        first_row += 1;
    }
    Ok(Heading {
        header: names
            .into_iter()
            .map(|name| (name, Declared::Nothing))
            .collect(),
        line: first.line,
        first_row,
    })
}

/// The position of the header or, where the names are given, of what may be the first row.
fn first_below_title(
    path: &Path,
    sample: &[Record],
    given_line: Option<usize>,
    has_names: bool,
) -> Result<usize> {
    if let Some(line) = given_line {
        return sample
            .iter()
            .position(|record| record.line == line)
            .ok_or_else(|| {
                let cause =
                    format!("is empty, or not among the first {SAMPLE} rows; check --header-line");
                Error::at_line(path, line, cause)
            });
    }
    let width = usual_width(sample).0;
    let usual = sample.iter().filter(|record| record.width() == width);
    let fullest = usual.map(Record::filled).max().unwrap_or(width);
    let found = match has_names {
        true => sample
            .iter()
            .position(|record| record.filled() > 1 || fullest == 1),
        false => (0..sample.len()).find(|&at| !is_title(&sample[at..], fullest)),
    };
    Ok(found.unwrap_or(0))
}

fn has_number(record: &Record) -> bool {
    record.texts().any(is_number)
}

/// Whether the first of `records` is a title. `fullest` is the most fields that a row has filled.
fn is_title(records: &[Record], fullest: usize) -> bool {
    let [record, next, rest @ ..] = records else {
        return false;
    };
    let filled = record.filled();
    if filled == fullest {
        let words_over_numbers = !has_number(next) && rest.first().is_some_and(has_number);
        return next.after_gap && next.filled() == fullest && words_over_numbers;
    }
    let next_is_header = !has_number(next) && rest.iter().any(has_number);
    2 * filled <= fullest || record.text(0).starts_with('#') || next.after_gap || next_is_header
}

/// A header has words where the rows below have numbers, or counts its columns from 0 or 1. And not all of its
/// names are among their own columns' values.
fn looks_like_data(header: &Record, below: &[Record]) -> bool {
    let is_other = |record: &&Record| !record.texts().eq(header.texts());
    let others: Vec<&Record> = below.iter().filter(is_other).collect();
    let recurs = |(at, name): (usize, &str)| {
        !name.is_empty() && others.iter().any(|record| record.text(at) == name)
    };
    if header.texts().enumerate().all(recurs) {
        return true;
    }
    let is_over_numbers = |at: &usize| {
        below
            .iter()
            .take(5)
            .any(|record| is_number(record.text(*at)))
    };
    let names: Vec<&str> = (0..header.width())
        .filter(is_over_numbers)
        .map(|at| header.text(at))
        .collect();
    let counts_from = |first: usize| {
        names.len() > 2
            && (first..)
                .zip(&names)
                .all(|(number, name)| *name == number.to_string())
    };
    let is_value = |name: &&str| is_number(name) || is_default_missing_word(name);
    let may_be_value = |name: &&str| is_value(name) || is_placeholder(name);
    names.iter().any(is_value)
        && names.iter().all(may_be_value)
        && !counts_from(0)
        && !counts_from(1)
}

/// Text that stands only above columns of numbers, directly below the header.
fn holds_units(record: &Record, below: &[Record]) -> bool {
    let is_filled = |text: &&str| {
        !text.trim().is_empty() && !is_default_missing_word(text) && !is_placeholder(text)
    };
    let is_over_numbers = |at: usize| {
        let mut cells = below
            .iter()
            .map(|row| row.text(at))
            .filter(is_filled)
            .peekable();
        cells.peek().is_some() && cells.all(is_number)
    };
    let mut filled = (0..record.width())
        .filter(|&at| is_filled(&record.text(at)))
        .peekable();
    below.len() > 1 && filled.peek().is_some() && !has_number(record) && filled.all(is_over_numbers)
}

/// Whether each record starts with a name of its own, and does not merely end in a separator.
fn names_its_rows(records: &[Record]) -> bool {
    let names: foldhash::HashSet<&str> = records.iter().map(|record| record.text(0)).collect();
    let ends_filled = |record: &Record| !record.text(record.width() - 1).is_empty();
    records.len() > 2 && names.len() == records.len() && records.iter().all(ends_filled)
}
