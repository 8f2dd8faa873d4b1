//! The rows and columns that one tree learns from.
//!
//! A row is taken with a probability that grows with its gradient, and weighted by the inverse, so sums stay
//! unbiased. Most candidate pairs are soon plainly wrong, and this spends next to nothing on them.

use rayon::prelude::*;

use super::chunk::Chunk;
use crate::random::Random;

/// The most rows that a sample is expected to hold.
const MAX_ROWS: f64 = 400_000.0;

/// A gradient in the high half and a curvature in the low half, so that one addition sums both.
pub type Packed = i64;

pub struct Sample {
    pub columns: Vec<usize>,
    /// Row by row.
    pub bins: Vec<u8>,
    pub gradients: Vec<Packed>,
    /// The value of one step of a packed gradient and curvature.
    units: [f64; 2],
}

fn importance([gradient, curvature]: [f32; 2]) -> f64 {
    f64::from(gradient.abs() + curvature)
}

fn gradients(chunk: &Chunk, output: usize) -> impl Iterator<Item = [f32; 2]> {
    chunk.gradients[output..]
        .iter()
        .step_by(chunk.outputs)
        .copied()
}

/// Systematic sampling: a row is taken whenever the running sum of probabilities passes a whole number.
fn take(chunk: &Chunk, output: usize, rate: f64, mut credit: f64) -> Vec<(u32, [f64; 2])> {
    let probability = |gradient_pair| (importance(gradient_pair) * rate).min(1.0);
    // Which rows are taken cannot be foreseen, so each is written and no branch depends on it.
    let (mut rows, mut taken) = (vec![0; chunk.block.rows], 0);
    for (gradient_pair, row) in gradients(chunk, output).zip(0..) {
        credit += probability(gradient_pair);
        let is_taken = credit >= 1.0;
        credit -= f64::from(is_taken);
        rows[taken] = row;
        taken += usize::from(is_taken);
    }
    let weighted = |&row: &u32| {
        let gradient_pair = chunk.gradients[row as usize * chunk.outputs + output];
        (
            row,
            gradient_pair.map(|derivative| f64::from(derivative) / probability(gradient_pair)),
        )
    };
    rows[..taken].iter().map(weighted).collect()
}

/// Copies the bins of the rows that are taken, row by row. Eight columns go together, as one word.
fn gather(chunk: &Chunk, columns: &[usize], taken: &[(u32, [f64; 2])], bins: &mut [u8]) {
    let (eights, rest) = columns.as_chunks::<8>();
    for (eight, first) in eights.iter().zip((0..).step_by(8)) {
        let sources = eight.map(|column| chunk.block.column(column));
        for (bins, &(row, _)) in bins.chunks_exact_mut(columns.len()).zip(taken) {
            bins[first..first + 8].copy_from_slice(&sources.map(|source| source[row as usize]));
        }
    }
    for (&column, at) in rest.iter().zip(8 * eights.len()..) {
        let source = chunk.block.column(column);
        for (bins, &(row, _)) in bins.chunks_exact_mut(columns.len()).zip(taken) {
            bins[at] = source[row as usize];
        }
    }
}

impl Sample {
    pub fn draw(chunks: &[Chunk], output: usize, columns: Vec<usize>, random: &mut Random) -> Self {
        let rows: usize = chunks.iter().map(|chunk| chunk.block.rows).sum();
        let sums: Vec<f64> = chunks
            .par_iter()
            .map(|chunk| gradients(chunk, output).map(importance).sum())
            .collect();
        let rate = (rows as f64).min(MAX_ROWS) / sums.iter().sum::<f64>().max(1e-30);
        let starts: Vec<f64> = chunks.iter().map(|_| random.unit()).collect();
        let taken: Vec<_> = chunks
            .par_iter()
            .zip(starts)
            .map(|(chunk, start)| take(chunk, output, rate, start))
            .collect();

        let weighted = || {
            taken
                .iter()
                .flatten()
                .map(|(_, gradient_pair)| gradient_pair)
        };
        let totals = weighted().fold([1e-30; 2], |sum, gradient_pair| {
            [sum[0] + gradient_pair[0].abs(), sum[1] + gradient_pair[1]]
        });
        let units = totals.map(|total| total / f64::from(1 << 30));
        let steps = units.map(f64::recip);
        let pack = |gradient_pair: &[f64; 2]| {
            (((gradient_pair[0] * steps[0]) as i64) << 32) + (gradient_pair[1] * steps[1]) as i64
        };
        let gradients: Vec<Packed> = weighted().map(pack).collect();

        let mut bins = vec![0; gradients.len() * columns.len()];
        let mut rest = &mut bins[..];
        let shares: Vec<_> = taken
            .iter()
            .filter_map(|rows| rest.split_off_mut(..rows.len() * columns.len()))
            .collect();
        shares
            .into_par_iter()
            .zip(&taken)
            .zip(chunks)
            .for_each(|((bins, taken), chunk)| gather(chunk, &columns, taken, bins));
        Self {
            columns,
            bins,
            gradients,
            units,
        }
    }

    #[inline]
    pub fn unpack(&self, sum: Packed) -> (f64, f64) {
        (
            f64::from((sum >> 32) as i32) * self.units[0],
            f64::from(sum as u32) * self.units[1],
        )
    }
}
