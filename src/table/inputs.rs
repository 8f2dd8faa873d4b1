//! How a model names what it reads, and finds it again in any table.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::dates::Reading;
use super::spelling::meaning;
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
        let decoding = match &self.kind {
            InputKind::Number => Decoding::Numbers(numbers_of(column)?),
            InputKind::Indicator(level) => {
                Decoding::Indicator(LevelFinder::new(column).find(level).unwrap_or(UNSEEN))
            }
            InputKind::Levels(levels) => {
                let mut by_code = vec![UNSEEN; column.distinct() + 1];
                by_code[MISSING as usize] = MISSING;
                let finder = LevelFinder::new(column);
                // Of two spellings of one value, the column's own wins, and else the first.
                for (number, level) in (1..).zip(levels) {
                    if let Some(code) = finder.find(level)
                        && (by_code[code as usize] == UNSEEN
                            || column.value(code) == Cell::Level(level))
                    {
                        by_code[code as usize] = number;
                    }
                }
                Decoding::Levels(by_code)
            }
        };
        Ok(Bound {
            codes: &column.codes,
            distinct: column.distinct(),
            decoding,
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
    columns: impl IntoIterator<Item = &'a Column>,
) -> Result<Vec<Bound<'a>>> {
    let columns: Vec<&Column> = columns.into_iter().collect();
    let by_name: HashMap<&str, &Column> = columns
        .iter()
        .map(|&column| (column.name.as_str(), column))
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

/// Finds a model's levels in a column of another table, which may spell them otherwise.
struct LevelFinder<'a> {
    column: &'a Column,
    /// The codes of the levels such as `1.0`, by their plain spelling. It is made when a level is first missed.
    respelt: OnceCell<HashMap<Cow<'a, str>, u32>>,
}

impl<'a> LevelFinder<'a> {
    fn new(column: &'a Column) -> Self {
        let respelt = OnceCell::new();
        Self { column, respelt }
    }

    fn find(&self, level: &str) -> Option<u32> {
        let column = self.column;
        // A table whose levels all look like numbers is read as numeric.
        if let Dictionary::Numbers(numbers) = &column.dictionary {
            let number = match column.is_date.then(|| Reading::of(level)).flatten() {
                Some(Reading::Sure(days)) => days,
                _ => level.parse::<f64>().ok()? + 0.0,
            };
            let found = numbers.binary_search_by(|known| known.total_cmp(&number));
            return found.ok().map(|at| at as u32 + 1);
        }
        column.code_of(level).or_else(|| {
            let plain = meaning(level);
            let respelt = self.respelt.get_or_init(|| respelt_codes(column));
            column.code_of(&plain).or(respelt.get(&*plain).copied())
        })
    }
}

fn respelt_codes(column: &Column) -> HashMap<Cow<'_, str>, u32> {
    let meanings = column.levels().iter().map(|level| meaning(level)).zip(1..);
    let is_respelt = |(plain, _): &(Cow<str>, u32)| matches!(plain, Cow::Owned(_));
    meanings.filter(is_respelt).collect()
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
    decoding: Decoding<'a>,
}

enum Decoding<'a> {
    Numbers(Cow<'a, [f64]>),
    Indicator(u32),
    Levels(Vec<u32>),
    Codes,
}

impl<'a> Bound<'a> {
    /// A feature of the training table itself, whose levels are numbered by their codes.
    pub fn native(feature: Feature, data: &'a Dataset) -> Self {
        let column = feature.source(data);
        let decoding = match (feature.level, &column.dictionary) {
            (Some(code), _) => Decoding::Indicator(code),
            (None, Dictionary::Numbers(numbers)) => Decoding::Numbers(Cow::Borrowed(numbers)),
            (None, Dictionary::Levels(_)) => Decoding::Codes,
        };
        Self {
            codes: &column.codes,
            distinct: column.distinct(),
            decoding,
        }
    }

    /// For a number or an indicator: its value, or NaN where it is missing.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        self.number_of(self.codes.get(row))
    }

    #[inline]
    pub fn number_of(&self, code: u32) -> f64 {
        match &self.decoding {
            Decoding::Indicator(level) => f64::from(code == *level),
            Decoding::Numbers(numbers) if code != MISSING => numbers[code as usize - 1],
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
        match &self.decoding {
            Decoding::Levels(by_code) => by_code[code as usize],
            _ => code,
        }
    }
}

/// A cut as it is printed: the shortest decimal that reads back as the cut, and so sends every value the same way.
pub fn cut_text(cut: f64) -> String {
    Cell::Number(cut).to_string()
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
    fn levels_are_found_in_the_spellings_of_another_program() {
        let known = ["1", "2.0", "3", "3.0", "cafe\u{301}"].map(String::from);
        let case = input(InputKind::Levels(known.to_vec()));
        let columns = [Column::from_levels(
            "case",
            ["1.0", "2", "3.0", "caf\u{e9}", "01"],
        )];
        let bound = bind([&case], &columns).unwrap();
        let found = [0, 1, 2, 3, 4].map(|row| bound[0].level(row));
        assert_eq!(found, [1, 2, 4, 5, UNSEEN]);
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
