//! The first pass: a network with one hidden layer that ranks each mention's candidates against "a new entity".
//!
//! Every input is a flag that selects a row of weights, so the hidden layer is a sum of rows: those of the anaphor,
//! of the candidate and of the pair.

mod row;
mod trainer;
mod training;

pub use self::training::Schedule;

use self::row::{Row, WIDTH};
use super::inputs::{Encoded, PAIR_INPUTS};
use crate::neural::{quantise, softmax};
use crate::simd::{Simd, vectorised};

/// Far above any weight that training gives, and low enough that no sum overflows.
const LARGEST_WEIGHT: f32 = 1e6;

pub struct Network {
    pub mention_inputs: usize,
    /// Those of the pair inputs, of the anaphor's, of the candidate's, and then those of [`Output`].
    rows: Vec<Row>,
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

/// One anaphor's choices: its candidates, and then a new entity.
#[derive(Default)]
struct Choices {
    hidden: Vec<Row>,
    scores: Vec<f32>,
}

vectorised! {
    fn sum_rows(rows: &[Row], inputs: &[u16]) -> Row {
        Row::ZERO.plus_rows(rows, inputs)
    }
}

vectorised! {
    /// `own` is the sum of the anaphor's rows, and `candidates` has that of each mention as a candidate.
    fn forward(network: &Network, text: &Encoded, anaphor_sum: &Row, candidates: &[Row], pairs: &[u32], choices: &mut Choices) {
        choices.hidden.clear();
        choices.scores.clear();
        for &pair in pairs {
            let mut sum = *anaphor_sum;
            sum.add(&candidates[text.pair_candidates[pair as usize] as usize]);
            let sum = sum.plus_rows(&network.rows, text.pair_inputs.get(pair as usize));
            choices.hidden.push(sum.gated(&sum));
        }
        for hidden in &choices.hidden {
            choices.scores.push(hidden.dot(network.output(Output::Link)));
        }
        let mut sum = *anaphor_sum;
        sum.add(network.output(Output::NewBias));
        let hidden = sum.gated(&sum);
        choices.scores.push(hidden.dot(network.output(Output::New)));
        choices.hidden.push(hidden);
    }
}

impl Network {
    /// `None` unless training could have made it.
    pub fn of_weights(mention_inputs: usize, weights: &[f32]) -> Option<Self> {
        let (rows, rest) = weights.as_chunks::<WIDTH>();
        let of_mentions = rows.len().checked_sub(PAIR_INPUTS + Output::COUNT)?;
        let fits = rest.is_empty() && mention_inputs.checked_mul(2) == Some(of_mentions);
        let is_bounded = weights.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT);
        (fits && is_bounded).then(|| Self {
            mention_inputs,
            rows: rows.iter().copied().map(Row).collect(),
        })
    }

    pub fn weights(&self) -> impl Iterator<Item = f32> {
        self.rows.iter().flat_map(|row| row.0)
    }

    /// The few rows of the outputs stay as they are.
    pub fn quantise(&mut self) {
        let inputs = self.output_row(Output::Link);
        let mut weights = Vec::from_iter(self.weights().take(inputs * WIDTH));
        quantise(&mut weights);
        for (row, rounded) in self.rows.iter_mut().zip(weights.as_chunks().0) {
            *row = Row(*rounded);
        }
    }

    fn anaphor_rows(&self) -> usize {
        PAIR_INPUTS
    }

    fn candidate_rows(&self) -> usize {
        PAIR_INPUTS + self.mention_inputs
    }

    #[inline(always)]
    fn output_row(&self, output: Output) -> usize {
        PAIR_INPUTS + 2 * self.mention_inputs + output as usize
    }

    #[inline(always)]
    fn output(&self, output: Output) -> &Row {
        &self.rows[self.output_row(output)]
    }

    fn sum(&self, simd: Simd, first_row: usize, inputs: &[u16]) -> Row {
        sum_rows(simd, &self.rows[first_row..], inputs)
    }

    /// For each anaphor: the probability of each candidate, and then of a new entity.
    pub fn probabilities(&self, simd: Simd, text: &Encoded) -> Vec<Vec<f32>> {
        let as_candidate = |at| self.sum(simd, self.candidate_rows(), text.candidates.get(at));
        let candidates: Vec<Row> = (0..text.mentions()).map(as_candidate).collect();
        let mut choices = Choices::default();
        let ranked = (0..text.mentions()).map(|anaphor| {
            let anaphor_sum = self.sum(simd, self.anaphor_rows(), text.anaphors.get(anaphor));
            let pairs: Vec<u32> = text.pairs_of(anaphor).map(|pair| pair as u32).collect();
            forward(
                simd,
                self,
                text,
                &anaphor_sum,
                &candidates,
                &pairs,
                &mut choices,
            );
            softmax(&mut choices.scores);
            choices.scores.clone()
        });
        ranked.collect()
    }
}
