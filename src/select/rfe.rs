//! Recursive feature elimination.
//!
//! Each fold eliminates for itself, so that it scores a size, and never a set that its own rows helped to choose.

use rayon::prelude::*;

use super::elimination::{by_shuffling, in_order_of, most_important};
use super::journal::Trail;
use super::scorer::in_column_order;
use super::sizes::simplest_good_one;
use super::{Choice, Journal, Plan, Problem, SizeScore};
use crate::error::Result;
use crate::learn::{Learner, LearnerSpec, Model, Narrowing, Task};
use crate::table::Feature;
use crate::table::partition::Fold;

/// A round drops one of every so many features, and at least one.
const DROPPED_ONE_IN: usize = 10;

/// The elimination on one set of training rows.
struct Eliminator<'a> {
    problem: &'a Problem<'a>,
    learner: &'a dyn Learner,
    task: Task<'a>,
    narrowing: Option<Box<dyn Narrowing + 'a>>,
    /// The most important first, once a round has been made.
    set: Vec<Feature>,
}

impl Eliminator<'_> {
    /// Fits the present set, and then keeps `size` of it.
    fn fit_and_keep(&mut self, size: usize) -> Result<Box<dyn Model>> {
        crate::interrupt::check()?;
        let set = in_column_order(&self.set);
        let model = match &mut self.narrowing {
            Some(narrowing) => narrowing.fit(&set)?,
            None => self.learner.fit(self.task, &set)?,
        };
        let named = match model.importances() {
            Some(named) => named,
            None => by_shuffling(self.problem, self.learner, self.task, &set)?,
        };
        self.set = most_important(
            self.problem,
            &set,
            &in_order_of(self.problem, &set, named),
            size,
        );
        Ok(model)
    }
}

pub fn rfe(
    problem: &Problem,
    spec: &LearnerSpec,
    plan: &Plan,
    journal: &dyn Journal,
) -> Result<Choice> {
    let (learner, offered) = (spec.build(), plan.offered());
    let smallest = problem.kept.len().max(1);
    let next = |&size: &usize| {
        (size > smallest).then(|| (size - (size / DROPPED_ONE_IN).max(1)).max(smallest))
    };
    let ladder = Vec::from_iter(std::iter::successors(Some(offered.len()), next));

    let of_folds = problem.folds.iter().map(|fold| problem.task(&fold.train));
    let tasks = Vec::from_iter([problem.task(problem.train)].into_iter().chain(of_folds));
    let mut narrowings = learner.narrowings(&tasks, &offered)?.into_iter().flatten();
    let mut folds = Vec::from_iter(tasks.into_iter().map(|task| Eliminator {
        problem,
        learner: learner.as_ref(),
        task,
        narrowing: narrowings.next(),
        set: offered.clone(),
    }));
    let mut whole = folds.remove(0);

    let mut sizes = Vec::new();
    for (round, size) in ladder.iter().enumerate() {
        journal.progress("sizes", round, Some(ladder.len()));
        let predict = |(eliminator, fold): (&mut Eliminator, &Fold)| {
            let model = eliminator.fit_and_keep(next(size).unwrap_or(*size))?;
            model.predict(&problem.data.columns, &fold.held_out)
        };
        let predictions = folds
            .par_iter_mut()
            .zip(&problem.folds)
            .with_max_len(1)
            .map(predict);
        sizes.push(SizeScore::of(
            problem,
            *size,
            predictions.collect::<Result<_>>()?,
        )?);
    }
    let chosen = simplest_good_one(sizes.iter().enumerate().rev(), plan.top);
    journal.record_sizes(&sizes, chosen);

    let mut trail = Trail::start(problem, journal, &offered, sizes[0].score);
    for size in &sizes[1..=chosen] {
        whole.fit_and_keep(size.features)?;
        trail.move_to(&whole.set, size.score, true);
    }
    Ok(Choice::new(whole.set, spec, sizes[chosen].score))
}
