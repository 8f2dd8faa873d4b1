//! Stores what a model says of itself.

use super::Run;
use crate::learn::Description;
use crate::store::tables::{ModelRow, RuleRow, TreeNodeRow};

pub(super) fn emit_model(run: &Run, learner: &str, n_features: usize, description: Description) {
    run.emit(ModelRow {
        learner: learner.to_string(),
        n_features,
        size: description.size,
        summary: description.summary.to_string(),
    });
    for node in description.nodes {
        run.emit(TreeNodeRow {
            node: node.node,
            parent: node.parent,
            feature: node.feature,
            test: node.test,
            n: node.rows,
            prediction: node.prediction,
            errors: node.errors,
        });
    }
    for (number, rule) in (1..).zip(description.rules) {
        run.emit(RuleRow {
            rule: number,
            conditions: rule.conditions,
            decision: rule.decision,
            support: rule.support,
            confidence: rule.confidence,
            certain: rule.certain,
        });
    }
    for remark in description.remarks {
        run.remark(remark);
    }
}
