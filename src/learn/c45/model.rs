//! A grown tree: how it predicts, and how it is shown.

use serde_json::json;

use crate::error::Result;
use crate::learn::class_counts::{ClassCounts, Majority};
use crate::learn::{Description, Model, Predictions, TreeNode};
use crate::table::inputs::{self, Bound, Input, UNSEEN, cut_text};
use crate::table::{Column, MISSING, whole_rows};

/// The branches of a numeric split, beside that of `MISSING`.
pub const BELOW: u32 = 1;
pub const ABOVE: u32 = 2;

#[derive(Debug, Clone, Copy)]
pub struct Test {
    pub input: usize,
    /// `None` for a categorical input.
    pub cut: Option<f64>,
}

impl Test {
    pub fn branch(self, inputs: &[Bound], row: u32) -> u32 {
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

#[derive(Debug, Clone)]
pub struct Node {
    pub label: u32,
    pub rows: u64,
    pub errors: u64,
    pub score: f64,
    pub counts: ClassCounts,
    pub test: Option<Test>,
    /// Each branch, ascending, with its node.
    pub children: Vec<(u32, usize)>,
}

/// Each node comes before its children.
pub struct Tree {
    pub inputs: Vec<Input>,
    pub classes: Vec<String>,
    pub nodes: Vec<Node>,
    /// The count that stands for one row.
    pub unit: u32,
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
        let mut probabilities = self.nodes[0].counts.room(rows.len(), self.classes.len());
        for (at, node) in nodes.iter().enumerate() {
            let Node {
                label: class,
                rows,
                errors,
                ..
            } = **node;
            // One more row of each class is Laplace's correction, which the score has too.
            node.counts.fill(
                &mut probabilities,
                at,
                Majority {
                    class,
                    rows,
                    errors,
                },
                self.unit.into(),
            );
        }
        Ok(Predictions {
            probabilities,
            numbers: Vec::new(),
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
                rows: whole_rows(node.rows, self.unit),
                errors: whole_rows(node.errors, self.unit),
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
            ..Description::default()
        }
    }

    fn classes_needed(&self) -> usize {
        self.classes.len()
    }

    fn to_bytes(&self) -> Vec<u8> {
        super::saved::save(self)
    }
}
