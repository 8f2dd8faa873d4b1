//! What a run is asked to do.
//!
//! Stored specs must always load. A field that is added later has a `serde` default that keeps the old behaviour,
//! and is left out of the JSON and of the flags while it has that value.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::command_line::CommandLine;
use super::experiment::Experiment;
use super::lab::Lab;
use crate::error::{Error, Result};
use crate::learn::{LearnerSpec, python};
use crate::store::{RunHeader, RunRecord};

/// An [`Experiment`] of any kind. The list of operations implements its `Deserialize`.
#[derive(Debug, Clone)]
pub struct Spec(Arc<dyn Experiment>);

impl<T: Experiment> From<T> for Spec {
    fn from(experiment: T) -> Self {
        Self(Arc::new(experiment))
    }
}

impl Deref for Spec {
    type Target = dyn Experiment;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Serialize for Spec {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = self.fields().map_err(serde::ser::Error::custom)?;
        if let Value::Object(fields) = &mut fields {
            fields.shift_insert(0, Self::TAG_FIELD.to_string(), self.tag().into());
        }
        fields.serialize(serializer)
    }
}

/// Another run as a spec refers to it: by UUID, which survives a merge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRef {
    pub uuid: String,
}

impl From<&RunRecord> for RunRef {
    fn from(run: &RunRecord) -> Self {
        let uuid = run.uuid.clone();
        Self { uuid }
    }
}

/// Reads JSON, and refuses a field that reading has dropped. Serde's own refusal does not reach flattened structs.
pub fn read_strictly<T: Serialize + DeserializeOwned>(json: &str) -> Result<T, String> {
    let stored: Value = serde_json::from_str(json).map_err(|cause| cause.to_string())?;
    let read = T::deserialize(&stored).map_err(|cause| cause.to_string())?;
    let kept = serde_json::to_value(&read).map_err(|cause| cause.to_string())?;
    match dropped_field(&stored, &kept) {
        Some(field) => Err(format!("it has the unknown field '{field}'")),
        None => Ok(read),
    }
}

fn dropped_field<'a>(stored: &'a Value, kept: &Value) -> Option<&'a str> {
    match stored {
        Value::Object(fields) => fields
            .iter()
            .find_map(|(name, value)| match kept.get(name) {
                Some(kept) => dropped_field(value, kept),
                None => Some(name.as_str()),
            }),
        Value::Array(items) => (0..)
            .zip(items)
            .find_map(|(at, item)| dropped_field(item, &kept[at])),
        _ => None,
    }
}

impl Spec {
    pub const TAG_FIELD: &str = "experiment";

    pub fn kind(&self) -> &'static str {
        self.words().split(' ').next().unwrap_or_default()
    }

    /// Itself, if it is of this kind.
    pub fn get<T: Experiment>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    pub fn is<T: Experiment>(&self) -> bool {
        self.get::<T>().is_some()
    }

    /// Itself or the run that it ends as, if that is of this kind.
    pub fn acting_as<T: Experiment>(&self) -> Option<&T> {
        (self.delegate().unwrap_or(&*self.0) as &dyn Any).downcast_ref()
    }

    /// Whether it is a parent, such as a sweep or a study, whose children shards can divide.
    pub fn can_be_sharded(&self) -> Result<bool> {
        Ok(self.children(0)?.can_be_sharded)
    }

    /// The learner that it trains, if that is a user's own in Python.
    pub fn estimator(&self) -> Option<&LearnerSpec> {
        self.learner()
            .filter(|learner| learner.name() == python::KIND.name)
    }

    /// Its estimator and its selector, of those that it has.
    pub fn python_objects(&self) -> impl Iterator<Item = LearnerSpec> + use<> {
        self.estimator().cloned().into_iter().chain(self.selector())
    }

    pub fn runs_python(&self) -> bool {
        self.python_objects().next().is_some()
    }

    pub fn of(run: &RunRecord) -> Result<Self> {
        read_strictly(&run.spec).map_err(|cause| {
            let (id, version) = (run.id, &run.version);
            Error::failed(format!(
                "the spec of run {id}, made by coreflab {version}, cannot be read: {cause}. \
                 It was edited, or needs a newer coreflab"
            ))
        })
    }

    /// Refuses what cannot work or may not run, before anything is stored.
    pub fn check(&self, lab: &Lab) -> Result<()> {
        self.python_objects()
            .try_for_each(|object| python::check(&object))?;
        self.0.check(lab)
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a spec has a JSON form")
    }
}

/// All that decides a run's results.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub spec: Spec,
    pub seed: u64,
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.seed == other.seed && self.spec.to_json() == other.spec.to_json()
    }
}

impl Job {
    pub fn new(spec: impl Into<Spec>, seed: u64) -> Self {
        let spec = spec.into();
        Self { spec, seed }
    }

    pub fn of(run: &RunRecord) -> Result<Self> {
        Ok(Self::new(Spec::of(run)?, run.seed))
    }

    pub fn command_line(&self) -> CommandLine {
        let mut line = CommandLine::new(self.spec.words());
        line.revisions.add(self.spec.words(), self.spec.revision());
        self.spec.describe(&mut line);
        // A sweep has its children's seeds.
        if line.flag("seed").is_none() {
            line.value("seed", &self.seed);
        }
        line
    }

    pub fn header(&self) -> RunHeader {
        let line = self.command_line();
        RunHeader {
            kind: self.spec.kind(),
            command: line.command(),
            seed: self.seed,
            revision: line.revisions.to_string(),
            spec: self.spec.to_json(),
            params: line.params(),
            data: line.data,
            inputs: line.inputs.into_iter().map(|input| input.uuid).collect(),
        }
    }
}
