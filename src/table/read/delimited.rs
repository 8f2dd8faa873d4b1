//! CSV, TSV and their relatives.

use std::cmp::Reverse;
use std::path::Path;

use super::grid::{Grid, Row, SAMPLE, usual_width};
use super::{Options, Sheet};
use crate::error::{Error, Result};

/// Most telling first: a file of semicolons may hold a comma in every number.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];

/// The most text from the top that decides the separator and the header.
const SAMPLE_BYTES: usize = 4 << 20;

pub(super) fn read(path: &Path, text: &str, options: &Options, sheet: &mut Sheet) -> Result<()> {
    // Counting lines is quick, so a file with too many is refused before it is parsed.
    sheet.allow(
        path,
        text.bytes()
            .filter(|&byte| byte == b'\n')
            .count()
            .saturating_sub(SAMPLE),
    )?;
    let (announced, top) = (
        announced_separator(text),
        &text[..text.floor_char_boundary(SAMPLE_BYTES)],
    );
    let separator = options
        .separator
        .or(announced)
        .unwrap_or_else(|| guess_separator(top));
    let squeezed = (separator == b' ').then(|| squeeze_spaces(text));
    let mut rows = Rows::new(squeezed.as_deref().unwrap_or(text), separator);
    let mut sample = rows.sample();
    if announced.is_some() && !sample.is_empty() {
        sample.remove(0);
    }
    let mut grid = Grid::open(path, sheet, options, sample)?;
    while let Some(row) = rows.next() {
        grid.push(row)?;
    }
    match rows.open_quote {
        Some(line) => Err(Error::at_line(
            path,
            line,
            "a quote opens here and never closes",
        )),
        None => grid.finish(),
    }
}

/// Excel's `sep=;` on the first line.
fn announced_separator(text: &str) -> Option<u8> {
    match text.lines().next()?.trim_matches('"').as_bytes() {
        [b's', b'e', b'p', b'=', separator] => Some(*separator),
        _ => None,
    }
}

/// The separator that gives the most rows of one width, from the earliest row on.
fn guess_separator(text: &str) -> u8 {
    let merit = |text: &str, separator: u8| {
        let mut sample = Rows::new(text, separator).sample();
        let rows = sample.len();
        sample.retain(|row| row.cells.len() > 1);
        let (width, count) = usual_width(&sample);
        let first = sample.iter().find(|row| row.cells.len() == width)?.line;
        (2 * count > rows || count > 1 && 2 * sample.len() > rows)
            .then_some((count, Reverse(first)))
    };
    let merits = SEPARATORS
        .iter()
        .rev()
        .filter_map(|&separator| Some((merit(text, separator)?, separator)));
    let by_spaces = || {
        let top: Vec<&str> = text.lines().take(SAMPLE).collect();
        let top = squeeze_spaces(&top.join("\n"));
        merit(&top, b' ')
            .filter(|(count, _)| 10 * count >= 7 * top.lines().count())
            .map(|_| b' ')
    };
    merits
        .max_by_key(|&(merit, _)| merit)
        .map(|(_, separator)| separator)
        .or_else(by_spaces)
        .unwrap_or(b',')
}

/// Leaves one space between fields that were aligned with several.
fn squeeze_spaces(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for line in text.lines() {
        let mut quoted = false;
        for letter in line.trim().chars() {
            quoted ^= letter == '"';
            if letter != ' ' || quoted || !squeezed.ends_with(' ') {
                squeezed.push(letter);
            }
        }
        squeezed.push('\n');
    }
    squeezed
}

/// The rows that are not blank, with their true line numbers.
struct Rows<'a> {
    text: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    row: Row,
    open_quote: Option<usize>,
}

impl<'a> Rows<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        let text = text.as_bytes();
        // Widths are checked by the grid, which knows the header.
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        Self {
            text,
            reader,
            row: Row {
                line: 0,
                after_gap: false,
                cells: csv::StringRecord::new(),
            },
            open_quote: None,
        }
    }

    fn sample(&mut self) -> Vec<Row> {
        let copy = |row: &Row| Row {
            cells: row.cells.clone(),
            ..*row
        };
        let next = || {
            (self.reader.position().byte() < SAMPLE_BYTES as u64)
                .then(|| self.next().map(copy))
                .flatten()
        };
        std::iter::from_fn(next).take(SAMPLE).collect()
    }

    fn next(&mut self) -> Option<&Row> {
        self.row.after_gap = false;
        loop {
            let (start, line) = (
                self.reader.position().byte() as usize,
                self.reader.position().line() as usize,
            );
            // The text is valid UTF-8 in memory and widths are free, so reading cannot fail.
            if !self.reader.read_record(&mut self.row.cells).ok()? {
                return None;
            }
            let raw = &self.text[start..self.reader.position().byte() as usize];
            let breaks = raw
                .iter()
                .take_while(|byte| b"\r\n".contains(byte))
                .filter(|&&byte| byte == b'\n')
                .count();
            let ends_last_row = start > 0 && self.text[start - 1] == b'\r';
            self.row.line = line + breaks;
            self.row.after_gap |= breaks > usize::from(ends_last_row);
            let swallowed_the_rest = start + raw.len() == self.text.len()
                && self
                    .row
                    .cells
                    .iter()
                    .next_back()
                    .is_some_and(|cell| cell.contains('\n'))
                && raw.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
            if swallowed_the_rest {
                self.open_quote = Some(self.row.line);
                return None;
            }
            if !self.row.is_blank() {
                return Some(&self.row);
            }
            self.row.after_gap = true;
        }
    }
}
