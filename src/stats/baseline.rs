//! The constant model, which gives every row one answer, and whether predictions do better than chance.

use super::{Metric, Scored, ScoredClasses};
use crate::table::RowWeights;

/// One-sided, at the 5% level.
const STANDARD_ERRORS: f64 = 1.645;

impl ScoredClasses {
    fn counts(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.classes];
        for (row, &class) in self.gold.iter().enumerate() {
            counts[class as usize] += self.weights.at(row);
        }
        counts
    }
}

impl Scored {
    /// What the best constant answer for each metric scores on these rows, in closed form.
    ///
    /// That answer is the commonest class, with the classes' shares as probabilities; for the precision, recall and F
    /// of a positive class, that class; for its specificity and NPV, any other; and for numbers the mean or, for `mae`, the median.
    pub fn baselines(&self) -> Vec<(Metric, f64)> {
        let rows = self.weights().total(self.len());
        let of_classes = match self {
            Self::Classes(of_classes) => of_classes,
            Self::Numbers(pairs, weights) => {
                let gold = Vec::from_iter(pairs.iter().map(|&(gold, _)| gold));
                let (centre, median) = (weights.mean(&gold), median(&gold, weights));
                let squares = weights.sum(gold.iter().map(|gold| (gold - centre).powi(2)));
                let deviations = weights.sum(gold.iter().map(|gold| (gold - median).abs()));
                return vec![
                    (Metric::Rmse, (squares / rows).sqrt()),
                    (Metric::Mae, deviations / rows),
                    (Metric::R2, 0.0),
                ];
            }
        };
        let shares = Vec::from_iter(of_classes.counts().iter().map(|count| count / rows));
        let present = || shares.iter().copied().filter(|&share| share > 0.0);
        let (classes, largest) = (present().count() as f64, present().fold(0.0, f64::max));
        // A macro average has one class right, and scores 0 on the others.
        let (share, averaged) = of_classes
            .positive
            .map_or((largest, classes), |class| (shares[class], 1.0));
        let gini = 1.0 - present().map(|share| share * share).sum::<f64>();
        let (specificity, npv) = match of_classes.positive {
            Some(_) => (f64::from(share < 1.0), 1.0 - share),
            None => (
                (classes - 1.0) / classes,
                (classes - 2.0 + largest) / classes,
            ),
        };
        let mut baselines = vec![
            (Metric::Accuracy, largest),
            (Metric::Precision, share / averaged),
            (Metric::Recall, f64::from(share > 0.0) / averaged),
            (Metric::F1, 2.0 * share / (1.0 + share) / averaged),
            (Metric::BalancedAccuracy, 1.0 / classes),
            (Metric::Mcc, 0.0),
            (Metric::Specificity, specificity),
            (Metric::Npv, npv),
            (
                Metric::LogLoss,
                0.0 - present().map(|share| share * libm::log(share)).sum::<f64>(),
            ),
            (
                Metric::Brier,
                if of_classes.classes <= 2 {
                    gini / 2.0
                } else {
                    gini
                },
            ),
        ];
        if classes > 1.0 {
            baselines.push((Metric::Auc, 0.5));
            baselines.push((
                Metric::PrAuc,
                of_classes.positive.map_or(1.0 / classes, |_| share),
            ));
        }
        baselines
    }

    /// Whether the predictions go with the gold labels more than chance would make them.
    pub fn beats_chance(&self) -> bool {
        let rows = self.weights().effective_size(0..self.len());
        let of_classes = match self {
            Self::Classes(of_classes) => of_classes,
            Self::Numbers(pairs, weights) => {
                return correlation(pairs, weights) * rows.sqrt() > STANDARD_ERRORS;
            }
        };
        let by_answers = self.value(Metric::Mcc).unwrap_or(0.0) * rows.sqrt();
        // Mann and Whitney's variance of each class against the rest, and then that of their mean.
        let variance = |class: usize| {
            let [own, others] = [true, false].map(|side| {
                let is_on_side = |&row: &usize| (of_classes.gold[row] as usize == class) == side;
                self.weights()
                    .effective_size((0..self.len()).filter(is_on_side))
            });
            (own + others + 1.0) / (12.0 * own * others)
        };
        let counts = of_classes.counts();
        let present = Vec::from_iter((0..counts.len()).filter(|&class| counts[class] > 0.0));
        let variance = match of_classes.positive {
            Some(class) => variance(class),
            None => {
                present.iter().copied().map(variance).sum::<f64>()
                    / (present.len() * (present.len() - 1)) as f64
            }
        };
        let by_scores = self
            .value(Metric::Auc)
            .map(|auc| (auc - 0.5) / variance.sqrt());
        by_scores.unwrap_or(by_answers) > STANDARD_ERRORS
    }
}

/// The lowest of the values that has more than half of the weight at or below it.
fn median(values: &[f64], weights: &RowWeights) -> f64 {
    if weights.is_empty() {
        return *values
            .to_vec()
            .select_nth_unstable_by(values.len() / 2, f64::total_cmp)
            .1;
    }
    let mut rows = Vec::from_iter(values.iter().copied().zip(0..));
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut to_half = weights.total(values.len()) / 2.0;
    let middle = rows.into_iter().find(|&(_, row)| {
        to_half -= weights.at(row);
        to_half < 0.0
    });
    middle.map_or(f64::NAN, |(value, _)| value)
}

fn correlation(pairs: &[(f64, f64)], weights: &RowWeights) -> f64 {
    let (xs, ys): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let (x, y) = (weights.mean(&xs), weights.mean(&ys));
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        weights.sum(pairs.iter().map(|pair| term(pair.0 - x, pair.1 - y)))
    };
    sum(&|x, y| x * y) / sum(&|x, _| x * x).sqrt() / sum(&|_, y| y * y).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::stats::Probabilities;

    #[test]
    fn each_baseline_is_the_best_score_of_any_constant_answer() {
        for (classes, positive) in [(2, Some(1)), (3, None), (3, Some(2))] {
            let gold =
                Vec::from_iter((0..60u32).map(|row| (row % 10).saturating_sub(6).min(classes - 1)));
            let share = |class| gold.iter().filter(|&&gold| gold == class).count() as f64 / 60.0;
            let shares = Vec::from_iter((0..classes).map(share));
            let constant = |class: u32| {
                Scored::Classes(ScoredClasses {
                    classes: classes as usize,
                    positive,
                    gold: gold.clone(),
                    predicted: vec![class; 60],
                    scores: positive.map_or(Vec::new(), |class| vec![shares[class]; 60]),
                    probabilities: Probabilities {
                        width: classes as usize,
                        cells: shares.repeat(60),
                    },
                    ..ScoredClasses::default()
                })
            };
            for (metric, baseline) in constant(0).baselines() {
                let merits =
                    (0..classes).map(|class| metric.merit(constant(class).value(metric).unwrap()));
                let best = metric.merit(merits.fold(f64::MIN, f64::max));
                assert!(
                    (best - baseline).abs() < 1e-9,
                    "{metric:?}: {best}, {baseline}"
                );
            }
        }
        let numbers = Scored::Numbers(
            [1.0, 2.0, 9.0].map(|gold| (gold, 0.0)).to_vec(),
            RowWeights::default(),
        );
        let expected = [
            (Metric::Rmse, (38.0f64 / 3.0).sqrt()),
            (Metric::Mae, 8.0 / 3.0),
            (Metric::R2, 0.0),
        ];
        assert_eq!(numbers.baselines(), expected);
    }

    #[test]
    fn noise_beats_chance_once_in_twenty_times_and_a_signal_always() {
        let wins = |signal: f64| {
            let scored = |seed| {
                let mut random = Random::new(seed, "test", 0);
                let gold = Vec::from_iter((0..80).map(|row| u32::from(row % 4 == 0)));
                let scores = Vec::from_iter(
                    gold.iter()
                        .map(|&gold| random.unit() + signal * f64::from(gold)),
                );
                let predicted = vec![0; 80];
                Scored::Classes(ScoredClasses {
                    classes: 2,
                    positive: Some(1),
                    gold,
                    predicted,
                    scores,
                    ..Default::default()
                })
            };
            (0..400).filter(|&seed| scored(seed).beats_chance()).count()
        };
        assert!((10..=32).contains(&wins(0.0)), "{}", wins(0.0));
        assert_eq!(wins(0.6), 400);
    }
}
