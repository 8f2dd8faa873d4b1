//! Turns lines into commands, for scripts and for the prompt.

use std::io::BufRead;
use std::path::Path;

use clap::CommandFactory;

use super::grammar::Line;
use super::session::Session;
use crate::error::{Error, Result};
use crate::store::is_whole_statement;

/// The SQL of `sql SELECT …`, which is passed on as it is, quotes and all.
pub fn bare_sql(text: &str) -> Option<&str> {
    let rest = text.trim_start().strip_prefix("sql")?;
    let is_bare = (rest.is_empty() || rest.starts_with(char::is_whitespace))
        && !rest.trim_start().starts_with(['"', '\'', '-']);
    is_bare.then(|| rest.trim())
}

/// `None` while a quote is open or the line ends in a backslash.
pub fn words(text: &str) -> Option<Vec<String>> {
    if let Some(sql) = bare_sql(text) {
        // SQL would take a trailing flag for a comment.
        let flags = ["--format ", "--limit ", "--digits ", "--percent"]
            .into_iter()
            .filter_map(|flag| sql.rfind(flag));
        let ends_the_query = |at: &usize| !sql[*at..].contains(['\n', '\'', '"']);
        let (query, flags) = sql.split_at(flags.filter(ends_the_query).min().unwrap_or(sql.len()));
        let flags = flags.trim_end_matches(';').split_whitespace();
        return Some(
            ["sql", query]
                .into_iter()
                .chain(flags)
                .map(str::to_string)
                .collect(),
        );
    }
    let joined = text.replace("\\\n", "");
    // On Windows a backslash is part of a path.
    shlex::split(&if cfg!(windows) && !joined.ends_with('\\') {
        joined.replace('\\', "\\\\")
    } else {
        joined
    })
}

pub fn run_standard_input(session: &mut Session) -> Result<()> {
    let source = Path::new("standard input");
    let lines = std::io::stdin().lock().lines();
    let mut lines = lines
        .map(|line| line.map_err(|cause| Error::in_file(source, cause)))
        .peekable();
    // A script whose lines end in CR alone arrives as one line, with nothing after it.
    let first = lines.next_if(|line| line.as_ref().is_ok_and(|line| line.contains('\r')));
    if let Some(Ok(whole)) = &first
        && lines.peek().is_none()
    {
        return run(
            session,
            source,
            whole.split('\r').map(|line| Ok(line.to_string())),
        );
    }
    run(session, source, first.into_iter().chain(lines))
}

/// Stops at the first error, and names its line.
pub fn run(
    session: &mut Session,
    source: &Path,
    lines: impl Iterator<Item = Result<String>>,
) -> Result<()> {
    let mut lines = (1..).zip(lines).peekable();
    while !session.quitting
        && let Some((number, first)) = lines.next()
    {
        let mut text = first?.trim_start_matches('\u{feff}').to_string();
        let is_sql = bare_sql(&text).is_some();
        while if is_sql {
            !text.trim_end().ends_with(';')
        } else {
            words(&text).is_none()
        } {
            let continues = |line: &Result<String>| {
                line.as_ref()
                    .is_ok_and(|line| !is_sql || continues_sql(&text, line))
            };
            let Some((_, next)) = lines.next_if(|(_, line)| continues(line)) else {
                break;
            };
            text = format!("{text}\n{}", next?);
        }
        let unclosed = || Error::usage("a quote is not closed");
        words(&text)
            .ok_or_else(unclosed)
            .and_then(|words| session.run(&words))
            .map_err(|error| match error {
                Error::Usage(cause) => Error::usage(Error::at_line(source, number, cause)),
                Error::Interrupted => error,
                cause => Error::at_line(source, number, cause),
            })?;
    }
    Ok(())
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
