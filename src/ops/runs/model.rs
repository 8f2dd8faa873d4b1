//! `model`: a stored model, readable: a tree as an outline, rules and coefficients as lists.

use std::collections::BTreeMap;

use clap::Args;

use crate::engine::{Lab, Spec};
use crate::error::{Error, Result};
use crate::ops::data::page::with_label_type;
use crate::ops::flags::RunName;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::heading::heading;
use crate::ops::pages::is_regression;
use crate::ops::pages::legend::Legend;
use crate::ops::pages::scores::model_summary;
use crate::ops::tables::training::classifier::Classifier;
use crate::ops::workspace::Workspace;
use crate::render::format::{Style, amount, rounded};
use crate::render::{Cell, Page, Table};
use crate::store::tables::{CoefficientRow, ModelRow, RuleRow, TreeNodeRow};
use crate::store::{Rows, RunRecord, row};
use crate::table::Role;

/// Print a run's tree, rules, coefficients or summary
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  model last")]
#[non_exhaustive]
pub struct ModelRequest {
    /// A fit, select or resolve run
    pub run: RunName,
}

requires!(ModelRequest { run: RunName });

/// What a model says of itself. The rows that its learner does not make are empty.
#[derive(Debug, Clone)]
pub struct StoredModel {
    /// Such as `tree`.
    pub learner: String,
    /// How many features it reads.
    pub features: usize,
    /// A linear model's.
    pub coefficients: Rows,
    /// A tree's.
    pub nodes: Rows,
    /// Those of LEM2, or the clauses of Yang's or Zhang's system.
    pub rules: Rows,
    row: ModelRow,
    run: RunRecord,
}

impl Operation for ModelRequest {
    type Answer = StoredModel;

    fn perform(&self, workspace: &Workspace) -> Result<StoredModel> {
        StoredModel::of(&workspace.lab, workspace.run(&self.run)?)
    }

    fn page(&self, model: StoredModel, context: &Context) -> Result<Page> {
        model.page(context.lab(), &context.style)
    }
}

impl StoredModel {
    pub(crate) fn of(lab: &Lab, run: RunRecord) -> Result<Self> {
        let Some(row) = lab.store.row::<ModelRow>(run.id)? else {
            let cause = match run.withheld {
                true => "its bundle was made without data",
                false => "give a fit, select or resolve run",
            };
            return Err(Error::failed(format!(
                "run {} ({}) has no model; {cause}",
                run.id, run.kind
            )));
        };
        Ok(Self {
            learner: row.learner.clone(),
            features: row.n_features,
            coefficients: Rows::from_iter(lab.store.rows::<CoefficientRow>(run.id)?),
            nodes: Rows::from_iter(lab.store.rows::<TreeNodeRow>(run.id)?),
            rules: Rows::from_iter(lab.store.rows::<RuleRow>(run.id)?),
            row,
            run,
        })
    }

    pub(crate) fn page(self, lab: &Lab, style: &Style) -> Result<Page> {
        let (model, run) = (&self.row, &self.run);
        let mut page = heading(lab, run, false)?
            .field("learner", &model.learner)
            .field("n_features", model.n_features)
            .field("size", model.size)
            .field("summary", &model.summary);
        let coefficients = Table::of("coefficients", "Coefficients", self.coefficients);
        let coefficients = coefficients.keeping(|_, at| at > 0);
        if style.is_for_programs() {
            page.table(coefficients);
            page.table(Table::of("nodes", "", self.nodes));
            page.table(Table::of("rules", "", self.rules).with_scores(&["confidence"]));
            return Ok(with_columns_and_label(page, lab, run));
        }
        page.paragraph(model_summary(model));
        let figures: serde_json::Map<_, _> =
            serde_json::from_str(&model.summary).unwrap_or_default();
        let rows = figures
            .into_iter()
            .map(|(name, value)| vec![name.into(), Cell::Text(plain(&value))]);
        page.table(Table::new("summary", "", &["figure", "value"]).with_rows(rows));
        page.table(coefficients.without_empty_columns());
        let nodes = Legend::tree(lab, run)?;
        if !nodes.is_empty() {
            page.listing(outline(&nodes, is_regression(lab, run)?));
        }
        let is_logic = Spec::of(run)?.learner().is_none();
        page.table(spelt(&Legend::rules(lab, run)?, is_logic));
        Ok(page)
    }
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
        let Some(branches) = children.remove(&node.node) else {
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
        for (from_last, &child) in branches.iter().rev().enumerate() {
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

/// For the model of a table: the columns that it reads, all the features that it was offered, and its label's type.
fn with_columns_and_label(page: Page, lab: &Lab, run: &RunRecord) -> Page {
    let (Some(source), Ok(classifier)) = (&run.data, Classifier::of(lab, run)) else {
        return page;
    };
    let trained = classifier.trained_on();
    let read = trained
        .columns
        .iter()
        .filter(|(_, role, _)| *role == Role::Feature);
    let offered = lab.headings(source).map(|headings| {
        let features = headings
            .iter()
            .filter(|heading| heading.role == Role::Feature);
        Vec::from_iter(features.map(|heading| heading.name.clone()))
    });
    let page = page
        .field(
            "columns",
            Vec::from_iter(read.map(|(name, ..)| name.clone())),
        )
        .field("dataset_features", offered.unwrap_or_default());
    with_label_type(
        page,
        trained.classes,
        lab.model_label_type(run, trained.classes),
    )
}
