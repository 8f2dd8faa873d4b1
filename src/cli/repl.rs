//! The prompt.

use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::completion::Completion;
use super::lines::{bare_sql, words};
use super::output::{complain, print};
use super::session::Session;
use crate::error::{Error, Result};
use crate::files::Output;
use crate::ops::runs::sql::parameters;

type Prompt = Editor<Completion, FileHistory>;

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
            "coreflab {version}, store {}\nType help, demo or quit. Tab completes.\n",
            path.display()
        )
        .as_bytes(),
    )?;
    editor.set_helper(Some(Completion::new(workspace)));
    while !session.quitting {
        if let Ok(workspace) = session.workspace(&session.defaults.clone()) {
            editor.set_helper(Some(Completion::new(workspace)));
        }
        let text = match read_command(&mut editor) {
            Ok(text) if text.trim().is_empty() => continue,
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(cause) => return Err(Error::failed(format!("cannot read the terminal: {cause}"))),
        };
        let _ = editor.add_history_entry(&text);
        if let Some(path) = history_path() {
            let _ = editor.append_history(&path);
        }
        // Several pasted lines run as a script does.
        let outcome = match words(&text) {
            Some(words) if !text.contains('\n') || bare_sql(&text).is_some() => session.run(&words),
            _ => session.run_text("input".as_ref(), &text),
        };
        outcome.err().iter().for_each(complain);
    }
    Ok(())
}

/// The line editor opens this file itself, so it must not be one of a store's.
fn history_path() -> Option<PathBuf> {
    let chosen = std::env::var_os("COREFLAB_HISTORY").map(PathBuf::from);
    let path = chosen.or_else(|| Some(std::env::home_dir()?.join(".coreflab_history")))?;
    Output::new(&path, &[]).is_ok().then_some(path)
}

/// Reads on while a quote is open. A query that is not whole on its first line ends at `;` or an empty line.
fn read_command(editor: &mut Prompt) -> Result<String, ReadlineError> {
    let mut text = editor.readline("coreflab> ")?;
    let compiles = |sql: &str| {
        let workspace = editor.helper().map(|helper| &helper.workspace);
        !sql.is_empty() && workspace.is_none_or(|workspace| parameters(workspace, sql).is_ok())
    };
    let is_open_sql = bare_sql(&text).is_some_and(|sql| !compiles(sql));
    while if is_open_sql {
        !text.trim_end().ends_with(';')
    } else {
        words(&text).is_none()
    } {
        editor
            .helper_mut()
            .into_iter()
            .for_each(|helper| helper.earlier = format!("{text}\n"));
        let next = editor.readline(if is_open_sql {
            "  until ;> "
        } else {
            "     ...> "
        })?;
        if is_open_sql && next.trim().is_empty() {
            break;
        }
        text = format!("{text}\n{next}");
    }
    Ok(text)
}
