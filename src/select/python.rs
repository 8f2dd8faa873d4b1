//! A user's own selector as a search. It is fitted anew in each fold, so no row helps to choose the features that score it.

use rayon::prelude::*;

use super::hybrid::union;
use super::journal::Trail;
use super::penalty::{for_sets, tuned_linear};
use super::scorer::in_column_order;
use super::{Choice, Journal, Plan, Problem, SizeScore};
use crate::error::{Error, Result};
use crate::learn::{LearnerSpec, python};
use crate::table::Feature;
use crate::table::partition::Fold;

pub fn python(
    problem: &Problem,
    learner: &LearnerSpec,
    plan: &Plan,
    journal: &dyn Journal,
) -> Result<Choice> {
    let selector = plan
        .selector
        .as_ref()
        .ok_or(Error::usage("this search needs a selector"))?;
    let (offered, built) = (plan.offered(), learner.build());
    let choose = |rows| -> Result<Vec<Feature>> {
        let supported = python::support(selector, problem.task(rows), &offered)?;
        Ok(union(problem.kept, &supported))
    };
    journal.progress("fits of the selector", 0, None);
    let features = choose(problem.train)?;

    let in_fold = |at: usize| {
        let Fold { train, held_out } = &problem.folds[at];
        let set = in_column_order(&match train == problem.train {
            true => features.clone(),
            false => choose(train)?,
        });
        let predictions = built.fit_and_predict(
            problem.task(train),
            &set,
            &problem.data.columns,
            held_out,
            false,
        )?;
        Ok((set, predictions))
    };
    let folds = (0..problem.folds.len()).into_par_iter().with_max_len(1);
    let (sets, predictions): (Vec<_>, Vec<_>) = folds.map(in_fold).collect::<Result<_>>()?;
    let score = SizeScore::of(problem, features.len(), predictions)?.score;
    Trail::start(problem, journal, &features, score);

    let mut choice = Choice::new(features, learner, score);
    if choice.features.is_empty() {
        choice.remark = Some(format!(
            "{}: the selector keeps no feature",
            super::FOUND_NOTHING
        ));
    } else if let Some(linear) = tuned_linear(problem, learner)? {
        choice.learner = choice
            .learner
            .with("lambda", &for_sets(problem, &linear, &sets)?)?;
    }
    Ok(choice)
}
