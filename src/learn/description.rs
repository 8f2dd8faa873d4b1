//! What a model says of itself.

use serde_json::{Map, Value, json};

/// A model as the public SQL shows it. All but the remarks is part of a run's digest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Description {
    /// Leaves, rules, rows or coefficients.
    pub size: usize,
    /// A JSON object of figures, without prose.
    pub summary: serde_json::Value,
    pub nodes: Vec<TreeNode>,
    pub rules: Vec<Rule>,
    pub coefficients: Vec<Coefficient>,
    pub path: Vec<PathPoint>,
    /// The places of the features that a selector inside it keeps, ascending. Only a model that was just fitted knows.
    pub kept: Option<Vec<usize>>,
    /// Each setting that the learner chose for itself, with its value.
    pub tuned: Vec<(&'static str, String)>,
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
    /// Training rows here that are not of the predicted class. In regression, 0.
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

/// On the data's own scale.
#[derive(Debug, Clone, PartialEq)]
pub struct Coefficient {
    /// `None` unless there are over two classes.
    pub class: Option<String>,
    pub feature: String,
    pub value: f64,
}

/// A coefficient at one penalty, for a change of one standard deviation in its feature.
#[derive(Debug, Clone, PartialEq)]
pub struct PathPoint {
    pub lambda: f64,
    pub coefficient: Coefficient,
}

/// For a summary: each feature that has any gain, with its share of all, the largest first.
pub(super) fn gain_shares(mut gains: Vec<(String, f64)>) -> Map<String, Value> {
    let total: f64 = gains.iter().map(|(_, gain)| gain).sum();
    gains.retain(|&(_, gain)| gain > 0.0);
    gains.sort_by(|a, b| b.1.total_cmp(&a.1));
    let share = |(name, gain): (String, f64)| (name, json!((gain / total * 1e4).round() / 1e4));
    gains.into_iter().map(share).collect()
}
