//! Predictions beside the gold answers, which is all that a metric needs.

use super::bootstrap::Statistic;
use super::formula::Formula;
use super::{Basis, Metric, Probabilities, named_metrics, tally};
use crate::table::RowWeights;

#[derive(Debug, Clone)]
pub enum Scored {
    Classes(ScoredClasses),
    /// For each row, the gold and the predicted number.
    Numbers(Vec<(f64, f64)>, RowWeights),
}

#[derive(Debug, Clone, Default)]
pub struct ScoredClasses {
    pub classes: usize,
    pub positive: Option<usize>,
    pub gold: Vec<u32>,
    /// Empty where another tool gave only scores that are no probabilities.
    pub predicted: Vec<u32>,
    /// Of the positive class. Empty where there is none, or where another tool gave none.
    pub scores: Vec<f64>,
    pub probabilities: Probabilities,
    /// The fold of each row, where several models made the predictions. Otherwise empty.
    pub folds: Vec<u16>,
    pub weights: RowWeights,
}

/// The items at some positions, or none of none.
pub fn taken<T: Copy>(items: &[T], positions: &[u32]) -> Vec<T> {
    let item = |&at: &u32| items.get(at as usize).copied();
    positions.iter().filter_map(item).collect()
}

impl ScoredClasses {
    pub fn has_answers(&self) -> bool {
        self.predicted.len() == self.gold.len()
    }

    pub fn tally(&self) -> Vec<f64> {
        let pairs = self.gold.iter().zip(&self.predicted);
        tally(
            self.classes,
            pairs.map(|(&gold, &guess)| (gold, guess)),
            &self.weights,
        )
    }

    /// Each class that is set against the rest, with its score in each row.
    pub fn contests(&self) -> Vec<(u32, Vec<f64>)> {
        match self.positive {
            Some(_) if self.scores.is_empty() => Vec::new(),
            Some(class) => vec![(class as u32, self.scores.clone())],
            None if self.probabilities.is_empty() => Vec::new(),
            None => (0..self.classes as u32)
                .filter(|class| self.gold.contains(class))
                .map(|class| (class, self.probabilities.column(class as usize)))
                .collect(),
        }
    }

    /// Whether the positive class's score tells the probability of every class.
    pub(super) fn is_binary(&self) -> bool {
        self.classes <= 2 && self.positive.is_some()
    }

    pub fn has_probabilities(&self) -> bool {
        let is_share = |score: &f64| (0.0..=1.0).contains(score);
        match self.is_binary() {
            true => !self.scores.is_empty() && self.scores.iter().all(is_share),
            false => !self.probabilities.is_empty(),
        }
    }

    fn pooled(folds: &[&Self]) -> Self {
        let mut all = Self {
            classes: folds[0].classes,
            positive: folds[0].positive,
            probabilities: Probabilities::joined(folds.iter().map(|fold| &fold.probabilities)),
            ..Self::default()
        };
        for (number, fold) in (0..).zip(folds) {
            all.gold.extend(&fold.gold);
            all.predicted.extend(&fold.predicted);
            all.scores.extend(&fold.scores);
            all.weights.extend(&fold.weights);
            all.folds.resize(all.gold.len(), number);
        }
        all
    }
}

impl Scored {
    pub fn len(&self) -> usize {
        match self {
            Self::Classes(classes) => classes.gold.len(),
            Self::Numbers(pairs, _) => pairs.len(),
        }
    }

    pub fn weights(&self) -> &RowWeights {
        match self {
            Self::Classes(classes) => &classes.weights,
            Self::Numbers(_, weights) => weights,
        }
    }

    pub fn classes(&self) -> Option<&ScoredClasses> {
        match self {
            Self::Classes(classes) => Some(classes),
            Self::Numbers(..) => None,
        }
    }

    /// The rows of several folds of one table together.
    pub fn pooled(folds: &[Self]) -> Self {
        let (mut classes, mut numbers, mut weights) =
            (Vec::new(), Vec::new(), RowWeights::default());
        for fold in folds {
            match fold {
                Self::Classes(part) => classes.push(part),
                Self::Numbers(part, of_part) => {
                    numbers.extend(part);
                    weights.extend(of_part);
                }
            }
        }
        match classes.is_empty() {
            true => Self::Numbers(numbers, weights),
            false => Self::Classes(ScoredClasses::pooled(&classes)),
        }
    }

    pub fn take(&self, positions: &[u32]) -> Self {
        match self {
            Self::Numbers(pairs, weights) => {
                Self::Numbers(taken(pairs, positions), weights.take(positions))
            }
            Self::Classes(all) => Self::Classes(ScoredClasses {
                classes: all.classes,
                positive: all.positive,
                gold: taken(&all.gold, positions),
                predicted: taken(&all.predicted, positions),
                scores: taken(&all.scores, positions),
                probabilities: all
                    .probabilities
                    .take(positions.iter().map(|&at| at as usize)),
                folds: taken(&all.folds, positions),
                weights: all.weights.take(positions),
            }),
        }
    }

    /// `None` where the metric is undefined.
    pub fn value(&self, metric: Metric) -> Option<f64> {
        match (self, metric.basis()) {
            (Self::Classes(of_classes), Basis::Counts) if of_classes.has_answers() => {
                Some(metric.of(&of_classes.tally(), of_classes.positive))
            }
            _ => Formula::of(self, metric)?.value(self.len(), self.weights()),
        }
    }

    /// Every metric that is defined and, with a positive class, the four counts.
    pub fn metrics(&self) -> Vec<(&'static str, f64)> {
        let counted = |scored: &ScoredClasses| named_metrics(&scored.tally(), scored.positive);
        let mut metrics = self
            .classes()
            .filter(|scored| scored.has_answers())
            .map_or(Vec::new(), counted);
        for metric in Metric::ALL {
            if metrics.iter().all(|&(name, _)| name != metric.name()) {
                metrics.extend(self.value(metric).map(|value| (metric.name(), value)));
            }
        }
        metrics
    }

    /// The metric as a function of sums over `units`, each of which lists its rows' positions.
    pub fn statistic(&self, metric: Metric, units: &[Vec<u32>]) -> Option<Statistic> {
        let formula = Formula::of(self, metric)?;
        formula.value(self.len(), self.weights())?;
        Some(formula.over(units, self.weights()))
    }

    /// Says why [`Self::value`] gives nothing.
    pub fn why_undefined(&self, metric: Metric) -> String {
        let cause = match (self.classes(), metric.basis()) {
            (None, _) => "it is for classes, and the label is a number",
            (_, Basis::Numbers) => "it is for regression, and the label has classes",
            (_, Basis::Counts) => "the predictions have scores and no classes",
            (Some(of_classes), _) if of_classes.contests().is_empty() => {
                "the predictions have no probabilities"
            }
            (Some(of_classes), Basis::Order)
                if of_classes
                    .gold
                    .iter()
                    .any(|&class| class != of_classes.gold[0])
                    && !of_classes.folds.is_empty() =>
            {
                "too few folds have rows of two classes, and the scores of different models cannot be ranked together"
            }
            (_, Basis::Order) => "it needs gold rows of two classes",
            (Some(of_classes), _) if of_classes.is_binary() => "some scores are not from 0 to 1",
            _ => "the predictions have no probability for each class",
        };
        format!("there is no {}, since {cause}", metric.name())
    }
}
