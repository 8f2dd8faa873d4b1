//! One line: global flags and a command.

use std::ffi::OsString;

use clap::Parser;

use super::arguments::misuse;
use super::commands::Command;
use super::globals::Globals;
use super::output::print;
use crate::error::Result;

const FIRST_STEPS: &str = "\
With no command: a prompt on a terminal, or else a script from standard input.
RUN is an id, `last`, or the start of a UUID. `help COMMAND` gives flags and an example.

Example:
  coreflab demo";

#[derive(Parser)]
#[command(name = "coreflab", version, after_help = FIRST_STEPS, args_override_self = true, max_term_width = 110)]
/// A workbench for coreference and feature-selection research
pub struct Line {
    #[command(flatten)]
    pub globals: Globals,
    #[command(subcommand)]
    pub command: Option<Command>,
}

/// `None` where the line only asked for help, which has been printed.
pub fn parse(arguments: &[OsString]) -> Result<Option<Line>> {
    match Line::try_parse_from(arguments) {
        Ok(line) => Ok(Some(line)),
        Err(fault) if fault.use_stderr() => Err(misuse(&fault)),
        Err(help) => print(help.to_string().as_bytes()).map(|()| None),
    }
}
