//! How a model names what it reads, and finds it again in any table.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Cell, Codes, Column, Dataset, Dictionary, Feature, MISSING};
use crate::error::{Error, Result};

/// What [`Bound::level`] gives for a value that the input does not list.
pub const UNSEEN: u32 = u32::MAX;

/// A feature as a saved model remembers it: by name and text, never by position or code.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub column: String,
    pub kind: InputKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum InputKind {
    Number,
    /// 1 where the column holds this level, else 0.
    Indicator(String),
    /// Numbered from 1 in this order.
    Levels(Vec<String>),
}

impl Input {
    /// A categorical feature keeps the levels found in `rows`, in byte order.
    pub fn of(feature: Feature, data: &Dataset, rows: &[u32]) -> Self {
        let column = feature.source(data);
        let kind = match feature.level {
            Some(code) => InputKind::Indicator(column.value(code).to_string()),
            None if column.is_numeric() => InputKind::Number,
            None => return Self::nominal(column, present_codes(&column.counts(rows))),
        };
        Self {
            column: column.name.clone(),
            kind,
        }
    }

    /// Reads a column of either kind as the levels that have these codes.
    pub fn nominal(column: &Column, codes: impl IntoIterator<Item = u32>) -> Self {
        let levels = codes
            .into_iter()
            .map(|code| column.value(code).to_string())
            .collect();
        Self {
            column: column.name.clone(),
            kind: InputKind::Levels(levels),
        }
    }

    pub fn name(&self) -> String {
        match &self.kind {
            InputKind::Indicator(level) => format!("{}.{level}", self.column),
            _ => self.column.clone(),
        }
    }

    /// Empty unless the input is categorical.
    pub fn levels(&self) -> &[String] {
        match &self.kind {
            InputKind::Levels(levels) => levels,
            _ => &[],
        }
    }

    pub fn bind<'a>(&self, column: &'a Column) -> Result<Bound<'a>> {
        let reading = match &self.kind {
            InputKind::Number => Reading::Numbers(numbers_of(column)?),
            InputKind::Indicator(level) => {
                Reading::Indicator(find_level(column, level).unwrap_or(UNSEEN))
            }
            InputKind::Levels(levels) => {
                let mut by_code = vec![UNSEEN; column.distinct() + 1];
                by_code[MISSING as usize] = MISSING;
                // Backwards, so that the first of two spellings of one number wins.
                for (at, level) in levels.iter().enumerate().rev() {
                    if let Some(code) = find_level(column, level) {
                        by_code[code as usize] = at as u32 + 1;
                    }
                }
                Reading::Levels(by_code)
            }
        };
        Ok(Bound {
            codes: &column.codes,
            distinct: column.distinct(),
            reading,
        })
    }
}

/// The codes, other than that of a missing value, whose count is not zero.
pub fn present_codes(counts: &[u32]) -> impl Iterator<Item = u32> + '_ {
    (1..counts.len() as u32).filter(|&code| counts[code as usize] > 0)
}

/// Finds each input's column by name.
pub fn bind<'a, 'b>(
    inputs: impl IntoIterator<Item = &'b Input>,
    columns: &'a [Column],
) -> Result<Vec<Bound<'a>>> {
    let by_name: HashMap<&str, &Column> = columns
        .iter()
        .map(|column| (column.name.as_str(), column))
        .collect();
    let bind_one = |input: &Input| match by_name.get(input.column.as_str()) {
        Some(column) => input.bind(column),
        None => {
            let cause = Error::unknown(
                "column",
                &input.column,
                columns.iter().map(|column| &column.name),
            );
            Err(Error::failed(format!(
                "the model reads a column that this table lacks: {cause}"
            )))
        }
    };
    inputs.into_iter().map(bind_one).collect()
}

/// A table whose levels all look like numbers is read as numeric, so a level may have to be found as a number.
fn find_level(column: &Column, level: &str) -> Option<u32> {
    match &column.dictionary {
        Dictionary::Levels(_) => column.code_of(level),
        Dictionary::Numbers(numbers) => {
            let number = level.parse::<f64>().ok()? + 0.0;
            numbers
                .binary_search_by(|known| known.total_cmp(&number))
                .ok()
                .map(|at| at as u32 + 1)
        }
    }
}

fn numbers_of(column: &Column) -> Result<Cow<'_, [f64]>> {
    let parse = |level: &String| {
        level.parse::<f64>().ok().filter(|number| number.is_finite()).ok_or_else(|| {
            Error::failed(format!(
                "the model reads column '{}' as numbers, but it holds '{level}'; correct that cell or leave it empty",
                column.name
            ))
        })
    };
    match &column.dictionary {
        Dictionary::Numbers(numbers) => Ok(Cow::Borrowed(numbers)),
        Dictionary::Levels(levels) => levels.iter().map(parse).collect(),
    }
}

/// An input tied to a column of one table.
pub struct Bound<'a> {
    pub codes: &'a Codes,
    /// The largest of the codes.
    pub distinct: usize,
    reading: Reading<'a>,
}

enum Reading<'a> {
    Numbers(Cow<'a, [f64]>),
    Indicator(u32),
    Levels(Vec<u32>),
    Codes,
}

impl<'a> Bound<'a> {
    /// A feature of the training table itself, whose levels are numbered by their codes.
    pub fn native(feature: Feature, data: &'a Dataset) -> Self {
        let column = feature.source(data);
        let reading = match (feature.level, &column.dictionary) {
            (Some(code), _) => Reading::Indicator(code),
            (None, Dictionary::Numbers(numbers)) => Reading::Numbers(Cow::Borrowed(numbers)),
            (None, Dictionary::Levels(_)) => Reading::Codes,
        };
        Self {
            codes: &column.codes,
            distinct: column.distinct(),
            reading,
        }
    }

    /// For a number or an indicator: its value, or NaN where it is missing.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        self.number_of(self.codes.get(row))
    }

    #[inline]
    pub fn number_of(&self, code: u32) -> f64 {
        match &self.reading {
            Reading::Indicator(level) => f64::from(code == *level),
            Reading::Numbers(numbers) if code != MISSING => numbers[code as usize - 1],
            _ => f64::NAN,
        }
    }

    /// For a categorical input: the level's number, `MISSING` or [`UNSEEN`].
    #[inline]
    pub fn level(&self, row: usize) -> u32 {
        self.level_of(self.codes.get(row))
    }

    #[inline]
    pub fn level_of(&self, code: u32) -> u32 {
        match &self.reading {
            Reading::Levels(by_code) => by_code[code as usize],
            _ => code,
        }
    }
}

/// A cut as it is printed: at most twelve significant digits, which hides the rounding of a midpoint.
pub fn cut_text(cut: f64) -> String {
    Cell::Number(format!("{cut:.11e}").parse().unwrap_or(cut)).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(kind: InputKind) -> Input {
        Input {
            column: "case".into(),
            kind,
        }
    }

    #[test]
    fn levels_are_found_by_text_even_in_a_numeric_column() {
        let case = input(InputKind::Levels(vec!["01".into(), "2".into(), "X".into()]));
        let columns = [Column::from_numbers("case", [2.0, 1.0, 7.0, f64::NAN])];
        let bound = bind([&case], &columns).unwrap();
        assert_eq!(
            [0, 1, 2, 3].map(|row| bound[0].level(row)),
            [2, 1, UNSEEN, MISSING]
        );
    }

    #[test]
    fn a_missing_column_and_a_word_among_numbers_are_named() {
        let message = |column| {
            bind([&input(InputKind::Number)], &[column])
                .err()
                .unwrap()
                .to_string()
        };
        assert!(message(Column::from_numbers("Case", [1.0])).contains("did you mean 'Case'"));
        assert!(message(Column::from_levels("case", ["1", "n/a"])).contains("holds 'n/a'"));
    }
}
