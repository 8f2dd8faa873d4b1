//! The scores of the rows during boosting, with the loss and its derivatives there.

use rayon::prelude::*;

use super::tree::Tree;
use crate::learn::bins::Block;
use crate::learn::exponential::exponentiate;
use crate::simd::Simd;

/// What one row's curvature is in regression. It is that of even odds, so the limits on a leaf mean as many rows.
const CURVATURE_OF_A_NUMBER: f32 = 0.25;

/// A block of labelled rows, and where boosting has got with them.
pub struct Chunk {
    pub simd: Simd,
    pub block: Block,
    /// The scores of a row, which lie together.
    pub outputs: usize,
    /// The contest of each score. A chunk has no more of them than a block has rows.
    pub contests: Vec<u16>,
    pub right: Vec<bool>,
    /// In regression, standardised.
    pub labels: Vec<f32>,
    /// Empty where all weigh the same. Otherwise each row is a contest.
    pub row_weights: Vec<f32>,
    /// How many rows it counts as, in a table that has weights.
    pub weight: Option<f64>,
    pub scores: Vec<f32>,
    /// The loss's gradient and curvature at each score.
    pub gradients: Vec<[f32; 2]>,
}

impl Chunk {
    pub fn add(&mut self, tree: &Tree, output: usize) {
        tree.add_to(
            self.simd,
            &self.block,
            &mut self.scores[output..],
            self.outputs,
        );
    }

    pub fn differentiate(&mut self) {
        match self.labels.is_empty() {
            true => self.differentiate_contests(),
            false => self.differentiate_errors(),
        }
        for (gradients, weight) in self
            .gradients
            .chunks_mut(self.outputs)
            .zip(&self.row_weights)
        {
            gradients
                .as_flattened_mut()
                .iter_mut()
                .for_each(|gradient_pair| *gradient_pair *= weight);
        }
    }

    fn differentiate_errors(&mut self) {
        for (gradient_pair, (score, label)) in self
            .gradients
            .iter_mut()
            .zip(self.scores.iter().zip(&self.labels))
        {
            *gradient_pair = [
                CURVATURE_OF_A_NUMBER * (score - label),
                CURVATURE_OF_A_NUMBER,
            ];
        }
    }

    fn differentiate_contests(&mut self) {
        let Weights {
            of_scores,
            all,
            rightly,
            ..
        } = self.weights();
        let scores = of_scores.iter().zip(&self.contests).zip(&self.right);
        for (gradient_pair, ((weight, &contest), &right)) in self.gradients.iter_mut().zip(scores) {
            let probability = weight / all[usize::from(contest)];
            // Where no score is right, the floor keeps this from dividing zero by zero.
            let wanted =
                weight * f32::from(right) / rightly[usize::from(contest)].max(f32::MIN_POSITIVE);
            *gradient_pair = [probability - wanted, probability * (1.0 - probability)];
        }
    }

    /// `None` if there are no rows.
    pub fn mean_loss(chunks: &[Self]) -> Option<f64> {
        let sums: Vec<f64> = chunks.par_iter().map(Self::loss).collect();
        let contests = |chunk: &Self| chunk.weight.unwrap_or(chunk.contest_count() as f64);
        let contests: f64 = chunks.iter().map(contests).sum();
        (contests > 0.0).then(|| sums.iter().sum::<f64>() / contests)
    }

    fn loss(&self) -> f64 {
        let weight = |row: usize| self.row_weights.get(row).copied().unwrap_or(1.0);
        if !self.labels.is_empty() {
            let errors = self
                .scores
                .iter()
                .zip(&self.labels)
                .map(|(score, label)| f64::from(score - label));
            return errors
                .enumerate()
                .map(|(row, error)| f64::from(weight(row)) * error * error)
                .sum();
        }
        let Weights {
            none, all, rightly, ..
        } = self.weights();
        let mut loss = 0.0;
        for (contest, ((none, all), rightly)) in none.into_iter().zip(all).zip(rightly).enumerate()
        {
            let likelihood = if rightly > 0.0 { rightly } else { none } / all;
            loss -= f64::from(weight(contest) * libm::logf(likelihood));
        }
        loss
    }

    fn contest_count(&self) -> usize {
        self.contests
            .last()
            .map_or(0, |&last| usize::from(last) + 1)
    }

    fn weights(&self) -> Weights {
        match self.outputs {
            1 => self.weights_against_none(),
            _ => self.weights_of_classes(),
        }
    }

    fn weights_of_classes(&self) -> Weights {
        let mut of_scores = self.scores.clone();
        for scores in of_scores.chunks_mut(self.outputs) {
            let top = scores.iter().copied().fold(f32::MIN, f32::max);
            scores.iter_mut().for_each(|score| *score -= top);
        }
        exponentiate(self.simd, &mut of_scores);
        let sums = |(weights, right): (&[f32], &[bool])| {
            let scores = weights.iter().zip(right);
            scores.fold((0.0, 0.0), |(all, rightly), (weight, &right)| {
                (all + weight, rightly + weight * f32::from(right))
            })
        };
        let rows = of_scores
            .chunks(self.outputs)
            .zip(self.right.chunks(self.outputs));
        let (all, rightly): (Vec<f32>, Vec<f32>) = rows.map(sums).unzip();
        Weights {
            of_scores,
            none: vec![0.0; all.len()],
            all,
            rightly,
        }
    }

    /// Each step is one pass over all scores, since the ends of small contests cannot be foreseen.
    fn weights_against_none(&self) -> Weights {
        let contests = || self.contests.iter().map(|&contest| usize::from(contest));
        let mut tops = vec![0.0; self.contest_count()];
        for (&score, contest) in self.scores.iter().zip(contests()) {
            tops[contest] = score.max(tops[contest]);
        }
        let below_top = |(score, contest): (&f32, usize)| score - tops[contest];
        let mut of_scores: Vec<f32> = self.scores.iter().zip(contests()).map(below_top).collect();
        exponentiate(self.simd, &mut of_scores);

        let mut none = Vec::from_iter(tops.iter().map(|top| -top));
        exponentiate(self.simd, &mut none);
        let (mut all, mut rightly) = (none.clone(), vec![0.0; tops.len()]);
        for ((&weight, contest), &right) in of_scores.iter().zip(contests()).zip(&self.right) {
            all[contest] += weight;
            rightly[contest] += weight * f32::from(right);
        }
        Weights {
            of_scores,
            none,
            all,
            rightly,
        }
    }
}

/// The exponentials of the scores, each taken from the top of its contest.
struct Weights {
    of_scores: Vec<f32>,
    /// By contest: that of "none", the sum of all, and the sum of the right ones.
    none: Vec<f32>,
    all: Vec<f32>,
    rightly: Vec<f32>,
}
