//! A tree in the style of Quinlan's C4.5: a branch for each level, splits by gain ratio, and pessimistic pruning.
//!
//! Unlike C4.5 it gives missing values a branch of their own, and never raises a subtree.

mod grow;
mod prune;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Allowed, Description, Learner, LearnerKind, Model, Predictions, Setting, Task, TreeNode,
};
use crate::error::Result;
use crate::learn::saving::{from_bytes, to_bytes};
use crate::table::inputs::{self, Bound, Input, UNSEEN, cut_text};
use crate::table::{Column, Feature, MISSING};

pub const KIND: LearnerKind = LearnerKind {
    name: "c45",
    revision: 1,
    settings: &[
        Setting {
            name: "confidence",
            default: "0.25",
            allowed: Allowed::Number(0.000_001, 0.5),
            help: "The confidence factor of pruning; a smaller one prunes more",
        },
        Setting {
            name: "min-branch",
            default: "2",
            allowed: Allowed::Integer(1, 1_000_000),
            help: "The rows that at least two branches of a split must get",
        },
    ],
    tuned: &[("confidence", &["0.25", "0.1", "0.01"])],
    build: |spec| {
        Box::new(C45 {
            confidence: spec.number("confidence"),
            min_branch: spec.integer("min-branch") as u64,
        })
    },
    load: |bytes| Ok(Box::new(from_bytes::<Tree>(bytes)?)),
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
        let grown = grow::grow(task, features, &inputs, self.min_branch)?;
        let nodes = prune::prune(grown, self.confidence);
        Ok(Box::new(Tree {
            inputs,
            classes: task.data.classes().to_vec(),
            nodes,
        }))
    }
}

/// The branches of a numeric split, beside that of `MISSING`.
const BELOW: u32 = 1;
const ABOVE: u32 = 2;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Test {
    input: usize,
    /// `None` for a categorical input.
    cut: Option<f64>,
}

impl Test {
    fn branch(self, inputs: &[Bound], row: u32) -> u32 {
        let input = &inputs[self.input];
        let Some(cut) = self.cut else {
            return input.level(row as usize);
        };
        match input.number(row as usize) {
            number if number.is_nan() => MISSING,
            number if number < cut => BELOW,
            _ => ABOVE,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Node {
    label: u32,
    rows: u64,
    errors: u64,
    score: f64,
    test: Option<Test>,
    /// Each branch, ascending, with its node.
    children: Vec<(u32, usize)>,
}

/// Each node comes before its children.
#[derive(Serialize, Deserialize)]
struct Tree {
    inputs: Vec<Input>,
    classes: Vec<String>,
    nodes: Vec<Node>,
}

impl Tree {
    /// A value that has no branch stops the row where it is.
    fn walk(&self, inputs: &[Bound], row: u32) -> &Node {
        let mut node = &self.nodes[0];
        while let Some(test) = node.test {
            let Ok(at) = node
                .children
                .binary_search_by_key(&test.branch(inputs, row), |child| child.0)
            else {
                break;
            };
            node = &self.nodes[node.children[at].1];
        }
        node
    }

    fn condition(&self, test: Test, branch: u32) -> String {
        let input = &self.inputs[test.input];
        match (branch, test.cut) {
            (MISSING | UNSEEN, _) => format!("{} is missing", input.name()),
            (BELOW, Some(cut)) => format!("{} < {}", input.name(), cut_text(cut)),
            (_, Some(cut)) => format!("{} >= {}", input.name(), cut_text(cut)),
            (level, None) => format!("{} = {}", input.name(), input.levels()[level as usize - 1]),
        }
    }
}

impl Model for Tree {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        let inputs = inputs::bind(&self.inputs, columns)?;
        let nodes: Vec<&Node> = rows.iter().map(|&row| self.walk(&inputs, row)).collect();
        let stopped = nodes.iter().filter(|node| node.test.is_some()).count();
        let remark = format!(
            "{stopped} rows met a value with no branch, and took the answer of the node above it"
        );
        Ok(Predictions {
            classes: nodes.iter().map(|node| node.label).collect(),
            scores: nodes.iter().map(|node| node.score).collect(),
            remarks: (stopped > 0).then_some(remark).into_iter().collect(),
        })
    }

    fn describe(&self) -> Description {
        let mut nodes: Vec<TreeNode> = Vec::new();
        let mut waiting = vec![(0, None, None)];
        while let Some((at, parent, test)) = waiting.pop() {
            let (node, number): (&Node, usize) = (&self.nodes[at], nodes.len() + 1);
            let condition = |branch: u32| node.test.map(|test| self.condition(test, branch));
            waiting.extend(
                node.children
                    .iter()
                    .rev()
                    .map(|&(branch, child)| (child, Some(number), condition(branch))),
            );
            nodes.push(TreeNode {
                node: number,
                parent,
                feature: node.test.map(|test| self.inputs[test.input].name()),
                test,
                rows: node.rows,
                errors: node.errors,
                prediction: self.classes[node.label as usize].clone(),
            });
        }
        let leaves = || nodes.iter().filter(|node| node.feature.is_none());
        let (size, errors) = (
            leaves().count(),
            leaves().map(|leaf| leaf.errors).sum::<u64>(),
        );
        let remark =
            "the tree is only a root: no split lowers the estimated errors; try other features";
        Description {
            size,
            summary: json!({"nodes": nodes.len(), "leaves": size, "training_errors": errors}),
            remarks: (size == 1 && errors > 0)
                .then(|| remark.to_string())
                .into_iter()
                .collect(),
            nodes,
            rules: Vec::new(),
        }
    }

    fn to_bytes(&self) -> Vec<u8> {
        to_bytes(self)
    }
}
