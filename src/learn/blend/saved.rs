//! The frozen form in which a store keeps a blend.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Member;
use super::model::{BlendModel, Mixer};
use crate::error::{Error, Result};
use crate::learn::saving::{from_bytes, is_moderate, require, to_bytes};
use crate::learn::{Model, load_model};

#[derive(Serialize, Deserialize)]
struct SavedModel {
    /// Each learner's name, and its model in its own frozen form.
    members: Vec<(String, ByteBuf)>,
    class_weights: Vec<f64>,
    positive: Option<u32>,
}

pub fn save(model: &BlendModel) -> Vec<u8> {
    let member = |(member, model): &(Member, Box<dyn Model>)| {
        (member.name().to_string(), ByteBuf::from(model.to_bytes()))
    };
    to_bytes(&SavedModel {
        members: model.members.iter().map(member).collect(),
        class_weights: model.mixer.class_weights.clone(),
        positive: model.mixer.positive,
    })
}

pub fn load(bytes: &[u8]) -> Result<BlendModel> {
    let SavedModel {
        members,
        class_weights,
        positive,
    } = from_bytes(bytes)?;
    let are_weights = class_weights
        .iter()
        .all(|&weight| weight > 0.0 && is_moderate(weight));
    require(
        are_weights && !members.is_empty(),
        "it has nothing to blend",
    )?;
    let load = |(name, bytes): &(String, ByteBuf)| {
        let member = Member::ALL.into_iter().find(|member| member.name() == name);
        let member =
            member.ok_or_else(|| Error::damaged("the stored blend has an unknown member"))?;
        Ok((member, load_model(name, bytes, class_weights.len())?))
    };
    Ok(BlendModel {
        members: members.iter().map(load).collect::<Result<_>>()?,
        mixer: Mixer {
            class_weights,
            positive,
        },
    })
}
