//! The rows and columns that one tree learns from.
//!
//! A row is taken with a probability that grows with its gradient, and weighted by the inverse, so sums stay
//! unbiased. Most candidate pairs are soon plainly wrong, and this spends next to nothing on them.

use rayon::prelude::*;

use super::objective::Part;
use crate::random::Random;

/// The most rows that a sample is expected to hold.
const MAX_ROWS: f64 = 400_000.0;

/// A gradient in the high half and a curvature in the low half, so that one addition sums both.
pub type Packed = i64;

pub struct Sample {
    pub columns: Vec<usize>,
    /// Row by row.
    pub bins: Vec<u8>,
    pub slopes: Vec<Packed>,
    /// The value of one step of a packed gradient and curvature.
    units: [f64; 2],
}

fn importance([gradient, curvature]: [f32; 2]) -> f64 {
    f64::from(gradient.abs() + curvature)
}

fn slopes(part: &Part, output: usize) -> impl Iterator<Item = [f32; 2]> {
    part.slopes[output..].iter().step_by(part.outputs).copied()
}

/// Systematic sampling: a row is taken whenever the running sum of probabilities passes a whole number.
fn take(part: &Part, output: usize, rate: f64, mut credit: f64) -> Vec<(u32, [f64; 2])> {
    let mut taken = Vec::with_capacity(part.block.rows / 4);
    for (slope, row) in slopes(part, output).zip(0..) {
        let probability = (importance(slope) * rate).min(1.0);
        credit += probability;
        if credit >= 1.0 {
            credit -= 1.0;
            taken.push((row, slope.map(|own| f64::from(own) / probability)));
        }
    }
    taken
}

impl Sample {
    pub fn draw(parts: &[Part], output: usize, columns: Vec<usize>, random: &mut Random) -> Self {
        let rows: usize = parts.iter().map(|part| part.block.rows).sum();
        let sums: Vec<f64> = parts
            .par_iter()
            .map(|part| slopes(part, output).map(importance).sum())
            .collect();
        let rate = (rows as f64).min(MAX_ROWS) / sums.iter().sum::<f64>().max(1e-30);
        let starts: Vec<f64> = parts.iter().map(|_| random.unit()).collect();
        let taken: Vec<_> = parts
            .par_iter()
            .zip(starts)
            .map(|(part, start)| take(part, output, rate, start))
            .collect();

        let weighted = || taken.iter().flatten().map(|(_, slope)| slope);
        let totals = weighted().fold([1e-30; 2], |sum, slope| {
            [sum[0] + slope[0].abs(), sum[1] + slope[1]]
        });
        let units = totals.map(|total| total / f64::from(1 << 30));
        let steps = units.map(f64::recip);
        let pack = |slope: &[f64; 2]| {
            (((slope[0] * steps[0]) as i64) << 32) + (slope[1] * steps[1]) as i64
        };
        let slopes: Vec<Packed> = weighted().map(pack).collect();

        let mut bins = vec![0; slopes.len() * columns.len()];
        let mut rest = &mut bins[..];
        let shares: Vec<_> = taken
            .iter()
            .filter_map(|own| rest.split_off_mut(..own.len() * columns.len()))
            .collect();
        shares
            .into_par_iter()
            .zip(&taken)
            .zip(parts)
            .for_each(|((bins, taken), part)| {
                let sources: Vec<&[u8]> = columns
                    .iter()
                    .map(|&column| part.block.column(column))
                    .collect();
                for (bins, &(row, _)) in bins.chunks_exact_mut(columns.len()).zip(taken) {
                    bins.iter_mut()
                        .zip(&sources)
                        .for_each(|(bin, source)| *bin = source[row as usize]);
                }
            });
        Self {
            columns,
            bins,
            slopes,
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
