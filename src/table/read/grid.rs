//! Finds the table in a grid of cells: past titles, units, empty rows, repeated headers, totals and footnotes.

use std::collections::BTreeMap;
use std::path::Path;

use super::numbers::is_number;
use super::sheet::{Declared, allow_width};
use super::{Options, Sheet};
use crate::error::{Error, Result};

/// How many rows from the top decide the separator and the header.
pub(super) const SAMPLE: usize = 60;

/// A row that has at least one cell filled.
pub(super) struct Row {
    pub line: usize,
    pub after_gap: bool,
    pub cells: csv::StringRecord,
}

impl Row {
    pub fn filled(&self) -> usize {
        self.cells
            .iter()
            .filter(|cell| !cell.trim().is_empty())
            .count()
    }

    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(|cell| cell.trim().is_empty())
    }

    fn says_total(&self) -> bool {
        let first = self
            .cells
            .iter()
            .map(str::trim)
            .find(|cell| !cell.is_empty())
            .unwrap_or_default()
            .trim_end_matches(':');
        ["total", "totals", "grand total", "sum"]
            .iter()
            .any(|word| first.eq_ignore_ascii_case(word))
    }

    fn has_number(&self) -> bool {
        self.cells.iter().any(is_number)
    }
}

/// The commonest width of `rows`, the wider on a tie, and how many have it.
pub(super) fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    rows.iter()
        .for_each(|row| *counts.entry(row.cells.len()).or_insert(0) += 1);
    counts
        .into_iter()
        .max_by_key(|&(width, count)| (count, width))
        .unwrap_or((0, 0))
}

fn is_title(rows: &[Row], at: usize, full: usize) -> bool {
    let (row, Some(next)) = (&rows[at], rows.get(at + 1)) else {
        return false;
    };
    let filled = row.filled();
    if filled == full {
        let words_over_numbers =
            !next.has_number() && rows.get(at + 2).is_some_and(Row::has_number);
        return next.after_gap && next.filled() == full && words_over_numbers;
    }
    let next_is_header = !next.has_number() && rows[at + 2..].iter().any(Row::has_number);
    2 * filled <= full || row.cells[0].starts_with('#') || next.after_gap || next_is_header
}

/// A header has words where the rows below have numbers, or counts its columns from 0 or 1. And not all of its
/// names are among their own columns' values.
fn looks_like_data(header: &Row, below: &[Row]) -> bool {
    let others = || below.iter().filter(|row| row.cells != header.cells);
    let recurs = |(at, name): (usize, &str)| {
        !name.is_empty() && others().any(|row| row.cells.get(at) == Some(name))
    };

    if header.cells.iter().enumerate().all(recurs) {
        return true;
    }
    let numeric_below = |at: usize| {
        below
            .iter()
            .take(5)
            .any(|row| row.cells.get(at).is_some_and(is_number))
    };
    let numeric: Vec<usize> = (0..header.cells.len())
        .filter(|&at| numeric_below(at))
        .collect();
    let counts_from = |first: usize| {
        numeric.len() > 2
            && numeric
                .iter()
                .enumerate()
                .all(|(n, &at)| header.cells[at] == (first + n).to_string())
    };
    let is_value = |cell: &str| is_number(cell) || matches!(cell.trim(), "?" | "NA");
    !numeric.is_empty()
        && numeric.iter().all(|&at| is_value(&header.cells[at]))
        && !counts_from(0)
        && !counts_from(1)
}

/// Takes the rows below the header into a sheet.
pub(super) struct Grid<'a> {
    path: &'a Path,
    sheet: &'a mut Sheet,
    header: Vec<String>,
    /// The sheet's rows before this file.
    earlier_rows: usize,
    /// Rows that are footnotes or totals if no ordinary row follows.
    trailing: Vec<Row>,
}

impl<'a> Grid<'a> {
    /// Finds the header among the first rows, and takes those below it.
    pub fn open(
        path: &'a Path,
        sheet: &'a mut Sheet,
        options: &Options,
        sample: Vec<Row>,
    ) -> Result<Self> {
        if sample.is_empty() {
            return Err(Error::in_file(path, "is empty"));
        }
        sample
            .iter()
            .try_for_each(|row| allow_width(path, row.line, row.cells.len()))?;
        let width = usual_width(&sample).0;
        let full = sample
            .iter()
            .filter(|row| row.cells.len() == width)
            .map(Row::filled)
            .max()
            .unwrap_or(width);
        let start = match options.header_line {
            Some(line) => sample
                .iter()
                .position(|row| row.line == line)
                .ok_or_else(|| {
                    Error::at_line(
                        path,
                        line,
                        format!(
                            "is empty, or not among the first {SAMPLE} rows; check --header-line"
                        ),
                    )
                })?,
            None if options.names.is_empty() => (0..sample.len())
                .find(|&at| !is_title(&sample, at, full))
                .unwrap_or(0),
            None => sample
                .iter()
                .position(|row| row.filled() > 1 || full == 1)
                .unwrap_or(0),
        };
        let first = &sample[start];
        if start > 0 {
            sheet.notes.push(format!(
                "{}: the lines above line {} are taken as a title",
                path.display(),
                first.line
            ));
        }
        let mut header: Vec<String> = first
            .cells
            .iter()
            .map(|cell| unquoted(cell).trim().to_string())
            .collect();
        let mut body = start + 1;
        if !options.names.is_empty() {
            let repeats_names = header
                .iter()
                .map(|n| n.to_lowercase())
                .eq(options.names.iter().map(|n| n.to_lowercase()));
            body = start + usize::from(repeats_names || options.header_line.is_some());
            header = options.names.clone();
        } else if options.header_line.is_none() && looks_like_data(first, &sample[body..]) {
            let advice = format!(
                "name the columns with --names a,b,… or, if it is one, add --header-line {}",
                first.line
            );
            return Err(Error::at_line(
                path,
                first.line,
                format!("looks like data, not a header; {advice}"),
            ));
        } else if header.len() + 1 == width && numbers_its_rows(&sample[body..]) {
            // R's write.table gives the row names no heading.
            header.insert(0, String::new());
        }
        sheet.begin(
            path,
            first.line,
            header
                .iter()
                .map(|name| (name.clone(), Declared::Nothing))
                .collect(),
        )?;
        if let Some(units) = sample
            .get(body)
            .filter(|row| holds_units(row, &sample[body + 1..]))
        {
            sheet.notes.push(format!(
                "{}, line {}: taken as units, not as a row",
                path.display(),
                units.line
            ));
            body += 1;
        }
        let mut grid = Self {
            path,
            earlier_rows: sheet.rows(),
            sheet,
            header,
            trailing: Vec::new(),
        };
        sample[body..].iter().try_for_each(|row| grid.push(row))?;
        Ok(grid)
    }

    pub fn push(&mut self, row: &Row) -> Result<()> {
        let may_be_footnote = (row.after_gap || !self.trailing.is_empty())
            && self.header.len() > 2
            && row.filled() == 1;
        if may_be_footnote || row.says_total() {
            self.trailing.push(Row {
                cells: row.cells.clone(),
                ..*row
            });
            return Ok(());
        }
        if !self.trailing.is_empty() {
            std::mem::take(&mut self.trailing)
                .iter()
                .try_for_each(|held| self.take(held))?;
        }
        self.take(row)
    }

    fn take(&mut self, row: &Row) -> Result<()> {
        let (expected, found) = (self.header.len(), row.cells.len());
        let fits = found == expected
            || (found > expected
                && row
                    .cells
                    .iter()
                    .skip(expected)
                    .all(|cell| cell.trim().is_empty()))
            || (found < expected && self.header[found..].iter().all(String::is_empty));
        if !fits {
            let advice = match found > expected {
                true => "put quotes around a value that holds the separator",
                false => "leave an empty field for each missing value, and close every quote",
            };
            let cause = format!("has {found} fields, but there are {expected} columns; {advice}");
            return Err(Error::at_line(self.path, row.line, cause));
        }
        if row
            .cells
            .iter()
            .zip(&self.header)
            .all(|(cell, name)| cell.trim() == name)
        {
            self.sheet.notes.push(format!(
                "{}, line {}: a repeated header is left out",
                self.path.display(),
                row.line
            ));
            return Ok(());
        }
        self.sheet.push(row.line, row.cells.iter().map(unquoted))
    }

    pub fn finish(mut self) -> Result<()> {
        let mut left_out = None;
        for row in std::mem::take(&mut self.trailing) {
            // "total" may be a word in the data, so its numbers must be the sums too.
            let mut numbers = row
                .cells
                .iter()
                .enumerate()
                .filter(|(_, cell)| is_number(cell));
            if row.filled() == 1
                || numbers.any(|(field, cell)| self.sheet.sums_to(field, self.earlier_rows, cell))
            {
                left_out.get_or_insert(row.line);
            } else {
                self.take(&row)?;
            }
        }
        let path = self.path.display();
        self.sheet.notes.extend(left_out.map(|line| {
            format!("{path}, line {line}: taken as a total or a footnote, not as a row")
        }));
        Ok(())
    }
}

/// Text that stands only above columns of numbers, directly below the header.
fn holds_units(row: &Row, below: &[Row]) -> bool {
    let is_blank = |cell: &str| matches!(cell.trim(), "" | "?" | "NA");
    let over_numbers = |at: usize| {
        let mut cells = below
            .iter()
            .filter_map(|row| row.cells.get(at))
            .filter(|cell| !is_blank(cell))
            .peekable();
        cells.peek().is_some() && cells.all(is_number)
    };
    let filled: Vec<usize> = (0..row.cells.len())
        .filter(|&at| !is_blank(&row.cells[at]))
        .collect();
    below.len() > 1
        && !filled.is_empty()
        && !row.has_number()
        && filled.into_iter().all(over_numbers)
}

fn numbers_its_rows(rows: &[Row]) -> bool {
    let mut names: Vec<&str> = rows.iter().map(|row| &row.cells[0]).collect();
    names.sort_unstable();
    names.dedup();
    rows.len() > 2
        && names.len() == rows.len()
        && rows
            .iter()
            .all(|row| !row.cells[row.cells.len() - 1].is_empty())
}

/// A space after the separator hides a field's quotes from the CSV parser.
#[inline]
fn unquoted(cell: &str) -> &str {
    if !cell.starts_with(' ') {
        return cell;
    }
    cell.trim()
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(cell)
}
