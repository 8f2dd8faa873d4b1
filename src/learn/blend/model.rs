//! The members of a blend, and how their answers become one.

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::Member;
use crate::error::{Error, Result};
use crate::learn::{ClassWeight, Description, Model, Predictions, Task};
use crate::stats::Probabilities;
use crate::table::Column;

pub struct Mixer {
    /// What each class's mean probability is multiplied by. It is empty in regression.
    ///
    /// Weighing the answers moves them just as weighing the training rows should, even for trees that fit every row.
    pub(super) class_weights: Vec<f64>,
    pub(super) positive: Option<u32>,
}

impl Mixer {
    pub fn new(task: Task, class_weight: ClassWeight) -> Self {
        Self {
            class_weights: class_weight.by_class(task.data, task.train),
            positive: task.data.positive_class().map(|class| class as u32),
        }
    }

    /// The mean of several predictions for so many rows.
    pub fn mix(&self, parts: &[&Predictions], rows: usize) -> Result<Predictions> {
        let width = self.class_weights.len();
        if width == 0 {
            let mean = |row: usize| {
                parts.iter().map(|part| part.numbers[row]).sum::<f64>() / parts.len() as f64
            };
            return Ok(Predictions::of_numbers((0..rows).map(mean).collect()));
        }
        if rows > 0 && parts.iter().any(|part| part.probabilities.is_empty()) {
            return Err(Error::failed(
                "these rows times their classes are too many to blend; use --learner boost",
            ));
        }
        let mut cells = vec![0.0; rows * width];
        for (row, cells) in cells.chunks_mut(width).enumerate() {
            for part in parts {
                for ((cell, probability), weight) in cells
                    .iter_mut()
                    .zip(part.probabilities.row(row))
                    .zip(&self.class_weights)
                {
                    *cell += probability * weight;
                }
            }
            let total = cells.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            cells.iter_mut().for_each(|cell| *cell /= total);
        }
        Ok(Predictions::of_probabilities(
            Probabilities { width, cells },
            self.positive,
        ))
    }
}

/// Takes the importances of each model that can tell, which has one vote to share out. The names are in no set order.
pub fn joint_importances(
    of_models: impl Iterator<Item = Vec<(String, f64)>>,
) -> Option<Vec<(String, f64)>> {
    let mut shares: HashMap<String, f64> = HashMap::default();
    for of_member in of_models {
        let total = of_member
            .iter()
            .map(|(_, importance)| importance)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        for (name, importance) in of_member {
            *shares.entry(name).or_default() += importance / total;
        }
    }
    (!shares.is_empty()).then(|| shares.into_iter().collect())
}

pub struct BlendModel {
    pub members: Vec<(Member, Box<dyn Model>)>,
    pub mixer: Mixer,
}

impl Model for BlendModel {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        let parts = self
            .members
            .iter()
            .map(|(_, model)| model.predict(columns, rows));
        let parts: Vec<Predictions> = parts.collect::<Result<_>>()?;
        // The members meet the same unseen levels, and one of them can say so for all.
        let remarks = parts
            .iter()
            .flat_map(|part| &part.remarks)
            .take(1)
            .cloned()
            .collect();
        Ok(Predictions {
            remarks,
            ..self.mixer.mix(&Vec::from_iter(&parts), rows.len())?
        })
    }

    fn describe(&self) -> Description {
        let summary = |(member, model): &(Member, Box<dyn Model>)| {
            (member.name().to_string(), model.describe().summary)
        };
        Description {
            size: self.members.len(),
            summary: Value::Object(Map::from_iter(self.members.iter().map(summary))),
            ..Description::default()
        }
    }

    fn importances(&self) -> Option<Vec<(String, f64)>> {
        joint_importances(
            self.members
                .iter()
                .filter_map(|(_, model)| model.importances()),
        )
    }

    fn drop_unused_features(&mut self) -> Option<Vec<String>> {
        let members = self.members.iter_mut();
        let used = members.map(|(_, model)| model.drop_unused_features());
        Some(used.collect::<Option<Vec<_>>>()?.concat())
    }

    fn classes_needed(&self) -> usize {
        self.mixer.class_weights.len()
    }

    fn to_bytes(&self) -> Vec<u8> {
        super::saved::save(self)
    }
}
