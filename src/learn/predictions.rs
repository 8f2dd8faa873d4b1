//! What a model says of some rows.

use crate::stats::{Probabilities, Scored, ScoredClasses, taken};
use crate::table::{Dataset, RowWeights};

/// It has either `numbers`, or `classes` with their `scores`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Predictions {
    /// Indexes into the classes of the training dataset.
    pub classes: Vec<u32>,
    /// From 0 to 1: the belief in the positive class or, where there is none, in the predicted class.
    pub scores: Vec<f64>,
    pub probabilities: Probabilities,
    pub numbers: Vec<f64>,
    /// For the user, such as how many rows had unseen values.
    pub remarks: Vec<String>,
}

impl Predictions {
    pub fn of_numbers(numbers: Vec<f64>) -> Self {
        Self {
            numbers,
            ..Self::default()
        }
    }

    /// Each row gets its likeliest class, and of equals the first.
    pub fn of_probabilities(probabilities: Probabilities, positive: Option<u32>) -> Self {
        let decide = |row: &[f64]| {
            let last_first = (0..row.len()).rev();
            let top = last_first
                .max_by(|&a, &b| row[a].total_cmp(&row[b]))
                .unwrap_or(0);
            let believed = positive.map_or(top, |class| class as usize);
            (top as u32, row.get(believed).copied().unwrap_or(0.0))
        };
        let (classes, scores) = probabilities.rows().map(decide).unzip();
        Self {
            classes,
            scores,
            probabilities,
            ..Self::default()
        }
    }

    /// Those at some positions.
    pub fn take(&self, positions: &[u32]) -> Self {
        Self {
            classes: taken(&self.classes, positions),
            scores: taken(&self.scores, positions),
            probabilities: self
                .probabilities
                .take(positions.iter().map(|&at| at as usize)),
            numbers: taken(&self.numbers, positions),
            remarks: Vec::new(),
        }
    }

    /// Those of several parts in turn.
    pub fn joined(parts: &[Self]) -> Self {
        Self {
            classes: parts
                .iter()
                .flat_map(|part| &part.classes)
                .copied()
                .collect(),
            scores: parts
                .iter()
                .flat_map(|part| &part.scores)
                .copied()
                .collect(),
            probabilities: Probabilities::joined(parts.iter().map(|part| &part.probabilities)),
            numbers: parts
                .iter()
                .flat_map(|part| &part.numbers)
                .copied()
                .collect(),
            remarks: Vec::new(),
        }
    }

    /// Sets them beside the labels of `rows`, which are rows of the training dataset.
    pub fn scored(self, data: &Dataset, rows: &[u32]) -> Scored {
        let weights = RowWeights::of(data, rows);
        if data.is_regression() {
            return Scored::Numbers(
                data.numbers_of(rows)
                    .into_iter()
                    .zip(self.numbers)
                    .collect(),
                weights,
            );
        }
        let positive = data.positive_class();
        Scored::Classes(ScoredClasses {
            classes: data.classes().len(),
            positive,
            gold: data.classes_of(rows),
            predicted: self.classes,
            scores: positive.map_or(Vec::new(), |_| self.scores),
            probabilities: self.probabilities,
            folds: Vec::new(),
            weights,
        })
    }
}
