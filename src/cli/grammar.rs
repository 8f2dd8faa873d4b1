//! One line: global flags and a command.

use std::any::TypeId;
use std::ffi::OsString;

use clap::{Arg, ArgAction, CommandFactory, Parser, Subcommand};
use serde_json::{Value, json};

use super::globals::Globals;
use super::pager::Paging;
use super::shell::Shell;
use super::terminal::{takes_colour, terminal_width};
use crate::error::Result;
use crate::ops::flags::{Names, misuse};
use crate::ops::list::Work;

const WIDEST_HELP: usize = 110;
const DESCRIPTION_INDENT: &str = "                  ";
const FIRST_STEPS: &str = "\
With no command: a prompt on a terminal, or else a script from standard input.
RUN is an id, `last`, `@name`, or the start of a UUID. `help COMMAND` gives flags and an example.

Example:
  coreflab demo";

#[derive(Parser)]
#[command(name = "coreflab", version, after_help = FIRST_STEPS, args_override_self = true, max_term_width = WIDEST_HELP)]
/// A workbench for coreference and feature-selection research
pub struct Line {
    #[command(flatten)]
    pub globals: Globals,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Work(Box<Work>),
    #[command(flatten)]
    Shell(Shell),
}

/// `None` where the line only asked for help, which has been printed.
pub fn parse(arguments: &[OsString], paging: Paging) -> Result<Option<Line>> {
    match Line::try_parse_from(arguments) {
        Ok(line) => Ok(Some(line)),
        Err(fault) if fault.use_stderr() => Err(misuse(&fault)),
        Err(help) => {
            // The list of commands is built only now, since most lines never need it.
            let grouped = with_commands_by_task()
                .try_get_matches_from(arguments)
                .err();
            let help = grouped.unwrap_or(help).render();
            let text = match takes_colour(&std::io::stdout()) {
                true => help.ansi().to_string(),
                false => help.to_string(),
            };
            paging.print(&text).map(|()| None)
        }
    }
}

fn with_commands_by_task() -> clap::Command {
    let mut root = Line::command();
    root.build();
    let mut commands = root
        .get_subcommands()
        .filter(|command| !command.is_hide_set());
    let options = textwrap::Options::new(terminal_width().min(WIDEST_HELP))
        .subsequent_indent(DESCRIPTION_INDENT);
    let mut list = String::new();
    for &(task, count) in Work::TASKS.iter().chain(&[("At the prompt", usize::MAX)]) {
        list += &format!("{task}:\n");
        for command in commands.by_ref().take(count) {
            let name = format!("  {}", command.get_name());
            let about = command.get_about().unwrap_or_default();
            list += &textwrap::fill(
                &format!("{name:0$}{about}", DESCRIPTION_INDENT.len()),
                &options,
            );
            list.push('\n');
        }
        list.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}Flags:\n{{options}}{{after-help}}"
    );
    Line::command().help_template(template)
}

/// Every command with its arguments, for the programs that wrap them and for the manual's reference.
pub fn as_json() -> Value {
    let mut root = Line::command();
    root.build();
    let mut grammar = describe(&root);
    grammar["tasks"] = json!(Work::TASKS);
    grammar
}

fn describe(command: &clap::Command) -> Value {
    let argument = |arg: &Arg| {
        let is_list = arg.get_value_delimiter().is_some()
            || arg.get_value_parser().type_id() == TypeId::of::<Names>();
        json!({
            "name": arg.get_long().unwrap_or(arg.get_id().as_str()),
            "is_positional": arg.is_positional(),
            "is_required": arg.is_required_set(),
            "is_global": arg.is_global_set(),
            "takes_value": arg.get_action().takes_values(),
            "is_repeated": matches!(arg.get_action(), ArgAction::Append) && !is_list,
            "value_name": arg.get_value_names().and_then(<[_]>::first).map(ToString::to_string),
            "choices": Vec::from_iter(arg.get_possible_values().iter().map(|value| value.get_name().to_string())),
            "meanings": Vec::from_iter(arg.get_possible_values().iter().map(|value| value.get_help().map(ToString::to_string))),
            "aliases": arg.get_visible_aliases().unwrap_or_default(),
            "heading": arg.get_help_heading(),
            "help": arg.get_help().map(ToString::to_string),
        })
    };
    let is_own =
        |arg: &&Arg| !arg.is_hide_set() && !["help", "version"].contains(&arg.get_id().as_str());
    let inner = command
        .get_subcommands()
        .filter(|inner| !inner.is_hide_set() && inner.get_name() != "help");
    json!({
        "name": command.get_name(),
        "about": command.get_about().map(ToString::to_string),
        "usage": command.clone().render_usage().to_string(),
        "after_help": command.get_after_help().map(ToString::to_string),
        "arguments": Vec::from_iter(command.get_arguments().filter(is_own).map(argument)),
        "commands": Vec::from_iter(inner.map(describe)),
    })
}
