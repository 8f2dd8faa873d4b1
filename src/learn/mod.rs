//! Learners. Each is one module, with one line in [`LEARNERS`].

mod boost;
mod c45;
mod contract;
mod knn;
mod lem2;
mod saving;
mod settings;
#[cfg(test)]
pub mod tests;
mod tree;

pub use contract::{Description, Learner, Model, Predictions, Rule, Task, TreeNode, Trials};
pub use saving::load_model;
pub use settings::{Allowed, LearnerKind, LearnerSpec, Setting, all_settings};

pub const LEARNERS: &[LearnerKind] = &[tree::KIND, knn::KIND, lem2::KIND, boost::KIND, c45::KIND];
