//! The command line and the prompt, which share one grammar. They parse, perform an operation, and print.

mod completion;
mod editor;
mod globals;
mod grammar;
mod highlight;
mod hints;
mod lines;
mod names;
mod output;
mod pager;
mod position;
mod progress;
mod repl;
mod session;
mod shell;
mod signals;
mod sql_words;
mod terminal;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::process::ExitCode;

use crate::error::{Error, Result};

pub fn main(arguments: Vec<OsString>) -> ExitCode {
    signals::listen();
    let Err(error) = start(&arguments) else {
        return ExitCode::SUCCESS;
    };
    output::complain(&error);
    ExitCode::from(if matches!(error, Error::Usage(_)) {
        2
    } else {
        1
    })
}

fn start(arguments: &[OsString]) -> Result<()> {
    let Some(line) = grammar::parse(arguments, pager::Paging::Never)? else {
        return Ok(());
    };
    let mut session = session::Session::new(line.globals.clone());
    match line.command {
        Some(command) => session.execute(command, line.globals),
        None if std::io::stdin().is_terminal() => repl::converse(&mut session),
        None => session.run_standard_input(),
    }
}
