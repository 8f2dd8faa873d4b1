//! `sql` and `schema`: users' own queries, which may read anything and change nothing.

mod chains_table;
pub mod query;
pub mod virtual_tables;

use std::sync::Arc;

use clap::Args;

use crate::error::{Error, Result, nearest};
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::{Page, Table};
use crate::store::{Reader, Readiness, Rows, SchemaEntry, Value, row, tokens};

/// Run one read-only SQL query
#[derive(Args)]
#[command(
    after_help = "At the prompt and in scripts, the quotes may be left out.\n\nExample:\n  sql \"SELECT kind, count(*) FROM runs GROUP BY kind\""
)]
pub struct SqlRequest {
    #[arg(value_name = "SQL", required = true)]
    words: Vec<String>,
    #[arg(skip)]
    limit: Option<usize>,
}

impl Workspace {
    /// Runs one query that reads. It sees the store's public tables, and also predictions, chains and datasets' rows.
    pub fn sql(&self, query: &str) -> Result<Rows> {
        self.perform(|workspace| answer(workspace, query, &[], None))
    }
}

impl Operation for SqlRequest {
    type Answer = Rows;

    fn adapt(&mut self, context: &Context) {
        self.limit = context.row_limit;
    }

    fn perform(&self, workspace: &Workspace) -> Result<Rows> {
        answer(workspace, &self.words.join(" "), &[], self.limit)
    }

    fn page(&self, rows: Rows, _: &Context) -> Result<Page> {
        Ok(rows_page(rows, self.limit))
    }
}

/// Virtual tables outlive any borrow, so they get a lab of their own.
fn reader(workspace: &Workspace) -> Result<Reader> {
    virtual_tables::reader(&Arc::new(workspace.lab.fresh()))
}

/// The names of a query's `:parameters`. It fails if the query does not compile.
pub fn parameters(workspace: &Workspace, sql: &str) -> Result<Vec<String>> {
    reader(workspace)?.parameters(sql)
}

pub fn readiness(workspace: &Workspace, sql: &str) -> Readiness {
    reader(workspace).map_or(Readiness::Wrong, |reader| reader.readiness(sql))
}

/// Reads only one row beyond the `limit`, so that a query without an end still gives an answer.
fn answer(
    workspace: &Workspace,
    sql: &str,
    arguments: &[(String, Value)],
    limit: Option<usize>,
) -> Result<Rows> {
    let most = limit.map_or(usize::MAX, |rows| rows.saturating_add(1));
    let rows = reader(workspace)?.query(sql, arguments, most);
    rows.map_err(
        |error| match meant_name(workspace, sql, &error.to_string()) {
            Some(name) => Error::failed(format!("{error}\ndid you mean '{name}'?")),
            None => error,
        },
    )
}

/// The nearest name to the table or column that a message says is unknown.
fn meant_name(workspace: &Workspace, sql: &str, message: &str) -> Option<String> {
    let (what, rest) = message.strip_prefix("no such ")?.split_once(": ")?;
    let given = rest
        .split([',', ' '])
        .next()?
        .rsplit('.')
        .next()?
        .trim_matches('"');
    let lab = Arc::new(workspace.lab.fresh());
    let tables = virtual_tables::schema(&lab)
        .ok()?
        .into_iter()
        .map(|table| table.name);
    let words = tokens(sql);
    let known: Vec<String> = match what {
        "table" => tables.collect(),
        "column" => tables
            .filter(|table| words.iter().any(|word| word.names(table)))
            .flat_map(|table| virtual_tables::columns(&lab, Some(&table)).unwrap_or_default())
            .collect(),
        _ => return None,
    };
    let name = nearest(given, &Vec::from_iter(known.iter().map(String::as_str)))?;
    (!name.eq_ignore_ascii_case(given)).then(|| name.to_string())
}

fn rows_page(mut rows: Rows, limit: Option<usize>) -> Page {
    let cut = limit.filter(|&limit| rows.rows.len() > limit);
    rows.rows.truncate(cut.unwrap_or(usize::MAX));
    let mut page = Page::list(Table::of("rows", "", rows).named_by_user());
    page.warnings.extend(cut.map(|limit| {
        format!("only the first {limit} rows are shown; add LIMIT, or --limit 0 for all")
    }));
    page
}

/// List the tables and columns that SQL can read
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  schema")]
#[non_exhaustive]
pub struct SchemaRequest {}

impl Operation for SchemaRequest {
    /// The stored tables and views, and then the virtual tables.
    type Answer = Vec<SchemaEntry>;

    fn perform(&self, workspace: &Workspace) -> Result<Self::Answer> {
        virtual_tables::schema(&Arc::new(workspace.lab.fresh()))
    }

    fn page(&self, tables: Self::Answer, _: &Context) -> Result<Page> {
        let rows = tables
            .into_iter()
            .map(|table| row![table.name, table.kind, table.columns.join(", ")]);
        Ok(Page::list(
            Table::new("tables", "", &["name", "type", "columns"]).with_rows(rows),
        ))
    }
}
