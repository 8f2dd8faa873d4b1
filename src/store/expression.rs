//! Evaluates a user's SQL expression on each row of a table in memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;
use rusqlite::hooks::{AuthAction, AuthContext};
use rusqlite::limits::Limit;

use super::user_sql::{authorize, explain};
use super::{Block, Reader, Value, VirtualTable, sql_text};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::random::Random;
use crate::table::Column;

const PREFIX: &str = "SELECT _position, (";
const LONGEST_VALUE: i32 = 1 << 20;
/// All values together may hold this much text, and [`TEXT_PER_ROW`] on top for each row.
const TEXT_ALLOWED: usize = 1 << 26;
const TEXT_PER_ROW: usize = 1 << 14;
/// An expression that may never end gets this long, and [`TIME_PER_ROW`] on top for each row.
const TIME_ALLOWED: Duration = Duration::from_secs(3);
const TIME_PER_ROW: Duration = Duration::from_micros(50);
const UNREPEATABLE: [&str; 4] = [
    "randomblob",
    "current_date",
    "current_time",
    "current_timestamp",
];
const DATE_FUNCTIONS: [&str; 7] = [
    "date",
    "time",
    "datetime",
    "julianday",
    "unixepoch",
    "strftime",
    "timediff",
];

/// How an expression is evaluated.
#[derive(Debug, Clone, Copy)]
pub struct Evaluation {
    /// Decides what `random()` gives.
    pub seed: u64,
    /// Whether the expression was read from a store, and not typed by the user. It then has a time limit.
    pub is_stored: bool,
}

#[derive(Debug)]
pub enum ExpressionFault {
    /// `place` is the message with the expression and a pointer.
    UnknownColumn {
        name: String,
        place: String,
    },
    Other(Error),
}

impl<E: Into<Error>> From<E> for ExpressionFault {
    fn from(cause: E) -> Self {
        Self::Other(cause.into())
    }
}

impl ExpressionFault {
    fn of(cause: rusqlite::Error, expression: &str) -> Self {
        let message = match &cause {
            rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
            other => other.to_string(),
        };
        let fault = explain(cause, expression, PREFIX.len());
        // SQLite names an unknown column only in its message, which may go on after a dash.
        let Some(rest) = message.strip_prefix("no such column: ") else {
            return Self::Other(fault);
        };
        let name = rest.split(" - ").next().unwrap_or(rest).trim_matches('"');
        Self::UnknownColumn {
            name: name.to_string(),
            place: fault.to_string(),
        }
    }

    /// The error to show, which names the nearest of the `visible` columns to an unknown one.
    pub fn among(self, visible: &[&Column]) -> Error {
        match self {
            Self::Other(error) => error,
            Self::UnknownColumn { name, place } => {
                let advice =
                    Error::unknown("column", &name, visible.iter().map(|column| &column.name));
                Error::failed(format!("{place}\n{advice}"))
            }
        }
    }
}

struct Columns {
    columns: Arc<Vec<Column>>,
    rows: usize,
}

impl VirtualTable for Columns {
    fn columns(&self) -> Result<Vec<String>> {
        let names = self.columns.iter().map(|column| column.name.clone());
        Ok(names.chain(["_position".to_string()]).collect())
    }

    fn is_text(&self, column: usize) -> bool {
        self.columns
            .get(column)
            .is_some_and(|column| !column.is_numeric())
    }

    fn scan(&self, _: Option<Value>) -> Result<Box<dyn Iterator<Item = Result<Block>>>> {
        let columns = Arc::clone(&self.columns);
        let cell = move |row: usize, at: usize| match columns.get(at) {
            Some(column) => column.cell(row).into(),
            None => row.into(),
        };
        let (rows, cell) = (self.rows, Box::new(cell));
        Ok(Box::new(std::iter::once(Ok(Block { rows, cell }))))
    }
}

/// What SQLite found in an expression as it compiled it.
#[derive(Default)]
struct Findings {
    is_recursive: AtomicBool,
    is_unrepeatable: AtomicBool,
}

impl Findings {
    fn gathered_on(connection: &mut Connection, expression: &str) -> Result<Arc<Self>> {
        let findings = Arc::new(Self::default());
        let (noted, names_now) = (Arc::clone(&findings), sql_text::names_now(expression));
        connection.authorizer(Some(move |context: AuthContext| {
            match context.action {
                AuthAction::Recursive => noted.is_recursive.store(true, Ordering::Relaxed),
                AuthAction::Function {
                    function_name: name,
                } if UNREPEATABLE.contains(&name)
                    || (names_now && DATE_FUNCTIONS.contains(&name)) =>
                {
                    noted.is_unrepeatable.store(true, Ordering::Relaxed);
                }
                _ => {}
            }
            authorize(context)
        }))?;
        Ok(findings)
    }
}

impl Evaluation {
    /// One value for each of `rows` rows. The expression sees `visible` and nothing else, not even the store.
    ///
    /// `purpose` tells one expression's random numbers from another's.
    pub fn values(
        self,
        expression: &str,
        purpose: &str,
        visible: &[&Column],
        rows: usize,
    ) -> Result<Vec<Value>, ExpressionFault> {
        let Reader(mut connection) = self.reader(expression, purpose, visible, rows)?;
        let findings = Findings::gathered_on(&mut connection, expression)?;
        let (allowed, started) = (TIME_ALLOWED + TIME_PER_ROW * rows as u32, Instant::now());
        let found = Arc::clone(&findings);
        let is_overdue = move || {
            let may_never_end = self.is_stored || found.is_recursive.load(Ordering::Relaxed);
            may_never_end && started.elapsed() > allowed
        };
        connection.progress_handler(100, Some(move || interrupt::raised() || is_overdue()))?;

        let compile = |text: &str| {
            let statement = connection.prepare(&format!("{PREFIX}{text}\n) FROM rows"));
            statement.map_err(|cause| ExpressionFault::of(cause, text))
        };
        // It is compiled nearly as typed first, so that a fault is pointed out in the user's own text.
        compile(&sql_text::with_plain_division(expression))?;
        let mut statement = compile(&sql_text::with_real_division(expression))?;
        if findings.is_unrepeatable.load(Ordering::Relaxed) {
            let fault = "would give other values each time; write the date out, or use random(), which follows --seed";
            return Err(Error::failed(format!("'{expression}' {fault}")).into());
        }
        match answers(&mut statement, expression, rows) {
            Err(Error::Interrupted) if !interrupt::raised() => {
                let seconds = allowed.as_secs();
                let fault =
                    format!("'{expression}' was stopped after {seconds} s, since it may never end");
                Err(Error::failed(fault).into())
            }
            outcome => Ok(outcome?),
        }
    }

    fn reader(
        self,
        expression: &str,
        purpose: &str,
        visible: &[&Column],
        rows: usize,
    ) -> Result<Reader> {
        let reader = Reader::guard(Connection::open_in_memory()?)?;
        reader
            .0
            .set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
        let random = Mutex::new(Random::new(self.seed, &format!("random() {purpose}"), 0));
        reader
            .0
            .create_scalar_function("random", 0, FunctionFlags::SQLITE_UTF8, move |_| {
                Ok(random
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .next_u64() as i64)
            })?;

        // Only the columns that it may name, since SQLite allows 2,000.
        let lower = expression.to_lowercase();
        let is_named =
            |column: &&Column| lower.contains(&column.name.to_lowercase().replace('"', "\"\""));
        let named = visible.iter().copied().filter(is_named);
        // SQLite would take the year of each.
        let is_misused =
            |column: &&Column| column.is_date && sql_text::computes_with(expression, &column.name);
        if let Some(Column { name, .. }) = named.clone().find(is_misused) {
            return Err(Error::failed(format!(
                "in SQL the dates of '{name}' are text; to compute with them, write julianday({name}), which counts days"
            )));
        }
        let columns = Arc::new(
            named
                .map(|column| column.with_dates_as_text().into_owned())
                .collect(),
        );
        reader.offer("rows", Arc::new(Columns { columns, rows }))?;
        Ok(reader)
    }
}

fn answers(
    statement: &mut rusqlite::Statement,
    expression: &str,
    rows: usize,
) -> Result<Vec<Value>> {
    let mut values = vec![Value::Null; rows];
    let (mut answered, mut text_size) = (0, 0);
    let mut answers = statement.raw_query();
    while answered <= rows
        && let Some(answer) = answers
            .next()
            .map_err(|cause| explain(cause, expression, 0))?
    {
        let position = answer.get::<_, u32>(0).ok();
        if let Some(value) = position.and_then(|row| values.get_mut(row as usize)) {
            *value = answer.get(1)?;
            text_size += value.text().map_or(0, str::len);
        }
        if text_size > TEXT_ALLOWED + TEXT_PER_ROW * rows {
            return Err(Error::failed(format!(
                "'{expression}' gives too much text for a column"
            )));
        }
        answered += 1;
    }
    if answered != rows {
        let advice = "give an aggregate a window, as in avg(x) OVER (PARTITION BY document)";
        let fault = format!("'{expression}' does not give one value for each row; {advice}");
        return Err(Error::failed(fault));
    }
    Ok(values)
}
