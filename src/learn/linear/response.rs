//! The label's side of the loss: squared error for a number, and a softmax for classes.
//!
//! Each row has one linear score for each output. Of two classes only the second has an output, and the first scores 0.

use serde::{Deserialize, Serialize};

use crate::learn::exponential::exponentiate;
use crate::learn::label_scale::LabelScale;
use crate::learn::{Predictions, Task};
use crate::simd::{Simd, widely};
use crate::stats::Probabilities;
use crate::table::RowWeights;

/// The least curvature of a row, which bounds the step that one confidently wrong row can ask for.
const LEAST_CURVATURE: f32 = 1e-6;
/// Scores may rise by this much above their row's highest before the exponentials must be taken afresh.
pub const HEADROOM: f32 = 16.0;
/// The place among the classes of a held-out row whose class the training rows lack.
const UNKNOWN: u32 = u32::MAX;

/// What the scores of a row stand for. This is also its frozen form.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Family {
    Number(LabelScale),
    /// The training classes. Of two, the positive one comes last.
    Classes {
        present: Vec<u32>,
        positive: Option<u32>,
    },
}

impl Family {
    pub fn outputs(&self) -> usize {
        match self {
            Self::Classes { present, .. } if present.len() <= 2 => present.len() - 1,
            Self::Classes { present, .. } => present.len(),
            Self::Number(_) => 1,
        }
    }

    /// What one unit of a score is on the data's own scale.
    pub fn unit(&self) -> f64 {
        match self {
            Self::Number(scale) => scale.unit,
            Self::Classes { .. } => 1.0,
        }
    }

    /// The class of an output, where there are more than two.
    pub fn class_of(&self, output: usize) -> Option<u32> {
        match self {
            Self::Classes { present, .. } if present.len() > 2 => Some(present[output]),
            _ => None,
        }
    }

    pub fn classes_needed(&self) -> usize {
        match self {
            Self::Number(_) => 0,
            Self::Classes { present, .. } => {
                present.iter().max().map_or(0, |&class| class as usize + 1)
            }
        }
    }

    /// `score` gives that of an output in one of so many rows.
    pub fn predictions(&self, rows: usize, score: impl Fn(usize, usize) -> f64) -> Predictions {
        let (present, positive) = match self {
            Self::Number(scale) => {
                return Predictions::of_numbers(
                    (0..rows).map(|row| scale.restored(score(0, row))).collect(),
                );
            }
            Self::Classes { present, positive } => (present, *positive),
        };
        let width = self.classes_needed();
        let (mut cells, mut shares) = (vec![0.0; rows * width], vec![0.0; present.len()]);
        for (row, cells) in cells.chunks_mut(width).enumerate() {
            self.softmax(|output| score(output, row), &mut shares);
            for (&class, &share) in present.iter().zip(&shares) {
                cells[class as usize] = share;
            }
        }
        Predictions::of_probabilities(Probabilities { width, cells }, positive)
    }

    /// Fills in the probability of each training class.
    fn softmax(&self, score: impl Fn(usize) -> f64, shares: &mut [f64]) {
        let unscored = shares.len() - self.outputs();
        for (at, share) in shares.iter_mut().enumerate() {
            *share = at.checked_sub(unscored).map_or(0.0, &score);
        }
        let top = shares.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        shares
            .iter_mut()
            .for_each(|share| *share = libm::exp(*share - top));
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
    }
}

pub struct Response {
    pub family: Family,
    /// By place, for a number: the standardised label.
    pub numbers: Vec<f32>,
    /// By place, for classes: the position of the row's class among the training classes.
    pub classes: Vec<u32>,
}

impl Response {
    pub fn new(task: Task, rows: &[u32], places: usize) -> Self {
        let (data, mut numbers, mut classes) = (task.data, Vec::new(), Vec::new());
        let family = if data.is_regression() {
            let scale = LabelScale::weighted(
                &data.numbers_of(task.train),
                &RowWeights::of(data, task.train),
            );
            numbers.extend(
                data.numbers_of(rows)
                    .into_iter()
                    .map(|label| scale.standardised(label) as f32),
            );
            numbers.resize(places, 0.0);
            Family::Number(scale)
        } else {
            let (mut present, positive) = (
                task.classes(),
                data.positive_class().map(|class| class as u32),
            );
            if present.len() == 2 {
                present.sort_by_key(|&class| Some(class) == positive);
            }
            let mut positions = vec![UNKNOWN; data.classes().len()];
            (0..)
                .zip(&present)
                .for_each(|(at, &class)| positions[class as usize] = at);
            classes.extend(
                data.classes_of(rows)
                    .into_iter()
                    .map(|class| positions[class as usize]),
            );
            classes.resize(places, UNKNOWN);
            Family::Classes { present, positive }
        };
        Self {
            family,
            numbers,
            classes,
        }
    }

    /// The weighted mean of half the squared error, or of the surprise at the row's class.
    pub fn loss(
        &self,
        rows: impl Iterator<Item = (usize, f64)>,
        score: impl Fn(usize, usize) -> f32,
    ) -> f64 {
        let (mut sum, mut mass, mut shares) = (0.0, 0.0, Vec::new());
        for (place, weight) in rows {
            let loss = match &self.family {
                Family::Number(_) => {
                    let error = f64::from(score(0, place) - self.numbers[place]);
                    error * error / 2.0
                }
                _ if self.classes[place] == UNKNOWN => continue,
                Family::Classes { present, .. } => {
                    shares.resize(present.len(), 0.0);
                    self.family
                        .softmax(|output| score(output, place).into(), &mut shares);
                    -libm::log(shares[self.classes[place] as usize].max(f64::EPSILON))
                }
            };
            sum += weight * loss;
            mass += weight;
        }
        sum / f64::max(mass, f64::MIN_POSITIVE)
    }
}

/// The loss near the present scores of one output, as a parabola for each row.
pub struct Parabolas {
    pub curvatures: Vec<f32>,
    /// The weighted negative gradients.
    pub residuals: Vec<f32>,
}

impl Parabolas {
    /// For classes: the exact change in the loss when the output's scores move by `steps`.
    pub fn log_loss_change(&self, weights: &[f32], steps: impl Iterator<Item = f32>) -> f64 {
        // A residual is the row's weight times the probability of the wrong side, and points to the right one.
        let change = |((&residual, &weight), step): ((&f32, &f32), f32)| {
            let growth = libm::expm1f(-residual.signum() * step);
            f64::from(weight * libm::log1pf(residual.abs() / weight * growth))
        };
        let rows = self.residuals.iter().zip(weights).zip(steps);
        rows.filter(|((_, weight), _)| **weight > 0.0)
            .map(change)
            .sum()
    }
}

/// Gives the parabolas of one output after another, and follows the changes of their scores.
pub struct Derivatives<'a> {
    response: &'a Response,
    weights: &'a [f32],
    /// For classes: what is taken from each row's scores, and then each class's exponentials.
    ceilings: Vec<f32>,
    exponentials: Vec<Vec<f32>>,
}

impl<'a> Derivatives<'a> {
    pub fn new(response: &'a Response, weights: &'a [f32], scores: &[&[f32]]) -> Self {
        let (ceilings, exponentials) = (Vec::new(), Vec::new());
        let mut built = Self {
            response,
            weights,
            ceilings,
            exponentials,
        };
        let Family::Classes { present, .. } = &response.family else {
            return built;
        };
        let zeros = vec![0.0; weights.len()];
        let unscored = (scores.len() < present.len()).then_some(&zeros[..]);
        let all = Vec::from_iter(unscored.into_iter().chain(scores.iter().copied()));
        built.ceilings = vec![f32::MIN; weights.len()];
        for scores in &all {
            for (ceiling, score) in built.ceilings.iter_mut().zip(*scores) {
                *ceiling = if score + HEADROOM > *ceiling {
                    score + HEADROOM
                } else {
                    *ceiling
                };
            }
        }
        built.exponentials = all
            .iter()
            .map(|scores| built.exponentials_of(scores))
            .collect();
        built
    }

    fn exponentials_of(&self, scores: &[f32]) -> Vec<f32> {
        let powers = scores
            .iter()
            .zip(&self.ceilings)
            .map(|(score, ceiling)| (score - ceiling).min(0.0));
        let mut powers = Vec::from_iter(powers);
        exponentiate(Simd::in_force(), &mut powers);
        powers
    }

    /// Takes in an output's new scores, for the sake of the other outputs.
    pub fn follow(&mut self, output: usize, scores: &[f32]) {
        if self.exponentials.len() > 2 {
            self.exponentials[output] = self.exponentials_of(scores);
        }
    }

    pub fn parabolas(&self, output: usize, scores: &[f32]) -> Parabolas {
        let mut curvatures = self.weights.to_vec();
        let mut residuals = self.weights.to_vec();
        if let Family::Number(_) = self.response.family {
            for (residual, (label, score)) in residuals
                .iter_mut()
                .zip(self.response.numbers.iter().zip(scores))
            {
                *residual *= label - score;
            }
            return Parabolas {
                curvatures,
                residuals,
            };
        }
        let class = output + usize::from(self.exponentials.len() == 2);
        let mut others = vec![0.0; scores.len()];
        widely(
            #[inline(always)]
            || {
                for (_, of_class) in self
                    .exponentials
                    .iter()
                    .enumerate()
                    .filter(|&(at, _)| at != class)
                {
                    others
                        .iter_mut()
                        .zip(of_class)
                        .for_each(|(sum, term)| *sum += term);
                }
                let rows = self.exponentials[class]
                    .iter()
                    .zip(&others)
                    .zip(&self.response.classes);
                for ((curvature, residual), ((own, others), &gold)) in
                    curvatures.iter_mut().zip(&mut residuals).zip(rows)
                {
                    let (probability, against) = (own / (own + others), others / (own + others));
                    *curvature *= probability * against + LEAST_CURVATURE;
                    *residual *= if gold == class as u32 {
                        against
                    } else {
                        -probability
                    };
                }
            },
        );
        Parabolas {
            curvatures,
            residuals,
        }
    }
}
