//! The SQLite file. All SQL is here; nothing else touches the database.

mod aggregates;
mod blobs;
mod contents;
mod encoder_parts;
mod expression;
mod labels;
mod listing;
mod lookup;
mod model_file;
mod open;
mod outputs;
mod owner;
mod packed_tables;
pub mod records;
mod results;
mod row_type;
mod runs;
mod schema;
mod scored_split;
mod seals;
mod sql_text;
pub mod tables;
mod transfer;
mod upkeep;
mod user_sql;
mod value;
mod virtual_table;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, Params, TransactionBehavior};

pub use blobs::{Blob, PackedBlob};
pub use contents::{Content, ContentKind, DataRef, NewVersion, Origin, Version};
pub use expression::{Evaluation, ExpressionFault};
pub use listing::{Basis, Estimate, ListedRun, RunFilter, RunOrder, SchemaEntry};
pub use model_file::ModelFile;
pub use outputs::{Output, Outputs};
pub use results::Batch;
pub use row_type::{Proof, SqlTable, TableRow};
pub use runs::{Ending, RunHeader, RunRecord, Status};
pub use scored_split::ScoredSplit;
pub use sql_text::{Token, tokens, with_integer_division};
pub use transfer::{BundledData, Merged};
pub use upkeep::Compacted;
pub use user_sql::{Reader, Readiness, is_whole_statement};
pub(crate) use value::row;
pub use value::{Row, Rows, Value};
pub use virtual_table::{Block, VirtualTable};

use crate::error::{Error, Result};

pub struct Store {
    connection: Mutex<Connection>,
    /// Taken when this process first starts a run.
    owner: Mutex<Option<owner::Owner>>,
    alterations: schema::Alterations,
    /// Set where an old store cannot be written, and is read through a copy in this folder.
    upgraded_copy: Option<tempfile::TempDir>,
    /// Where the old store was copied to, if opening it has upgraded it.
    upgrade_backup: Option<PathBuf>,
    /// It comes last, so that the files stay protected until the connection has closed.
    files: crate::files::ProtectedStore,
}

impl Store {
    pub fn path(&self) -> &Path {
        self.files.path()
    }

    pub fn upgrade_backup(&self) -> Option<&Path> {
        self.upgrade_backup.as_deref()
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

    /// The answer to a query of one column.
    fn column<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        query(&self.connection(), sql, params, |row| row.get(0))
    }
}

fn query<T>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    let mut statement = connection.prepare_cached(sql)?;
    let rows = statement.query_map(params, read)?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

fn select(connection: &Connection, sql: &str, params: impl Params) -> Result<Rows> {
    let statement = connection.prepare_cached(sql)?;
    let columns: Vec<String> = statement.column_names().map(str::to_string).collect();
    drop(statement);
    let values = |row: &rusqlite::Row| (0..columns.len()).map(|at| row.get(at)).collect();
    let rows = query(connection, sql, params, values)?;
    Ok(Rows { columns, rows })
}

fn now() -> String {
    chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let advice = match cause.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => return Self::Interrupted,
            Some(ErrorCode::DatabaseBusy) if crate::interrupt::raised() => {
                return Self::Interrupted;
            }
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                "the disk may be full or over quota. What was stored before is whole: free some space, then `resume` any unfinished run"
            }
            Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
                "the file or its folder is read-only, or the disk is full. Nothing was changed: work on a writable copy, with --db"
            }
            Some(ErrorCode::CannotOpen) => "check that its folder exists and can be written",
            Some(ErrorCode::DatabaseBusy) => {
                "another program has held it for a minute; close that, and try again"
            }
            Some(ErrorCode::DatabaseCorrupt) => {
                "it is damaged; run `doctor`, or go back to a backup"
            }
            _ => return Self::Store(format!("the store failed: {cause}")),
        };
        Self::Store(format!("the store failed ({cause}): {advice}"))
    }
}
