//! The confusion matrix.

use super::{TALLY_WIDTH, tally_places};
use crate::table::RowWeights;

/// The weight of the rows, by gold and predicted class.
#[derive(Debug, Clone, PartialEq)]
pub struct Confusion {
    classes: usize,
    counts: Vec<f64>,
}

impl Confusion {
    pub fn of(classes: usize, gold: &[u32], predicted: &[u32], weights: &RowWeights) -> Self {
        let place = |(&gold, &guess): (&u32, &u32)| gold as usize * classes + guess as usize;
        let places = gold.iter().zip(predicted).map(place);
        // Integers are quicker to add to, and a search does this for every candidate.
        let counts = if weights.is_empty() {
            let mut counts = vec![0u64; classes * classes];
            places.for_each(|at| counts[at] += 1);
            counts.into_iter().map(|rows| rows as f64).collect()
        } else {
            let mut sums = vec![0.0; classes * classes];
            places
                .enumerate()
                .for_each(|(row, at)| sums[at] += weights.at(row));
            sums
        };
        Self { classes, counts }
    }

    #[cfg(test)]
    pub fn count(&self, gold: usize, predicted: usize) -> f64 {
        self.counts[gold * self.classes + predicted]
    }

    /// Adds these rows to a tally, which starts empty.
    pub fn add_to(&self, tally: &mut Vec<f64>) {
        tally.resize(TALLY_WIDTH * self.classes, 0.0);
        for (at, &rows) in self
            .counts
            .iter()
            .enumerate()
            .filter(|(_, rows)| **rows > 0.0)
        {
            tally_places(at / self.classes, at % self.classes)
                .for_each(|place| tally[place] += rows);
        }
    }
}
