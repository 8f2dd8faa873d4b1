//! Users' own queries, which may read anything and change nothing.

use std::sync::Arc;

use rusqlite::config::DbConfig;
use rusqlite::functions::FunctionFlags;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::{Connection, ErrorCode};

use super::virtual_table::register;
use super::{Rows, Store, Value, VirtualTable, tokens};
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
    !fault.is_some_and(|fault| is_cut_short(&fault.to_string()))
}

/// Whether SQLite's message says that a statement stops midway, or inside quotes.
fn is_cut_short(message: &str) -> bool {
    let token = message.strip_prefix("unrecognized token: \"");
    message.starts_with("incomplete input")
        || token.is_some_and(|token| token.starts_with(['\'', '"', '`', '[']))
}

/// What more text could do for a query that is being typed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Readiness {
    Whole,
    /// It stops midway, or before the table that its columns come from.
    Unfinished,
    /// It is wrong as it stands, in a way that a further clause could mend, such as a join.
    Mendable,
    Wrong,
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

    pub fn readiness(&self, sql: &str) -> Readiness {
        let (tokens, fault) = (tokens(sql), self.0.prepare(sql).err());
        let message = match fault {
            _ if tokens.is_empty() => return Readiness::Unfinished,
            None => return Readiness::Whole,
            Some(rusqlite::Error::SqlInputError { msg, .. }) => msg,
            Some(fault) => fault.to_string(),
        };
        let (mut depth, mut has_from) = (0, false);
        for token in &tokens {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            if depth == 0 && (token.is("FROM") || token.is("SELECT")) {
                has_from = token.is("FROM");
            }
        }
        // As in `m.value` before `JOIN metrics m`.
        let is_undeclared = |(table, _): (&str, &str)| {
            let is_qualifier = |at: usize| tokens.get(at + 1).is_some_and(|next| next.is("."));
            (0..tokens.len()).all(|at| !tokens[at].names(table) || is_qualifier(at))
        };
        let says = |start: &&str| message.starts_with(start);
        match message.strip_prefix("no such column: ") {
            Some(column) if !has_from || column.split_once('.').is_some_and(is_undeclared) => {
                Readiness::Unfinished
            }
            Some(_) => Readiness::Mendable,
            None if is_cut_short(&message) => Readiness::Unfinished,
            None if ["no tables specified", "no such window"].iter().any(says) => {
                Readiness::Unfinished
            }
            None if [
                "ambiguous column",
                "misuse of aggregate",
                "SELECTs to the left",
            ]
            .iter()
            .any(says) =>
            {
                Readiness::Mendable
            }
            None => Readiness::Wrong,
        }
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
