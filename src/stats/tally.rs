//! Scores of predicted classes, from counts that add up over rows.

use std::cell::LazyCell;

use super::Metric;
use crate::table::RowWeights;

/// A tally holds, for each class in turn, its right, gold and predicted rows.
pub const TALLY_WIDTH: usize = 3;

/// The places in a tally that one row adds to.
pub fn tally_places(gold: usize, predicted: usize) -> impl Iterator<Item = usize> {
    let right = (gold == predicted).then_some(TALLY_WIDTH * gold);
    right
        .into_iter()
        .chain([TALLY_WIDTH * gold + 1, TALLY_WIDTH * predicted + 2])
}

impl Metric {
    /// A counted metric: that of the positive class or, with none, the mean over the classes that occur. 0/0 is 0.
    pub(crate) fn of(self, tally: &[f64], positive: Option<usize>) -> f64 {
        let classes = || ClassTally::all(tally).filter(|class| class.gold + class.predicted > 0.0);
        let sum = |term: fn(ClassTally) -> f64| classes().map(term).sum::<f64>();
        let all = LazyCell::new(|| ClassTally::total(tally));
        let of_class = |class: ClassTally| match self {
            Self::Specificity => ratio(class.rejected(*all), all.gold - class.gold),
            Self::Npv => ratio(class.rejected(*all), all.predicted - class.predicted),
            Self::Precision => ratio(class.right, class.predicted),
            Self::Recall | Self::BalancedAccuracy => ratio(class.right, class.gold),
            _ => ratio(2.0 * class.right, class.gold + class.predicted),
        };
        match (self, positive) {
            (Self::Accuracy, _) => ratio(sum(|class| class.right), sum(|class| class.gold)),
            (Self::BalancedAccuracy, _) => {
                let in_gold = || classes().filter(|class| class.gold > 0.0);
                ratio(in_gold().map(of_class).sum(), in_gold().count() as f64)
            }
            (Self::Mcc, _) => {
                let rows = sum(|class| class.gold);
                let by_chance = sum(|class| class.gold * class.predicted);
                let gold_spread = rows * rows - sum(|class| class.gold * class.gold);
                let own_spread =
                    all.predicted * all.predicted - sum(|class| class.predicted * class.predicted);
                let covariance = rows * sum(|class| class.right) - by_chance;
                ratio(covariance, (gold_spread * own_spread).sqrt())
            }
            (_, Some(class)) => of_class(ClassTally::of(tally, class)),
            (_, None) => ratio(classes().map(of_class).sum(), classes().count() as f64),
        }
    }
}

/// One class's part of a tally.
#[derive(Clone, Copy)]
struct ClassTally {
    right: f64,
    gold: f64,
    predicted: f64,
}

impl ClassTally {
    fn of(tally: &[f64], class: usize) -> Self {
        let [right, gold, predicted] = tally.as_chunks::<TALLY_WIDTH>().0[class];
        Self {
            right,
            gold,
            predicted,
        }
    }

    fn all(tally: &[f64]) -> impl Iterator<Item = Self> {
        (0..tally.len() / TALLY_WIDTH).map(|class| Self::of(tally, class))
    }

    fn total(tally: &[f64]) -> Self {
        let sum = |term: fn(Self) -> f64| Self::all(tally).map(term).sum();
        Self {
            right: sum(|class| class.right),
            gold: sum(|class| class.gold),
            predicted: sum(|class| class.predicted),
        }
    }

    /// The true negatives. Sums of weights are rounded, so of two equal forms it takes the one that may be exactly 0.
    fn rejected(self, all: Self) -> f64 {
        let by_gold = (all.gold - self.gold) - (self.predicted - self.right);
        let by_predicted = (all.predicted - self.predicted) - (self.gold - self.right);
        by_gold.min(by_predicted).max(0.0)
    }
}

/// 0 where there is no whole.
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// Accuracy, precision, recall, F and, with a positive class, `tp`, `fp`, `fn`, `tn`, specificity and NPV.
pub fn named_metrics(tally: &[f64], positive: Option<usize>) -> Vec<(&'static str, f64)> {
    let named = |metric: Metric| (metric.name(), metric.of(tally, positive));
    let mut metrics = [
        Metric::Accuracy,
        Metric::Precision,
        Metric::Recall,
        Metric::F1,
    ]
    .map(named)
    .to_vec();
    if let Some(class) = positive {
        let class = ClassTally::of(tally, class);
        metrics.extend([
            ("tp", class.right),
            ("fp", class.predicted - class.right),
            ("fn", class.gold - class.right),
            ("tn", class.rejected(ClassTally::total(tally))),
        ]);
        metrics.extend([Metric::Specificity, Metric::Npv].map(named));
    }
    metrics
}

/// The tally of rows with these gold and predicted classes.
pub fn tally(
    classes: usize,
    pairs: impl Iterator<Item = (u32, u32)>,
    weights: &RowWeights,
) -> Vec<f64> {
    let mut tally = vec![0.0; TALLY_WIDTH * classes];
    pairs.enumerate().for_each(|(row, (gold, predicted))| {
        tally_places(gold as usize, predicted as usize).for_each(|at| tally[at] += weights.at(row))
    });
    tally
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn binary_scores_follow_their_definitions() {
        let rows = [
            [(1, 1)].repeat(6),
            [(0, 1)].repeat(2),
            [(1, 0)].repeat(4),
            [(0, 0)].repeat(8),
        ]
        .concat();
        let values: Vec<f64> =
            named_metrics(&tally(2, rows.into_iter(), &RowWeights::default()), Some(1))
                .iter()
                .map(|m| m.1)
                .collect();
        assert_eq!(
            values,
            [
                0.7,
                0.75,
                0.6,
                12.0 / 18.0,
                6.0,
                2.0,
                4.0,
                8.0,
                0.8,
                8.0 / 12.0
            ]
        );
    }

    #[test]
    fn macro_f_leaves_out_classes_that_never_occur() {
        let counts = tally(
            4,
            [(0, 0), (1, 1), (2, 1)].into_iter(),
            &RowWeights::default(),
        );
        assert_eq!(Metric::F1.of(&counts, None), (1.0 + 2.0 / 3.0) / 3.0);
        assert_eq!(Metric::F1.of(&counts, Some(3)), 0.0);
    }
}
