//! The frozen form in which a store keeps a forest.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::model::{Answers, ForestModel};
use super::tree::{Node, Tree};
use crate::error::Result;
use crate::learn::bins::SavedBinning;
use crate::learn::label_scale::LabelScale;
use crate::learn::saving::{from_bytes, require, require_tree, to_bytes};

#[derive(Serialize, Deserialize)]
struct SavedModel {
    binnings: Vec<SavedBinning>,
    /// Each is a list of [`SavedNode`] in bytes of its own, so that threads can share the millions of nodes.
    trees: Vec<ByteBuf>,
    gains: Vec<f64>,
    answers: SavedAnswers,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
enum SavedAnswers {
    Numbers(LabelScale),
    Classes(Vec<u32>, Option<u32>),
}

#[derive(Serialize, Deserialize)]
enum SavedNode {
    Leaf(u32),
    Fork {
        feature: u32,
        /// How far behind this node its left child lies.
        to_child: u32,
        cut: u8,
        is_missing_right: bool,
    },
}

fn save_tree(Tree(nodes): &Tree) -> ByteBuf {
    let node = |(at, node): (u32, &Node)| match node.is_fork() {
        false => SavedNode::Leaf(node.operand),
        true => SavedNode::Fork {
            feature: node.operand,
            to_child: node.left_child - at,
            cut: node.cut,
            is_missing_right: node.shift == 1,
        },
    };
    ByteBuf::from(to_bytes(&Vec::from_iter((0..).zip(nodes).map(node))))
}

pub fn save(model: &ForestModel) -> Vec<u8> {
    to_bytes(&SavedModel {
        binnings: model.binnings.iter().map(SavedBinning::from).collect(),
        trees: model.trees.par_iter().map(save_tree).collect(),
        gains: model.gains.clone(),
        answers: match &model.answers {
            Answers::Numbers(scale) => SavedAnswers::Numbers(*scale),
            Answers::Classes { present, positive } => {
                SavedAnswers::Classes(present.clone(), *positive)
            }
        },
        seed: model.seed,
    })
}

pub fn load(bytes: &[u8]) -> Result<ForestModel> {
    let saved: SavedModel = from_bytes(bytes)?;
    let (is_sound, answers) = match saved.answers {
        SavedAnswers::Numbers(scale) => (scale.is_sound(), Answers::Numbers(scale)),
        SavedAnswers::Classes(present, positive) => (
            !present.is_empty() && present.is_sorted(),
            Answers::Classes { present, positive },
        ),
    };
    require(is_sound && !saved.trees.is_empty(), "it has no answers")?;
    let features = saved.binnings.len();
    let trees = saved
        .trees
        .par_iter()
        .map(|tree| load_tree(tree, features, &answers));
    Ok(ForestModel {
        trees: trees.collect::<Result<_>>()?,
        binnings: saved
            .binnings
            .into_iter()
            .map(SavedBinning::load)
            .collect::<Result<_>>()?,
        gains: saved.gains,
        answers,
        seed: saved.seed,
    })
}

fn load_tree(bytes: &[u8], features: usize, answers: &Answers) -> Result<Tree> {
    let is_answer = |answer: u32| match answers {
        Answers::Numbers(_) => f32::from_bits(answer).is_finite(),
        Answers::Classes { present, .. } => (answer as usize) < present.len(),
    };
    let node = |(at, node): (u32, SavedNode)| match node {
        SavedNode::Leaf(answer) => {
            require(is_answer(answer), "a leaf has no answer").map(|()| Node::leaf(answer))
        }
        SavedNode::Fork {
            feature,
            to_child,
            cut,
            is_missing_right,
        } => {
            require(
                (feature as usize) < features && to_child > 0,
                "a node's test is impossible",
            )?;
            Ok(Node {
                operand: feature,
                left_child: at.saturating_add(to_child),
                cut,
                shift: is_missing_right.into(),
            })
        }
    };
    let saved: Vec<SavedNode> = from_bytes(bytes)?;
    let nodes: Vec<Node> = (0..).zip(saved).map(node).collect::<Result<_>>()?;
    let children = |node: &Node| (node.left_child as usize..).take(2 * usize::from(node.is_fork()));
    require_tree(nodes.iter().map(children))?;
    Ok(Tree(nodes))
}
