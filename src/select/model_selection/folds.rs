//! The rows that the trials use: more folds for a small table, and fewer folds or a sample of a large one.

use super::settings::{Budget, ModelSelectionSettings};
use crate::random::Random;
use crate::select::Problem;
use crate::table::Role;
use crate::table::partition::{self, Fold};

/// Boosting and linear models do their work once for each.
fn scores_of_a_row(problem: &Problem) -> usize {
    match problem.data.classes().len() {
        0..=2 => 1,
        classes => classes,
    }
}

/// `rows`, or a seeded sample of them.
pub fn affordable(problem: &Problem, settings: &ModelSelectionSettings, rows: &[u32]) -> Vec<u32> {
    let within = |budget: Budget| {
        let fewest = (budget.least_share * problem.train.len() as f64).ceil() as usize;
        fewest.max(budget.most / scores_of_a_row(problem))
    };
    let most = settings
        .budget
        .map_or(usize::MAX, within)
        .min(settings.max_rows);
    if rows.len() <= most {
        return rows.to_vec();
    }
    let mut random = Random::new(problem.seed, "auto sample", 0);
    partition::sample(
        problem.data,
        rows,
        most as f64 / rows.len() as f64,
        &mut random,
    )
}

/// The problem on `train`, which is all of its training rows or a sample.
pub fn steady<'a>(
    given: &Problem<'a>,
    settings: &ModelSelectionSettings,
    train: &'a [u32],
) -> Problem<'a> {
    let thinned = |fold: &Fold| Fold {
        train: affordable(given, settings, &fold.train),
        held_out: affordable(given, settings, &fold.held_out),
    };
    let mut folds = Vec::from_iter(given.folds.iter().map(thinned));
    let enough = if folds.len() == 1 {
        settings.min_rows_in_split
    } else {
        settings.min_rows_in_folds
    };
    let is_timed = given.data.with_role(Role::Time).is_some();
    // Other folds in time would be nearly the same ones.
    let may_add = !is_timed || folds.len() == 1;
    let mut added = Vec::new();
    if may_add && folds.iter().map(|fold| fold.held_out.len()).sum::<usize>() < enough {
        added = given.added_folds(train, settings.added_folds);
    }
    if is_timed {
        // The latest are the most like the final model, so a budget spares those.
        folds.reverse();
        added.reverse();
    }
    folds.extend(added);
    folds.truncate(within_budget(given, settings, &folds));
    Problem {
        train,
        folds,
        ..*given
    }
}

/// How many of the first folds are worth their time.
///
/// Trials differ mostly on the rows outside the largest class, so where those are rare, more folds are needed.
fn within_budget(problem: &Problem, settings: &ModelSelectionSettings, folds: &[Fold]) -> usize {
    let (data, Some(budget)) = (problem.data, settings.budget) else {
        return folds.len();
    };
    let informative = |rows: &[u32]| match data.is_regression() {
        true => rows.len(),
        false => rows.len() - data.label().counts(rows).into_iter().max().unwrap_or(0) as usize,
    };
    let (mut cost, mut held_out) = (0, 0);
    let is_worthwhile = |fold: &&Fold| {
        cost += fold.train.len() * scores_of_a_row(problem);
        let limit = match held_out {
            0 => usize::MAX,
            _ if held_out < settings.min_rows_in_folds => budget.most,
            _ => budget.usual,
        };
        held_out += informative(&fold.held_out);
        cost <= limit
    };
    folds.iter().take_while(is_worthwhile).count()
}
