//! Takes the rows below a header, and leaves out repeated headers, totals and footnotes.

use std::ops::RangeInclusive;
use std::path::Path;

use super::numbers::is_number;
use super::records::Record;
use super::{RawTable, header};
use crate::error::{Error, Result};
use crate::table::spelling::composed;

/// How many repeated headers get a note each.
const REPEATS_NOTED: usize = 3;
const CELLS_FOR_A_THREAD: usize = if cfg!(test) { 64 } else { 12_000 };
const FEWEST_IN_A_BATCH: usize = 32;

pub(super) struct TableBody<'a> {
    path: &'a Path,
    table: &'a mut RawTable,
    names: Vec<String>,
    /// The table's rows before this file.
    earlier_rows: usize,
    /// From the header's line to that of the last row taken.
    lines: RangeInclusive<usize>,
    repeated_headers: usize,
    /// Records that are footnotes or totals if no ordinary row follows.
    trailing: Vec<Record<'static>>,
}

impl<'a> TableBody<'a> {
    /// Finds the header in a sample of the first records, and takes those below it.
    pub fn open(path: &'a Path, table: &'a mut RawTable, sample: &[Record]) -> Result<Self> {
        let heading = header::find(path, table, sample)?;
        let names = heading
            .header
            .iter()
            .map(|(name, _)| composed(name).into_owned());
        let names = names.collect();
        table.begin(path, heading.line, heading.header)?;
        let mut body = Self {
            path,
            earlier_rows: table.rows(),
            table,
            names,
            lines: heading.line..=heading.line,
            repeated_headers: 0,
            trailing: Vec::new(),
        };
        body.push(&sample[heading.first_row..])?;
        Ok(body)
    }

    /// Says that the file has so many lines and bytes.
    pub fn expect(&mut self, lines: usize, bytes: usize) {
        self.table
            .expect_rows(lines.min(bytes / self.names.len().max(1)));
    }

    /// How many records are best pushed at once: few enough to stay in the cache, and enough for each column's turn.
    pub fn batch(&self) -> usize {
        (CELLS_FOR_A_THREAD * rayon::current_num_threads() / self.names.len().max(1))
            .max(FEWEST_IN_A_BATCH)
    }

    pub fn push(&mut self, records: &[Record]) -> Result<()> {
        let mut held = std::mem::take(&mut self.trailing);
        // How many of the records come up to the last ordinary row.
        let mut taken = 0;
        for (at, record) in records.iter().enumerate() {
            let follows_held = taken < at || taken == 0 && !held.is_empty();
            let stands_apart = record.after_gap || follows_held;
            let may_be_footnote = stands_apart && self.names.len() > 2 && record.filled() == 1;
            if !may_be_footnote && !says_total(record) {
                taken = at + 1;
            }
        }
        if taken > 0 {
            self.take(&Vec::from_iter(held.iter().chain(&records[..taken])))?;
            held.clear();
        }
        held.extend(records[taken..].iter().map(Record::to_owned_fields));
        self.trailing = held;
        Ok(())
    }

    fn take(&mut self, records: &[&Record]) -> Result<()> {
        let mut rows = Vec::with_capacity(records.len());
        for record in records {
            match self.is_row(record) {
                Ok(is_row) => rows.extend(is_row.then_some(*record)),
                // An earlier row's fault comes first.
                Err(fault) => return self.table.push_rows(&rows).and(Err(fault)),
            }
        }
        self.table.push_rows(&rows)
    }

    fn is_row(&mut self, record: &Record) -> Result<bool> {
        let (expected, found) = (self.names.len(), record.width());
        let fits = match found >= expected {
            true => record.fields[expected..]
                .iter()
                .all(|field| field.is_blank()),
            false => self.names[found..].iter().all(String::is_empty),
        };
        if !fits {
            let advice = match found > expected {
                true => "put quotes around a value that holds the separator",
                false => "leave an empty field for each missing value, and close every quote",
            };
            let cause = format!("has {found} fields, but there are {expected} columns; {advice}");
            return Err(Error::at_line(self.path, record.line, cause));
        }
        let mut named = record.texts().zip(&self.names);
        if named.all(|(text, name)| composed(text.trim()) == *name) {
            self.repeated_headers += 1;
            if self.repeated_headers <= REPEATS_NOTED {
                self.table
                    .note(self.path, record.line, "a repeated header is left out");
            }
            return Ok(false);
        }
        self.lines = *self.lines.start()..=record.line;
        Ok(true)
    }

    /// Settles the last records, and gives the lines that the table takes up.
    pub fn finish(mut self) -> Result<RangeInclusive<usize>> {
        const MOST_TOTALS: usize = 20;
        let mut left_out = None;
        let trailing = std::mem::take(&mut self.trailing);
        for (at, record) in trailing.iter().enumerate() {
            // "total" may be a word in the data, so its numbers must be the sums too.
            let is_near_the_end = at + MOST_TOTALS >= trailing.len();
            if record.filled() == 1 || is_near_the_end && self.holds_a_sum(record) {
                left_out.get_or_insert(record.line);
            } else {
                self.take(&[record])?;
            }
        }
        if let Some(line) = left_out {
            let remark = "taken as a total or a footnote, not as a row";
            self.table.note(self.path, line, remark);
        }
        if self.repeated_headers > REPEATS_NOTED {
            let remark = format!(
                "{} repeated headers in all are left out",
                self.repeated_headers
            );
            self.table.note(self.path, 0, remark);
        }
        Ok(self.lines)
    }

    fn holds_a_sum(&self, record: &Record) -> bool {
        let fields = record.fields.iter().enumerate();
        let mut numbers = fields.filter(|(_, field)| is_number(&field.text));
        numbers.any(|(at, field)| self.table.sums_to(at, self.earlier_rows, field))
    }
}

fn says_total(record: &Record) -> bool {
    let first = record.texts().map(str::trim).find(|text| !text.is_empty());
    let first = first.unwrap_or_default().trim_end_matches(':');
    let words = ["total", "totals", "grand total", "sum"];
    words.iter().any(|word| first.eq_ignore_ascii_case(word))
}
