//! A tree in the style of Quinlan's C4.5: a branch for each level, splits by gain ratio, and pessimistic pruning.
//!
//! Unlike C4.5 it gives missing values a branch of their own, and never raises a subtree.

mod grow;
mod model;
mod prune;
mod saved;
#[cfg(test)]
mod tests;

use self::model::Tree;
use super::{Allowed, Learner, LearnerKind, Model, Origin, Setting, Task};
use crate::error::Result;

use crate::table::inputs::Input;
use crate::table::{Feature, Multiplicities};

pub const KIND: LearnerKind = LearnerKind {
    name: "c45",
    revision: 2,
    settings: &[
        Setting {
            name: "confidence",
            default: "0.25",
            allowed: Allowed::Number(0.000_001, 0.5),
            origin: Origin::First,
            help: "The confidence factor of pruning; a smaller one prunes more",
        },
        Setting {
            name: "min-branch",
            default: "2",
            allowed: Allowed::Integer(1, 1_000_000),
            origin: Origin::First,
            help: "The rows that at least two branches of a split must get",
        },
    ],
    tuned: &[("confidence", &["0.25", "0.1", "0.01"])],
    predicts_numbers: false,
    build: |spec| {
        Box::new(C45 {
            confidence: spec.number("confidence"),
            min_branch: spec.integer("min-branch") as u64,
        })
    },
    load: |bytes| Ok(Box::new(saved::load(bytes)?)),
};

struct C45 {
    confidence: f64,
    min_branch: u64,
}

impl Learner for C45 {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        let inputs: Vec<Input> = features
            .iter()
            .map(|&feature| Input::of(feature, task.data, task.train))
            .collect();
        let multiplicities = Multiplicities::new(task.data, task.train);
        let grown = grow::grow(task, &multiplicities, features, &inputs, self.min_branch)?;
        let nodes = prune::prune(grown, self.confidence, multiplicities.unit);
        Ok(Box::new(Tree {
            inputs,
            classes: task.data.classes().to_vec(),
            nodes,
            unit: multiplicities.unit,
        }))
    }
}
