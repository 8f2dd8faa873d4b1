//! Values as SQLite holds them.

use std::cmp::Ordering;
use std::fmt;

use rusqlite::types::{FromSql, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

use crate::table::{Cell, Column};

/// One cell of the answer to an SQL query.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// No value.
    Null,
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Real(f64),
    /// Text. A blob is given as its size.
    Text(String),
}

pub type Row = Vec<Value>;

/// A vector of its arguments, each converted with `into`: a row of a stored or of a shown table.
macro_rules! row {
    ($($value:expr),* $(,)?) => { vec![$($value.into()),*] };
}
pub(crate) use row;

impl<R: super::TableRow> FromIterator<R> for Rows {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        Self {
            columns: R::TABLE.columns.iter().map(ToString::to_string).collect(),
            rows: rows.into_iter().map(R::into_values).collect(),
        }
    }
}

impl Value {
    /// The value, if it is a number.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            Self::Real(number) => Some(*number),
            _ => None,
        }
    }

    /// The value, if it is text.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    /// SQL's order, in which 1 and 1.0 are equal.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        match (self.number(), other.number()) {
            (Some(one), Some(others)) => one.total_cmp(&others),
            (one, others) => (self.text(), one.is_some()).cmp(&(other.text(), others.is_some())),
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

impl Value {
    /// A column's value as users see it, in which a date is text.
    pub(crate) fn of_code(column: &Column, code: u32) -> Self {
        match column.value(code) {
            Cell::Number(_) if column.is_date => column.text(code).into(),
            cell => cell.into(),
        }
    }

    pub(crate) fn of_row(column: &Column, row: usize) -> Self {
        Self::of_code(column, column.code(row))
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

/// The answer to an SQL query.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Rows {
    /// The names of the columns.
    pub columns: Vec<String>,
    /// Each row has one value for each column.
    pub rows: Vec<Vec<Value>>,
}
