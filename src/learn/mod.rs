//! Learners. Each is one module, with one line in [`LEARNERS`].

mod bins;
pub mod blend;
mod boost;
mod c45;
mod class_counts;
mod class_weight;
mod contract;
mod description;
mod exponential;
pub mod forest;
mod knn;
mod label_scale;
mod lem2;
pub mod linear;
mod permutation;
mod predictions;
pub mod python;
mod saving;
mod settings;
#[cfg(test)]
pub mod tests;
mod tree;
#[cfg(test)]
mod weight_tests;

pub use class_weight::ClassWeight;
pub use contract::{Learner, Model, Narrowing, Task, Trials};
pub use description::{Coefficient, Description, PathPoint, Rule, TreeNode};
pub use permutation::permutation_losses;
pub use predictions::Predictions;
pub use saving::load_model;
pub use settings::{Allowed, LearnerKind, LearnerSpec, Origin, Setting, all_settings};

/// Settings without `--learner` go to the first that has them all, so a new learner goes last.
pub const LEARNERS: &[LearnerKind] = &[
    tree::KIND,
    knn::KIND,
    lem2::KIND,
    boost::KIND,
    c45::KIND,
    linear::KIND,
    forest::KIND,
    blend::KIND,
    python::KIND,
    PLACEHOLDER,
];

/// `--learner auto`. It stands for the learner that a run chooses by cross-validation, and is replaced by that before
/// any model is fitted.
pub const PLACEHOLDER: LearnerKind = LearnerKind {
    name: "auto",
    revision: 1,
    settings: &[],
    tuned: &[],
    predicts_numbers: true,
    build: |_| blend::usual().build(),
    load: blend::KIND.load,
};
