//! The flags of `resolve` and of `fit` together, for a command that runs whichever suits its data.
//!
//! They are kept as typed, and parsed by the one command once it is known. So a new flag of either arrives here too.

use std::ffi::OsString;

use clap::builder::ValueParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use super::learn::Fit;
use super::resolve::Resolve;
use crate::cli::arguments::misuse;
use crate::error::{Error, Result};

/// Those that the parent sets itself, or that make sense only for a single run.
const NOT_PASSED_ON: [&str; 6] = ["metric", "on", "out", "dev-out", "hold-out", "resample"];

/// Each flag that was given, with its comma list if it has one.
pub(super) struct ModelFlags(Vec<(String, Option<OsString>)>);

fn flags_of<T: Args>() -> Vec<Arg> {
    let command = T::augment_args(Command::new("model"));
    let is_passed_on = |arg: &&Arg| {
        arg.get_long()
            .is_some_and(|long| !NOT_PASSED_ON.contains(&long))
    };
    command
        .get_arguments()
        .filter(is_passed_on)
        .cloned()
        .collect()
}

fn flags_of_both() -> Vec<Arg> {
    let under = |heading: &'static str, arg: Arg| match arg.get_help_heading() {
        Some(_) => arg,
        None => arg.help_heading(heading),
    };
    let mut of_fit = flags_of::<Fit>();
    let mut flags = Vec::new();
    for arg in flags_of::<Resolve>() {
        let twin = of_fit
            .iter()
            .position(|other| other.get_long() == arg.get_long());
        flags.push(match twin.map(|at| of_fit.remove(at)) {
            None => under("For a corpus, as in resolve", arg),
            Some(twin) if twin.get_help() == arg.get_help() => arg,
            Some(_) => {
                let arg = arg.value_parser(ValueParser::os_string());
                under("For either", arg.help("As in resolve or fit"))
            }
        });
    }
    flags.extend(
        of_fit
            .into_iter()
            .map(|arg| under("For a dataset, as in fit", arg)),
    );
    flags
}

impl ModelFlags {
    /// Reads them as the flags of `command NAME`.
    pub fn parse<T: Args + FromArgMatches>(&self, command: &'static str, name: &str) -> Result<T> {
        let own = flags_of::<T>();
        let mut words = vec![OsString::from(command)];
        for (long, value) in &self.0 {
            if own.iter().all(|arg| arg.get_long() != Some(long)) {
                return Err(Error::usage(format!(
                    "'{name}' is ablated with `{command}`, which has no --{long}"
                )));
            }
            let mut word = OsString::from(format!("--{long}"));
            word.extend(
                value
                    .iter()
                    .flat_map(|value| ["=".as_ref(), value.as_os_str()]),
            );
            words.push(word);
        }
        words.extend(["--", name].map(OsString::from));
        let matches = T::augment_args(Command::new(command)).try_get_matches_from(words);
        let parsed = matches.and_then(|matches| T::from_arg_matches(&matches));
        parsed.map_err(|fault| misuse(&fault))
    }
}

impl FromArgMatches for ModelFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |arg: Arg| {
            let id = arg.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                return None;
            }
            let values = Vec::from_iter(matches.get_raw(id).unwrap_or_default());
            let has_value = arg.get_action().takes_values() && !values.is_empty();
            let list = has_value.then(|| values.join(",".as_ref()));
            Some((arg.get_long()?.to_string(), list))
        };
        Ok(Self(
            flags_of_both().into_iter().filter_map(given).collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Args for ModelFlags {
    fn augment_args(command: Command) -> Command {
        command.args(flags_of_both())
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
