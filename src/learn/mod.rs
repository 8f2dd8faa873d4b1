//! Learners. Each is one module, with one line in [`LEARNERS`].

mod contract;
mod settings;

pub use contract::{Description, Learner, Model, Predictions, Rule, Task, TreeNode, Trials};
pub use settings::{Allowed, LearnerKind, LearnerSpec, Setting};

pub const LEARNERS: &[LearnerKind] = &[];
