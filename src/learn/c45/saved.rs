//! The frozen form in which a store keeps a C4.5 tree.

use serde::{Deserialize, Serialize};

use super::model::{ABOVE, Node, Test, Tree};
use crate::error::Result;
use crate::learn::class_counts::ClassCounts;
use crate::learn::saving::{
    SavedInput, from_bytes_with_unit, is_share, require, require_tree, to_bytes_with_unit,
};
use crate::table::inputs::Input;

#[derive(Serialize, Deserialize)]
struct SavedTree {
    inputs: Vec<SavedInput>,
    classes: Vec<String>,
    nodes: Vec<SavedNode>,
}

#[derive(Serialize, Deserialize)]
struct SavedNode {
    label: u32,
    rows: u64,
    errors: u64,
    score: f64,
    /// The input, and its cut if it is numeric.
    test: Option<(usize, Option<f64>)>,
    children: Vec<(u32, usize)>,
}

pub fn save(tree: &Tree) -> Vec<u8> {
    let node = |node: &Node| SavedNode {
        label: node.label,
        rows: node.rows,
        errors: node.errors,
        score: node.score,
        test: node.test.map(|test| (test.input, test.cut)),
        children: node.children.clone(),
    };
    let counts = tree.nodes.iter().map(|node| &node.counts);
    let counts = Vec::from_iter(counts.take_while(|counts| !counts.is_empty()));
    let saved = SavedTree {
        inputs: tree.inputs.iter().map(SavedInput::from).collect(),
        classes: tree.classes.clone(),
        nodes: tree.nodes.iter().map(node).collect(),
    };
    to_bytes_with_unit(&saved, &counts, tree.unit)
}

pub fn load(bytes: &[u8]) -> Result<Tree> {
    let (saved, counts, unit): (SavedTree, Vec<ClassCounts>, _) = from_bytes_with_unit(bytes)?;
    require_tree(
        saved
            .nodes
            .iter()
            .map(|node| node.children.iter().map(|&(_, child)| child)),
    )?;
    let inputs: Vec<Input> = saved.inputs.into_iter().map(Input::from).collect();
    let nodes = saved
        .nodes
        .into_iter()
        .map(|node| load_node(node, &inputs, saved.classes.len()));
    let mut nodes: Vec<Node> = nodes.collect::<Result<_>>()?;
    for (node, counts) in nodes.iter_mut().zip(counts) {
        require(
            counts.is_sound(saved.classes.len(), node.rows),
            "a node's classes are impossible",
        )?;
        node.counts = counts;
    }
    Ok(Tree {
        nodes,
        inputs,
        classes: saved.classes,
        unit,
    })
}

fn load_node(saved: SavedNode, inputs: &[Input], classes: usize) -> Result<Node> {
    require(
        (saved.label as usize) < classes,
        "a node has no known class",
    )?;
    let is_possible =
        saved.errors <= saved.rows && saved.rows <= u32::MAX.into() && is_share(saved.score);
    require(is_possible, "a node's counts are impossible")?;
    if let Some((input, cut)) = saved.test {
        require(
            input < inputs.len() && cut.is_none_or(f64::is_finite),
            "a node tests no known feature",
        )?;
        let last_branch = if cut.is_some() {
            ABOVE as usize
        } else {
            inputs[input].levels().len()
        };
        let are_known = saved
            .children
            .iter()
            .all(|&(branch, _)| branch as usize <= last_branch);
        require(
            are_known && saved.children.is_sorted(),
            "a branch has no known value",
        )?;
    }
    require(
        saved.test.is_some() != saved.children.is_empty(),
        "a node's test and branches disagree",
    )?;
    Ok(Node {
        label: saved.label,
        rows: saved.rows,
        errors: saved.errors,
        score: saved.score,
        counts: ClassCounts::default(),
        test: saved.test.map(|(input, cut)| Test { input, cut }),
        children: saved.children,
    })
}
