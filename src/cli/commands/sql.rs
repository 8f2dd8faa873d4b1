//! `sql`, `query` and `schema`.

use std::path::Path;
use std::sync::Arc;

use clap::Args;

use crate::cli::context::Context;
use crate::cli::{queries, virtual_tables};
use crate::error::{Error, Result};
use crate::experiment::Lab;
use crate::report::{Page, Table};
use crate::store::{Reader, Value, row};

/// Virtual tables outlive any borrow, so they get a lab of their own.
fn own_lab(context: &Context) -> Arc<Lab> {
    Arc::new(context.lab.fresh())
}

/// Reads no further than what will be printed, so that a query without an end still gives an answer.
fn answer(
    context: &Context,
    reader: &Reader,
    sql: &str,
    arguments: &[(String, Value)],
) -> Result<Page> {
    let limit = context.row_limit().unwrap_or(usize::MAX);
    let mut rows = reader.query(sql, arguments, limit.saturating_add(1))?;
    let more = (rows.len() > limit)
        .then(|| format!("only the first {limit} rows are shown; add LIMIT, or --limit 0 for all"));
    rows.rows.truncate(limit);
    Ok(Page {
        warnings: more.into_iter().collect(),
        ..Page::list(Table::of("rows", "", rows))
    })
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
        answer(
            context,
            &virtual_tables::reader(&own_lab(context))?,
            &self.words.join(" "),
            &[],
        )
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
        let reader = virtual_tables::reader(&own_lab(context))?;
        let Some(name) = &self.name else {
            let line = |(name, sql): &(&str, &str)| {
                Ok(row![*name, reader.parameters(sql)?, queries::purpose(sql)])
            };
            let rows = queries::BUILT_IN
                .iter()
                .map(line)
                .collect::<Result<Vec<_>>>()?;
            return Ok(Page::list(
                Table::new("queries", "", &["name", "parameters", "purpose"]).with_rows(rows),
            ));
        };
        let sql = find(name)?;
        if self.print {
            let mut page = Page::default().field("sql", &sql);
            page.listing(sql);
            return Ok(page);
        }
        let parameters = reader.parameters(&sql)?;
        let argument = |given: &String| {
            let (key, text) = given
                .split_once('=')
                .ok_or_else(|| Error::usage(format!("expected KEY=VALUE, not '{given}'")))?;
            if !parameters.iter().any(|parameter| parameter == key) {
                return Err(Error::usage(Error::unknown("parameter", key, &parameters)));
            }
            let value = match (text.parse::<i64>(), text.parse::<f64>()) {
                _ if key == "run" => context.store().find_run(text)?.id.into(),
                (Ok(whole), _) if whole.to_string() == text => whole.into(),
                (Err(_), Ok(number)) if number.is_finite() => number.into(),
                _ => text.into(),
            };
            Ok((key.to_string(), value))
        };
        answer(
            context,
            &reader,
            &sql,
            &self
                .arguments
                .iter()
                .map(argument)
                .collect::<Result<Vec<_>>>()?,
        )
    }
}

/// A built-in query, a file, or a file in the folder `queries`.
fn find(name: &str) -> Result<String> {
    if let Some((_, sql)) = queries::BUILT_IN
        .iter()
        .find(|(known, _)| *known == name.replace('_', "-"))
    {
        return Ok(sql.to_string());
    }
    let files = [
        name.to_string(),
        format!("{name}.sql"),
        format!("queries/{name}.sql"),
    ];
    match files
        .iter()
        .map(Path::new)
        .find(|file| file.is_file())
        .or(name.ends_with(".sql").then_some(Path::new(name)))
    {
        Some(file) => crate::text::read(file, None),
        None => Err(Error::unknown(
            "query",
            name,
            queries::BUILT_IN.iter().map(|(name, _)| name),
        )),
    }
}

/// List the tables and columns that SQL can read
#[derive(Args)]
#[command(after_help = "Example:\n  schema")]
pub struct Schema {}

impl Schema {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        Ok(Page::list(Table::of(
            "tables",
            "",
            virtual_tables::schema(&own_lab(context))?,
        )))
    }
}
