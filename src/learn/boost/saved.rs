//! The frozen form in which a store keeps boosted trees.

use serde::{Deserialize, Serialize};

use super::model::{BoostModel, Stopping};
use super::objective::Objective;
use super::tree::{BinSet, Node, Tree};
use crate::error::Result;
use crate::learn::bins::SavedBinning;
use crate::learn::label_scale::LabelScale;
use crate::learn::saving::{from_bytes_with, require, require_tree, to_bytes_with};

/// Far above any score that training gives, and low enough that no sum of scores overflows.
const LARGEST_SCORE: f32 = 1e6;

#[derive(Serialize, Deserialize)]
struct SavedModel {
    binnings: Vec<SavedBinning>,
    classes: Vec<u32>,
    positive: Option<u32>,
    base: Vec<f32>,
    trees: Vec<Vec<SavedNode>>,
    rounds: usize,
    loss: Option<f64>,
    cutoff: Option<f64>,
    limit: usize,
}

#[derive(Serialize, Deserialize)]
enum SavedNode {
    Leaf(f32),
    Fork {
        column: u32,
        left: [u64; 4],
        first_child: u32,
        gain: f32,
    },
}

pub fn save(model: &BoostModel) -> Vec<u8> {
    let node = |node: &Node| match *node {
        Node::Leaf(value) => SavedNode::Leaf(value),
        Node::Fork {
            column,
            left,
            first_child,
            gain,
        } => SavedNode::Fork {
            column,
            left: left.0,
            first_child,
            gain,
        },
    };
    let saved = SavedModel {
        binnings: model.binnings.iter().map(SavedBinning::from).collect(),
        classes: model.objective.classes.clone(),
        positive: model.objective.positive,
        base: model.objective.base.clone(),
        trees: model
            .trees
            .iter()
            .map(|tree| tree.nodes.iter().map(node).collect())
            .collect(),
        rounds: model.stopping.rounds,
        loss: model.stopping.loss,
        cutoff: model.stopping.cutoff,
        limit: model.limit,
    };
    to_bytes_with(&saved, model.objective.label_scale)
}

pub fn load(bytes: &[u8]) -> Result<BoostModel> {
    let (saved, label_scale): (SavedModel, Option<LabelScale>) = from_bytes_with(bytes)?;
    let has_one_task = match label_scale {
        Some(scale) => scale.is_sound() && saved.classes.is_empty(),
        None => !saved.classes.is_empty(),
    };
    require(has_one_task, "it predicts neither classes nor numbers")?;
    let is_binary = saved.classes.len() == 2;
    let outputs = if is_binary {
        1
    } else {
        saved.classes.len().max(1)
    };
    let are_scored = saved.base.len() == outputs && saved.base.iter().all(is_score);
    require(
        are_scored && (is_binary || saved.cutoff.is_none()),
        "its scores do not fit its classes",
    )?;
    let columns = saved.binnings.len();
    Ok(BoostModel {
        binnings: saved
            .binnings
            .into_iter()
            .map(SavedBinning::load)
            .collect::<Result<_>>()?,
        objective: Objective {
            classes: saved.classes,
            positive: saved.positive,
            base: saved.base,
            label_scale,
            class_weights: Vec::new(),
        },
        trees: saved
            .trees
            .into_iter()
            .map(|nodes| load_tree(nodes, columns))
            .collect::<Result<_>>()?,
        stopping: Stopping {
            rounds: saved.rounds,
            loss: saved.loss,
            cutoff: saved.cutoff,
        },
        limit: saved.limit,
    })
}

fn is_score(score: &f32) -> bool {
    score.abs() <= LARGEST_SCORE
}

fn load_tree(saved: Vec<SavedNode>, columns: usize) -> Result<Tree> {
    let children = |node: &SavedNode| match *node {
        SavedNode::Leaf(_) => 0..0,
        SavedNode::Fork { first_child, .. } => first_child as usize..first_child as usize + 2,
    };
    require_tree(saved.iter().map(children))?;
    let node = |node: SavedNode| match node {
        SavedNode::Leaf(value) => {
            require(is_score(&value), "a leaf has no score").map(|()| Node::Leaf(value))
        }
        SavedNode::Fork {
            column,
            left,
            first_child,
            gain,
        } => {
            require((column as usize) < columns, "a node tests no known feature")?;
            Ok(Node::Fork {
                column,
                left: BinSet(left),
                first_child,
                gain,
            })
        }
    };
    Ok(Tree {
        nodes: saved.into_iter().map(node).collect::<Result<_>>()?,
    })
}
