//! The prompt.

use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::editor::Assistant;
use super::lines::{bare_sql, words};
use super::names::Names;
use super::output::{complain, print};
use super::pager::Paging;
use super::session::Session;
use crate::error::{Error, Result};
use crate::files::Output;
use crate::ops::list::Workspace;
use crate::ops::runs::sql::readiness;
use crate::store::{Readiness, tokens};

pub const PROMPT: &str = "coreflab> ";

type Prompt = Editor<Assistant, FileHistory>;

pub fn converse(session: &mut Session) -> Result<()> {
    let workspace = session.workspace(&session.defaults.clone())?;
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .max_history_size(10_000)
        .map_err(Error::failed)?;
    let mut editor = Prompt::with_config(config.build()).map_err(Error::failed)?;
    // A history that cannot be read or saved must not keep anyone from working.
    if let Some(path) = history_path() {
        let _ = editor.load_history(&path);
    }
    let (version, path) = (env!("CARGO_PKG_VERSION"), session.defaults.store_path());
    print(
        format!(
            "coreflab {version}, store {}\nType help, demo or quit. Tab completes, and → takes a hint.\n",
            path.display()
        )
        .as_bytes(),
    )?;
    editor.set_helper(Some(Assistant::new(workspace)));
    session.paging = Paging::WhenLong;
    while !session.quitting {
        let text = match read_command(&mut editor) {
            Ok(text) if text.trim().is_empty() => continue,
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => {
                let eraser = editor.helper().and_then(Assistant::hint_eraser);
                print(eraser.unwrap_or_default().as_bytes())?;
                continue;
            }
            Err(ReadlineError::Eof) => break,
            Err(cause) => return Err(Error::failed(format!("cannot read the terminal: {cause}"))),
        };
        let _ = editor.add_history_entry(&text);
        if let Some(path) = history_path() {
            let _ = editor.append_history(&path);
        }
        // Several pasted lines run as a script does.
        let is_one_query = bare_sql(&text).is_some_and(|sql| !has_text_after_its_end(sql));
        let outcome = match words(&text) {
            Some(words) if !text.contains('\n') || is_one_query => session.run(&words),
            _ => session.run_text("input".as_ref(), &text),
        };
        outcome.err().iter().for_each(complain);
        if let Some(assistant) = editor.helper_mut().filter(|_| !session.quitting) {
            let workspace = session.workspace(&session.defaults.clone());
            assistant.names =
                Names::new(workspace.unwrap_or_else(|_| assistant.names.workspace.clone()));
        }
    }
    Ok(())
}

/// Whether more follows a `;`.
fn has_text_after_its_end(sql: &str) -> bool {
    tokens(sql).iter().rev().skip(1).any(|token| token.is(";"))
}

/// The line editor opens this file itself, so it must not be one of a store's.
fn history_path() -> Option<PathBuf> {
    let chosen = std::env::var_os("COREFLAB_HISTORY").map(PathBuf::from);
    let path = chosen.or_else(|| Some(std::env::home_dir()?.join(".coreflab_history")))?;
    Output::new(&path, &[]).is_ok().then_some(path)
}

/// Reads on while a quote is open or a query is unfinished. An empty line ends a query.
fn read_command(editor: &mut Prompt) -> Result<String, ReadlineError> {
    if let Some(assistant) = editor.helper_mut() {
        assistant.earlier.clear();
    }
    let mut text = editor.readline(PROMPT)?;
    let mut is_first_line = true;
    while let Some(assistant) = editor.helper_mut() {
        let prompt = match bare_sql(&text) {
            Some(sql) if awaits_more(&assistant.names.workspace, sql, is_first_line) => "until ;> ",
            None if words(&text).is_none() => "...> ",
            _ => break,
        };
        assistant.earlier = format!("{text}\n");
        let next = editor.readline(&format!("{prompt:>0$}", PROMPT.len()))?;
        if bare_sql(&text).is_some() && next.trim().is_empty() {
            break;
        }
        (text, is_first_line) = (format!("{text}\n{next}"), false);
    }
    Ok(text)
}

/// A query runs at once if it is whole on its first line, and else at its `;`. A wrong one never waits.
fn awaits_more(workspace: &Workspace, sql: &str, is_first_line: bool) -> bool {
    if sql.ends_with(';') || tokens(sql).last().is_some_and(|last| last.is(";")) {
        return false;
    }
    match readiness(workspace, sql) {
        Readiness::Unfinished => true,
        Readiness::Whole | Readiness::Mendable => !is_first_line,
        Readiness::Wrong => false,
    }
}
