//! The penalty of a linear model on chosen features, which must not be tuned on the rows that chose them.

use rayon::prelude::*;

use super::elimination::{in_order_of, most_important};
use super::scorer::in_column_order;
use super::{Choice, Problem};
use crate::error::Result;
use crate::learn::blend::{Member, members_of};
use crate::learn::{LearnerSpec, linear};
use crate::table::Feature;
use crate::table::partition::Fold;

/// The linear model that would tune its own penalty, if the learner is one or blends one.
pub fn tuned_linear(problem: &Problem, learner: &LearnerSpec) -> Result<Option<LearnerSpec>> {
    let linear = match members_of(learner).contains(&Member::Linear) {
        true => Member::Linear.spec(learner, problem.task(problem.train), 0)?,
        false => learner.clone(),
    };
    Ok((linear.name() == linear::KIND.name && linear.text("lambda") == "tune").then_some(linear))
}

/// The penalty for features that each fold chose for itself, to three digits.
pub fn for_sets(problem: &Problem, linear: &LearnerSpec, sets: &[Vec<Feature>]) -> Result<String> {
    let sets = Vec::from_iter(sets.iter().map(|set| in_column_order(set)));
    let task = problem.task(problem.train);
    let lambda = linear::nested_lambda(linear, task, &problem.folds, &sets)?;
    Ok(format!("{lambda:.2e}"))
}

/// Fixes the penalty of a choice. Each fold stands in for the search, with as many features as its own model ranks highest.
pub fn fix(problem: &Problem, offered: &[Feature], mut choice: Choice) -> Result<Choice> {
    let size = choice.features.len();
    let is_a_selection =
        problem.judge.is_none() && problem.kept.len() < size && size < offered.len();
    let Some(linear) = tuned_linear(problem, &choice.learner)?.filter(|_| is_a_selection) else {
        return Ok(choice);
    };
    let choose = |fold: &Fold| {
        let model = linear.build().fit(problem.task(&fold.train), offered)?;
        let importances = in_order_of(problem, offered, model.importances().unwrap_or_default());
        Ok(most_important(problem, offered, &importances, size))
    };
    let folds = problem.folds.par_iter().with_max_len(1);
    let sets: Vec<Vec<Feature>> = folds.map(choose).collect::<Result<_>>()?;
    choice.learner = choice
        .learner
        .with("lambda", &for_sets(problem, &linear, &sets)?)?;
    Ok(choice)
}
