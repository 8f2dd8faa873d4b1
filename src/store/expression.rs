//! Evaluates a user's SQL expression on each row of a table in memory.

use std::sync::Arc;

use rusqlite::Connection;

use super::user_sql::explain;
use super::{Block, Reader, Value, VirtualTable};
use crate::error::{Error, Result};
use crate::table::Column;

struct Columns {
    columns: Arc<Vec<Column>>,
    rows: usize,
}

impl VirtualTable for Columns {
    fn columns(&self) -> Result<Vec<String>> {
        Ok(self
            .columns
            .iter()
            .map(|column| column.name.clone())
            .chain(["_position".to_string()])
            .collect())
    }

    fn is_text(&self, column: usize) -> bool {
        self.columns
            .get(column)
            .is_some_and(|column| !column.is_numeric())
    }

    fn scan(&self, _: Option<Value>) -> Result<Box<dyn Iterator<Item = Result<Block>>>> {
        let columns = Arc::clone(&self.columns);
        let cell = move |row: usize, at: usize| {
            columns
                .get(at)
                .map_or(row.into(), |column| column.cell(row).into())
        };
        Ok(Box::new(std::iter::once(Ok(Block {
            rows: self.rows,
            cell: Box::new(cell),
        }))))
    }
}

/// One value for each of `rows` rows. The expression sees `visible` and nothing else, not even the store.
pub fn evaluate_expression(
    expression: &str,
    visible: &[&Column],
    rows: usize,
) -> Result<Vec<Value>> {
    const PREFIX: &str = "SELECT _position, (";
    // Only the columns that it may name, since SQLite allows 2,000.
    let lower = expression.to_lowercase();
    let named = visible
        .iter()
        .filter(|column| lower.contains(&column.name.to_lowercase().replace('"', "\"\"")));
    let reader = Reader::guard(Connection::open_in_memory()?)?;
    reader.offer(
        "rows",
        Arc::new(Columns {
            columns: Arc::new(named.map(|&column| column.clone()).collect()),
            rows,
        }),
    )?;
    let explain = |cause: rusqlite::Error| {
        let message = if let rusqlite::Error::SqlInputError { msg, .. } = &cause {
            msg.clone()
        } else {
            cause.to_string()
        };
        let unknown = message
            .strip_prefix("no such column: ")
            .map(|name| name.split(" - ").next().unwrap_or(name));
        let advice = unknown.map(|name| {
            Error::unknown(
                "column",
                name.trim_matches('"'),
                visible.iter().map(|c| &c.name),
            )
        });
        match (explain(cause, expression, PREFIX.len()), advice) {
            (Error::Failed(fault), Some(advice)) => Error::failed(format!("{fault}\n{advice}")),
            (fault, _) => fault,
        }
    };
    let mut statement = reader
        .0
        .prepare(&format!("{PREFIX}{expression}\n) FROM rows"))
        .map_err(explain)?;
    let mut values = vec![Value::Null; rows];
    let mut answered = 0;
    let mut answers = statement.raw_query();
    while let Some(answer) = answers.next().map_err(explain)? {
        if let Some(value) = answer
            .get::<_, i64>(0)
            .ok()
            .and_then(|row| values.get_mut(row as usize))
        {
            *value = answer.get(1)?;
        }
        answered += 1;
    }
    if answered != rows {
        let advice = "give an aggregate a window, as in avg(x) OVER (PARTITION BY document)";
        return Err(Error::failed(format!(
            "'{expression}' does not give one value for each row; {advice}"
        )));
    }
    Ok(values)
}
