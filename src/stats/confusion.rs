//! The confusion matrix.

use super::{TALLY_WIDTH, tally_places};

/// Counts of rows by gold and predicted class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Confusion {
    classes: usize,
    counts: Vec<u64>,
}

impl Confusion {
    pub fn new(classes: usize) -> Self {
        Self {
            classes,
            counts: vec![0; classes * classes],
        }
    }

    pub fn of(classes: usize, gold: &[u32], predicted: &[u32]) -> Self {
        let mut confusion = Self::new(classes);
        gold.iter()
            .zip(predicted)
            .for_each(|(&gold, &predicted)| confusion.add(gold as usize, predicted as usize, 1));
        confusion
    }

    #[inline]
    pub fn add(&mut self, gold: usize, predicted: usize, rows: u64) {
        self.counts[gold * self.classes + predicted] += rows;
    }

    #[cfg(test)]
    pub fn count(&self, gold: usize, predicted: usize) -> u64 {
        self.counts[gold * self.classes + predicted]
    }

    /// Adds these rows to a tally, which starts empty.
    pub fn add_to(&self, tally: &mut Vec<f64>) {
        tally.resize(TALLY_WIDTH * self.classes, 0.0);
        for (at, &rows) in self
            .counts
            .iter()
            .enumerate()
            .filter(|(_, rows)| **rows > 0)
        {
            tally_places(at / self.classes, at % self.classes)
                .for_each(|place| tally[place] += rows as f64);
        }
    }
}
