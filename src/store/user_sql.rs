//! Users' own queries, which may read anything and change nothing.

use std::sync::Arc;

use rusqlite::config::DbConfig;
use rusqlite::functions::FunctionFlags;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::{Connection, ErrorCode};

use super::virtual_table::register;
use super::{Rows, Store, Value, VirtualTable};
use crate::error::{Error, Result};
use crate::interrupt;

/// Pragmas whose argument names what to describe, and pragmas that only read when they have none.
const DESCRIBING: &[&str] = &[
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "foreign_key_list",
];
const READING: &[&str] = &[
    "application_id",
    "freelist_count",
    "integrity_check",
    "journal_mode",
    "page_count",
    "page_size",
    "quick_check",
    "user_version",
];

pub struct Reader(pub(super) Connection);

impl Store {
    pub fn reader(&self) -> Result<Reader> {
        Reader::guard(self.connect_for_reading()?)
    }
}

/// Whether `sql` stops at a place where a statement can end.
pub fn is_whole_statement(sql: &str) -> bool {
    let fault = Connection::open_in_memory()
        .and_then(|connection| connection.prepare(sql).map(drop))
        .err();
    !fault.is_some_and(|fault| {
        ["incomplete input", "unrecognized token"]
            .iter()
            .any(|s| fault.to_string().contains(s))
    })
}

/// A read-only connection is not enough: it still writes files for `VACUUM INTO` and `ATTACH`.
pub(super) fn authorize(context: AuthContext) -> Authorization {
    let allowed = match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => true,
        AuthAction::Pragma {
            pragma_name,
            pragma_value,
        } => {
            let name = pragma_name.to_lowercase();
            DESCRIBING.contains(&name.as_str())
                || (pragma_value.is_none() && READING.contains(&name.as_str()))
        }
        _ => false,
    };
    if allowed {
        Authorization::Allow
    } else {
        Authorization::Deny
    }
}

impl Reader {
    pub(super) fn guard(mut connection: Connection) -> Result<Self> {
        let functions = [
            ("sqrt", libm::sqrt as fn(f64) -> f64),
            ("ln", libm::log),
            ("log2", libm::log2),
            ("log10", libm::log10),
            ("exp", libm::exp),
            ("floor", libm::floor),
            ("ceil", libm::ceil),
        ];
        let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
        for (name, function) in functions {
            connection.create_scalar_function(name, 1, flags, move |call| {
                Ok(call
                    .get::<Value>(0)?
                    .number()
                    .map(function)
                    .filter(|number| number.is_finite()))
            })?;
        }
        super::aggregates::register(&connection)?;
        connection.create_scalar_function("pow", 2, flags, |call| {
            Ok(call
                .get::<Value>(0)?
                .number()
                .zip(call.get::<Value>(1)?.number())
                .map(|(x, y)| libm::pow(x, y)))
        })?;
        // Otherwise a misspelt "name" in double quotes would silently be a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.progress_handler(10_000, Some(interrupt::raised))?;
        connection.authorizer(Some(authorize))?;
        Ok(Self(connection))
    }

    pub fn offer(&self, name: &str, table: Arc<dyn VirtualTable>) -> Result<()> {
        register(&self.0, name, table)
    }

    /// The names of a query's `:parameters`.
    pub fn parameters(&self, sql: &str) -> Result<Vec<String>> {
        let statement = self
            .0
            .prepare(sql)
            .map_err(|cause| explain(cause, sql, 0))?;
        let name = |at| {
            statement
                .parameter_name(at)
                .map_or(String::new(), |name| name[1..].to_string())
        };
        Ok((1..=statement.parameter_count()).map(name).collect())
    }

    /// Runs one query, up to `limit` rows. A parameter that is not given is NULL.
    pub fn query(&self, sql: &str, arguments: &[(String, Value)], limit: usize) -> Result<Rows> {
        let explain = |cause| explain(cause, sql, 0);
        let mut statement = self.0.prepare(sql).map_err(explain)?;
        if !statement.readonly() && !sql.trim_start().to_lowercase().starts_with("pragma")
            || statement.column_count() == 0
        {
            return Err(refusal());
        }
        for (at, name) in (1..).zip(self.parameters(sql)?) {
            let given = arguments.iter().rfind(|(key, _)| *key == name);
            statement.raw_bind_parameter::<usize, _>(
                at,
                given.map_or(&Value::Null, |(_, value)| value),
            )?;
        }
        let columns: Vec<String> = statement.column_names().map(str::to_string).collect();
        let rows = statement
            .raw_query()
            .mapped(|row| (0..columns.len()).map(|at| row.get(at)).collect());
        let rows = rows
            .take(limit)
            .collect::<rusqlite::Result<_>>()
            .map_err(explain)?;
        Ok(Rows { columns, rows })
    }
}

fn refusal() -> Error {
    Error::failed(
        "only one query that reads is allowed, such as SELECT …; to change the store, see `note` and `delete`",
    )
}

/// Words a fault in the user's `text`, which starts `offset` bytes into the statement, and points at its place.
pub(super) fn explain(cause: rusqlite::Error, text: &str, offset: usize) -> Error {
    match cause {
        _ if cause.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => {
            Error::Interrupted
        }
        _ if cause.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) => {
            refusal()
        }
        rusqlite::Error::MultipleStatement => refusal(),
        rusqlite::Error::SqlInputError {
            msg, offset: at, ..
        } => {
            let before = &text[..text.floor_char_boundary((at as usize).saturating_sub(offset))];
            let start = before.rfind('\n').map_or(0, |end| end + 1);
            let (line, indent) = (
                text[start..].lines().next().unwrap_or(""),
                before[start..].chars().count(),
            );
            let position = before.chars().count() + 1;
            Error::failed(format!(
                "{msg}, at position {position}\n  {line}\n  {}^",
                " ".repeat(indent)
            ))
        }
        other => Error::failed(other),
    }
}
