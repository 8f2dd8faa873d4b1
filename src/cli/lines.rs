//! Turns lines into the words of commands, for scripts and for the prompt.

use std::iter::Peekable;

use clap::CommandFactory;

use super::grammar::Line;
use crate::engine::words::split_words;
use crate::error::Result;
use crate::store::is_whole_statement;

/// The SQL of `sql SELECT …`, which is passed on as it is, quotes and all.
pub fn bare_sql(text: &str) -> Option<&str> {
    let rest = text.trim_start().strip_prefix("sql")?;
    let is_bare = (rest.is_empty() || rest.starts_with(char::is_whitespace))
        && !rest.trim_start().starts_with(['"', '\'', '-']);
    is_bare.then(|| rest.trim())
}

/// A bare query and the flags after it, which SQL would take for a comment.
pub fn split_flags(sql: &str) -> (&str, &str) {
    let flags = ["--format ", "--limit ", "--digits ", "--percent"]
        .into_iter()
        .filter_map(|flag| sql.rfind(flag));
    let ends_the_query = |at: &usize| !sql[*at..].contains(['\n', '\'', '"']);
    sql.split_at(flags.filter(ends_the_query).min().unwrap_or(sql.len()))
}

/// `None` while a quote is open or the line ends in a backslash.
pub fn words(text: &str) -> Option<Vec<String>> {
    if let Some(sql) = bare_sql(text) {
        let (query, flags) = split_flags(sql);
        let flags = flags.trim_end_matches(';').split_whitespace();
        return Some(
            ["sql", query]
                .into_iter()
                .chain(flags)
                .map(str::to_string)
                .collect(),
        );
    }
    split_words(text)
}

/// The next command of a script, which may take several of its numbered lines, with the number of the first.
pub fn next_command(
    lines: &mut Peekable<impl Iterator<Item = (usize, Result<String>)>>,
) -> Result<Option<(usize, String)>> {
    let Some((number, first)) = lines.next() else {
        return Ok(None);
    };
    let mut text = first?.trim_start_matches('\u{feff}').to_string();
    let is_sql = bare_sql(&text).is_some();
    let is_whole = |text: &str| match is_sql {
        true => text.trim_end().ends_with(';'),
        false => words(text).is_some(),
    };
    while !is_whole(&text) {
        let continues = |line: &String| !is_sql || continues_sql(&text, line);
        let Some((_, next)) = lines.next_if(|(_, line)| line.as_ref().is_ok_and(continues)) else {
            break;
        };
        text = format!("{text}\n{}", next?);
    }
    Ok(Some((number, text)))
}

/// Without a semicolon, a query ends at an empty line, a comment, or the next command.
fn continues_sql(text: &str, next: &str) -> bool {
    let Some(word) = next
        .split_whitespace()
        .next()
        .filter(|word| !word.starts_with('#'))
    else {
        return false;
    };
    let sql = bare_sql(text).unwrap_or_default();
    let is_command =
        word == "coreflab" || word == "help" || Line::command().find_subcommand(word).is_some();
    !is_command || sql.is_empty() || !is_whole_statement(sql)
}
