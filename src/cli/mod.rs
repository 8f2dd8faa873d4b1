//! The command line and the prompt, which share one grammar.

mod arguments;
mod chains_table;
mod commands;
mod completion;
mod context;
mod grammar;
mod progress;
mod queries;
mod repl;
mod script;
mod session;
mod signals;
mod virtual_tables;

use std::ffi::OsString;
use std::process::ExitCode;

use crate::error::Error;

pub fn main(arguments: Vec<OsString>) -> ExitCode {
    signals::listen();
    match session::Session::default().start(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            session::complain(&error);
            ExitCode::from(if matches!(error, Error::Usage(_)) {
                2
            } else {
                1
            })
        }
    }
}
