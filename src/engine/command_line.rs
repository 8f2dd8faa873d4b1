//! A spec or a step, written out as flags. A run's parameters, inputs and command all follow from this.

use serde::Serialize;

use super::revision::Revisions;
use super::spec::RunRef;
use super::words::{join_list, join_param, quote};
use crate::learn::{LearnerSpec, Origin, blend};
use crate::store::DataRef;
use crate::store::tables::ParamRow;

/// How much of a UUID a stored command gives.
const UUID_SHOWN: usize = 13;

#[derive(Debug, Clone, PartialEq)]
pub enum Argument {
    Text(String),
    Switch(bool),
    Run(RunRef),
}

impl Argument {
    /// A number, a word or an enum's name, spelt as its spec spells it. `None` for no value.
    pub fn of(value: &impl Serialize) -> Option<Self> {
        Self::of_json(serde_json::to_value(value).ok()?)
    }

    fn of_json(value: serde_json::Value) -> Option<Self> {
        match value {
            serde_json::Value::Null => None,
            serde_json::Value::String(text) => Some(Self::Text(text)),
            number => Some(Self::Text(number.to_string())),
        }
    }

    fn text(&self, name_run: &dyn Fn(&RunRef) -> String) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Switch(is_on) => is_on.to_string(),
            Self::Run(run) => name_run(run),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// Words without a flag.
    Operand,
    /// `--name a,b`
    List,
    /// `--name a --name b`, where each value is taken whole.
    Repeated,
    /// `--name a b`
    Words,
    /// A learner's setting.
    Setting,
}

#[derive(Debug, Clone)]
pub struct Flag {
    pub name: &'static str,
    pub shape: Shape,
    /// What the run uses.
    pub values: Vec<Argument>,
    /// What is typed to get that, where it is something else.
    pub typed: Option<Vec<Argument>>,
}

#[derive(Debug, Clone, Default)]
pub struct CommandLine {
    /// Such as `study jia`.
    pub words: &'static str,
    pub flags: Vec<Flag>,
    pub data: Vec<DataRef>,
    pub inputs: Vec<RunRef>,
    pub revisions: Revisions,
}

/// Whether a stored command or parameter is today's, but for the flags that only coreflab 0.1 had.
pub fn is_same_command(stored: &str, today: &str) -> bool {
    let retired = [" --revision 1", " --revision 2", " --integer-division"];
    let bare = |text: &str| {
        retired
            .iter()
            .fold(text.to_string(), |text, flag| text.replace(flag, ""))
    };
    bare(stored) == bare(today)
}

fn by_uuid(run: &RunRef) -> String {
    run.uuid.chars().take(UUID_SHOWN).collect()
}

impl CommandLine {
    pub fn new(words: &'static str) -> Self {
        Self {
            words,
            ..Self::default()
        }
    }

    pub fn add(
        &mut self,
        name: &'static str,
        shape: Shape,
        values: impl IntoIterator<Item = Argument>,
    ) {
        self.flags.push(Flag {
            name,
            shape,
            values: values.into_iter().collect(),
            typed: None,
        });
    }

    /// A flag with one value. An option without a value is left out.
    pub fn value(&mut self, name: &'static str, value: &impl Serialize) {
        if let Some(argument) = Argument::of(value) {
            self.add(name, Shape::List, [argument]);
        }
    }

    /// A flag whose value is any text, such as an expression or a path. With several, it is repeated.
    pub fn texts<'a>(&mut self, name: &'static str, texts: impl IntoIterator<Item = &'a String>) {
        self.add(
            name,
            Shape::Repeated,
            texts.into_iter().cloned().map(Argument::Text),
        );
    }

    pub fn list(&mut self, name: &'static str, values: &[impl Serialize]) {
        self.add(name, Shape::List, values.iter().filter_map(Argument::of));
    }

    pub fn switch(&mut self, name: &'static str, is_on: bool) {
        self.add(name, Shape::List, [Argument::Switch(is_on)]);
    }

    pub fn operand(&mut self, name: &'static str, text: &str) {
        self.add(name, Shape::Operand, [Argument::Text(text.to_string())]);
    }

    pub fn data_operand(&mut self, name: &'static str, data: &DataRef) {
        self.data.push(data.clone());
        self.operand(name, &data.name);
    }

    pub fn run_operands(&mut self, name: &'static str, runs: &[RunRef]) {
        self.runs(name, Shape::Operand, runs);
    }

    pub fn runs(&mut self, name: &'static str, shape: Shape, runs: &[RunRef]) {
        self.inputs.extend_from_slice(runs);
        self.add(name, shape, runs.iter().cloned().map(Argument::Run));
    }

    pub fn other_data(&mut self, name: &'static str, data: &Option<DataRef>) {
        self.data.extend(data.clone());
        self.texts(name, data.iter().map(|data| &data.name));
    }

    /// Features, which are typed as the run that chose them if one did.
    pub fn features(&mut self, name: &'static str, names: &[String], chosen_by: &Option<RunRef>) {
        self.inputs.extend(chosen_by.clone());
        self.flags.push(Flag {
            name,
            shape: Shape::List,
            values: names.iter().cloned().map(Argument::Text).collect(),
            typed: chosen_by.clone().map(|run| vec![Argument::Run(run)]),
        });
    }

    pub fn learner(&mut self, learner: &LearnerSpec) {
        self.value("learner", &learner.name());
        for setting in learner.kind().settings {
            let value = Argument::Text(learner.text(setting.name));
            if learner.holds(setting.name) {
                self.add(setting.name, Shape::Setting, [value]);
            } else if let Origin::Correction(_) = setting.origin {
                // The run has no such parameter, and yet the flag must be typed to make it again.
                self.flags.push(Flag {
                    name: setting.name,
                    shape: Shape::Setting,
                    values: Vec::new(),
                    typed: Some(vec![value]),
                });
            }
        }
        self.revisions.add(learner.name(), learner.kind().revision);
        for member in blend::members_of(learner) {
            self.revisions.add_latest(member.name());
        }
    }

    pub fn flag(&self, name: &str) -> Option<&Flag> {
        self.flags.iter().find(|flag| flag.name == name)
    }

    pub fn params(&self) -> Vec<ParamRow> {
        let given = self.flags.iter().filter(|flag| !flag.values.is_empty());
        let param = |flag: &Flag| ParamRow {
            name: flag.name.to_string(),
            value: join_param(&texts(&flag.values, &by_uuid)),
        };
        given.map(param).collect()
    }

    /// The line to type, with every default written out and each run named by its UUID.
    pub fn command(&self) -> String {
        self.command_naming_runs(&by_uuid)
    }

    pub fn command_naming_runs(&self, name_run: &dyn Fn(&RunRef) -> String) -> String {
        self.spell(|flag| {
            let values = flag.typed.as_ref().unwrap_or(&flag.values);
            let join: fn(&[String]) -> String = join_list;
            spell_flag(flag.name, flag.shape, values, name_run, join)
        })
    }

    /// The line that format 1 stored: each parameter as it is. It does not always make the same run again.
    pub fn command_of_format_1(&self) -> String {
        self.spell(|flag| {
            let is_operand = flag.shape == Shape::Operand;
            let shape = if is_operand {
                Shape::Operand
            } else {
                Shape::List
            };
            spell_flag(flag.name, shape, &flag.values, &by_uuid, join_param)
        })
    }

    fn spell(&self, spell_flag: impl Fn(&Flag) -> Vec<String>) -> String {
        let (operands, flags): (Vec<&Flag>, Vec<&Flag>) = self
            .flags
            .iter()
            .partition(|flag| flag.shape == Shape::Operand);
        let mut words = vec![self.words.to_string()];
        words.extend(operands.into_iter().chain(flags).flat_map(spell_flag));
        words.join(" ")
    }
}

fn texts(values: &[Argument], name_run: &dyn Fn(&RunRef) -> String) -> Vec<String> {
    values.iter().map(|value| value.text(name_run)).collect()
}

fn spell_flag(
    name: &str,
    shape: Shape,
    values: &[Argument],
    name_run: &dyn Fn(&RunRef) -> String,
    join: fn(&[String]) -> String,
) -> Vec<String> {
    let texts = texts(values, name_run);
    // A value that starts with a dash would be taken for a flag.
    let with_value = |value: &String| match value.starts_with('-') {
        true => format!("--{name}={}", quote(value)),
        false => format!("--{name} {}", quote(value)),
    };
    let alone = |path: &String| match path.starts_with('-') {
        true => quote(&format!("./{path}")),
        false => quote(path),
    };
    match (shape, values) {
        (_, [] | [Argument::Switch(false)]) => Vec::new(),
        (_, [Argument::Switch(true)]) => vec![format!("--{name}")],
        (Shape::Operand, _) => texts.iter().map(alone).collect(),
        (Shape::Words, _) => [format!("--{name}")]
            .into_iter()
            .chain(texts.iter().map(alone))
            .collect(),
        (Shape::Repeated, _) => texts.iter().map(with_value).collect(),
        (Shape::List | Shape::Setting, _) => vec![with_value(&join(&texts))],
    }
}
