//! A fitted estimator as a saved model. Loading it runs nothing; only predicting does.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use serde_json::json;

use super::request::{Encoded, Request, garbled};
use super::{ESTIMATOR, Python, short_name};
use crate::error::Result;
use crate::learn::saving::{SavedInput, from_bytes, is_moderate, is_share, to_bytes};
use crate::learn::{Description, LearnerSpec, Model, Predictions, Task, tree};
use crate::stats::Probabilities;
use crate::table::inputs::{Input, InputKind};
use crate::table::{Column, Feature};

/// What is known of an estimator outside Python.
pub struct Estimator {
    pub inputs: Vec<Input>,
    facts: Facts,
}

/// This is also its frozen form.
#[derive(Clone, Serialize, Deserialize)]
struct Facts {
    name: String,
    input_as: String,
    timeout: u64,
    /// Empty in regression.
    classes: Vec<String>,
    positive: Option<u32>,
}

pub enum PythonModel {
    Fitted {
        estimator: Estimator,
        pickle: Vec<u8>,
        /// As [`Description::kept`].
        kept: Option<Vec<usize>>,
        is_from_store: bool,
    },
    /// A tree with no split.
    Root(Box<dyn Model>),
}

#[derive(Serialize, Deserialize)]
enum SavedModel {
    Fitted(Vec<SavedInput>, Facts, ByteBuf),
    Root(ByteBuf),
}

impl Estimator {
    pub fn new(spec: &LearnerSpec, task: Task, features: &[Feature]) -> Self {
        Self {
            inputs: features
                .iter()
                .map(|&feature| Input::of(feature, task.data, task.train))
                .collect(),
            facts: Facts {
                name: short_name(&spec.text(ESTIMATOR)).to_string(),
                input_as: spec.text("input-as"),
                timeout: spec.integer("timeout") as u64,
                classes: task.data.classes().to_vec(),
                positive: task.data.positive_class().map(|class| class as u32),
            },
        }
    }

    pub fn request(&self) -> Request {
        let input = |input: &Input| match &input.kind {
            InputKind::Levels(levels) => json!({ "name": input.name(), "levels": levels }),
            _ => json!({ "name": input.name(), "levels": null }),
        };
        let Facts {
            input_as,
            classes,
            timeout,
            ..
        } = &self.facts;
        let inputs = Vec::from_iter(self.inputs.iter().map(input));
        Request::new(
            json!({ "inputs": inputs, "input_as": input_as, "classes": classes }),
            *timeout,
        )
    }

    /// Completes a request that says which estimator is meant, and sends it.
    pub fn predict(
        &self,
        mut request: Request,
        columns: &[Column],
        rows: &[u32],
        only_classes: bool,
    ) -> Result<Predictions> {
        let columns = Encoded::columns(&self.inputs, columns)?;
        if rows.is_empty() {
            return Ok(Predictions::default());
        }
        request.predict(columns, rows, only_classes);
        let reply = request.send()?;
        let (answers, cells, width) =
            (reply.numbers(0), reply.numbers(1), self.facts.classes.len());
        let is_answer = |&answer: &f64| {
            if width == 0 {
                is_moderate(answer)
            } else {
                (0.0..width as f64).contains(&answer)
            }
        };
        let has_probabilities =
            cells.len() == rows.len() * width && cells.iter().copied().all(is_share);
        if answers.len() != rows.len()
            || !answers.iter().all(is_answer)
            || !(only_classes || has_probabilities)
        {
            return Err(garbled());
        }
        if width == 0 {
            return Ok(Predictions::of_numbers(answers));
        }
        let (classes, probabilities) = (
            Vec::from_iter(answers.iter().map(|&class| class as u32)),
            Probabilities { width, cells },
        );
        let score = |(probabilities, &class): (&[f64], &u32)| {
            probabilities
                .get(self.facts.positive.unwrap_or(class) as usize)
                .copied()
        };
        Ok(Predictions {
            scores: probabilities
                .rows()
                .zip(&classes)
                .map(|row| score(row).unwrap_or(0.0))
                .collect(),
            classes,
            probabilities,
            ..Predictions::default()
        })
    }
}

impl PythonModel {
    pub fn load(bytes: &[u8]) -> Result<Self> {
        Ok(match from_bytes(bytes)? {
            SavedModel::Root(root) => Self::Root((tree::KIND.load)(&root)?),
            SavedModel::Fitted(inputs, facts, pickle) => Self::Fitted {
                estimator: Estimator {
                    inputs: inputs.into_iter().map(Input::from).collect(),
                    facts,
                },
                pickle: pickle.into_vec(),
                kept: None,
                is_from_store: true,
            },
        })
    }
}

impl Model for PythonModel {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        match self {
            Self::Root(root) => root.predict(columns, rows),
            Self::Fitted {
                estimator,
                pickle,
                is_from_store,
                ..
            } => {
                if *is_from_store {
                    Python::of_this_thread().check_allowed(None)?;
                }
                let mut request = estimator.request();
                request.restore(pickle, !is_from_store);
                estimator.predict(request, columns, rows, false)
            }
        }
    }

    fn describe(&self) -> Description {
        match self {
            Self::Root(root) => root.describe(),
            Self::Fitted {
                estimator, kept, ..
            } => Description {
                kept: kept.clone(),
                size: 1,
                summary: json!({ "estimator": estimator.facts.name }),
                ..Description::default()
            },
        }
    }

    fn classes_needed(&self) -> usize {
        match self {
            Self::Root(root) => root.classes_needed(),
            Self::Fitted { estimator, .. } => estimator.facts.classes.len(),
        }
    }

    fn to_bytes(&self) -> Vec<u8> {
        to_bytes(&match self {
            Self::Root(root) => SavedModel::Root(root.to_bytes().into()),
            Self::Fitted {
                estimator, pickle, ..
            } => {
                let inputs = estimator.inputs.iter().map(SavedInput::from).collect();
                SavedModel::Fitted(inputs, estimator.facts.clone(), pickle.clone().into())
            }
        })
    }
}
