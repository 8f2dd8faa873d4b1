//! `query`: the named queries of `queries/`. A file's first line is its purpose, and `:name` is a parameter.

use std::path::Path;

use clap::Args;

use super::{answer, parameters, rows_page};
use crate::error::{Error, Result};
use crate::ops::operation::{Context, Operation};
use crate::ops::pages::apart_by_rules;
use crate::ops::workspace::Workspace;
use crate::render::format::Format;
use crate::render::{Page, Table};
use crate::store::{Rows, Value, row};

macro_rules! built_in {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../../../queries/", $name, ".sql")))),*] };
}

pub const QUERIES: &[(&str, &str)] = built_in![
    "best-per-dataset",
    "feature-frequency",
    "feature-stability",
    "genre-scores",
    "intervals",
    "leaderboard",
    "near-misses",
    "rules-by-support",
    "same-results",
    "selection-gap",
    "selection-path",
    "slowest-runs",
    "space",
    "tree-splits",
];

pub fn purpose(sql: &str) -> &str {
    sql.lines()
        .next()
        .and_then(|line| line.strip_prefix("--"))
        .unwrap_or_default()
        .trim()
}

/// The SQL of a built-in query, of a file, or of a file in the folder `queries`.
pub fn find(name: &str) -> Result<String> {
    let built_in = QUERIES
        .iter()
        .find(|(known, _)| *known == name.replace('_', "-"));
    if let Some((_, sql)) = built_in {
        return Ok(sql.to_string());
    }
    let files = [
        name.to_string(),
        format!("{name}.sql"),
        format!("queries/{name}.sql"),
    ];
    let found = files.iter().map(Path::new).find(|file| file.is_file());
    match found.or(name.ends_with(".sql").then_some(Path::new(name))) {
        Some(file) => crate::text::read(file, None),
        None => Err(Error::unknown(
            "query",
            name,
            QUERIES.iter().map(|(name, _)| name),
        )),
    }
}

/// The values of a query's parameters, each given as `KEY=VALUE`. `run` takes any reference to a run.
fn arguments(workspace: &Workspace, sql: &str, given: &[String]) -> Result<Vec<(String, Value)>> {
    let parameters = parameters(workspace, sql)?;
    let argument = |given: &String| {
        let malformed = || Error::usage(format!("expected KEY=VALUE, not '{given}'"));
        let (name, text) = given.split_once('=').ok_or_else(malformed)?;
        if !parameters.iter().any(|parameter| parameter == name) {
            return Err(Error::usage(Error::unknown("parameter", name, &parameters)));
        }
        let value = match (text.parse::<i64>(), text.parse::<f64>()) {
            _ if name == "run" => workspace.find_run(text)?.into(),
            (Ok(whole), _) if whole.to_string() == text => whole.into(),
            (Err(_), Ok(number)) if number.is_finite() => number.into(),
            _ => text.into(),
        };
        Ok((name.to_string(), value))
    };
    given.iter().map(argument).collect()
}

/// Run a named query or your own .sql file; alone, list the named ones
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  query leaderboard dataset=pairs top=5")]
pub struct QueryRequest {
    /// A name, or a file
    #[arg(value_name = "QUERY")]
    pub name: Option<String>,
    /// Values for the query's :parameters; `run` takes any RUN
    #[arg(value_name = "KEY=VALUE")]
    pub arguments: Vec<String>,
    /// Print the SQL instead of running it
    #[arg(long, requires = "name")]
    pub print: bool,
    #[arg(skip)]
    limit: Option<usize>,
}

/// What `query` gives.
#[derive(Debug, Clone)]
pub enum QueryAnswer {
    /// The query's rows.
    Rows(Rows),
    /// Its text, under `print`.
    Sql(String),
    /// Without a name: the name, the parameters and the purpose of each query that is built in.
    Queries(Vec<(&'static str, Vec<String>, &'static str)>),
}

impl Operation for QueryRequest {
    type Answer = QueryAnswer;

    fn adapt(&mut self, context: &Context) {
        self.limit = context.row_limit;
    }

    fn perform(&self, workspace: &Workspace) -> Result<QueryAnswer> {
        let Some(sql) = self.name.as_deref().map(find).transpose()? else {
            let entry = |&(name, sql)| Ok((name, parameters(workspace, sql)?, purpose(sql)));
            return QUERIES
                .iter()
                .map(entry)
                .collect::<Result<_>>()
                .map(QueryAnswer::Queries);
        };
        if self.print {
            return Ok(QueryAnswer::Sql(sql));
        }
        let arguments = arguments(workspace, &sql, &self.arguments)?;
        answer(workspace, &sql, &arguments, self.limit).map(QueryAnswer::Rows)
    }

    fn page(&self, answer: QueryAnswer, context: &Context) -> Result<Page> {
        Ok(match answer {
            QueryAnswer::Rows(rows) if context.style.format == Format::Table => {
                apart_by_rules(rows_page(rows, self.limit))
            }
            QueryAnswer::Rows(rows) => rows_page(rows, self.limit),
            QueryAnswer::Sql(sql) => {
                let mut page = Page::default().field("sql", &sql);
                page.listing(sql);
                page
            }
            QueryAnswer::Queries(queries) => {
                let rows = queries
                    .into_iter()
                    .map(|(name, parameters, purpose)| row![name, parameters, purpose]);
                Page::list(
                    Table::new("queries", "", &["name", "parameters", "purpose"]).with_rows(rows),
                )
            }
        })
    }
}
