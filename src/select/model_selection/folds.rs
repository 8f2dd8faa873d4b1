//! The rows that the trials use: more folds for a small table, and a sample of a large one.

use super::ModelSelectionSettings;
use crate::random::Random;
use crate::select::Problem;
use crate::table::partition::{self, Fold};

/// `rows`, or a seeded sample of them.
pub fn affordable(problem: &Problem, settings: &ModelSelectionSettings, rows: &[u32]) -> Vec<u32> {
    if rows.len() <= settings.max_rows {
        return rows.to_vec();
    }
    let mut random = Random::new(problem.seed, "auto sample", 0);
    partition::sample(
        problem.data,
        rows,
        settings.max_rows as f64 / rows.len() as f64,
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
    if folds.iter().map(|fold| fold.held_out.len()).sum::<usize>() < enough {
        folds.extend(given.added_folds(train, settings.added_folds));
    }
    Problem {
        train,
        folds,
        ..*given
    }
}
