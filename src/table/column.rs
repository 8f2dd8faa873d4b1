//! One column: its distinct values in order, and a code for each row.

use std::fmt;

use super::{Codes, ColumnBuilder, MISSING, with_codes};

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

impl fmt::Display for Cell<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Number(number) if *number != 0.0 && !(1e-7..1e21).contains(&number.abs()) => {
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
        if self.is_numeric() {
            "numeric"
        } else {
            "categorical"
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

    /// How many of `rows` hold each code.
    pub fn counts(&self, rows: &[u32]) -> Vec<u32> {
        let mut counts = vec![0; self.distinct() + 1];
        with_codes!(&self.codes, codes => rows.iter().for_each(|&row| counts[codes[row as usize] as usize] += 1));
        counts
    }

    /// The given rows in the given order, with a dictionary of only their values.
    pub fn take(&self, rows: &[u32]) -> Self {
        let counts = self.counts(rows);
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
        let codes = Codes::collect(
            kept.len() as u32,
            rows.iter()
                .map(|&row| map[self.code(row as usize) as usize]),
        );
        Self {
            name: self.name.clone(),
            dictionary,
            codes,
        }
    }

    /// The rows of `parts` one after another. The parts are all of one kind, and there is at least one.
    pub fn concat(parts: &[&Column]) -> Self {
        let mut builder = ColumnBuilder::like(parts[0]);
        parts.iter().for_each(|part| builder.append(part));
        builder.finish()
    }
}
