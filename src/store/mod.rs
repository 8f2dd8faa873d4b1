//! The SQLite file. All SQL is here; nothing else touches the database.

mod contents;
mod expression;
mod listing;
mod open;
mod owner;
mod results;
mod runs;
pub mod tables;
mod transfer;
mod upkeep;
mod user_sql;
mod value;
mod virtual_table;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, ErrorCode, Params, TransactionBehavior};

pub use contents::{Blob, Content, DataRef, Lineage, Version};
pub use expression::evaluate_expression;
pub use listing::{RunFilter, RunOrder};
pub use results::{Batch, Results};
pub use runs::{Ending, NewRun, RunRecord, Status};
pub use user_sql::{Reader, is_whole_statement};
pub(crate) use value::row;
pub use value::{Record, Row, Rows, Value};
pub use virtual_table::{Block, VirtualTable};

use crate::error::{Error, Result};

pub struct Store {
    connection: Mutex<Connection>,
    /// Taken when this process first starts a run.
    owner: Mutex<Option<owner::Owner>>,
    /// It comes last, so that the files stay protected until the connection has closed.
    files: crate::files::ProtectedStore,
}

impl Store {
    pub fn path(&self) -> &Path {
        self.files.path()
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// One transaction. It takes the write lock at once, since SQLite does not wait to upgrade a read.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let outcome = work(&transaction)?;
        transaction.commit()?;
        Ok(outcome)
    }

    fn select(&self, sql: &str, params: impl Params) -> Result<Rows> {
        select(&self.connection(), sql, params)
    }
}

fn select(connection: &Connection, sql: &str, params: impl Params) -> Result<Rows> {
    let mut statement = connection.prepare_cached(sql)?;
    let columns: Vec<String> = statement.column_names().map(str::to_string).collect();
    let rows = statement.query_map(params, |row| {
        (0..columns.len()).map(|at| row.get(at)).collect()
    })?;
    let rows = rows.collect::<rusqlite::Result<_>>()?;
    Ok(Rows { columns, rows })
}

fn now() -> String {
    chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let advice = match cause.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => return Self::Interrupted,
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                "the disk may be full or over quota. What was stored before is whole: free some space, then `resume` any unfinished run"
            }
            Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
                "the file or its folder is read-only. Nothing was changed: work on a writable copy, with --db"
            }
            Some(ErrorCode::CannotOpen) => "check that its folder exists and can be written",
            Some(ErrorCode::DatabaseBusy) => {
                "another program has held it for a minute; close that, and try again"
            }
            Some(ErrorCode::DatabaseCorrupt) => {
                "it is damaged; run `doctor`, or go back to a backup"
            }
            _ => return Self::failed(format!("the store failed: {cause}")),
        };
        Self::failed(format!("the store failed ({cause}): {advice}"))
    }
}
