//! The named queries of `queries/`. A file's first line is its purpose, and `:name` is a parameter.

use std::path::Path;

use super::Workspace;
use crate::error::{Error, Result};
use crate::store::Value;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../queries/", $name, ".sql")))),*] };
}

pub const BUILT_IN: &[(&str, &str)] = built_in![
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
    let built_in = BUILT_IN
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
            BUILT_IN.iter().map(|(name, _)| name),
        )),
    }
}

impl Workspace {
    /// The values of a query's parameters, from pairs of a name and a text. `run` takes any reference to a run.
    pub(crate) fn arguments(
        &self,
        sql: &str,
        given: &[(&str, &str)],
    ) -> Result<Vec<(String, Value)>> {
        let parameters = self.parameters(sql)?;
        let argument = |&(name, text): &(&str, &str)| {
            if !parameters.iter().any(|parameter| parameter == name) {
                return Err(Error::usage(Error::unknown("parameter", name, &parameters)));
            }
            let value = match (text.parse::<i64>(), text.parse::<f64>()) {
                _ if name == "run" => self.find_run(text)?.into(),
                (Ok(whole), _) if whole.to_string() == text => whole.into(),
                (Err(_), Ok(number)) if number.is_finite() => number.into(),
                _ => text.into(),
            };
            Ok((name.to_string(), value))
        };
        given.iter().map(argument).collect()
    }
}
