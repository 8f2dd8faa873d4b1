//! What the learners' saved forms share.
//!
//! Each learner has a `saved.rs` with the types whose postcard bytes a store keeps. Those types never change: a field
//! that is added, removed or moved would make old models unreadable. What a learner gains later follows those bytes,
//! and only in the models that need it. A store may come from a stranger, so loading checks all
//! that the model's code takes for granted.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{LearnerSpec, Model};
use crate::error::{Error, Result};
use crate::table::inputs::{Input, InputKind};

/// Reads back a learner's model, whose answers must lie among so many classes. In regression there are none.
pub fn load_model(learner: &str, bytes: &[u8], classes: usize) -> Result<Box<dyn Model>> {
    let model = (LearnerSpec::defaults(learner)?.kind().load)(bytes)?;
    let needed = model.classes_needed();
    require(
        needed <= classes && (needed == 0) == (classes == 0),
        "it answers with a class that its run does not have",
    )?;
    Ok(model)
}

pub fn to_bytes(saved: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(saved).expect("a saved model holds plain data")
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(unreadable)
}

pub fn to_bytes_with(saved: &impl Serialize, additions: Option<impl Serialize>) -> Vec<u8> {
    let mut bytes = to_bytes(saved);
    bytes.extend(additions.iter().flat_map(to_bytes));
    bytes
}

/// A first form, and the additions that follow it if any do.
pub fn from_bytes_with<T: DeserializeOwned, A: DeserializeOwned>(
    bytes: &[u8],
) -> Result<(T, Option<A>)> {
    let (first, rest) = postcard::take_from_bytes(bytes).map_err(unreadable)?;
    let additions = (!rest.is_empty()).then(|| from_bytes(rest));
    Ok((first, additions.transpose()?))
}

/// For a model whose counts are multiplicities, with the `unit` that stands for one row. That comes last, unless it is 1.
pub fn to_bytes_with_unit<A: Serialize>(
    saved: &impl Serialize,
    additions: &[A],
    unit: u32,
) -> Vec<u8> {
    match unit {
        1 => to_bytes_with(saved, (!additions.is_empty()).then_some(additions)),
        _ => to_bytes(&(saved, additions, unit)),
    }
}

pub fn from_bytes_with_unit<T: DeserializeOwned, A: DeserializeOwned>(
    bytes: &[u8],
) -> Result<(T, Vec<A>, u32)> {
    let (first, rest) = postcard::take_from_bytes(bytes).map_err(unreadable)?;
    let (additions, unit) = match rest {
        [] => (Vec::new(), None),
        _ => from_bytes_with(rest)?,
    };
    require(unit != Some(0), "its rows weigh nothing")?;
    Ok((first, additions, unit.unwrap_or(1)))
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::damaged(format!("the stored model cannot be read: {cause}"))
}

pub fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(unreadable(otherwise))
    }
}

pub fn is_share(number: f64) -> bool {
    (0.0..=1.0).contains(&number)
}

/// Whether a number is so far from overflow that sums and products of a few such are finite.
pub fn is_moderate(number: f64) -> bool {
    number.abs() <= 1e150
}

pub fn are_cuts(cuts: &[f64]) -> bool {
    cuts.iter().all(|cut| cut.is_finite()) && cuts.is_sorted()
}

/// Takes the children of each node. They must follow their one parent, so that every walk down the tree ends.
pub fn require_tree<C: IntoIterator<Item = usize>>(
    nodes: impl ExactSizeIterator<Item = C>,
) -> Result<()> {
    let mut has_parent = vec![false; nodes.len()];
    require(!has_parent.is_empty(), "a tree has no root")?;
    for (parent, children) in nodes.enumerate() {
        for child in children {
            let is_free = child > parent && has_parent.get(child) == Some(&false);
            require(is_free, "its nodes do not form a tree")?;
            has_parent[child] = true;
        }
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
pub struct SavedInput {
    column: String,
    kind: SavedInputKind,
}

#[derive(Serialize, Deserialize)]
enum SavedInputKind {
    Number,
    Indicator(String),
    Levels(Vec<String>),
}

impl From<&Input> for SavedInput {
    fn from(input: &Input) -> Self {
        let kind = match &input.kind {
            InputKind::Number => SavedInputKind::Number,
            InputKind::Indicator(level) => SavedInputKind::Indicator(level.clone()),
            InputKind::Levels(levels) => SavedInputKind::Levels(levels.clone()),
        };
        Self {
            column: input.column.clone(),
            kind,
        }
    }
}

impl From<SavedInput> for Input {
    fn from(saved: SavedInput) -> Self {
        let kind = match saved.kind {
            SavedInputKind::Number => InputKind::Number,
            SavedInputKind::Indicator(level) => InputKind::Indicator(level),
            SavedInputKind::Levels(levels) => InputKind::Levels(levels),
        };
        Self {
            column: saved.column,
            kind,
        }
    }
}
