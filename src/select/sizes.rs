//! The rule by which the lasso and recursive elimination choose a number of features.

use super::{Problem, SizeScore};
use crate::error::Result;
use crate::learn::Predictions;
use crate::stats::Scored;

impl SizeScore {
    /// Takes each fold's predictions for its held-out rows.
    pub(super) fn of(
        problem: &Problem,
        features: usize,
        predictions: Vec<Predictions>,
    ) -> Result<Self> {
        let folds = problem.scored(predictions);
        Ok(Self {
            features,
            lambda: None,
            score: problem.merit(&Scored::pooled(&folds))?,
            standard_error: problem.standard_error(&folds),
        })
    }
}

/// The place of the first size that is within one standard error of the best. None may have more than `top` features.
pub fn simplest_good_one<'a>(
    simplest_first: impl Iterator<Item = (usize, &'a SizeScore)>,
    top: usize,
) -> usize {
    let mut sizes = Vec::from_iter(simplest_first);
    let top = top.max(sizes[0].1.features);
    sizes.retain(|(_, size)| size.features <= top);
    let best = sizes
        .iter()
        .rev()
        .max_by(|a, b| a.1.score.total_cmp(&b.1.score));
    let floor = best.map_or(0.0, |(_, best)| best.score - best.standard_error);
    let good = sizes.iter().find(|(_, size)| size.score >= floor);
    good.map_or(sizes[0].0, |&(place, _)| place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_is_that_of_the_best_size_within_the_limit() {
        let size = |(features, score, standard_error)| SizeScore {
            features,
            lambda: None,
            score,
            standard_error,
        };
        let sizes = [
            (1, 0.5, 0.3),
            (2, 0.7, 0.01),
            (3, 0.78, 0.1),
            (4, 0.8, 0.03),
        ]
        .map(size);
        let chosen = [9, 3, 1].map(|top| simplest_good_one(sizes.iter().enumerate(), top));
        assert_eq!(chosen, [2, 1, 0]);
    }
}
