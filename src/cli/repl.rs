//! The prompt.

use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::completion::Completion;
use super::script::{bare_sql, words};
use super::session::{Session, complain, print};
use super::virtual_tables;
use crate::error::{Error, Result};

type Prompt = Editor<Completion, FileHistory>;

pub fn converse(session: &mut Session) -> Result<()> {
    let store = session.store(&session.defaults.clone())?;
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .max_history_size(10_000)
        .map_err(Error::failed)?;
    let mut editor = Prompt::with_config(config.build()).map_err(Error::failed)?;
    let history = history_path();
    // A history that cannot be read or saved must not keep anyone from working.
    history
        .iter()
        .for_each(|path| drop(editor.load_history(path)));
    let (version, path) = (env!("CARGO_PKG_VERSION"), session.defaults.store_path());
    print(
        format!(
            "coreflab {version}, store {}\nType help, demo or quit. Tab completes.\n",
            path.display()
        )
        .as_bytes(),
    )?;
    editor.set_helper(Some(Completion::new(store)));
    while !session.quitting {
        if let Ok(store) = session.store(&session.defaults.clone()) {
            editor.set_helper(Some(Completion::new(store)));
        }
        let text = match read_command(&mut editor) {
            Ok(text) if text.trim().is_empty() => continue,
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(cause) => return Err(Error::failed(format!("cannot read the terminal: {cause}"))),
        };
        let _ = editor.add_history_entry(&text);
        history
            .iter()
            .for_each(|path| drop(editor.append_history(path)));
        // Several pasted lines run as a script does.
        let outcome = match words(&text) {
            Some(words) if !text.contains('\n') || bare_sql(&text).is_some() => session.run(&words),
            _ => super::script::run(
                session,
                "input".as_ref(),
                text.lines().map(|line| Ok(line.to_string())),
            ),
        };
        outcome.err().iter().for_each(complain);
    }
    Ok(())
}

fn history_path() -> Option<PathBuf> {
    let chosen = std::env::var_os("COREFLAB_HISTORY").map(PathBuf::from);
    chosen.or_else(|| Some(std::env::home_dir()?.join(".coreflab_history")))
}

/// Reads on while a quote is open. A query that is not whole on its first line ends at `;` or an empty line.
fn read_command(editor: &mut Prompt) -> Result<String, ReadlineError> {
    let mut text = editor.readline("coreflab> ")?;
    let compiles = |sql: &str| {
        let reader = editor
            .helper()
            .and_then(|helper| virtual_tables::reader(&helper.lab).ok());
        !sql.is_empty() && reader.is_none_or(|reader| reader.parameters(sql).is_ok())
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
