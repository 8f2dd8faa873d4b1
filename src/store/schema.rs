//! Holds a store's tables, views and triggers to those that the migrations make.
//!
//! Users may add tables, views and plain indexes of their own.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::query;
use crate::error::{Error, Result};

pub(super) const MERGE_ADVICE: &str =
    "`coreflab --db new.db merge` of this file gives a clean copy";

/// What has been done to a schema, short of making it unusable.
#[derive(Default)]
pub(super) struct Alterations {
    pub faults: Vec<String>,
    /// The true definitions of the views that were changed or dropped.
    true_views: Vec<String>,
}

/// A statement ends at a semicolon that ends a line.
fn up_to_its_end(sql: &str) -> &str {
    let mut ends = sql.match_indices(';').map(|(at, _)| at);
    let end = ends.find(|&at| sql[at + 1..].starts_with(['\r', '\n']));
    &sql[..end.unwrap_or(sql.len())]
}

/// The statement that makes each table and view, by name. SQLite keeps these words as they were written.
fn definitions<'a>(migrations: &[&'a str]) -> BTreeMap<&'a str, &'a str> {
    let mut definitions = BTreeMap::new();
    for migration in migrations {
        for (at, _) in migration.match_indices("\nCREATE ") {
            let statement = up_to_its_end(&migration[at + 1..]);
            let mut words = statement.split_whitespace().skip(1);
            if let (Some("TABLE" | "VIEW"), Some(name)) = (words.next(), words.next()) {
                definitions.insert(name, statement);
            }
        }
    }
    definitions
}

/// Refuses a store whose own tables were changed, since no query could be trusted to end or to mean the same.
pub(super) fn examine(connection: &Connection, migrations: &[&str]) -> Result<Alterations> {
    let definitions = definitions(migrations);
    let sql = "SELECT name, sql FROM sqlite_schema WHERE type IN ('table', 'view')";
    let found: Vec<(String, String)> = query(connection, sql, [], |row| row.try_into())?;
    let found = BTreeMap::from_iter(found);
    let mut alterations = Alterations::default();
    for (&name, &definition) in &definitions {
        if found
            .get(name)
            .is_some_and(|sql| sql.lines().eq(definition.lines()))
        {
            continue;
        }
        let Some(view) = definition.strip_prefix("CREATE VIEW ") else {
            return Err(Error::damaged(format!(
                "its table '{name}' has been changed or dropped, so it cannot be read; go back to a backup"
            )));
        };
        alterations
            .faults
            .push(format!("the view '{name}' has been redefined or dropped"));
        alterations
            .true_views
            .push(format!("CREATE TEMP VIEW {view}"));
    }
    // A unique index can make a new row push out an old one.
    let sql = "SELECT type, name, tbl_name FROM sqlite_schema
               WHERE type = 'trigger' OR sql LIKE 'CREATE UNIQUE INDEX%' AND name != 'current_versions'";
    let added: Vec<(String, String, String)> = query(connection, sql, [], |row| row.try_into())?;
    for (kind, name, table) in added {
        if definitions.contains_key(table.to_lowercase().as_str()) {
            alterations
                .faults
                .push(format!("the {kind} '{name}' has been added to '{table}'"));
        }
    }
    Ok(alterations)
}

impl Alterations {
    /// Makes this connection see the true views. The file stays as it is, for `doctor` to report.
    pub fn mask(&self, connection: &Connection) -> Result<()> {
        for view in &self.true_views {
            connection.execute_batch(view)?;
        }
        Ok(())
    }
}
