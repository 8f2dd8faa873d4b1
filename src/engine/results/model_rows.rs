//! Stores what a model says of itself.

use crate::engine::run::Run;
use crate::learn::{Coefficient, Description, LearnerSpec, PathPoint};
use crate::store::tables::{
    CoefficientPathRow, CoefficientRow, ModelRow, RuleRow, TreeNodeRow, TunedRow,
};

pub fn emit_tuned(run: &Run, name: &str, value: String) {
    let name = name.to_string();
    run.emit(TunedRow { name, value });
}

/// Stores how the learner that a run chose differs from the one that it was given.
pub fn emit_chosen_learner(run: &Run, given: &LearnerSpec, chosen: &LearnerSpec) {
    if given.name() != chosen.name() {
        emit_tuned(run, "learner", chosen.name().to_string());
        return chosen
            .changes()
            .for_each(|(flag, value)| emit_tuned(run, flag, value));
    }
    for flag in chosen.kind().settings.iter().map(|setting| setting.name) {
        if chosen.text(flag) != given.text(flag) {
            emit_tuned(run, flag, chosen.text(flag));
        }
    }
}

pub fn emit_model(run: &Run, learner: &str, n_features: usize, description: Description) {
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
    for (
        position,
        Coefficient {
            class,
            feature,
            value,
        },
    ) in (1..).zip(description.coefficients)
    {
        run.emit(CoefficientRow {
            position,
            class,
            feature,
            value,
        });
    }
    for (
        position,
        PathPoint {
            lambda,
            coefficient,
        },
    ) in (1..).zip(description.path)
    {
        let Coefficient {
            class,
            feature,
            value,
        } = coefficient;
        run.emit(CoefficientPathRow {
            position,
            class,
            feature,
            lambda,
            value,
        });
    }
    for (name, value) in description.tuned {
        emit_tuned(run, name, value);
    }
    for remark in description.remarks {
        run.remark(remark);
    }
}
