//! The first pass: a network with one hidden layer that ranks each mention's candidates against "a new entity".
//!
//! Every input is a flag that selects a row of weights, so the hidden layer is a sum of rows: those of the anaphor,
//! of the candidate and of the pair. All sums run in a fixed order.

mod training;

use super::encode::{Encoded, PAIR_INPUTS};
use crate::simd::{Simd, vectorised};

const WIDTH: usize = 64;
/// Far above any weight that training gives, and low enough that no sum overflows.
const LARGEST_WEIGHT: f32 = 1e6;

type Vector = [f32; WIDTH];

pub struct Network {
    pub mention_inputs: usize,
    /// The rows of the pair inputs, of the anaphor's, of the candidate's, and then those of [`Output`].
    pub weights: Vec<f32>,
}

#[derive(Clone, Copy)]
enum Output {
    Link,
    New,
    NewBias,
}

impl Output {
    const COUNT: usize = 3;
}

vectorised! {
    fn add_rows(start: &Vector, rows: &[Vector], inputs: &[u16]) -> Vector {
        let mut sum = *start;
        for &input in inputs {
            sum.iter_mut().zip(&rows[input as usize]).for_each(|(sum, weight)| *sum += weight);
        }
        sum
    }
}

#[inline(always)]
fn dot(a: &Vector, b: &Vector) -> f32 {
    let mut lanes = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum()
}

/// Turns scores into probabilities.
fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores
        .iter_mut()
        .for_each(|score| *score = libm::expf(*score - highest));
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

impl Network {
    /// Whether training could have made it.
    pub fn is_learnable(&self) -> bool {
        let rows = self.output_row(Output::Link) + Output::COUNT;
        self.weights.len() == rows * WIDTH
            && self
                .weights
                .iter()
                .all(|weight| weight.abs() <= LARGEST_WEIGHT)
    }

    fn rows(&self) -> &[Vector] {
        self.weights.as_chunks().0
    }

    fn anaphor_rows(&self) -> usize {
        PAIR_INPUTS
    }

    fn candidate_rows(&self) -> usize {
        PAIR_INPUTS + self.mention_inputs
    }

    fn output_row(&self, output: Output) -> usize {
        PAIR_INPUTS + 2 * self.mention_inputs + output as usize
    }

    fn sum(&self, simd: Simd, first_row: usize, inputs: &[u16]) -> Vector {
        add_rows(simd, &[0.0; WIDTH], &self.rows()[first_row..], inputs)
    }

    /// The hidden layer and the score of each candidate, and then of a new entity.
    fn forward(
        &self,
        simd: Simd,
        text: &Encoded,
        anaphor: usize,
        own: &Vector,
        candidates: &[Vector],
    ) -> (Vec<Vector>, Vec<f32>) {
        let [link, new, bias] = [Output::Link, Output::New, Output::NewBias]
            .map(|output| &self.rows()[self.output_row(output)]);
        let with_own = |other: &Vector| std::array::from_fn(|unit| own[unit] + other[unit]);
        let sums = text.pairs_of(anaphor).map(|pair| {
            add_rows(
                simd,
                &with_own(&candidates[text.pairs[pair].1 as usize]),
                self.rows(),
                text.pair_inputs(pair),
            )
        });
        let hidden: Vec<Vector> = sums
            .chain([with_own(bias)])
            .map(|sum| sum.map(|unit| if unit > 0.0 { unit } else { 0.0 }))
            .collect();
        let scores = hidden
            .iter()
            .zip(1..)
            .map(|(units, at)| dot(units, if at < hidden.len() { link } else { new }))
            .collect();
        (hidden, scores)
    }

    /// For each anaphor: the probability of each candidate, and then of a new entity.
    pub fn probabilities(&self, simd: Simd, text: &Encoded) -> Vec<Vec<f32>> {
        let candidates: Vec<Vector> = text
            .mentions
            .iter()
            .map(|inputs| self.sum(simd, self.candidate_rows(), inputs))
            .collect();
        let ranked = text.mentions.iter().enumerate().map(|(anaphor, inputs)| {
            let mut scores = self
                .forward(
                    simd,
                    text,
                    anaphor,
                    &self.sum(simd, self.anaphor_rows(), inputs),
                    &candidates,
                )
                .1;
            softmax(&mut scores);
            scores
        });
        ranked.collect()
    }
}
