//! A benchmark's method. Its command is written from the specs that it runs, so the two cannot disagree.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::command_line::{Argument, Flag, Shape};
use crate::engine::{CommandLine, Job, Spec};
use crate::store::DataRef;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Method {
    pub name: String,
    /// As it was typed, without the data. Only a method that runs nowhere has it, or one that version 0.1 stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    /// The flags whose globs or groups stand for other features in each dataset, as they were typed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    patterns: BTreeMap<String, String>,
    /// One for each dataset.
    pub entries: Vec<Entry>,
}

/// A method on one dataset.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    Run(Spec),
    /// Why it cannot even begin.
    Refused(String),
}

impl Entry {
    fn command_line(&self) -> Option<CommandLine> {
        match self {
            Self::Run(spec) => Some(Job::new(spec.clone(), 0).command_line()),
            Self::Refused(_) => None,
        }
    }
}

/// The first word of a typed command, and the value of each flag that has one.
fn parse(command: &str) -> (String, BTreeMap<String, String>) {
    let mut words = shlex::split(command)
        .unwrap_or_default()
        .into_iter()
        .peekable();
    let (first, mut flags) = (words.next().unwrap_or_default(), BTreeMap::new());
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix("--") else {
            continue;
        };
        let (name, value) = match flag.split_once('=') {
            Some((name, value)) => (name, Some(value.to_string())),
            None => (flag, words.next_if(|next| !next.starts_with("--"))),
        };
        let is_alias = first == "select" && name == "features";
        let name = if is_alias { "pool" } else { name };
        flags.extend(value.map(|value| (name.to_string(), value)));
    }
    (first, flags)
}

fn is_common(flag: &Flag, lines: &[CommandLine]) -> bool {
    let is_same = |other: &Flag| (&other.values, &other.typed) == (&flag.values, &flag.typed);
    lines
        .iter()
        .all(|line| line.flag(flag.name).is_some_and(is_same))
}

/// Whether a typed value cannot have given this flag. Only numbers and the names of methods have one spelling.
fn contradicts(typed: &str, flag: &Flag) -> bool {
    let [Argument::Text(value)] = flag.values.as_slice() else {
        return false;
    };
    match (typed.trim().parse::<f64>(), value.parse::<f64>()) {
        (Ok(typed), Ok(value)) => typed != value,
        _ => {
            ["learner", "search", "by", "system"].contains(&flag.name)
                && !typed.trim().eq_ignore_ascii_case(value)
        }
    }
}

impl Method {
    /// `command` is what was typed to get these `entries`.
    pub fn new(name: &str, command: &str, entries: Vec<Entry>) -> Self {
        let mut method = Self {
            name: name.to_string(),
            command: Some(command.to_string()),
            patterns: BTreeMap::new(),
            entries,
        };
        method.write_out_defaults();
        method
    }

    fn command_lines(&self) -> Vec<CommandLine> {
        self.entries
            .iter()
            .filter_map(Entry::command_line)
            .collect()
    }

    /// Drops the typed command, but for what the specs cannot tell.
    pub fn write_out_defaults(&mut self) {
        let lines = self.command_lines();
        let Some(command) = self.command.take_if(|_| !lines.is_empty()) else {
            return;
        };
        (_, self.patterns) = parse(&command);
        self.patterns.retain(|name, _| {
            let flag = lines[0].flag(name);
            flag.is_some_and(|flag| !is_common(flag, &lines))
        });
    }

    /// Without the data. A default that differs from dataset to dataset is left out.
    pub(crate) fn command(&self) -> String {
        if let Some(typed) = &self.command {
            return typed.clone();
        }
        let lines = self.command_lines();
        let Some(first) = lines.first() else {
            return String::new();
        };
        let mut line = CommandLine::new(first.words);
        for flag in &first.flags {
            match flag {
                _ if flag.shape == Shape::Operand || flag.name == "seed" => {}
                // A run that chose the features is recognised again, under whatever id it has then.
                _ if matches!(flag.values.first(), Some(Argument::Run(_))) => {}
                _ if is_common(flag, &lines) => line.flags.push(flag.clone()),
                _ => line.texts(flag.name, self.patterns.get(flag.name)),
            }
        }
        line.command()
    }

    /// Whether each entry runs on its own one of `data`, and is what any typed command asks for.
    pub(crate) fn is_consistent(&self, data: &[DataRef]) -> bool {
        let typed = self.command.as_deref().map(parse);
        let is_as_typed = |line: &CommandLine| {
            typed.as_ref().is_none_or(|(first, flags)| {
                let is_false = |flag: &Flag| {
                    flags
                        .get(flag.name)
                        .is_some_and(|typed| contradicts(typed, flag))
                };
                first == line.words && !line.flags.iter().any(is_false)
            })
        };
        self.entries.iter().zip(data).all(|(entry, data)| {
            let line = entry.command_line();
            line.is_none_or(|line| line.data.first() == Some(data) && is_as_typed(&line))
        })
    }
}
