//! Values as SQLite holds them.

use std::cmp::Ordering;
use std::fmt;

use rusqlite::types::{FromSql, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

use crate::table::Cell;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
}

pub type Row = Vec<Value>;

/// A vector of its arguments, each converted with `into`: a row of a stored or of a shown table.
macro_rules! row {
    ($($value:expr),* $(,)?) => { vec![$($value.into()),*] };
}
pub(crate) use row;

impl Value {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            Self::Real(number) => Some(*number),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// SQL's order, in which 1 and 1.0 are equal.
    pub fn order(&self, other: &Self) -> Ordering {
        match (self.number(), other.number()) {
            (Some(own), Some(others)) => own.total_cmp(&others),
            (own, others) => (self.text(), own.is_some()).cmp(&(other.text(), others.is_some())),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Integer(number) => number.fmt(out),
            Self::Real(number) => Cell::Number(*number).fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// SQLite stores NaN as NULL and -0 as 0, so a digest must see them so too.
impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.is_nan() {
            Self::Null
        } else {
            Self::Real(number + 0.0)
        }
    }
}

macro_rules! from_integer {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            fn from(number: $integer) -> Self {
                Self::Integer(number as i64)
            }
        }
    )*};
}
from_integer!(bool, i32, u32, u64, usize);

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_string())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl From<Cell<'_>> for Value {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Missing => Self::Null,
            Cell::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                Self::Integer(number as i64)
            }
            Cell::Number(number) => Self::Real(number),
            Cell::Level(level) => level.into(),
        }
    }
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Null => ValueRef::Null,
            Self::Integer(number) => ValueRef::Integer(*number),
            Self::Real(number) => ValueRef::Real(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
        }))
    }
}

impl FromSql for Value {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(match value {
            ValueRef::Null => Self::Null,
            ValueRef::Integer(number) => Self::Integer(number),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(bytes) => Self::Text(String::from_utf8_lossy(bytes).into_owned()),
            ValueRef::Blob(bytes) => Self::Text(format!("({} bytes)", bytes.len())),
        })
    }
}

/// The answer to a query.
#[derive(Debug, Clone, Default)]
pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

impl Rows {
    pub fn records(&self) -> impl DoubleEndedIterator<Item = Record<'_>> + Clone {
        self.rows.iter().map(|values| Record {
            columns: &self.columns,
            values,
        })
    }

    pub fn first(&self) -> Option<Record<'_>> {
        self.records().next()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn texts(&self, column: &str) -> Vec<String> {
        self.records()
            .map(|record| record.text(column).to_string())
            .collect()
    }

    pub fn integers(&self, column: &str) -> Vec<i64> {
        self.records()
            .map(|record| record.integer(column))
            .collect()
    }
}

/// One row, read by column name. NULL reads as the empty text, 0 or NaN.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    columns: &'a [String],
    values: &'a [Value],
}

impl<'a> Record<'a> {
    pub fn get(self, column: &str) -> &'a Value {
        &self.values[self
            .columns
            .iter()
            .position(|name| name == column)
            .expect("the query has this column")]
    }

    pub fn cells(self) -> &'a [Value] {
        self.values
    }

    pub fn text(self, column: &str) -> &'a str {
        self.get(column).text().unwrap_or("")
    }

    pub fn optional(self, column: &str) -> Option<String> {
        self.get(column).text().map(str::to_string)
    }

    pub fn number(self, column: &str) -> f64 {
        self.get(column).number().unwrap_or(f64::NAN)
    }

    pub fn integer(self, column: &str) -> i64 {
        self.number(column) as i64
    }
}
