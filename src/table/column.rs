//! One column: its distinct values in order, and a code for each row.

use std::borrow::Cow;
use std::fmt;

use super::{Codes, ColumnBuilder, MISSING, dates, with_codes};

/// Sums of such weights, and of their squares, are far from overflowing.
pub(super) const LARGEST_WEIGHT: f64 = 1e15;

/// A column's distinct values over all splits. Comparing codes compares the values.
#[derive(Debug, Clone, PartialEq)]
pub enum Dictionary {
    /// Finite and ascending.
    Numbers(Vec<f64>),
    /// In byte order.
    Levels(Vec<String>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    Missing,
    Number(f64),
    Level(&'a str),
}

impl Cell<'_> {
    /// Whether a number is too small or too large to be shown without an exponent.
    #[inline]
    pub(super) fn has_exponent(number: f64) -> bool {
        number != 0.0 && !(1e-7..1e21).contains(&number.abs())
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Number(number) if Self::has_exponent(*number) => {
                write!(out, "{number:e}")
            }
            Self::Number(number) => write!(out, "{number}"),
            Self::Level(level) => out.write_str(level),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub name: String,
    pub dictionary: Dictionary,
    pub codes: Codes,
    /// Whether its numbers are days since 1970, which users see as dates.
    pub is_date: bool,
}

impl Column {
    /// A number that is not finite is missing.
    pub fn from_numbers(name: &str, numbers: impl IntoIterator<Item = f64>) -> Self {
        let mut builder = ColumnBuilder::numeric(name);
        numbers
            .into_iter()
            .for_each(|number| builder.push_number(number));
        builder.finish()
    }

    pub fn from_levels<S: AsRef<str>>(name: &str, levels: impl IntoIterator<Item = S>) -> Self {
        let mut builder = ColumnBuilder::categorical(name);
        levels
            .into_iter()
            .for_each(|level| builder.push_level(level.as_ref()));
        builder.finish()
    }

    /// The name as one word of a command.
    pub fn as_typed(&self) -> String {
        shlex::try_quote(&self.name).map_or(self.name.clone(), Into::into)
    }

    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.dictionary, Dictionary::Numbers(_))
    }

    pub fn kind(&self) -> &'static str {
        match self.dictionary {
            _ if self.is_date => "date",
            Dictionary::Numbers(_) => "numeric",
            Dictionary::Levels(_) => "categorical",
        }
    }

    /// The number of distinct values, which is also the largest code.
    pub fn distinct(&self) -> usize {
        match &self.dictionary {
            Dictionary::Numbers(numbers) => numbers.len(),
            Dictionary::Levels(levels) => levels.len(),
        }
    }

    /// Empty for a categorical column.
    pub fn numbers(&self) -> &[f64] {
        match &self.dictionary {
            Dictionary::Numbers(numbers) => numbers,
            Dictionary::Levels(_) => &[],
        }
    }

    pub fn has_fractions(&self) -> bool {
        self.numbers().iter().any(|number| number.fract() != 0.0)
    }

    /// The first row whose cell can be no weight: it is missing, no number, negative or too large.
    pub(super) fn first_bad_weight(&self) -> Option<usize> {
        let is_weight = |code| matches!(self.value(code), Cell::Number(0.0..=LARGEST_WEIGHT));
        self.codes.iter().position(|code| !is_weight(code))
    }

    /// Empty for a numeric column.
    pub fn levels(&self) -> &[String] {
        match &self.dictionary {
            Dictionary::Numbers(_) => &[],
            Dictionary::Levels(levels) => levels,
        }
    }

    #[inline]
    pub fn code(&self, row: usize) -> u32 {
        self.codes.get(row)
    }

    pub fn code_of(&self, level: &str) -> Option<u32> {
        self.levels()
            .binary_search_by(|known| known.as_str().cmp(level))
            .ok()
            .map(|at| at as u32 + 1)
    }

    pub fn value(&self, code: u32) -> Cell<'_> {
        match &self.dictionary {
            _ if code == MISSING => Cell::Missing,
            Dictionary::Numbers(numbers) => Cell::Number(numbers[code as usize - 1]),
            Dictionary::Levels(levels) => Cell::Level(&levels[code as usize - 1]),
        }
    }

    pub fn cell(&self, row: usize) -> Cell<'_> {
        self.value(self.code(row))
    }

    /// A value as users see it.
    pub fn text(&self, code: u32) -> String {
        match self.value(code) {
            Cell::Number(days) if self.is_date => dates::spelt(dates::moment(days)),
            cell => cell.to_string(),
        }
    }

    /// With any dates as levels, whose order is the same.
    pub fn with_dates_as_text(&self) -> Cow<'_, Self> {
        if !self.is_date {
            return Cow::Borrowed(self);
        }
        let levels = (1..=self.distinct() as u32).map(|code| self.text(code));
        Cow::Owned(Self {
            name: self.name.clone(),
            dictionary: Dictionary::Levels(levels.collect()),
            codes: self.codes.clone(),
            is_date: false,
        })
    }

    /// Fills `numbers` from the row `first` on, with NaN for what is no number.
    ///
    /// A loop that does nothing else waits for many misses of the cache at once.
    pub(super) fn fetch_numbers(&self, first: usize, numbers: &mut [f64]) {
        let (values, rows) = (self.numbers(), first..first + numbers.len());
        let number = |code: u32| {
            *values
                .get((code as usize).wrapping_sub(1))
                .unwrap_or(&f64::NAN)
        };
        let Some(sparse) = self.codes.as_sparse() else {
            let slots = numbers.iter_mut();
            return with_codes!(&self.codes, codes => slots.zip(&codes[rows]).for_each(|(slot, &code)| *slot = number(code.into())));
        };
        numbers.fill(number(sparse.common()));
        let before = sparse.rows().partition_point(|&row| (row as usize) < first);
        let listed = sparse
            .rows()
            .iter()
            .map(|&row| row as usize)
            .enumerate()
            .skip(before);
        for (entry, row) in listed.take_while(|(_, row)| rows.contains(row)) {
            numbers[row - first] = number(sparse.entries().get(entry));
        }
    }

    /// How many of `rows` hold each code.
    pub fn counts(&self, rows: &[u32]) -> Vec<u32> {
        if self.codes.as_sparse().is_some() {
            return self.codes.select(rows).counts(self.distinct());
        }
        let mut counts = vec![0; self.distinct() + 1];
        with_codes!(&self.codes, codes => rows.iter().for_each(|&row| counts[codes[row as usize] as usize] += 1));
        counts
    }

    /// The given rows in the given order, with a dictionary of only their values.
    pub fn take(&self, rows: &[u32]) -> Self {
        let codes = self.codes.select(rows);
        let counts = codes.counts(self.distinct());
        let kept: Vec<usize> = (0..self.distinct())
            .filter(|at| counts[at + 1] > 0)
            .collect();
        let mut map = vec![MISSING; counts.len()];
        for (new, old) in kept.iter().enumerate() {
            map[old + 1] = new as u32 + 1;
        }
        let dictionary = match &self.dictionary {
            Dictionary::Numbers(numbers) => {
                Dictionary::Numbers(kept.iter().map(|&at| numbers[at]).collect())
            }
            Dictionary::Levels(levels) => {
                Dictionary::Levels(kept.iter().map(|&at| levels[at].clone()).collect())
            }
        };
        Self {
            name: self.name.clone(),
            dictionary,
            codes: codes.mapped(&map),
            is_date: self.is_date,
        }
    }

    /// The rows of `parts` one after another. The parts are all of one kind, and there is at least one.
    pub fn concat(parts: &[&Column]) -> Self {
        let mut builder = ColumnBuilder::like(parts[0]);
        parts.iter().for_each(|part| builder.append(part));
        builder.finish()
    }
}
