//! CSV, written by all threads in blocks of rows. Each level is spelt and quoted once.

use std::io::Write;
use std::ops::Range;

use rayon::prelude::*;

use super::Sink;
use crate::error::{Error, Result};
use crate::table::numeral::{Template, decimals_of, write_decimal, write_shortest};
use crate::table::read::{Measurements, is_default_missing_word};
use crate::table::{Cell, Codes, Column, formula};

/// The numbers of so many cells are looked up at once, column by column, and then spelt by all threads in blocks.
const CELLS_FETCHED_AT_ONCE: usize = if cfg!(test) { 1 << 11 } else { 1 << 21 };
const CELLS_IN_A_BLOCK: usize = if cfg!(test) { 1 << 8 } else { 1 << 15 };
/// Numbers are spelt once each if they have so many rows in the mean.
const ROWS_OF_A_COMMON_NUMBER: usize = 32;

/// How the cells of one code are written.
pub enum CsvField {
    Text(String),
    Shaped(Template),
    Shortest,
}

impl CsvField {
    /// A value such as `NA` is quoted, which tells it from a missing one.
    pub fn text(text: &str, is_value: bool) -> Self {
        Self::Text(field(text, is_value))
    }

    /// For the numerals of this one's shape.
    pub fn like(example: &str) -> Option<Self> {
        let template = Template::like(example)?;
        Some(Self::Shaped(if example.contains(',') {
            template.quoted()
        } else {
            template
        }))
    }
}

/// A file's column with its cells as they were typed.
pub struct AsTyped {
    /// One for each code, that of a missing value too.
    pub fields: Vec<CsvField>,
    pub codes: Codes,
    pub measurements: Measurements,
}

/// A column as it will stand in the file.
pub struct CsvColumn<'a> {
    column: &'a Column,
    spelling: Spelling<'a>,
}

enum Spelling<'a> {
    ByCode(Vec<String>),
    /// With the decimals that spell them all, if those are few.
    ByNumber(Option<u8>),
    AsTyped(&'a AsTyped),
}

impl<'a> CsvColumn<'a> {
    pub fn of(column: &'a Column) -> Self {
        let spell = |code| match column.value(code) {
            Cell::Level(level) => field(level, true),
            _ => column.text(code),
        };
        let spelling = match !column.is_date
            && column.numbers().len() * ROWS_OF_A_COMMON_NUMBER > column.codes.entries().len()
        {
            true => {
                Spelling::ByNumber(decimals_of(column.numbers()).filter(|&decimals| decimals <= 7))
            }
            false => Spelling::ByCode((0..=column.distinct() as u32).map(spell).collect()),
        };
        Self { column, spelling }
    }

    /// `column` is what was made of those cells.
    pub fn as_typed(column: &'a Column, cells: &'a AsTyped) -> Self {
        let spelling = Spelling::AsTyped(cells);
        Self { column, spelling }
    }

    /// Fills `numbers` with those of the rows from `first` on, if they are needed.
    fn fetch(&self, first: usize, numbers: &mut [f64]) {
        match &self.spelling {
            Spelling::ByCode(_) => {}
            Spelling::ByNumber(_) => self.column.fetch_numbers(first, numbers),
            Spelling::AsTyped(cells) => {
                cells
                    .measurements
                    .fetch(&cells.codes, Some(self.column), first, numbers)
            }
        }
    }

    #[inline(always)]
    fn write(&self, row: usize, number: f64, out: &mut Vec<u8>) {
        match &self.spelling {
            Spelling::ByCode(fields) => {
                out.extend(fields[self.column.code(row) as usize].as_bytes())
            }
            Spelling::ByNumber(_) if number.is_nan() => {}
            Spelling::ByNumber(Some(decimals)) => write_decimal(number, *decimals, out),
            Spelling::ByNumber(None) => write_number(number, out),
            Spelling::AsTyped(cells) => match &cells.fields[cells.codes.get(row) as usize] {
                CsvField::Text(text) => out.extend(text.as_bytes()),
                CsvField::Shortest => write_shortest(number, out),
                CsvField::Shaped(template) => {
                    template.write(number, cells.measurements.residual(&cells.codes, row), out)
                }
            },
        }
    }
}

/// As [`Cell`] is displayed.
#[inline]
fn write_number(number: f64, out: &mut Vec<u8>) {
    match Cell::has_exponent(number) {
        true => write!(out, "{}", Cell::Number(number)).expect("a vector takes any bytes"),
        false => write_shortest(number, out),
    }
}

fn field(text: &str, is_value: bool) -> String {
    let text = &*formula::escaped(text);
    match text.contains([',', '"', '\r', '\n']) || is_value && is_default_missing_word(text) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.to_string(),
    }
}

pub fn csv(columns: &[CsvColumn], rows: Range<u32>, sink: Sink) -> Result<()> {
    let mut header = Vec::new();
    write_line(columns, &mut header, |_, column, out| {
        out.extend(field(&column.column.name, false).as_bytes())
    });
    let (width, rows) = (columns.len().max(1), rows.start as usize..rows.end as usize);
    // An odd height spreads the cells of a row over the cache.
    let height = (CELLS_FETCHED_AT_ONCE / width).min(rows.len()) | 1;
    let (mut numbers, mut ready, mut next) = (vec![0.0; width * height], vec![header], Vec::new());
    let mut flush = |texts: &[Vec<u8>]| texts.iter().try_for_each(|text| sink.write_all(text));
    for fetched in stretches(rows, height) {
        let lists = columns.par_iter().zip(numbers.par_chunks_mut(height));
        lists.for_each(|(column, numbers)| {
            column.fetch(fetched.start, &mut numbers[..fetched.len()])
        });
        let spell = |(text, rows): (&mut Vec<u8>, &Range<usize>)| {
            text.clear();
            for row in rows.clone() {
                let numbers = &numbers[row - fetched.start..];
                write_line(columns, text, |at, column, out| {
                    column.write(row, numbers[at * height], out)
                });
            }
        };
        // One wave of blocks is spelt while the one before is written.
        for wave in stretches(fetched.clone(), CELLS_IN_A_BLOCK.div_ceil(width))
            .chunks(2 * rayon::current_num_threads())
        {
            crate::interrupt::check()?;
            next.resize(wave.len(), Vec::new());
            let spell = || next.par_iter_mut().zip(wave).for_each(spell);
            rayon::join(|| flush(&ready), spell)
                .0
                .map_err(Error::failed)?;
            std::mem::swap(&mut ready, &mut next);
        }
    }
    flush(&ready).map_err(Error::failed)
}

fn stretches(rows: Range<usize>, length: usize) -> Vec<Range<usize>> {
    let starts = rows.clone().step_by(length);
    starts
        .map(|start| start..rows.end.min(start + length))
        .collect()
}

#[inline]
fn write_line(
    columns: &[CsvColumn],
    out: &mut Vec<u8>,
    field: impl Fn(usize, &CsvColumn, &mut Vec<u8>),
) {
    let start = out.len();
    for (at, column) in columns.iter().enumerate() {
        if at > 0 {
            out.push(b',');
        }
        field(at, column, out);
    }
    // An empty line would be no row.
    if out.len() == start {
        out.extend_from_slice(b"\"\"");
    }
    out.push(b'\n');
}
