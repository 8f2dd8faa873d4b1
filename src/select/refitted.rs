//! Searches that need no learner: `discover`, and a user's own selector.
//!
//! Each is run anew in each fold, so no row helps to choose the features that score it.

use rayon::prelude::*;

use super::hybrid::union;
use super::journal::Trail;
use super::penalty::{for_sets, tuned_linear};
use super::scorer::in_column_order;
use super::{Choice, Journal, Plan, Problem, SizeScore};
use crate::discover::{Finding, discover, none_discovered};
use crate::error::{Error, Result};
use crate::learn::{LearnerSpec, python};
use crate::table::partition::Fold;
use crate::table::{Feature, Split};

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
    let offered = plan.offered();
    let choose = |rows: &[u32]| python::support(selector, problem.task(rows), &offered);
    journal.progress("fits of the selector", 0, None);
    let features = choose(problem.train)?;
    scored(
        problem,
        learner,
        journal,
        &features,
        &choose,
        "the selector keeps no feature",
    )
}

pub fn discoveries(
    problem: &Problem,
    learner: &LearnerSpec,
    plan: &Plan,
    journal: &dyn Journal,
) -> Result<Choice> {
    let offered = plan.offered();
    let discovered = |findings: &[Finding]| {
        let found = findings
            .iter()
            .filter(|finding| finding.is_discovered(plan.fdr));
        Vec::from_iter(found.flat_map(|finding| finding.features.iter().copied()))
    };
    let progress = |done, total| journal.progress("classes", done, Some(total));
    let is_part = problem.train.len() < problem.data.labelled_rows(Split::Train).len();
    let findings =
        discover(problem.data, problem.train, &offered, &progress).map_err(
            |fault| match fault {
                Error::Failed(cause) if is_part => Error::failed(format!(
                    "in a fold or sample of the training rows, {cause}; fewer folds may help"
                )),
                fault => fault,
            },
        )?;
    journal.record_findings(problem.data, &findings, plan.fdr);
    let choose = |rows: &[u32]| match discover(problem.data, rows, &offered, &|_, _| ()) {
        // A fold may have too few rows, groups or times for any test.
        Err(Error::Failed(_)) => Ok(Vec::new()),
        findings => Ok(discovered(&findings?)),
    };
    scored(
        problem,
        learner,
        journal,
        &discovered(&findings),
        &choose,
        &none_discovered(plan.fdr),
    )
}

/// The features that `choose` gave for all training rows, with the score of those that it gives in each fold.
fn scored(
    problem: &Problem,
    learner: &LearnerSpec,
    journal: &dyn Journal,
    chosen: &[Feature],
    choose: &(dyn Fn(&[u32]) -> Result<Vec<Feature>> + Sync),
    why_none: &str,
) -> Result<Choice> {
    let (features, built) = (union(problem.kept, chosen), learner.build());
    let in_fold = |at: usize| {
        let Fold { train, held_out } = &problem.folds[at];
        let set = in_column_order(&match train == problem.train {
            true => features.clone(),
            false => union(problem.kept, &choose(train)?),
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
        choice.remark = Some(format!("{}: {why_none}", super::FOUND_NOTHING));
    } else if let Some(linear) = tuned_linear(problem, learner)? {
        choice.learner = choice
            .learner
            .with("lambda", &for_sets(problem, &linear, &sets)?)?;
    }
    Ok(choice)
}
