//! The rows that the trials use: more folds for a small table, and a sample of a large one.

use crate::random::Random;
use crate::select::Problem;
use crate::table::partition::{self, Fold};

/// Beyond this many rows, more would seldom change which learner and features win.
const MOST_ROWS: usize = 20_000;
/// With fewer held-out rows than this in all, folds of the training rows are added.
const ENOUGH_IN_FOLDS: usize = 500;
const ENOUGH_IN_ONE_SPLIT: usize = 5000;
const ADDED_FOLDS: usize = 5;

/// `rows`, or a seeded sample of them.
pub fn affordable(problem: &Problem, rows: &[u32]) -> Vec<u32> {
    if rows.len() <= MOST_ROWS {
        return rows.to_vec();
    }
    let mut random = Random::new(problem.seed, "auto sample", 0);
    partition::sample(
        problem.data,
        rows,
        MOST_ROWS as f64 / rows.len() as f64,
        &mut random,
    )
}

/// The problem on `train`, which is all of its training rows or a sample.
pub fn steady<'a>(given: &Problem<'a>, train: &'a [u32]) -> Problem<'a> {
    let thinned = |fold: &Fold| Fold {
        train: affordable(given, &fold.train),
        held_out: affordable(given, &fold.held_out),
    };
    let mut folds = Vec::from_iter(given.folds.iter().map(thinned));
    let enough = if folds.len() == 1 {
        ENOUGH_IN_ONE_SPLIT
    } else {
        ENOUGH_IN_FOLDS
    };
    if folds.iter().map(|fold| fold.held_out.len()).sum::<usize>() < enough {
        let mut random = Random::new(given.seed, "auto folds", 0);
        folds.extend(
            partition::folds(given.data, train, ADDED_FOLDS, &mut random).unwrap_or_default(),
        );
    }
    Problem {
        train,
        folds,
        ..*given
    }
}
