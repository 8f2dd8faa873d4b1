//! The commands that act on the session, not on the store.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use super::globals::Globals;
use crate::error::{Error, Result};
use crate::ops::DEFAULT_SEED;
use crate::ops::flags::misuse;
use crate::render::{Page, Table};
use crate::store::row;

#[derive(Subcommand)]
pub enum Shell {
    /// Keep a global flag for the following commands, or list those kept
    #[command(after_help = "Example:\n  set seed 7")]
    Set {
        name: Option<Kept>,
        /// Without one, the flag goes back to its default; `percent` takes on or off
        value: Option<String>,
    },
    /// Run a script of commands, stopping at the first error
    #[command(after_help = "Example:\n  source experiments.coreflab")]
    Source { file: PathBuf },
    /// Print a script that makes a shell complete commands and flags
    #[command(after_help = "Example:\n  completions bash")]
    Completions { shell: clap_complete::Shell },
    /// Print every command and flag as JSON
    #[command(hide = true)]
    Grammar,
    /// Leave the prompt, or end a script
    #[command(visible_alias = "exit", after_help = "Example:\n  quit")]
    Quit,
}

/// The global flags that a session can keep.
#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Kept {
    Seed,
    Format,
    Threads,
    Db,
    Digits,
    Percent,
    Limit,
}

#[derive(Parser)]
struct GlobalsAlone {
    #[command(flatten)]
    globals: Globals,
}

/// The global flags with only this one given.
fn parse_alone(flag: Kept, value: &str) -> Result<Globals> {
    let flag = format!("--{}={value}", format!("{flag:?}").to_lowercase());
    let parsed = GlobalsAlone::try_parse_from(["set", &flag]).map_err(|fault| {
        // The parser's advice on usage would be about flags, and not about `set`.
        let complaint = misuse(&fault).to_string();
        Error::usage(complaint.split("\n\n").next().unwrap_or_default())
    });
    Ok(parsed?.globals)
}

impl Shell {
    pub fn set(globals: &mut Globals, flag: Kept, value: Option<&str>) -> Result<()> {
        let given = || value.map_or(Ok(Globals::default()), |value| parse_alone(flag, value));
        match (flag, value) {
            (Kept::Seed, _) => globals.seed = given()?.seed,
            (Kept::Format, _) => globals.format = given()?.format,
            (Kept::Threads, _) => globals.threads = given()?.threads,
            (Kept::Db, _) => globals.db = given()?.db,
            (Kept::Digits, _) => globals.digits = given()?.digits,
            (Kept::Limit, _) => globals.limit = given()?.limit,
            (Kept::Percent, Some("on")) => globals.percent = true,
            (Kept::Percent, Some("off") | None) => globals.percent = false,
            (Kept::Percent, _) => {
                return Err(Error::usage("write `set percent on` or `set percent off`"));
            }
        }
        Ok(())
    }

    pub fn settings(globals: &Globals) -> Page {
        let seeds: Vec<String> = globals
            .seed
            .as_deref()
            .unwrap_or(&[DEFAULT_SEED])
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
