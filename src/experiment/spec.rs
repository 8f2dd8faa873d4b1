//! What a run is asked to do, and how that is stored and written as a command.
//!
//! A spec's fields are named as its flags, so its parameters, inputs and command line all follow from its JSON.
//! Stored specs must always load: a field that is added later needs a `serde` default that keeps the old behaviour.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::flags::{join_list, quote};
use super::{Lab, Run, Spec};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::store::{DataRef, NewRun, RunRecord};

pub trait Experiment {
    /// The fields that the command takes without a flag, in order.
    fn positional(&self) -> &'static [&'static str] {
        &["data"]
    }

    /// Raised only when a wrong result is corrected.
    fn revision(&self) -> u32 {
        1
    }

    /// Refuses what cannot work, before anything is stored.
    fn check(&self, _lab: &Lab) -> Result<()> {
        Ok(())
    }

    fn run(&self, run: &Run) -> Result<()>;
}

/// Declares [`Spec`], with the words of each experiment's command. The first word is the run's kind.
macro_rules! specs {
    ($($variant:ident($experiment:ty) = $words:literal,)*) => {
        #[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "experiment", rename_all = "kebab-case")]
        pub enum Spec {
            $($variant($experiment),)*
        }

        impl Spec {
            pub fn words(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $words,)*
                }
            }

            fn experiment(&self) -> &dyn Experiment {
                match self {
                    $(Self::$variant(experiment) => experiment,)*
                }
            }
        }

        $(impl From<$experiment> for Spec {
            fn from(experiment: $experiment) -> Self {
                Self::$variant(experiment)
            }
        })*
    };
}
pub(super) use specs;

/// Another run as a spec refers to it: by UUID, which survives a merge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRef {
    pub uuid: String,
}

impl From<&RunRecord> for RunRef {
    fn from(run: &RunRecord) -> Self {
        Self {
            uuid: run.uuid.clone(),
        }
    }
}

impl Spec {
    pub fn kind(&self) -> &'static str {
        self.words().split(' ').next().unwrap_or_default()
    }

    pub fn of(run: &RunRecord) -> Result<Self> {
        serde_json::from_str(&run.spec).map_err(|cause| {
            let (id, version) = (run.id, &run.version);
            Error::failed(format!(
                "the spec of run {id}, made by coreflab {version}, cannot be read ({cause}); upgrade"
            ))
        })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub spec: Spec,
    pub seed: u64,
}

/// A spec, taken apart.
#[derive(Default)]
pub(super) struct Parts {
    /// Each flag with its values; a list has several, or none.
    pub flags: Vec<(String, Vec<Value>)>,
    pub data: Vec<DataRef>,
    pub inputs: Vec<String>,
    revisions: Vec<String>,
}

fn push_new<T: PartialEq>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !items.contains(&item) {
            items.push(item);
        }
    }
}

impl Parts {
    fn add(&mut self, flag: &str, value: Value) {
        if value.is_null() {
            return;
        }
        if let Some(learner) = value
            .get("settings")
            .and_then(|_| LearnerSpec::deserialize(&value).ok())
        {
            self.flags
                .push((flag.to_string(), vec![learner.name().into()]));
            for setting in learner.kind().settings {
                self.flags.push((
                    setting.name.to_string(),
                    vec![learner.text(setting.name).into()],
                ));
            }
            return self
                .revisions
                .push(format!("{} {}", learner.name(), learner.kind().revision));
        }
        let items = if let Value::Array(items) = value {
            items
        } else {
            vec![value]
        };
        let values = items.into_iter().map(|item| self.named(item)).collect();
        self.flags.push((flag.to_string(), values));
    }

    /// Notes a reference to data or to a run, and gives what one types for it.
    fn named(&mut self, value: Value) -> Value {
        if !value.is_object() {
            value
        } else if let Ok(data) = DataRef::deserialize(&value) {
            self.data.push(data.clone());
            data.name.into()
        } else if let Ok(run) = RunRef::deserialize(&value) {
            self.inputs.push(run.uuid.clone());
            run.uuid.get(..13).unwrap_or(&run.uuid).into()
        } else {
            value
        }
    }

    /// A flag on which two children of a sweep differ gets the values of both.
    fn absorb(&mut self, child: Self) {
        for (flag, values) in child.flags {
            match self.flags.iter_mut().find(|(own, _)| *own == flag) {
                Some((_, own)) if *own == values => {}
                Some((_, own)) => push_new(own, values),
                None => self.flags.push((flag, values)),
            }
        }
        push_new(&mut self.data, child.data);
        push_new(&mut self.inputs, child.inputs);
        push_new(&mut self.revisions, child.revisions);
    }
}

fn texts(values: &[Value]) -> Vec<String> {
    values
        .iter()
        .map(|value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_string)
        })
        .collect()
}

impl Job {
    pub fn new(spec: impl Into<Spec>, seed: u64) -> Self {
        Self {
            spec: spec.into(),
            seed,
        }
    }

    pub fn of(run: &RunRecord) -> Result<Self> {
        Ok(Self {
            spec: Spec::of(run)?,
            seed: run.seed,
        })
    }

    pub(super) fn check(&self, lab: &Lab) -> Result<()> {
        self.spec.experiment().check(lab)
    }

    pub(super) fn parts(&self) -> Parts {
        let mut parts = Parts::default();
        parts.revisions.push(format!(
            "{} {}",
            self.spec.words(),
            self.spec.experiment().revision()
        ));
        if let Spec::Sweep(sweep) = &self.spec {
            sweep
                .children
                .iter()
                .for_each(|child| parts.absorb(child.parts()));
        } else if let Ok(Value::Object(fields)) = serde_json::to_value(&self.spec) {
            fields
                .into_iter()
                .skip(1)
                .for_each(|(flag, value)| parts.add(&flag, value));
            parts.add("seed", self.seed.into());
        }
        parts
    }

    /// The contents that it reads.
    pub fn data(&self) -> Vec<DataRef> {
        self.parts().data
    }

    pub(super) fn revision(&self) -> String {
        self.parts().revisions.join(", ")
    }

    /// The command line that makes this run, with every default written out.
    fn command(&self, parts: &Parts) -> String {
        let spec = match &self.spec {
            Spec::Sweep(sweep) => sweep
                .children
                .first()
                .map_or(&self.spec, |child| &child.spec),
            spec => spec,
        };
        let positional = spec.experiment().positional();
        let mut words = vec![spec.words().to_string()];
        for field in positional {
            let values = parts
                .flags
                .iter()
                .filter(|(flag, _)| flag == field)
                .flat_map(|(_, values)| texts(values));
            words.extend(values.map(|value| quote(&value)));
        }
        for (flag, values) in parts
            .flags
            .iter()
            .filter(|(flag, _)| !positional.contains(&flag.as_str()))
        {
            let typed = match values.as_slice() {
                [] | [Value::Bool(false)] => continue,
                [Value::Bool(true)] => None,
                _ => Some(join_list(&texts(values))),
            };
            words.push(match typed {
                None => format!("--{flag}"),
                Some(typed) if typed.starts_with('-') => format!("--{flag}={}", quote(&typed)),
                Some(typed) => format!("--{flag} {}", quote(&typed)),
            });
        }
        words.join(" ")
    }

    pub(super) fn new_run(&self, uuid: String, parent: Option<(i64, usize)>) -> NewRun {
        let parts = self.parts();
        let given = parts.flags.iter().filter(|(_, values)| !values.is_empty());
        NewRun {
            uuid,
            parent,
            kind: self.spec.kind(),
            command: self.command(&parts),
            seed: self.seed,
            revision: parts.revisions.join(", "),
            spec: serde_json::to_string(&self.spec).expect("a spec has a JSON form"),
            params: given
                .map(|(flag, values)| (flag.clone(), join_list(&texts(values))))
                .collect(),
            data: parts.data,
            inputs: parts.inputs,
        }
    }
}
