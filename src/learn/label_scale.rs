//! Moves a numeric label to mean 0 and deviation 1, where single-precision floats lose nothing that matters.

use serde::{Deserialize, Serialize};

use super::saving::is_moderate;
use crate::table::RowWeights;

/// This is also its frozen form.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LabelScale {
    pub mean: f64,
    /// The deviation with divisor n, or 1 for a constant label.
    pub unit: f64,
}

impl LabelScale {
    pub fn weighted(labels: &[f64], weights: &RowWeights) -> Self {
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            weights.sum(labels.iter().map(|&label| term(label))) / weights.total(labels.len())
        };
        // Measured from one of the labels, the mean of equal ones is exact.
        let mean = labels[0] + mean_of(&|label| label - labels[0]);
        let deviation = mean_of(&|label| (label - mean) * (label - mean)).sqrt();
        let unit = if deviation > 0.0 { deviation } else { 1.0 };
        Self { mean, unit }
    }

    pub fn standardised(self, label: f64) -> f64 {
        (label - self.mean) / self.unit
    }

    pub fn restored(self, standardised: f64) -> f64 {
        self.mean + self.unit * standardised
    }

    pub fn is_sound(self) -> bool {
        is_moderate(self.mean) && is_moderate(self.unit)
    }
}
