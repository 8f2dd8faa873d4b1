//! Learners and their settings as a request gives them, and the grid that they span.

use clap::{Arg, ArgMatches, Args, FromArgMatches};

use crate::engine::limits::allow_sweep;
use crate::error::Result;
use crate::learn::{Allowed, LEARNERS, LearnerSpec, Origin, Setting, all_settings, python};
use crate::ops::sweep::Lists;
use crate::ops::workspace::or_default;

/// One or more learners, with settings named and spelt as on the command line. Any list makes a sweep.
///
/// With no name, it is the operation's default learner, or else the first that has the settings given.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Learners {
    names: Vec<String>,
    settings: Vec<(String, Vec<String>)>,
}

fn has_setting(learner: &str, flag: &str) -> bool {
    let kind = LEARNERS.iter().find(|kind| kind.name == learner);
    kind.is_some_and(|kind| kind.has(flag))
}

impl Learners {
    /// Such as `["tree"]` or `["knn", "boost"]`.
    pub fn named(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            names: names
                .into_iter()
                .map(|name| name.as_ref().to_lowercase())
                .collect(),
            settings: Vec::new(),
        }
    }

    /// Gives a setting, such as `cp`, one or more values. Among several learners it goes to those that have it.
    #[must_use]
    pub fn with(mut self, setting: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        let values = values
            .into_iter()
            .map(|value| value.to_string().trim().to_string());
        let values: Vec<String> = values.collect();
        self.settings.retain(|(known, _)| known != setting);
        if !values.is_empty() {
            self.settings.push((setting.to_string(), values));
        }
        // The grid's order must not depend on the order in which its settings were given.
        let declared = all_settings();
        self.settings
            .sort_by_key(|(flag, _)| declared.iter().position(|known| known.name == flag));
        self
    }

    pub(crate) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub(crate) fn has_settings(&self) -> bool {
        !self.settings.is_empty()
    }

    /// Every combination. A learner that is `preset` starts from its settings, and any other from its own defaults.
    pub(crate) fn specs(&self, preset: &LearnerSpec) -> Result<Vec<LearnerSpec>> {
        let sides = self.settings.iter().map(|(_, values)| values.len());
        allow_sweep(&Vec::from_iter(sides.chain([self.names.len()])))?;
        let names = or_default(&self.names, self.implied(preset.name()).to_string());
        let mut all = Vec::new();
        for name in &names {
            let start = match name == preset.name() {
                true => preset.clone(),
                false => LearnerSpec::defaults(name)?,
            };
            let is_for_others = |flag| {
                !has_setting(name, flag) && names.iter().any(|other| has_setting(other, flag))
            };
            let mut specs = vec![start];
            for (flag, values) in self
                .settings
                .iter()
                .filter(|(flag, _)| !is_for_others(flag))
            {
                let varied = specs
                    .iter()
                    .flat_map(|spec| values.iter().map(|value| spec.clone().with(flag, value)));
                specs = varied.collect::<Result<_>>()?;
            }
            all.extend(specs);
        }
        if self
            .settings
            .iter()
            .any(|(flag, _)| flag == python::ESTIMATOR)
        {
            all.iter().for_each(python::allow_as_typed);
        }
        Ok(all)
    }

    fn implied<'a>(&self, default: &'a str) -> &'a str {
        let mut known = [default]
            .into_iter()
            .chain(LEARNERS.iter().map(|kind| kind.name));
        let has_all = |learner: &&str| {
            self.settings
                .iter()
                .all(|(flag, _)| has_setting(learner, flag))
        };
        known.find(has_all).unwrap_or(default)
    }

    /// The lists, spelt as `specs` spell them.
    pub(crate) fn lists(&self, specs: &[LearnerSpec]) -> Result<Lists> {
        let mut lists = Lists::default().with("learner", &self.names);
        for (flag, values) in &self.settings {
            if let Some(owner) = specs.iter().find(|spec| has_setting(spec.name(), flag)) {
                let spell = |value: &String| Ok(owner.clone().with(flag, value)?.text(flag));
                lists = lists.with(flag, &values.iter().map(spell).collect::<Result<Vec<_>>>()?);
            }
        }
        Ok(lists)
    }
}

impl FromArgMatches for Learners {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |flag: &str| matches.get_many::<String>(flag).unwrap_or_default();
        let mut learners = Self::named(values("learner"));
        for setting in all_settings() {
            learners = learners.with(setting.name, values(setting.name));
        }
        Ok(learners)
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
        let Some(of_learner) = kind
            .settings
            .iter()
            .find(|known| known.name == setting.name)
        else {
            continue;
        };
        match owners
            .iter_mut()
            .find(|(_, known)| known.help == of_learner.help)
        {
            Some((learners, _)) => learners.push(kind.name),
            None => owners.push((vec![kind.name], of_learner)),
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

impl Args for Learners {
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
