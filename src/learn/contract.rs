//! What every learner offers to `fit`, the searches and the resolver.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::stats::Confusion;
use crate::table::{Column, Dataset, Feature};

/// What a model may learn from.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub data: &'a Dataset,
    /// Labelled rows, ascending, at least one. Levels, means and cuts come from these alone.
    pub train: &'a [u32],
    /// Labelled rows to stop early on. Often empty, and never the rows that a search scores.
    pub validation: &'a [u32],
    /// Set when each group's rows, which are adjacent, compete with one another and with "none of them".
    /// A learner that can rank then scores a row above 0.5 when it beats "none"; the others ignore this.
    pub competing: bool,
    pub seed: u64,
}

/// Feature lists are always in the dataset's column order, so a result depends on the set alone. They may be empty.
pub trait Learner: Send + Sync {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>>;

    /// Prepares to score, on the labelled rows `held_out`, many sets that differ little from `base`.
    ///
    /// Without one, each set is fitted afresh.
    fn trials<'a>(
        &'a self,
        _task: Task<'a>,
        _held_out: &'a [u32],
        _base: &[Feature],
    ) -> Result<Option<Box<dyn Trials + 'a>>> {
        Ok(None)
    }
}

/// A learner's fast path for searches.
pub trait Trials: Send + Sync {
    /// One matrix for each repeat of the learner. The first is exactly what `fit` and `predict` would give.
    fn confusions(&self, features: &[Feature]) -> Result<Vec<Confusion>>;
}

pub trait Model: Send + Sync {
    /// Finds its columns by name and their levels by text, so `columns` may be of any table.
    /// A seeded draw for a row is keyed by the row's position in `rows`.
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions>;

    fn describe(&self) -> Description;

    /// One more than the highest class that it can answer with.
    fn classes_needed(&self) -> usize;

    /// The bytes that the learner's `load` reads back, in the frozen form of its `saved.rs`.
    fn to_bytes(&self) -> Vec<u8>;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    /// Indexes into the classes of the training dataset.
    pub classes: Vec<u32>,
    /// From 0 to 1: the belief in the positive class or, where there is none, in the predicted class.
    pub scores: Vec<f64>,
    /// For the user, such as how many rows had unseen values.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

/// A model as the public SQL shows it. All but the remarks is part of a run's digest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Description {
    /// Leaves, rules or rows.
    pub size: usize,
    /// A JSON object of figures, without prose.
    pub summary: serde_json::Value,
    pub nodes: Vec<TreeNode>,
    pub rules: Vec<Rule>,
    /// For the user, such as why a tree is only a root.
    pub remarks: Vec<String>,
}

/// Nodes are numbered from 1, each before its children.
#[derive(Debug, Clone, PartialEq)]
pub struct TreeNode {
    pub node: usize,
    pub parent: Option<usize>,
    /// The feature that this node splits on; `None` at a leaf.
    pub feature: Option<String>,
    /// The condition that leads here from the parent, such as `cand_ord < 2.5`; `None` at the root.
    pub test: Option<String>,
    pub rows: u64,
    /// Training rows here that are not of the predicted class.
    pub errors: u64,
    pub prediction: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rule {
    /// As printed, such as `(alias=0)&(gender=1)`.
    pub conditions: String,
    /// As printed, such as `(link=0)`.
    pub decision: String,
    pub support: u64,
    pub confidence: f64,
    pub certain: bool,
}
