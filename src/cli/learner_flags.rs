//! `--learner` and every learner's settings, as the learners declare them. Each takes a comma list.

use clap::{Arg, ArgMatches, Args, FromArgMatches};

use crate::learn::{Allowed, LEARNERS, Origin, Setting, all_settings};
use crate::workspace::Learners;

#[derive(Debug, Clone)]
pub struct LearnerFlags(pub Learners);

impl FromArgMatches for LearnerFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |flag: &str| matches.get_many::<String>(flag).unwrap_or_default();
        let mut learners = Learners::named(values("learner"));
        for setting in all_settings() {
            learners = learners.with(setting.name, values(setting.name));
        }
        Ok(Self(learners))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

fn list_flag(name: &'static str) -> Arg {
    let flag = Arg::new(name).long(name).help_heading("Learner");
    flag.value_delimiter(',').ignore_case(true)
}

fn setting_flag(setting: &'static Setting) -> Arg {
    let mut owners: Vec<(Vec<&str>, &Setting)> = Vec::new();
    for kind in LEARNERS {
        let Some(own) = kind
            .settings
            .iter()
            .find(|known| known.name == setting.name)
        else {
            continue;
        };
        match owners.iter_mut().find(|(_, known)| known.help == own.help) {
            Some((learners, _)) => learners.push(kind.name),
            None => owners.push((vec![kind.name], own)),
        }
    }
    let help = |(learners, declared): &(Vec<&str>, &Setting)| {
        let default = match declared.origin {
            Origin::Correction(default) => default,
            _ => declared.default,
        };
        format!(
            "{}: {} [default: {default}]",
            learners.join(", "),
            declared.help
        )
    };
    let flag = list_flag(setting.name).help(Vec::from_iter(owners.iter().map(help)).join("; "));
    match setting.allowed {
        Allowed::Choice(choices) => flag.value_parser(choices.to_vec()).value_name("NAME"),
        Allowed::Text(..) => flag.value_name("TEXT"),
        _ => flag.value_name("N").allow_negative_numbers(true),
    }
}

impl Args for LearnerFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        let names: Vec<&str> = LEARNERS.iter().map(|kind| kind.name).collect();
        let learner = list_flag("learner")
            .value_name("NAME")
            .value_parser(names)
            .help("`auto` chooses one in folds of the training rows. A comma list here or in a setting makes a sweep");
        command
            .arg(learner)
            .args(all_settings().into_iter().map(setting_flag))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}
