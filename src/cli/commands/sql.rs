//! `sql`, `query` and `schema`.

use clap::Args;

use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::report::{Page, Table};
use crate::store::{Value, row};
use crate::workspace::queries;

/// Reads no further than what will be printed, so that a query without an end still gives an answer.
fn answer(context: &Context, sql: &str, arguments: &[(String, Value)]) -> Result<Page> {
    let limit = context.globals.row_limit().unwrap_or(usize::MAX);
    let mut rows = context
        .workspace
        .query(sql, arguments, limit.saturating_add(1))?;
    let is_cut = rows.rows.len() > limit;
    rows.rows.truncate(limit);
    let mut page = Page::list(Table::of("rows", "", rows));
    if is_cut {
        page.warnings.push(format!(
            "only the first {limit} rows are shown; add LIMIT, or --limit 0 for all"
        ));
    }
    Ok(page)
}

/// Run one read-only SQL query
#[derive(Args)]
#[command(
    after_help = "At the prompt and in scripts, the quotes may be left out.\n\nExample:\n  sql \"SELECT kind, count(*) FROM runs GROUP BY kind\""
)]
pub struct Sql {
    #[arg(value_name = "SQL", required = true)]
    words: Vec<String>,
}

impl Sql {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        answer(context, &self.words.join(" "), &[])
    }
}

/// Run a named query or your own .sql file; alone, list the named ones
#[derive(Args)]
#[command(after_help = "Example:\n  query leaderboard dataset=pairs top=5")]
pub struct Query {
    #[arg(value_name = "QUERY")]
    name: Option<String>,
    /// Values for the query's :parameters; `run` takes any RUN
    #[arg(value_name = "KEY=VALUE")]
    arguments: Vec<String>,
    /// Print the SQL instead of running it
    #[arg(long, requires = "name")]
    print: bool,
}

impl Query {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let Some(name) = &self.name else {
            return Self::list(context);
        };
        let sql = queries::find(name)?;
        if self.print {
            let mut page = Page::default().field("sql", &sql);
            page.listing(sql);
            return Ok(page);
        }
        let pairs = self.arguments.iter().map(|given| {
            let malformed = || Error::usage(format!("expected KEY=VALUE, not '{given}'"));
            given.split_once('=').ok_or_else(malformed)
        });
        let arguments = context
            .workspace
            .arguments(&sql, &pairs.collect::<Result<Vec<_>>>()?)?;
        answer(context, &sql, &arguments)
    }

    fn list(context: &Context) -> Result<Page> {
        let mut table = Table::new("queries", "", &["name", "parameters", "purpose"]);
        for &(name, sql) in queries::BUILT_IN {
            table.rows.push(row![
                name,
                context.workspace.parameters(sql)?,
                queries::purpose(sql)
            ]);
        }
        Ok(Page::list(table))
    }
}

/// List the tables and columns that SQL can read
#[derive(Args)]
#[command(after_help = "Example:\n  schema")]
pub struct Schema {}

impl Schema {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let tables = context.workspace.schema()?.into_iter();
        let rows = tables.map(|table| row![table.name, table.kind, table.columns.join(", ")]);
        Ok(Page::list(
            Table::new("tables", "", &["name", "type", "columns"]).with_rows(rows),
        ))
    }
}
