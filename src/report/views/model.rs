//! A stored model, readable: a tree as an outline, rules and coefficients as lists.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::experiment::{Lab, Spec};
use crate::report::format::{Style, amount};
use crate::report::legend::Legend;
use crate::report::{Cell, Page, Table};
use crate::store::tables::{CoefficientRow, ModelRow, RuleRow, TreeNodeRow};
use crate::store::{RunRecord, row};

pub(super) fn summary(model: &ModelRow) -> String {
    let ModelRow {
        learner,
        n_features,
        size,
        ..
    } = model;
    let unit = match learner.as_str() {
        "knn" => "rows",
        "tree" | "c45" | "boost" | "forest" => "leaves",
        "linear" => "coefficients",
        "blend" => "members",
        "lem2" | "ilp" | "mln" => "rules",
        _ => "size",
    };
    format!("Model: {learner} on {n_features} features; {unit}: {size}.")
}

pub fn model(lab: &Lab, run: &RunRecord, style: &Style) -> Result<Page> {
    let Some(model) = lab.store.row::<ModelRow>(run.id)? else {
        let cause = match run.withheld {
            true => "its bundle was made without data",
            false => "give a fit, select or resolve run",
        };
        return Err(Error::failed(format!(
            "run {} ({}) has no model; {cause}",
            run.id, run.kind
        )));
    };
    let mut page = super::heading(lab, run)?
        .field("learner", &model.learner)
        .field("n_features", model.n_features)
        .field("size", model.size)
        .field("summary", &model.summary);
    let coefficients = Table::of_stored(
        "coefficients",
        "Coefficients",
        lab.store.rows::<CoefficientRow>(run.id)?,
    );
    let coefficients = coefficients.keeping(|_, at| at > 0);
    if style.is_for_programs() {
        page.table(coefficients);
        let nodes = lab.store.rows::<TreeNodeRow>(run.id)?;
        let rules = lab.store.rows::<RuleRow>(run.id)?;
        page.table(Table::of_stored("nodes", "", nodes));
        page.table(Table::of_stored("rules", "", rules).with_scores(&["confidence"]));
        return Ok(super::typed_label::add_of_model(page, lab, run));
    }
    page.paragraph(summary(&model));
    let figures: serde_json::Map<_, _> = serde_json::from_str(&model.summary).unwrap_or_default();
    let rows = figures
        .into_iter()
        .map(|(name, value)| vec![name.into(), Cell::Text(plain(&value))]);
    page.table(Table::new("summary", "", &["figure", "value"]).with_rows(rows));
    page.table(coefficients.without_empty_columns());
    let nodes = Legend::tree(lab, run)?;
    if !nodes.is_empty() {
        page.listing(outline(&nodes, super::is_regression(lab, run)?));
    }
    let is_logic = matches!(Spec::of(run)?, Spec::Resolve(resolve) if resolve.learner.is_none());
    page.table(spelt(&Legend::rules(lab, run)?, is_logic));
    Ok(page)
}

/// Rules in the notation of Jia's paper, and clauses in Prolog's.
fn spelt(rules: &[RuleRow], is_logic: bool) -> Table {
    let line = |rule: &RuleRow| {
        let RuleRow {
            conditions,
            decision,
            ..
        } = rule;
        let text = match is_logic {
            true => format!("{decision} :- {conditions}."),
            false => format!("{conditions}=>{decision}"),
        };
        row![
            rule.rule,
            text,
            rule.support,
            rule.confidence,
            rule.certain.then_some("yes")
        ]
    };
    let table = Table::new(
        "rules",
        "Rules",
        &["n", "rule", "support", "confidence", "certain"],
    );
    table
        .with_rows(rules.iter().map(line))
        .without_empty_columns()
}

fn plain(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        serde_json::Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name} {}", plain(value)))
            .collect::<Vec<_>>()
            .join(", "),
        serde_json::Value::Number(number) if number.is_f64() => {
            amount(number.as_f64().unwrap_or_default())
        }
        other => other.to_string(),
    }
}

/// A leaf's mean, without the digits that nobody reads.
pub fn rounded(mean: &str) -> String {
    mean.parse().map_or(mean.to_string(), amount)
}

fn outline(nodes: &[TreeNodeRow], is_regression: bool) -> String {
    let mut children: BTreeMap<usize, Vec<&TreeNodeRow>> = BTreeMap::new();
    for node in nodes {
        children
            .entry(node.parent.unwrap_or(0))
            .or_default()
            .push(node);
    }
    let mut text = String::new();
    let roots = children.get(&0).into_iter().flatten().rev();
    let mut stack: Vec<(&TreeNodeRow, String, String)> = roots
        .map(|&root| (root, String::new(), String::new()))
        .collect();
    while let Some((node, branch, below)) = stack.pop() {
        let (test, rows) = (node.test.as_deref().unwrap_or("all rows"), node.n);
        let Some(own) = children.remove(&node.node) else {
            text += &match is_regression {
                true => format!(
                    "{branch}{test} → {} ({rows} rows)\n",
                    rounded(&node.prediction)
                ),
                false => format!(
                    "{branch}{test} → {} ({rows} rows, {} wrong)\n",
                    node.prediction, node.errors
                ),
            };
            continue;
        };
        text += &format!("{branch}{test} ({rows} rows)\n");
        for (from_last, &child) in own.iter().rev().enumerate() {
            let (joint, line) = if from_last == 0 {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            stack.push((child, format!("{below}{joint}"), format!("{below}{line}")));
        }
    }
    text
}
