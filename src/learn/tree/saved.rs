//! The frozen form in which a store keeps a tree.

use serde::{Deserialize, Serialize};

use super::model::{Branch, Node, Test, Tree, TreeModel};
use crate::error::Result;
use crate::learn::saving::{SavedInput, from_bytes, is_share, require, require_tree, to_bytes};
use crate::table::inputs::Input;

#[derive(Serialize, Deserialize)]
struct SavedModel {
    inputs: Vec<SavedInput>,
    classes: Vec<String>,
    cp: f64,
    nodes: Vec<SavedNode>,
}

#[derive(Serialize, Deserialize)]
struct SavedNode {
    label: u32,
    rows: u32,
    errors: u32,
    risk: f64,
    score: f64,
    branch: Option<SavedBranch>,
}

#[derive(Serialize, Deserialize)]
struct SavedBranch {
    input: usize,
    test: SavedTest,
    children: [usize; 2],
}

#[derive(Serialize, Deserialize)]
enum SavedTest {
    Below(f64),
    Levels(Vec<(u32, bool)>),
}

pub fn save(model: &TreeModel) -> Vec<u8> {
    let branch = |branch: &Branch| SavedBranch {
        input: branch.input,
        test: match &branch.test {
            Test::Below(cut) => SavedTest::Below(*cut),
            Test::Levels(sides) => SavedTest::Levels(sides.clone()),
        },
        children: branch.children,
    };
    let node = |node: &Node| SavedNode {
        label: node.label,
        rows: node.rows,
        errors: node.errors,
        risk: node.risk,
        score: node.score,
        branch: node.branch.as_ref().map(branch),
    };
    to_bytes(&SavedModel {
        inputs: model.inputs.iter().map(SavedInput::from).collect(),
        classes: model.classes.clone(),
        cp: model.cp,
        nodes: model.tree.nodes.iter().map(node).collect(),
    })
}

pub fn load(bytes: &[u8]) -> Result<TreeModel> {
    let saved: SavedModel = from_bytes(bytes)?;
    require_tree(
        saved
            .nodes
            .iter()
            .map(|node| node.branch.iter().flat_map(|branch| branch.children)),
    )?;
    let inputs: Vec<Input> = saved.inputs.into_iter().map(Input::from).collect();
    let nodes = saved
        .nodes
        .into_iter()
        .map(|node| load_node(node, &inputs, saved.classes.len()));
    Ok(TreeModel {
        tree: Tree {
            nodes: nodes.collect::<Result<_>>()?,
        },
        inputs,
        classes: saved.classes,
        cp: saved.cp,
    })
}

fn load_node(saved: SavedNode, inputs: &[Input], classes: usize) -> Result<Node> {
    require(
        (saved.label as usize) < classes,
        "a node has no known class",
    )?;
    require(
        saved.errors <= saved.rows && is_share(saved.score),
        "a node's counts are impossible",
    )?;
    Ok(Node {
        label: saved.label,
        rows: saved.rows,
        errors: saved.errors,
        risk: saved.risk,
        score: saved.score,
        branch: saved
            .branch
            .map(|branch| load_branch(branch, inputs))
            .transpose()?,
    })
}

fn load_branch(saved: SavedBranch, inputs: &[Input]) -> Result<Branch> {
    require(saved.input < inputs.len(), "a node tests no known feature")?;
    let test = match saved.test {
        SavedTest::Below(cut) => {
            require(cut.is_finite(), "a cut is no number")?;
            Test::Below(cut)
        }
        SavedTest::Levels(sides) => {
            let levels = 1..=inputs[saved.input].levels().len();
            let are_known = sides
                .iter()
                .all(|&(level, _)| levels.contains(&(level as usize)));
            require(
                are_known && sides.is_sorted(),
                "a node tests no known level",
            )?;
            Test::Levels(sides)
        }
    };
    Ok(Branch {
        input: saved.input,
        test,
        children: saved.children,
    })
}
