//! What a run is asked to do.
//!
//! Stored specs must always load. A field that is added later has a `serde` default that keeps the old behaviour,
//! and is left out of the JSON and of the flags while it has that value.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::command_line::CommandLine;
use super::resolve::Resolve;
use super::training::Training;
use super::{Lab, Run, Spec};
use crate::error::{Error, Result};
use crate::learn::{LearnerSpec, python};
use crate::stats::Metric;
use crate::store::{DataRef, RunHeader, RunRecord};
use crate::table::Split;

pub trait Experiment {
    /// Adds each field as its flag, and the revision of each part that it uses.
    fn describe(&self, line: &mut CommandLine);

    /// Raised only when a wrong result is corrected.
    fn revision(&self) -> u32 {
        1
    }

    /// The splits whose labels it learns from or chooses by.
    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::new()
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
        let uuid = run.uuid.clone();
        Self { uuid }
    }
}

/// Reads JSON, and refuses a field that reading has dropped. Serde's own refusal does not reach flattened structs.
pub(super) fn read_strictly<T: Serialize + DeserializeOwned>(json: &str) -> Result<T, String> {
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
    pub fn kind(&self) -> &'static str {
        self.words().split(' ').next().unwrap_or_default()
    }

    /// Whether it is a sweep, an ablation, a benchmark or a study, which shards can divide.
    pub fn can_be_sharded(&self) -> bool {
        matches!(
            self,
            Self::Sweep(_) | Self::Ablate(_) | Self::Benchmark(_) | Self::Dusek(_) | Self::Jia(_)
        )
    }

    /// The resolver that it trains, if it does.
    pub fn resolver(&self) -> Option<&Resolve> {
        match self {
            Self::Resolve(resolve) => Some(resolve),
            Self::Select(select) => select.chains.as_ref().map(|chains| &*chains.resolver),
            _ => None,
        }
    }

    /// What a fit or a search learns from.
    pub fn training(&self) -> Option<&Training> {
        match self {
            Self::Fit(fit) => Some(&fit.training),
            Self::Select(select) => Some(&select.training),
            _ => None,
        }
    }

    /// The runs that its features were put down to, though it does not take them from those.
    pub fn choosers(&self) -> &[RunRef] {
        let chosen_by = self
            .training()
            .and_then(|training| training.chosen_by.as_deref());
        chosen_by.unwrap_or_default()
    }

    /// The learner that it trains, if that is a user's own in Python.
    pub fn estimator(&self) -> Option<&LearnerSpec> {
        let learner = match self.training() {
            Some(training) => Some(&training.learner),
            None => self.resolver()?.learner.as_ref(),
        };
        learner.filter(|learner| learner.name() == python::KIND.name)
    }

    /// The metric that a fit or a search was asked for.
    pub fn metric(&self) -> Option<Metric> {
        match self {
            Self::Fit(fit) => Some(fit.metric),
            Self::Select(select) => Some(select.metric),
            _ => None,
        }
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
        self.estimator().map_or(Ok(()), python::check)?;
        self.experiment().check(lab)
    }

    pub(super) fn to_json(&self) -> String {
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

    pub(super) fn check(&self, lab: &Lab) -> Result<()> {
        self.spec.check(lab)
    }

    pub fn command_line(&self) -> CommandLine {
        let experiment = self.spec.experiment();
        let mut line = CommandLine::new(self.spec.words());
        line.revisions.add(self.spec.words(), experiment.revision());
        experiment.describe(&mut line);
        // A sweep has its children's seeds.
        if line.flag("seed").is_none() {
            line.value("seed", &self.seed);
        }
        line
    }

    pub(super) fn header(&self) -> RunHeader {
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
