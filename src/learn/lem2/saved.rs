//! The frozen form in which a store keeps a set of rules.

use serde::{Deserialize, Serialize};

use super::model::{DecisionRule, RuleModel};
use crate::error::Result;
use crate::learn::saving::{SavedInput, are_cuts, from_bytes, require, to_bytes};
use crate::rough::{Attribute, Condition};

#[derive(Serialize, Deserialize)]
struct SavedModel {
    /// Each input with its cuts.
    attributes: Vec<(SavedInput, Vec<f64>)>,
    label: String,
    classes: Vec<String>,
    class_rows: Vec<u32>,
    positive: Option<usize>,
    rules: Vec<SavedRule>,
    distinct_rows: usize,
    positive_region: u64,
    remarks: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct SavedRule {
    /// Each attribute with its value.
    conditions: Vec<(u32, u32)>,
    class: u32,
    support: u32,
    matched: u32,
}

pub fn save(model: &RuleModel) -> Vec<u8> {
    let attribute = |attribute: &Attribute| ((&attribute.input).into(), attribute.cuts.clone());
    let rule = |rule: &DecisionRule| SavedRule {
        conditions: rule
            .conditions
            .iter()
            .map(|condition| (condition.attribute, condition.value))
            .collect(),
        class: rule.class,
        support: rule.support,
        matched: rule.matched,
    };
    to_bytes(&SavedModel {
        attributes: model.attributes.iter().map(attribute).collect(),
        label: model.label.clone(),
        classes: model.classes.clone(),
        class_rows: model.class_rows.clone(),
        positive: model.positive,
        rules: model.rules.iter().map(rule).collect(),
        distinct_rows: model.distinct_rows,
        positive_region: model.positive_region,
        remarks: model.remarks.clone(),
    })
}

pub fn load(bytes: &[u8]) -> Result<RuleModel> {
    let saved: SavedModel = from_bytes(bytes)?;
    let classes = saved.classes.len();
    let are_counted =
        saved.class_rows.len() == classes && saved.class_rows.iter().any(|&rows| rows > 0);
    require(
        are_counted && saved.positive.is_none_or(|class| class < classes),
        "its classes are not counted",
    )?;
    require(
        saved.attributes.iter().all(|(_, cuts)| are_cuts(cuts)),
        "its cuts are out of order",
    )?;
    require(
        saved.rules.is_sorted_by_key(|rule| rule.class),
        "its rules are out of order",
    )?;
    let attributes = saved.attributes.into_iter();
    let attributes: Vec<Attribute> = attributes
        .map(|(input, cuts)| Attribute {
            input: input.into(),
            cuts,
        })
        .collect();
    let rules = saved
        .rules
        .into_iter()
        .map(|rule| load_rule(rule, &attributes, classes));
    Ok(RuleModel {
        rules: rules.collect::<Result<_>>()?,
        attributes,
        label: saved.label,
        classes: saved.classes,
        class_rows: saved.class_rows,
        positive: saved.positive,
        distinct_rows: saved.distinct_rows,
        positive_region: saved.positive_region,
        unit: 1,
        remarks: saved.remarks,
    })
}

fn load_rule(saved: SavedRule, attributes: &[Attribute], classes: usize) -> Result<DecisionRule> {
    require(
        (saved.class as usize) < classes,
        "a rule has no known class",
    )?;
    require(
        saved.support <= saved.matched && saved.matched > 0,
        "a rule's counts are impossible",
    )?;
    let condition = |(attribute, value): (u32, u32)| {
        let is_known = attributes
            .get(attribute as usize)
            .is_some_and(|attribute| attribute.can_learn(value));
        require(is_known, "a rule tests no known value").map(|()| Condition { attribute, value })
    };
    Ok(DecisionRule {
        conditions: saved
            .conditions
            .into_iter()
            .map(condition)
            .collect::<Result<_>>()?,
        class: saved.class,
        support: saved.support,
        matched: saved.matched,
    })
}
