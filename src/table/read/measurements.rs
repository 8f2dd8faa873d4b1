//! The numbers of a column that has too many different ones to keep a spelling of each.
//!
//! One spelling then stands for all numerals of its shape: the first of them. No rule tells the others from it, so the
//! rules are written for spellings alone. A column that turns out to be text gets each cell's spelling back.

use std::ops::Range;

use super::Decimal;
use super::raw_column::{Field, RawColumn, Spelling};
use super::text_table::{Presence, TextColumn};
use crate::table::numeral::{Numeral, Template, write_shortest};
use crate::table::{Codes, Column, Dictionary, MISSING, ranks};

/// The cells that a spelling stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cells {
    /// Those with just its text.
    Equal,
    /// The numerals of its shape.
    Shaped,
    /// Numbers of a typed file, each spelt with its fewest digits.
    Shortest,
}

/// By the entries of the column's codes. Either list may end early.
#[derive(Default)]
pub struct Measurements {
    /// NaN for a cell that has a spelling of its own. They move to the typed column, if that is numeric.
    numbers: Vec<f64>,
    residuals: Vec<i16>,
}

impl Measurements {
    pub(super) fn reserve(&mut self, entries: usize) {
        // Without this room the list grows by itself.
        let _ = self
            .numbers
            .try_reserve_exact(entries.saturating_sub(self.numbers.len()));
    }

    #[inline(always)]
    pub(super) fn set(&mut self, entry: usize, number: f64, residual: Option<i16>) {
        if self.numbers.len() < entry {
            self.numbers.resize(entry, f64::NAN);
        }
        self.numbers.push(number);
        if let Some(residual) = residual {
            if self.residuals.len() < entry || self.residuals.is_empty() {
                self.residuals
                    .reserve_exact(self.numbers.capacity() - self.residuals.len());
                self.residuals.resize(entry, 0);
            }
            self.residuals.push(residual);
        }
    }

    /// Adds the numbers of consecutive entries.
    pub(super) fn extend(&mut self, entry: usize, numbers: impl Iterator<Item = f64>) {
        self.numbers.resize(entry, f64::NAN);
        self.numbers.extend(numbers);
    }

    /// Fills `numbers` with those of the rows from `first` on. `typed` is the column that was made of these, if any.
    pub fn fetch(&self, codes: &Codes, typed: Option<&Column>, first: usize, numbers: &mut [f64]) {
        if let Some(typed) = typed.filter(|_| self.numbers.is_empty()) {
            return typed.fetch_numbers(first, numbers);
        }
        for (slot, row) in numbers.iter_mut().zip(first..) {
            let number = codes
                .entry_of(row)
                .and_then(|entry| self.numbers.get(entry));
            *slot = number.copied().unwrap_or(f64::NAN);
        }
    }

    #[inline]
    pub fn residual(&self, codes: &Codes, row: usize) -> i16 {
        let residual = codes
            .entry_of(row)
            .and_then(|entry| self.residuals.get(entry));
        residual.copied().unwrap_or(0)
    }
}

impl Spelling {
    /// What reading by this decimal mark multiplies its cells' measurements by: 1, or 1000 if their mark parts thousands.
    pub fn factor(&self, decimal: Decimal) -> Option<f64> {
        let read = decimal.read(&self.text, self.form)?;
        let is_other = |numeral: Numeral| self.cells == Cells::Shaped && numeral.value != read;
        Some(if Numeral::parse(&self.text).is_some_and(is_other) {
            1000.0
        } else {
            1.0
        })
    }
}

impl TextColumn {
    fn measured(&self) -> impl Iterator<Item = &(Spelling, Presence)> {
        let spellings = self.spellings.iter();
        spellings.filter(|(spelling, _)| spelling.cells != Cells::Equal)
    }

    pub fn is_measured(&self) -> bool {
        self.measured().next().is_some()
    }

    /// Whether the measurements are the cells' values under this decimal mark.
    pub fn has_values_by(&self, decimal: Decimal) -> bool {
        let mut measured = self.measured();
        measured.all(|(spelling, presence)| {
            presence.is_value() && spelling.factor(decimal) == Some(1.0)
        })
    }

    /// Makes a numeric column of the measurements. `by_code` has the values of the other cells.
    pub fn take_measurements(&mut self, by_code: &[f64]) -> Column {
        let (mut numbers, entries) = (
            std::mem::take(&mut self.measurements.numbers),
            self.codes.entries(),
        );
        numbers.resize(entries.len(), f64::NAN);
        for (entry, number) in numbers.iter_mut().enumerate() {
            if number.is_nan() {
                *number = by_code[entries.get(entry) as usize];
            }
        }
        let sparse = self.codes.as_sparse();
        numbers.extend(sparse.map(|sparse| by_code[sparse.common() as usize]));
        let (values, mut codes) = ranks::ranked(numbers);
        if let Some(sparse) = sparse {
            let listed = Codes::collect(codes.ceiling(), codes.iter().take(entries.len()));
            codes = sparse.with_codes(codes.get(entries.len()), listed);
        }
        Column {
            name: self.name.clone(),
            dictionary: Dictionary::Numbers(values),
            is_date: false,
            codes,
        }
    }

    /// The column as it would be if each different cell had a spelling. `typed` is what was made of it, if anything.
    pub fn spelt_out(&self, typed: Option<&Column>) -> Self {
        let (mut column, mut presences) =
            (RawColumn::new(self.name.clone(), self.declared), Vec::new());
        CellSpeller::new(self, typed).for_each(0..self.codes.len(), |_, field, cell| {
            let Some((spelling, presence)) = cell else {
                return column.codes.push(MISSING);
            };
            column.push_spelt(field, spelling.place);
            presences.resize(column.distinct(), *presence);
        });
        Self {
            spellings: column.take_spellings().into_iter().zip(presences).collect(),
            name: column.name,
            declared: self.declared,
            fault: self.fault.clone(),
            stored_as: None,
            codes: column.codes,
            first_empty_line: self.first_empty_line,
            measurements: Measurements::default(),
        }
    }
}

/// Gives a column's cells as its file had them.
pub(super) struct CellSpeller<'a> {
    column: &'a TextColumn,
    typed: Option<&'a Column>,
    /// For each spelling that stands for numerals of its shape.
    templates: Vec<Option<Template>>,
}

impl<'a> CellSpeller<'a> {
    /// `typed` is what was made of the column, if anything.
    pub fn new(column: &'a TextColumn, typed: Option<&'a Column>) -> Self {
        let template = |(spelling, _): &(Spelling, _)| {
            (spelling.cells == Cells::Shaped).then(|| Template::like(&spelling.text))?
        };
        let templates = column.spellings.iter().map(template).collect();
        Self {
            column,
            typed,
            templates,
        }
    }

    /// Hands over each row, its cell, and the spelling that stands for it unless it is empty.
    pub fn for_each(
        &self,
        rows: Range<usize>,
        mut take: impl FnMut(usize, &Field, Option<&(Spelling, Presence)>),
    ) {
        let TextColumn {
            codes,
            spellings,
            measurements,
            ..
        } = self.column;
        let (mut numbers, mut written) = (vec![0.0; rows.len()], Vec::new());
        measurements.fetch(codes, self.typed, rows.start, &mut numbers);
        for (row, number) in rows.zip(numbers) {
            let Some(at) = (codes.get(row) as usize).checked_sub(1) else {
                take(row, &Field::EMPTY, None);
                continue;
            };
            let spelling = &spellings[at].0;
            written.clear();
            match (spelling.cells, &self.templates[at]) {
                (_, Some(template)) => {
                    template.write(number, measurements.residual(codes, row), &mut written)
                }
                (Cells::Shortest, _) => write_shortest(number, &mut written),
                _ => written.extend(spelling.text.bytes()),
            }
            take(
                row,
                &Field::new(String::from_utf8_lossy(&written), spelling.form),
                Some(&spellings[at]),
            );
        }
    }
}
