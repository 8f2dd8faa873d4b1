//! A learner declares its settings once; flags, checks, defaults and sweeps follow from that.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{LEARNERS, Learner, Model, PLACEHOLDER};
use crate::error::{Error, Result};
use crate::table::{Dataset, Feature, allow_dense};

pub struct LearnerKind {
    pub name: &'static str,
    /// Raised only when a wrong result is corrected.
    pub revision: u32,
    pub settings: &'static [Setting],
    /// The settings that the hybrid search may choose, each with its values. Of equally good ones the first wins.
    pub tuned: &'static [(&'static str, &'static [&'static str])],
    /// Whether it can do regression.
    pub predicts_numbers: bool,
    pub build: fn(&LearnerSpec) -> Box<dyn Learner>,
    pub load: fn(&[u8]) -> Result<Box<dyn Model>>,
}

pub struct Setting {
    /// The flag, without its dashes.
    pub name: &'static str,
    pub default: &'static str,
    pub allowed: Allowed,
    pub origin: Origin,
    pub help: &'static str,
}

/// When a setting came to its learner. A spec holds a later one only if it was given, as an older spec cannot hold it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    First,
    Later,
    /// Later, and the commands now choose another value than `default`. The text says which.
    Correction(&'static str),
}

/// These mean nothing in regression.
const FOR_CLASSES: [&str; 3] = ["miss-cost", "favour", "class-weight"];

impl LearnerKind {
    pub fn has(&self, flag: &str) -> bool {
        self.setting(flag).is_some()
    }

    fn setting(&self, flag: &str) -> Option<&'static Setting> {
        self.settings.iter().find(|setting| setting.name == flag)
    }
}

/// Ranges include both ends.
pub enum Allowed {
    Number(f64, f64),
    Integer(u64, u64),
    Choice(&'static [&'static str]),
    /// A number from 0 up, or this word.
    NumberOr(&'static str),
    /// What is expected, and a function that gives the one spelling of such a text.
    Text(&'static str, fn(&str) -> Option<String>),
}

/// Every learner's settings in the order of their declarations, each once though several learners may have it.
pub fn all_settings() -> Vec<&'static Setting> {
    let mut settings: Vec<&Setting> = Vec::new();
    for setting in LEARNERS.iter().flat_map(|kind| kind.settings) {
        if settings.iter().all(|known| known.name != setting.name) {
            settings.push(setting);
        }
    }
    settings
}

impl Setting {
    fn parse(&self, text: &str) -> Result<Value> {
        let (value, expected) = match self.allowed {
            Allowed::Number(low, high) => (
                text.parse::<f64>()
                    .ok()
                    .filter(|number| (low..=high).contains(number))
                    .map(Value::from),
                format!("a number from {low} to {high}"),
            ),
            Allowed::Integer(low, high) => (
                text.parse::<u64>()
                    .ok()
                    .filter(|number| (low..=high).contains(number))
                    .map(Value::from),
                format!("a whole number from {low} to {high}"),
            ),
            Allowed::Choice(choices) => (
                choices
                    .iter()
                    .find(|choice| choice.eq_ignore_ascii_case(text))
                    .map(|&choice| Value::from(choice)),
                format!("one of {}", choices.join(", ")),
            ),
            Allowed::NumberOr(word) => (
                match text.parse::<f64>() {
                    Ok(number @ 0.0..=f64::MAX) => Some(Value::from(number)),
                    _ => text.eq_ignore_ascii_case(word).then(|| word.into()),
                },
                format!("a number from 0 up, or {word}"),
            ),
            Allowed::Text(expected, spelt) => (spelt(text).map(Value::from), expected.to_string()),
        };
        value.ok_or_else(|| Error::usage(format!("--{} takes {expected}, not '{text}'", self.name)))
    }
}

/// A learner's name and every one of its settings, checked, with the defaults written out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct LearnerSpec {
    name: String,
    settings: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Unchecked {
    name: String,
    settings: BTreeMap<String, Value>,
}

impl TryFrom<Unchecked> for LearnerSpec {
    type Error = Error;

    fn try_from(stored: Unchecked) -> Result<Self> {
        let given: Vec<(&String, String)> = stored
            .settings
            .iter()
            .map(|(name, value)| (name, plain(value)))
            .collect();
        Self::new(&stored.name, &given)
    }
}

fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_string)
}

impl LearnerSpec {
    /// Refuses sparse features that the learner would make dense, if there is not the memory for that.
    pub fn allow_sparse(&self, data: &Dataset, features: &[Feature]) -> Result<()> {
        // Beside a cell's code: its bins, its coordinates, or the doubles that Python gets and copies.
        let bytes = match self.name.as_str() {
            "linear" | "boost" => return Ok(()),
            "knn" | "blend" => 8,
            "python" => 16,
            _ => 2,
        };
        let advice = "use --learner linear or boost, or `rank` the features and take the best";
        allow_dense(
            Feature::sources(features, data),
            bytes,
            &format!("--learner {}", self.name),
            advice,
        )
    }

    pub fn new(name: &str, given: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Self> {
        let kind = LEARNERS.iter().find(|kind| kind.name == name);
        let kind = kind.ok_or_else(|| {
            Error::usage(Error::unknown(
                "learner",
                name,
                LEARNERS.iter().map(|kind| kind.name),
            ))
        })?;
        let defaults = kind
            .settings
            .iter()
            .filter(|setting| setting.origin == Origin::First)
            .map(|setting| Ok((setting.name.to_string(), setting.parse(setting.default)?)));
        let spec = Self {
            name: name.to_string(),
            settings: defaults.collect::<Result<_>>()?,
        };
        given.iter().try_fold(spec, |spec, (flag, text)| {
            spec.with(flag.as_ref(), text.as_ref())
        })
    }

    pub fn defaults(name: &str) -> Result<Self> {
        Self::new(name, &[] as &[(&str, &str)])
    }

    /// The same learner with one setting changed.
    pub fn with(mut self, flag: &str, text: &str) -> Result<Self> {
        let settings = self.kind().settings;
        let setting = self.kind().setting(flag).ok_or_else(|| {
            let flags: Vec<String> = settings
                .iter()
                .map(|setting| format!("--{}", setting.name))
                .collect();
            let flags = if flags.is_empty() {
                "none".to_string()
            } else {
                flags.join(", ")
            };
            Error::usage(format!(
                "--{flag} is not a setting of --learner {}, which takes {flags}",
                self.name
            ))
        })?;
        self.settings.insert(flag.to_string(), setting.parse(text)?);
        Ok(self)
    }

    /// Every combination of the values that the hybrid search tries.
    pub fn variants(&self, data: &Dataset) -> Result<Vec<Self>> {
        self.kind()
            .tuned
            .iter()
            .filter(|(flag, _)| !(data.is_regression() && FOR_CLASSES.contains(flag)))
            .try_fold(vec![self.clone()], |specs, &(flag, values)| {
                specs
                    .iter()
                    .flat_map(|spec| {
                        values
                            .iter()
                            .map(move |value| spec.clone().with(flag, value))
                    })
                    .collect()
            })
    }

    /// Refuses a learner or a setting that is for classes, if the label is a number.
    pub fn check_task(&self, data: &Dataset) -> Result<()> {
        if !data.is_regression() {
            return Ok(());
        }
        let label = &data.label().name;
        if !self.kind().predicts_numbers {
            let able = LEARNERS.iter().filter(|kind| kind.predicts_numbers);
            return Err(Error::failed(format!(
                "--learner {} needs classes, and the label '{label}' is a number; for regression, use {}",
                self.name,
                Vec::from_iter(able.map(|kind| kind.name)).join(", ")
            )));
        }
        match self.changes().find(|(flag, _)| FOR_CLASSES.contains(flag)) {
            Some((flag, _)) => Err(Error::failed(format!(
                "--{flag} needs classes, and the label '{label}' is a number; leave it out"
            ))),
            None => Ok(()),
        }
    }

    /// Each setting that differs from its default, with its value.
    pub fn changes(&self) -> impl Iterator<Item = (&'static str, String)> {
        let is_changed = |setting: &&Setting| {
            setting.parse(setting.default).ok() != Some(self.value(setting.name))
        };
        let changed = self.kind().settings.iter().filter(is_changed);
        changed.map(|setting| (setting.name, self.text(setting.name)))
    }

    /// The learner and its changed settings, as they are typed after `--learner`.
    pub fn typed(&self) -> String {
        let flags = self
            .changes()
            .map(|(flag, value)| format!(" --{flag} {value}"));
        self.name.clone() + &String::from_iter(flags)
    }

    pub fn is_placeholder(&self) -> bool {
        self.name == PLACEHOLDER.name
    }

    /// Whether the setting is written out, which a later one need not be.
    pub fn holds(&self, flag: &str) -> bool {
        self.settings.contains_key(flag)
    }

    fn value(&self, flag: &str) -> Value {
        let default = || {
            let setting = self.kind().setting(flag).expect("a declared setting");
            setting.parse(setting.default).expect("an allowed default")
        };
        self.settings.get(flag).cloned().unwrap_or_else(default)
    }

    pub fn kind(&self) -> &'static LearnerKind {
        LEARNERS
            .iter()
            .find(|kind| kind.name == self.name)
            .expect("the name was checked")
    }

    pub fn build(&self) -> Box<dyn Learner> {
        (self.kind().build)(self)
    }

    /// Whether it watches the validation rows of its task, and stops when they no longer gain.
    pub fn stops_early(&self) -> bool {
        self.settings
            .get("patience")
            .is_some_and(|patience| *patience != 0)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// A declared setting, as it would be typed.
    pub fn text(&self, flag: &str) -> String {
        plain(&self.value(flag))
    }

    pub fn number(&self, flag: &str) -> f64 {
        self.value(flag).as_f64().expect("declared as a number")
    }

    pub fn integer(&self, flag: &str) -> usize {
        self.value(flag).as_u64().expect("declared as an integer") as usize
    }
}
