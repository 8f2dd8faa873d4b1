//! The commands that act on the session, not on the store.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::cli::grammar::{Globals, Line};
use crate::error::{Error, Result};
use crate::report::{Page, Table};
use crate::store::row;

#[derive(Subcommand)]
pub enum Shell {
    /// Keep a global flag for the following commands, or list those kept
    #[command(after_help = "Example:\n  set seed 7")]
    Set {
        #[arg(value_parser = ["seed", "format", "threads", "db", "digits", "percent", "limit"])]
        name: Option<String>,
        /// Without one, the flag goes back to its default; `percent` takes on or off
        value: Option<String>,
    },
    /// Run a script of commands, stopping at the first error
    #[command(after_help = "Example:\n  source experiments.coreflab")]
    Source { file: PathBuf },
    /// Print a script that makes a shell complete commands and flags
    #[command(after_help = "Example:\n  completions bash")]
    Completions { shell: clap_complete::Shell },
    /// Leave the prompt, or end a script
    #[command(visible_alias = "exit", after_help = "Example:\n  quit")]
    Quit,
}

impl Shell {
    pub fn set(globals: &mut Globals, name: &str, value: Option<&str>) -> Result<()> {
        let given = match value.filter(|_| name != "percent") {
            None => Globals::default(),
            Some(value) => {
                Line::try_parse_from(["set".to_string(), format!("--{name}={value}")])
                    .map_err(|fault| {
                        Error::usage(
                            fault
                                .to_string()
                                .trim_start_matches("error: ")
                                .split("\n\n")
                                .next()
                                .unwrap_or_default(),
                        )
                    })?
                    .globals
            }
        };
        match name {
            "seed" => globals.seed = given.seed,
            "format" => globals.format = given.format,
            "threads" => globals.threads = given.threads,
            "db" => globals.db = given.db,
            "digits" => globals.digits = given.digits,
            "limit" => globals.limit = given.limit,
            _ if matches!(value, Some("on" | "off") | None) => {
                globals.percent = value == Some("on")
            }
            _ => return Err(Error::usage("write `set percent on` or `set percent off`")),
        }
        Ok(())
    }

    pub fn settings(globals: &Globals) -> Page {
        let seeds: Vec<String> = globals
            .seed
            .as_deref()
            .unwrap_or(&[1])
            .iter()
            .map(u64::to_string)
            .collect();
        let number = |number: Option<usize>| {
            number.map_or("default".to_string(), |number| number.to_string())
        };
        Page::list(Table::new("settings", "", &["name", "value"]).with_rows([
            row!["seed", seeds.join(",")],
            row![
                "format",
                format!("{:?}", globals.format.unwrap_or_default()).to_lowercase()
            ],
            row!["threads", number(globals.threads)],
            row!["db", globals.store_path().display().to_string()],
            row!["digits", number(globals.digits)],
            row!["percent", if globals.percent { "on" } else { "off" }],
            row!["limit", number(globals.limit)],
        ]))
    }
}
