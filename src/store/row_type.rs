//! How a table and the struct of its rows are declared together, so that a column's name is written once.

use super::{Row, Value};

/// What vouches for the rows that a run wrote to a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    /// They are part of the run's digest, and a rerun must give them again.
    Digest,
    /// A rerun must give them again.
    Rerun,
    /// They are only held to the digest that was taken when they were written.
    Written,
}

/// Whether a table's rows can hold words of the data, which a bundle without data leaves out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    Nothing,
    /// They name features, and a one-hot feature's name holds a level.
    Features,
    Data,
}

/// A table whose rows belong to a run or to a content.
#[derive(Debug)]
pub struct SqlTable {
    pub name: &'static str,
    /// Without the leading `run_id` or `hash`. The first `keys` of them identify a row.
    pub columns: &'static [&'static str],
    pub keys: usize,
    pub proof: Proof,
    pub quotes: Quotes,
    /// The column whose values each name an output of their own, as metrics do.
    pub output_column: Option<usize>,
}

impl SqlTable {
    pub const fn new(name: &'static str, keys: usize) -> Self {
        Self {
            name,
            columns: &[],
            keys,
            proof: Proof::Digest,
            quotes: Quotes::Nothing,
            output_column: None,
        }
    }

    pub const fn proved_by(self, proof: Proof) -> Self {
        Self { proof, ..self }
    }

    pub const fn quoting(self, quotes: Quotes) -> Self {
        Self { quotes, ..self }
    }

    /// Makes each value of the last key column an output of its own.
    pub const fn with_named_outputs(self) -> Self {
        Self {
            output_column: Some(self.keys - 1),
            ..self
        }
    }

    pub fn holds<R: TableRow>(&self) -> bool {
        self.name == R::TABLE.name
    }

    /// `owner` is `run_id` or `hash`.
    pub(super) fn insert_sql(&self, owner: &str) -> String {
        let marks = ", ?".repeat(self.columns.len());
        let (name, columns) = (self.name, self.columns.join(", "));
        format!("INSERT OR REPLACE INTO {name} ({owner}, {columns}) VALUES (?{marks})")
    }

    pub(super) fn select_sql(&self, owner: &str) -> String {
        let order = [&[owner], &self.columns[..self.keys]].concat().join(", ");
        let (name, columns) = (self.name, self.columns.join(", "));
        format!("SELECT {columns} FROM {name} WHERE {owner} = ? ORDER BY {order}")
    }
}

/// One row of a [`SqlTable`].
pub trait TableRow: Sized {
    const TABLE: &'static SqlTable;

    fn into_values(self) -> Row;

    fn from_values(values: Row) -> Self;
}

/// A type that a column is read as. NULL reads as the empty text, 0 or NaN, unless the type is an option.
pub trait Field {
    fn read(value: Value) -> Self;
}

impl Field for String {
    fn read(value: Value) -> Self {
        match value {
            Value::Text(text) => text,
            other => other.to_string(),
        }
    }
}

impl Field for f64 {
    fn read(value: Value) -> Self {
        value.number().unwrap_or(Self::NAN)
    }
}

impl Field for usize {
    fn read(value: Value) -> Self {
        f64::read(value) as Self
    }
}

impl Field for u64 {
    fn read(value: Value) -> Self {
        f64::read(value) as Self
    }
}

impl Field for bool {
    fn read(value: Value) -> Self {
        usize::read(value) != 0
    }
}

impl<T: Field> Field for Option<T> {
    fn read(value: Value) -> Self {
        (value != Value::Null).then(|| T::read(value))
    }
}

/// Declares a struct whose fields are a table's columns, in order.
macro_rules! row_type {
    ($(#[$doc:meta])* $name:ident = $table:expr; $($(#[$field_doc:meta])* $field:ident: $kind:ty,)*) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        impl TableRow for $name {
            const TABLE: &'static SqlTable = &SqlTable {
                columns: &[$(stringify!($field)),*],
                ..$table
            };

            fn into_values(self) -> Row {
                vec![$(self.$field.into()),*]
            }

            fn from_values(values: Row) -> Self {
                let mut values = values.into_iter();
                Self {
                    $($field: Field::read(values.next().unwrap_or(Value::Null)),)*
                }
            }
        }
    };
}
pub(super) use row_type;
