//! The lasso as a search: each penalty of its path proposes the features that have a coefficient there.

use super::hybrid::union;
use super::journal::Trail;
use super::penalty::tuned_linear;
use super::sizes::simplest_good_one;
use super::{Choice, Journal, Plan, Problem, SizeScore};
use crate::error::Result;
use crate::learn::linear::LassoPath;
use crate::learn::{ClassWeight, LearnerSpec};

pub fn lasso(
    problem: &Problem,
    learner: &LearnerSpec,
    plan: &Plan,
    journal: &dyn Journal,
) -> Result<Choice> {
    let task = problem.task(problem.train);
    let mut path = LassoPath::new(
        task,
        &plan.offered(),
        &problem.folds,
        ClassWeight::of(learner),
    )?;
    let (mut sets, mut sizes) = (Vec::new(), Vec::new());
    while let Some((lambda, features)) = path.advance()? {
        let set = union(problem.kept, &features);
        sizes.push(SizeScore {
            lambda: Some(lambda),
            ..SizeScore::of(problem, set.len(), path.predictions())?
        });
        sets.push(set);
        journal.progress("penalties", sets.len(), None);
    }
    let chosen = simplest_good_one(sizes.iter().enumerate(), plan.top);
    journal.record_sizes(&sizes, chosen);

    let mut trail = Trail::start(problem, journal, &sets[0], sizes[0].score);
    let mut features = Vec::new();
    for (at, (set, size)) in sets.iter().zip(&sizes).enumerate() {
        trail.move_to(set, size.score, at <= chosen);
        if at == chosen {
            features.clone_from(&trail.set);
        }
    }
    let mut choice = Choice::new(features, learner, sizes[chosen].score);
    // A lasso keeps this penalty, and is then the very model that the folds scored.
    let is_lasso =
        tuned_linear(problem, learner)?.is_some_and(|linear| linear.number("alpha") == 1.0);
    if let Some(lambda) = sizes[chosen].lambda.filter(|_| is_lasso) {
        choice.learner = choice.learner.with("lambda", &lambda.to_string())?;
    }
    Ok(choice)
}
