//! A grown tree: how it predicts, and how it is shown.

use serde_json::json;

use super::grow::MIN_SPLIT;
use crate::error::Result;
use crate::learn::class_counts::{ClassCounts, Majority};
use crate::learn::contract::retain_used;
use crate::learn::{Description, Model, Predictions, Task, TreeNode};
use crate::table::binning::cut_between;
use crate::table::inputs::{self, Bound, Input, InputKind, cut_text};
use crate::table::{Cell, Column, Feature, whole_rows};

#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    /// Side A is below the cut.
    Below(f64),
    /// The levels met at the node, ascending, each with whether it is on side A.
    Levels(Vec<(u32, bool)>),
}

impl Test {
    pub fn between(column: &Column, low_code: u32, high_code: u32) -> Self {
        let numbers = column.numbers();
        Self::Below(cut_between(
            numbers[low_code as usize - 1],
            numbers[high_code as usize - 1],
        ))
    }

    /// The same for a numeric feature or an indicator.
    pub fn between_codes(feature: Feature, column: &Column, low_code: u32, high_code: u32) -> Self {
        match feature.level {
            Some(_) => Self::Below(0.5),
            None => Self::between(column, low_code, high_code),
        }
    }

    pub fn levels(sides: impl Iterator<Item = (u32, bool)>) -> Self {
        let mut sides: Vec<(u32, bool)> = sides.collect();
        sides.sort_unstable();
        Self::Levels(sides)
    }

    /// `None` for a value that is missing or that no training row here had.
    #[inline]
    fn is_side_a(&self, input: &Bound, row: usize) -> Option<bool> {
        match self {
            Self::Below(cut) => Some(input.number(row))
                .filter(|number| !number.is_nan())
                .map(|number| number < *cut),
            Self::Levels(sides) => sides
                .binary_search_by_key(&input.level(row), |side| side.0)
                .ok()
                .map(|at| sides[at].1),
        }
    }

    fn text(&self, input: &Input, side_a: bool) -> String {
        let name = input.name();
        match (self, &input.kind) {
            (_, InputKind::Indicator(_)) => format!("{name} = {}", u8::from(!side_a)),
            (Self::Below(cut), _) => format!(
                "{name} {} {}",
                if side_a { "<" } else { ">=" },
                cut_text(*cut)
            ),
            (Self::Levels(sides), _) => {
                let on_side = sides.iter().filter(|side| side.1 == side_a);
                match on_side
                    .map(|side| input.levels()[side.0 as usize - 1].as_str())
                    .collect::<Vec<_>>()[..]
                {
                    [level] => format!("{name} = {level}"),
                    ref levels => format!("{name} in {{{}}}", levels.join(", ")),
                }
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Branch {
    pub input: usize,
    pub test: Test,
    /// The best first.
    pub surrogates: Vec<Surrogate>,
    /// The impurity that it removes. A saved model does not keep it.
    pub gain: f64,
    /// The nodes of sides A and B.
    pub children: [usize; 2],
}

#[derive(Debug, Clone, PartialEq)]
pub struct Surrogate {
    pub input: usize,
    pub test: Test,
    /// Whether its side A is the split's side B.
    pub is_flipped: bool,
}

impl Branch {
    /// `None` if neither its own test nor any surrogate places the row.
    #[inline]
    pub fn is_side_a(&self, inputs: &[Bound], row: u32) -> Option<bool> {
        let by_surrogate = |surrogate: &Surrogate| {
            Some(
                surrogate
                    .test
                    .is_side_a(&inputs[surrogate.input], row as usize)?
                    != surrogate.is_flipped,
            )
        };
        let primary = self.test.is_side_a(&inputs[self.input], row as usize);
        primary.or_else(|| self.surrogates.iter().find_map(by_surrogate))
    }

    fn tests_mut(&mut self) -> impl Iterator<Item = (usize, &mut Test)> {
        let surrogates = self
            .surrogates
            .iter_mut()
            .map(|surrogate| (surrogate.input, &mut surrogate.test));
        [(self.input, &mut self.test)].into_iter().chain(surrogates)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub label: u32,
    pub rows: u32,
    pub errors: u32,
    /// The cost of the errors or, in regression, the sum of squares.
    pub risk: f64,
    /// In regression, the mean label.
    pub score: f64,
    pub counts: ClassCounts,
    pub branch: Option<Branch>,
}

/// Each node comes before its left subtree, and that before its right one.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    /// The node that answers for a row, and whether some split on the way could not place it.
    pub fn walk(&self, inputs: &[Bound], row: u32) -> (&Node, bool) {
        let (mut node, mut guessed) = (&self.nodes[0], false);
        while let Some(branch) = &node.branch {
            let [a, b] = branch.children.map(|child| &self.nodes[child]);
            let side_a = branch.is_side_a(inputs, row);
            guessed |= side_a.is_none();
            if side_a.is_none() && a.rows == b.rows {
                break;
            }
            node = if side_a.unwrap_or(a.rows > b.rows) {
                a
            } else {
                b
            };
        }
        (node, guessed)
    }
}

pub struct TreeModel {
    pub inputs: Vec<Input>,
    /// Empty in regression.
    pub classes: Vec<String>,
    pub cp: f64,
    pub tree: Tree,
    /// The count that stands for one row. Only its description needs it, so a saved model does not keep it.
    pub unit: u32,
}

impl TreeModel {
    /// Renumbers the levels of `tree` from the dataset's codes to those of the model's own inputs.
    pub fn new(mut tree: Tree, task: Task, features: &[Feature], cp: f64, unit: u32) -> Self {
        let inputs: Vec<Input> = features
            .iter()
            .map(|&feature| Input::of(feature, task.data, task.train))
            .collect();
        let branches = tree
            .nodes
            .iter_mut()
            .filter_map(|node| node.branch.as_mut());
        for (input, test) in branches.flat_map(Branch::tests_mut) {
            let Test::Levels(sides) = test else {
                continue;
            };
            let (all, trained_levels) = (
                features[input].source(task.data).levels(),
                inputs[input].levels(),
            );
            for (code, _) in sides {
                *code = trained_levels.partition_point(|level| *level <= all[*code as usize - 1])
                    as u32;
            }
        }
        Self {
            inputs,
            classes: task.data.classes().to_vec(),
            cp,
            tree,
            unit,
        }
    }

    fn answer(&self, node: &Node) -> String {
        match self.classes.get(node.label as usize) {
            Some(class) => class.clone(),
            None => Cell::Number(node.score).to_string(),
        }
    }

    fn why_only_a_root(&self) -> String {
        let Node {
            rows, errors, risk, ..
        } = self.tree.nodes[0];
        let [rows, errors] = [rows, errors].map(|count| whole_rows(count, self.unit) as u32);
        let cause = if self.inputs.is_empty() {
            "it was given no feature".to_string()
        } else if risk == 0.0 {
            "all training rows have that label".to_string()
        } else if rows < MIN_SPLIT {
            format!("a split needs {MIN_SPLIT} training rows, and there are {rows}")
        } else if self.classes.is_empty() {
            format!(
                "no split removes more than {} of the variance; try a smaller --cp or other features",
                self.cp
            )
        } else if self.cp * f64::from(errors) < 0.01 {
            format!(
                "no split lowers the number of errors ({errors} of {rows} rows); try other features"
            )
        } else {
            format!(
                "no split lowers the number of errors ({errors} of {rows} rows) by more than {} of them; \
                 try a smaller --cp or other features",
                self.cp
            )
        };
        format!(
            "the tree is only a root, which always answers '{}': {cause}",
            self.answer(&self.tree.nodes[0])
        )
    }
}

impl Model for TreeModel {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        let inputs = inputs::bind(&self.inputs, columns)?;
        let (mut predictions, mut guesses) = (Predictions::default(), 0);
        predictions.probabilities = self.tree.nodes[0]
            .counts
            .room(rows.len(), self.classes.len());
        for (at, &row) in rows.iter().enumerate() {
            let (node, guessed) = self.tree.walk(&inputs, row);
            if self.classes.is_empty() {
                predictions.numbers.push(node.score);
            } else {
                predictions.classes.push(node.label);
                predictions.scores.push(node.score);
                let majority = Majority {
                    class: node.label,
                    rows: node.rows.into(),
                    errors: node.errors.into(),
                };
                node.counts
                    .fill(&mut predictions.probabilities, at, majority, 0.0);
            }
            guesses += usize::from(guessed);
        }
        if guesses > 0 {
            predictions.remarks.push(format!(
                "{guesses} of {} rows had an unseen or missing value at a split, and went with the majority branch",
                rows.len()
            ));
        }
        Ok(predictions)
    }

    fn describe(&self) -> Description {
        let stored_nodes = &self.tree.nodes;
        let shown = |(at, node): (usize, &Node)| TreeNode {
            node: at + 1,
            parent: None,
            feature: node
                .branch
                .as_ref()
                .map(|branch| self.inputs[branch.input].name()),
            test: None,
            rows: whole_rows(node.rows, self.unit),
            errors: whole_rows(node.errors, self.unit),
            prediction: self.answer(node),
        };
        let mut nodes: Vec<TreeNode> = stored_nodes.iter().enumerate().map(shown).collect();
        let (mut depths, mut used) = (vec![0; stored_nodes.len()], Vec::new());
        for (at, branch) in stored_nodes
            .iter()
            .enumerate()
            .filter_map(|(at, node)| Some((at, node.branch.as_ref()?)))
        {
            used.push(branch.input);
            for (child, side_a) in branch.children.into_iter().zip([true, false]) {
                nodes[child].parent = Some(at + 1);
                nodes[child].test = Some(branch.test.text(&self.inputs[branch.input], side_a));
                depths[child] = depths[at] + 1;
            }
        }
        let leaves = stored_nodes.len() - used.len();
        used.sort_unstable();
        used.dedup();
        let used: Vec<String> = used
            .into_iter()
            .map(|input| self.inputs[input].name())
            .collect();
        Description {
            size: leaves,
            summary: json!({ "leaves": leaves, "depth": depths.iter().max(), "features_used": used }),
            nodes,
            remarks: (leaves == 1)
                .then(|| self.why_only_a_root())
                .into_iter()
                .collect(),
            ..Description::default()
        }
    }

    fn importances(&self) -> Option<Vec<(String, f64)>> {
        let mut gains = vec![0.0; self.inputs.len()];
        for branch in self
            .tree
            .nodes
            .iter()
            .filter_map(|node| node.branch.as_ref())
        {
            gains[branch.input] += branch.gain;
        }
        Some(self.inputs.iter().map(Input::name).zip(gains).collect())
    }

    fn drop_unused_features(&mut self) -> Option<Vec<String>> {
        let mut used = Vec::new();
        for branch in self
            .tree
            .nodes
            .iter_mut()
            .filter_map(|node| node.branch.as_mut())
        {
            used.push(&mut branch.input);
            used.extend(
                branch
                    .surrogates
                    .iter_mut()
                    .map(|surrogate| &mut surrogate.input),
            );
        }
        let places = retain_used(&mut self.inputs, used.iter().map(|input| **input));
        for input in used {
            *input = places[*input];
        }
        Some(self.inputs.iter().map(Input::name).collect())
    }

    fn classes_needed(&self) -> usize {
        self.classes.len()
    }

    fn to_bytes(&self) -> Vec<u8> {
        super::saved::save(self)
    }
}
