//! A table whose files have all been read: its columns are named, and its missing values are known.

use foldhash::HashSet;
use rayon::prelude::*;

use super::measurements::{Cells, Measurements};
use super::numbers::is_number;
use super::placeholders::is_placeholder;
use super::raw_column::{Declared, Form, Place, RawColumn, Spelling};
use super::raw_table::{SourceFile, fault_at};
use super::{RawTable, ReadOptions};
use crate::error::{Error, Result};
use crate::table::column::LARGEST_WEIGHT;
use crate::table::spelling::composed;
use crate::table::write::{AsTyped, CsvField};
use crate::table::{Cell, Codes, Column, LabelType, MISSING, NameIndex};

/// Whether `text` means a missing value if neither the file nor the user says otherwise.
pub fn is_default_missing_word(text: &str) -> bool {
    matches!(text.trim(), "?" | "NA")
}

/// Why a spelling is, or is not, a missing value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Value,
    /// `?` or `NA`, which its quotes make a value.
    ValueByQuotes,
    /// `?` or `NA`.
    MissingByDefault,
    MissingAsAsked,
    /// Such as `nan` among numbers.
    Placeholder,
}

impl Presence {
    pub fn is_value(self) -> bool {
        matches!(self, Self::Value | Self::ValueByQuotes)
    }
}

pub(super) struct TextColumn {
    pub name: String,
    pub declared: Declared,
    /// Why its cells cannot be read. They are then all missing.
    pub fault: Option<Error>,
    pub stored_as: Option<LabelType>,
    pub codes: Codes,
    pub first_empty_line: Option<u32>,
    /// One for each code from 1 up.
    pub spellings: Vec<(Spelling, Presence)>,
    pub measurements: Measurements,
}

impl TextColumn {
    /// The spellings that are not missing values, in order of first appearance.
    pub fn values(&self) -> impl Iterator<Item = &Spelling> + Clone {
        let present = self.spellings.iter().filter(|(_, known)| known.is_value());
        present.map(|(spelling, _)| spelling)
    }

    /// The values that the file stores as text, less the spaces around them.
    pub fn untyped(&self) -> impl Iterator<Item = &str> {
        let untyped = self.values().filter(|cell| cell.form != Form::Number);
        untyped.map(|cell| cell.text.trim())
    }

    /// How many rows have each spelling.
    pub fn counted(&self) -> impl Iterator<Item = (&(Spelling, Presence), u32)> {
        let by_code = self.codes.counts(self.spellings.len());
        self.spellings.iter().zip(by_code.into_iter().skip(1))
    }

    /// Gives each row the value of its spelling. `values` has a row for each spelling.
    pub fn spread(&self, values: Column) -> Column {
        let map: Vec<u32> = [MISSING].into_iter().chain(values.codes.iter()).collect();
        let codes = self.codes.mapped(&map);
        Column { codes, ..values }
    }

    pub fn first_with(&self, presence: Presence) -> Option<&Spelling> {
        let found = self.spellings.iter().find(|(_, known)| *known == presence);
        found.map(|(spelling, _)| spelling)
    }
}

pub struct TextTable {
    pub(super) options: ReadOptions,
    pub(super) files: Vec<SourceFile>,
    pub(super) is_transposed: bool,
    pub(super) columns: Vec<TextColumn>,
    /// Whether the first column had no name, as the row names of R and pandas have none.
    pub(super) has_row_names: bool,
    /// By a column's name, the year that its short years lie around, if that is known from elsewhere.
    pub(super) middle_years: foldhash::HashMap<String, i32>,
    pub(super) notes: Vec<String>,
}

impl RawTable {
    /// Ends the reading. Empty columns that have no name are dropped, and the other nameless ones are named.
    pub fn finish(self) -> TextTable {
        let settle = |column| with_missing_values(column, &self.options, &self.files);
        let mut columns: Vec<TextColumn> = self.columns.into_par_iter().map(settle).collect();
        let is_filled = |cell: &Spelling| cell.form != Form::Number || is_number(&cell.text);
        columns.retain(|column| !column.name.is_empty() || column.values().any(is_filled));
        let has_row_names = columns.first().is_some_and(|column| column.name.is_empty());
        let taken: HashSet<String> = columns.iter().map(|column| column.name.clone()).collect();
        for (number, column) in (1..).zip(&mut columns) {
            if column.name.is_empty() {
                column.name = format!("column{number}");
                while taken.contains(&column.name) {
                    column.name.push('_');
                }
            }
        }
        let mut orders = Vec::from_iter(columns.iter().filter_map(TextColumn::shown_order));
        orders.dedup();
        let dates = (self.options.dates).or(orders.pop().filter(|_| orders.is_empty()));
        TextTable {
            options: ReadOptions {
                dates,
                ..self.options
            },
            files: self.files,
            is_transposed: self.is_transposed,
            columns,
            has_row_names,
            middle_years: foldhash::HashMap::default(),
            notes: self.notes,
        }
    }
}

fn with_missing_values(
    mut column: RawColumn,
    options: &ReadOptions,
    files: &[SourceFile],
) -> TextColumn {
    let (spellings, measurements) = (column.take_spellings(), column.take_measurements());
    let asked = options.missing.iter();
    let asked = asked.chain(options.missing_only.iter().flatten());
    let asked: Vec<_> = asked.map(|word| composed(word)).collect();
    let is_asked = |text: &str| !asked.is_empty() && asked.contains(&composed(text.trim()));
    let is_word = |spelling: &Spelling| is_default_missing_word(&spelling.text);
    // Some writers quote whatever is not a number, so among numbers a quoted word is still a missing value.
    // R does not: it quotes the numbers that are levels, and leaves a missing value bare.
    let quotes_matter = std::cell::LazyCell::new(|| {
        let (words, others): (Vec<&Spelling>, Vec<&Spelling>) =
            spellings.iter().partition(|spelling| is_word(spelling));
        let is_text = |spelling: &&Spelling| {
            !is_number(&spelling.text)
                && !is_placeholder(&spelling.text)
                && !is_asked(&spelling.text)
        };
        let has =
            |spellings: &[&Spelling], form| spellings.iter().any(|spelling| spelling.form == form);
        others.is_empty()
            || others.iter().any(is_text)
            || has(&words, Form::Bare) && has(&others, Form::Quoted)
    });
    let presence = |spelling: &Spelling| match spelling.form {
        _ if is_asked(&spelling.text) || column.fault.is_some() => Presence::MissingAsAsked,
        _ if options.missing_only.is_some() || !is_word(spelling) => Presence::Value,
        Form::Level | Form::Exact => Presence::Value,
        Form::Quoted if files[spelling.place.file as usize].has_bare_fields && *quotes_matter => {
            Presence::ValueByQuotes
        }
        _ => Presence::MissingByDefault,
    };
    let presences: Vec<Presence> = spellings.iter().map(presence).collect();
    TextColumn {
        name: column.name,
        declared: column.declared,
        fault: column.fault,
        stored_as: column.stored_as,
        codes: column.codes,
        first_empty_line: column.first_empty_line,
        spellings: spellings.into_iter().zip(presences).collect(),
        measurements,
    }
}

impl TextTable {
    pub(super) fn push_column(&mut self, column: RawColumn) {
        self.columns
            .push(with_missing_values(column, &self.options, &self.files));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub fn column_names(&self) -> NameIndex<'_> {
        NameIndex::new(self.names())
    }

    /// The columns whose cells a table cannot hold, such as lists.
    pub fn unreadable(&self) -> impl Iterator<Item = &str> {
        let faulty = self.columns.iter().filter(|column| column.fault.is_some());
        faulty.map(|column| column.name.as_str())
    }

    /// Whether any cell of the column at this place has spaces around it.
    pub fn has_padding(&self, at: usize) -> bool {
        self.columns[at]
            .values()
            .any(|cell| cell.text.trim() != &*cell.text)
    }

    /// Keeps or drops those spaces, whatever the format says of them.
    pub fn set_padding(&mut self, at: usize, is_kept: bool) {
        for (cell, presence) in &mut self.columns[at].spellings {
            match cell.form {
                Form::Bare | Form::Quoted if is_kept => cell.form = Form::Exact,
                Form::Exact if !is_kept => cell.form = Form::Level,
                _ => {}
            }
            if cell.form.value_of(&cell.text).is_empty() {
                *presence = Presence::MissingAsAsked;
            }
        }
    }

    /// The type of each column, if its file has types.
    pub fn stored_types(&self) -> Vec<Option<LabelType>> {
        Vec::from_iter(self.columns.iter().map(|column| column.stored_as.clone()))
    }

    /// Takes out each column, with its cells as they were typed.
    pub fn take_as_typed(&mut self) -> Vec<AsTyped> {
        let field = |(spelling, presence): (Spelling, Presence)| {
            let text = spelling.form.value_of(&spelling.text);
            let measured = match spelling.cells {
                Cells::Equal => None,
                Cells::Shaped => CsvField::like(text),
                Cells::Shortest => Some(CsvField::Shortest),
            };
            measured.unwrap_or_else(|| CsvField::text(text, presence.is_value()))
        };
        let as_typed = |column: TextColumn| AsTyped {
            fields: [CsvField::text("", false)]
                .into_iter()
                .chain(column.spellings.into_iter().map(field))
                .collect(),
            codes: column.codes,
            measurements: column.measurements,
        };
        self.columns.par_drain(..).map(as_typed).collect()
    }

    /// An error at a cell, which is the first of its kind in its column.
    pub(super) fn fault_in_row(&self, column: usize, row: usize, cause: String) -> Error {
        let column = &self.columns[column];
        let line = match (column.codes.get(row) as usize).checked_sub(1) {
            Some(at) if column.spellings[at].0.place.line > 0 => {
                return self.fault(column.spellings[at].0.place, cause);
            }
            Some(_) => 0,
            None => column.first_empty_line.unwrap_or(0),
        };
        let file = &self.files[self.files.partition_point(|file| file.earlier_rows <= row) - 1];
        let cause = match line {
            0 if self.is_transposed => {
                format!("for the sample '{}', {cause}", self.row_names(0)[row].0)
            }
            0 => format!("in row {}, {cause}", row + 1 - file.earlier_rows),
            _ => cause,
        };
        fault_at(&file.path, line as usize, cause)
    }

    /// Refuses the first cell of the column at this place that can be no weight. `weights` is what was made of it.
    pub fn check_weights(&self, at: usize, weights: &Column) -> Result<()> {
        let Some(row) = weights.first_bad_weight() else {
            return Ok(());
        };
        let name = &weights.name;
        let cause = match weights.cell(row) {
            Cell::Number(weight) if weight < 0.0 => format!(
                "the weight {} in '{name}' is negative; a weight says how many rows this one counts as",
                weights.cell(row)
            ),
            Cell::Number(_) => format!(
                "a weight in '{name}' is over the limit of {LARGEST_WEIGHT:e}; divide them all by one number"
            ),
            _ => format!(
                "the weight in '{name}' is missing; give every row one, or 0 for a row that is not to count"
            ),
        };
        Err(self.fault_in_row(at, row, cause))
    }

    /// The same for times.
    pub(super) fn check_times(&self, at: usize, times: &Column) -> Result<()> {
        let Some(row) = times.codes.iter().position(|code| code == MISSING) else {
            return Ok(());
        };
        let cause = format!(
            "the time in '{}' is missing; give every row one, or add --time none if their order does not matter",
            times.name
        );
        Err(self.fault_in_row(at, row, cause))
    }

    pub(super) fn fault(&self, place: Place, cause: String) -> Error {
        let path = &self.files[place.file as usize].path;
        fault_at(path, place.line as usize, cause)
    }
}
