//! A stored model, readable: a tree as an outline, rules as a list.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::experiment::Lab;
use crate::report::format::Style;
use crate::report::{Cell, Page, Table};
use crate::store::tables::{MODELS, RULES, TREE_NODES};
use crate::store::{Record, Rows, RunRecord, row};

pub(super) fn summary(model: Record) -> String {
    let unit = match model.text("learner") {
        "knn" => "rows",
        "tree" | "c45" | "boost" => "leaves",
        _ => "rules",
    };
    format!(
        "Model: {} on {} features; {unit}: {}.",
        model.text("learner"),
        model.integer("n_features"),
        model.integer("size")
    )
}

pub fn model(lab: &Lab, run: &RunRecord, style: &Style) -> Result<Page> {
    let models = lab.store.rows(run.id, MODELS)?;
    let cause = if run.withheld {
        "its bundle was made without data"
    } else {
        "give a fit, select or resolve run"
    };
    let model = models.first().ok_or_else(|| {
        Error::failed(format!(
            "run {} ({}) has no model; {cause}",
            run.id, run.kind
        ))
    })?;
    let mut page = super::heading(lab, run)?;
    for name in ["learner", "n_features", "size", "summary"] {
        page.fields.push((name.to_string(), model.get(name).into()));
    }
    if !style.is_for_programs() {
        let figures: serde_json::Map<_, _> =
            serde_json::from_str(model.text("summary")).unwrap_or_default();
        let rows = figures
            .into_iter()
            .map(|(name, value)| vec![name.into(), Cell::Text(plain(&value))]);
        models
            .records()
            .for_each(|model| page.paragraph(summary(model)));
        page.table(Table::new("summary", "", &["figure", "value"]).with_rows(rows));
    }
    let nodes = lab.store.rows(run.id, TREE_NODES)?;
    if style.is_for_programs() {
        page.table(Table::of("nodes", "", nodes));
    } else if !nodes.is_empty() {
        page.listing(outline(&nodes));
    }
    let rules = lab.store.rows(run.id, RULES)?;
    let is_logic = ["ilp", "mln"].contains(&model.text("learner"));
    page.table(
        if style.is_for_programs() {
            Table::of("rules", "", rules)
        } else {
            spelt(&rules, is_logic)
        }
        .with_scores(&["confidence"]),
    );
    Ok(page)
}

/// Rules in the notation of Jia's paper, and clauses in Prolog's.
fn spelt(rules: &Rows, is_logic: bool) -> Table {
    let rows = rules.records().map(|rule| {
        let (conditions, decision) = (rule.text("conditions"), rule.text("decision"));
        let text = if is_logic {
            format!("{decision} :- {conditions}.")
        } else {
            format!("{conditions}=>{decision}")
        };
        let certain = (rule.integer("certain") == 1).then_some("yes");
        row![
            rule.get("rule"),
            text,
            rule.get("support"),
            rule.get("confidence"),
            certain
        ]
    });
    Table::new(
        "rules",
        "Rules",
        &["n", "rule", "support", "confidence", "certain"],
    )
    .with_rows(rows)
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
            format!("{:.4}", number.as_f64().unwrap_or_default())
        }
        other => other.to_string(),
    }
}

fn outline(nodes: &Rows) -> String {
    let mut children: BTreeMap<i64, Vec<Record>> = BTreeMap::new();
    nodes.records().for_each(|node| {
        children
            .entry(node.integer("parent"))
            .or_default()
            .push(node)
    });
    let mut text = String::new();
    let roots = children.get(&0).into_iter().flatten().rev();
    let mut stack: Vec<(Record, String, String)> = roots
        .map(|&root| (root, String::new(), String::new()))
        .collect();
    while let Some((node, branch, below)) = stack.pop() {
        let (test, rows) = (
            node.get("test").text().unwrap_or("all rows"),
            node.integer("n"),
        );
        let Some(own) = children.remove(&node.integer("node")) else {
            text += &format!(
                "{branch}{test} → {} ({rows} rows, {} wrong)\n",
                node.text("prediction"),
                node.integer("errors")
            );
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
