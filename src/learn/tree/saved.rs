//! The frozen form in which a store keeps a tree.

use serde::{Deserialize, Serialize};

use super::model::{Branch, Node, Surrogate, Test, Tree, TreeModel};
use crate::error::Result;
use crate::learn::class_counts::ClassCounts;
use crate::learn::saving::{
    SavedInput, from_bytes_with, is_moderate, is_share, require, require_tree, to_bytes_with,
};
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

/// What a node has gained since the first release. A tree has one for each node, or none.
#[derive(Default, Serialize, Deserialize)]
struct NodeAdditions {
    counts: ClassCounts,
    /// Each has its input, its test, and whether it is flipped.
    surrogates: Vec<(usize, SavedTest, bool)>,
}

fn save_test(test: &Test) -> SavedTest {
    match test {
        Test::Below(cut) => SavedTest::Below(*cut),
        Test::Levels(sides) => SavedTest::Levels(sides.clone()),
    }
}

fn additions(tree: &Tree) -> Option<Vec<NodeAdditions>> {
    let of_node = |node: &Node| {
        let surrogates = node.branch.iter().flat_map(|branch| &branch.surrogates);
        NodeAdditions {
            counts: node.counts.clone(),
            surrogates: surrogates
                .map(|surrogate| {
                    (
                        surrogate.input,
                        save_test(&surrogate.test),
                        surrogate.is_flipped,
                    )
                })
                .collect(),
        }
    };
    let all = Vec::from_iter(tree.nodes.iter().map(of_node));
    let is_needed = |additions: &NodeAdditions| {
        !additions.counts.is_empty() || !additions.surrogates.is_empty()
    };
    all.iter().any(is_needed).then_some(all)
}

pub fn save(model: &TreeModel) -> Vec<u8> {
    let branch = |branch: &Branch| SavedBranch {
        input: branch.input,
        test: save_test(&branch.test),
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
    let saved = SavedModel {
        inputs: model.inputs.iter().map(SavedInput::from).collect(),
        classes: model.classes.clone(),
        cp: model.cp,
        nodes: model.tree.nodes.iter().map(node).collect(),
    };
    to_bytes_with(&saved, additions(&model.tree))
}

pub fn load(bytes: &[u8]) -> Result<TreeModel> {
    let (saved, additions): (SavedModel, Option<Vec<NodeAdditions>>) = from_bytes_with(bytes)?;
    let mut additions = additions.into_iter().flatten();
    require_tree(
        saved
            .nodes
            .iter()
            .map(|node| node.branch.iter().flat_map(|branch| branch.children)),
    )?;
    let inputs: Vec<Input> = saved.inputs.into_iter().map(Input::from).collect();
    let nodes = saved.nodes.into_iter().map(|node| {
        load_node(
            node,
            additions.next().unwrap_or_default(),
            &inputs,
            saved.classes.len(),
        )
    });
    Ok(TreeModel {
        tree: Tree {
            nodes: nodes.collect::<Result<_>>()?,
        },
        inputs,
        classes: saved.classes,
        cp: saved.cp,
        unit: 1,
    })
}

fn load_node(
    saved: SavedNode,
    additions: NodeAdditions,
    inputs: &[Input],
    classes: usize,
) -> Result<Node> {
    let has_answer = match classes {
        0 => is_moderate(saved.score),
        _ => (saved.label as usize) < classes && is_share(saved.score),
    };
    require(has_answer, "a node has no known answer")?;
    let NodeAdditions { counts, surrogates } = additions;
    let are_possible = counts.is_empty() || counts.is_sound(classes, saved.rows.into());
    require(
        saved.errors <= saved.rows && are_possible,
        "a node's counts are impossible",
    )?;
    let load_surrogate = |(input, test, is_flipped)| {
        let test = load_test(test, inputs.get(input))?;
        Ok(Surrogate {
            input,
            test,
            is_flipped,
        })
    };
    let load_branch = |branch: SavedBranch| {
        Ok(Branch {
            input: branch.input,
            test: load_test(branch.test, inputs.get(branch.input))?,
            surrogates: surrogates
                .into_iter()
                .map(load_surrogate)
                .collect::<Result<_>>()?,
            gain: 0.0,
            children: branch.children,
        })
    };
    let branch: Option<Result<Branch>> = saved.branch.map(load_branch);
    Ok(Node {
        label: saved.label,
        rows: saved.rows,
        errors: saved.errors,
        risk: saved.risk,
        score: saved.score,
        counts,
        branch: branch.transpose()?,
    })
}

fn load_test(saved: SavedTest, input: Option<&Input>) -> Result<Test> {
    require(input.is_some(), "a node tests no known feature")?;
    match saved {
        SavedTest::Below(cut) => {
            require(cut.is_finite(), "a cut is no number")?;
            Ok(Test::Below(cut))
        }
        SavedTest::Levels(sides) => {
            let levels = 1..=input.map_or(0, |input| input.levels().len());
            let are_known = sides
                .iter()
                .all(|&(level, _)| levels.contains(&(level as usize)));
            require(
                are_known && sides.is_sorted(),
                "a node tests no known level",
            )?;
            Ok(Test::Levels(sides))
        }
    }
}
