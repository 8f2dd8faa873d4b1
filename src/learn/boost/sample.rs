//! The rows and columns that one tree learns from.
//!
//! A row is taken with a probability that grows with its gradient, and weighted by the inverse, so sums stay
//! unbiased. Most candidate pairs are soon plainly wrong, and this spends next to nothing on them.

use std::ops::Range;

use rayon::prelude::*;

use super::chunk::Chunk;
use super::listed::{Listed, common_bins};
use crate::learn::bins::Binning;
use crate::random::Random;
use crate::simd::vectorised;

/// The most rows that a sample is expected to hold.
const MAX_ROWS: f64 = 400_000.0;

/// A gradient in the high half and a curvature in the low half, so that one addition sums both.
pub type Packed = i64;

/// The columns of a panel.
pub const LANES: usize = 8;

pub struct SampledColumn {
    /// Among the model's columns.
    pub index: usize,
    pub is_numeric: bool,
    /// Its number of bins.
    pub width: usize,
}

/// Columns whose bins lie together, row by row. The last panel repeats a column in its spare lanes.
pub struct Panel {
    /// Empty if all its columns are sparse.
    pub bins: Vec<[u8; LANES]>,
    /// Where it lies in a histogram: a line for each bin of its widest column.
    pub lines: Range<usize>,
}

pub struct Sample {
    /// Panel by panel. Like ones lie together, so that little of a histogram is empty.
    pub columns: Vec<SampledColumn>,
    pub panels: Vec<Panel>,
    pub listed: Listed,
    pub gradients: Vec<Packed>,
    /// The value of one step of a packed gradient and curvature.
    pub units: [f64; 2],
}

/// The rows that are taken from a chunk, and their weighted derivatives.
struct Taken {
    rows: Vec<u32>,
    gradients: Vec<[f64; 2]>,
}

#[inline(always)]
fn importance([gradient, curvature]: [f32; 2]) -> f64 {
    f64::from(gradient.abs() + curvature)
}

fn gradients(chunk: &Chunk, output: usize) -> impl Iterator<Item = [f32; 2]> {
    chunk.gradients[output..]
        .iter()
        .step_by(chunk.outputs)
        .copied()
}

vectorised! {
    /// Systematic sampling: a row is taken whenever the running sum of probabilities passes a whole number.
    fn take(chunk: &Chunk, output: usize, rate: f64, start: f64) -> Taken {
        let probability = |gradient_pair| (importance(gradient_pair) * rate).min(1.0);
        // Which rows are taken cannot be foreseen, so each is written and no branch depends on it.
        let (mut rows, mut pairs) = (vec![0; chunk.block.rows], vec![[0.0; 2]; chunk.block.rows]);
        let (mut credit, mut taken) = (start, 0);
        for (gradient_pair, row) in gradients(chunk, output).zip(0..) {
            (rows[taken], pairs[taken]) = (row, gradient_pair);
            credit += probability(gradient_pair);
            taken += usize::from(credit >= 1.0);
            // The sum can round up to 2.
            let whole = credit.floor();
            credit -= if whole < 1.0 { whole } else { 1.0 };
        }
        rows.truncate(taken);
        let mut gradients = vec![[0.0; 2]; taken];
        for (weighted, [gradient, curvature]) in gradients.iter_mut().zip(pairs) {
            let probability = probability([gradient, curvature]);
            *weighted = [f64::from(gradient) / probability, f64::from(curvature) / probability];
        }
        Taken { rows, gradients }
    }
}

vectorised! {
    /// Each row's bins as one word. Doing this for all rows takes less time than picking out the sample's.
    fn interleave(columns: [&[u8]; LANES]) -> Vec<u64> {
        let mut words = vec![0; columns[0].len()];
        let [a, b, c, d, e, f, g, h] = columns.map(|column| &column[..words.len()]);
        for (row, word) in words.iter_mut().enumerate() {
            *word = u64::from_le_bytes([a[row], b[row], c[row], d[row], e[row], f[row], g[row], h[row]]);
        }
        words
    }
}

/// The bins of the rows that are taken, in the columns of one panel.
fn gather(chunks: &[Chunk], taken: &[Taken], columns: &[SampledColumn]) -> Vec<[u8; LANES]> {
    let mut bins = vec![[0; LANES]; taken.iter().map(|taken| taken.rows.len()).sum()];
    let mut rest = &mut bins[..];
    let shares = taken
        .iter()
        .filter_map(|taken| rest.split_off_mut(..taken.rows.len()));
    let shares = Vec::from_iter(shares).into_par_iter();
    shares
        .zip(taken)
        .zip(chunks)
        .for_each(|((bins, taken), chunk)| {
            let source = |lane: usize| chunk.block.column(columns[lane % columns.len()].index);
            let sources: [_; LANES] = std::array::from_fn(source);
            let words = interleave(chunk.simd, sources.each_ref().map(|bins| &**bins));
            for (bins, &row) in bins.iter_mut().zip(&taken.rows) {
                *bins = words[row as usize].to_le_bytes();
            }
        });
    bins
}

impl Sample {
    pub fn draw(
        chunks: &[Chunk],
        output: usize,
        columns: &[usize],
        binnings: &[Binning],
        random: &mut Random,
    ) -> Self {
        let rows = |chunk: &Chunk| chunk.weight.unwrap_or(chunk.block.rows as f64);
        let rows: f64 = chunks.iter().map(rows).sum();
        let sums: Vec<f64> = chunks
            .par_iter()
            .map(|chunk| gradients(chunk, output).map(importance).sum())
            .collect();
        let rate = rows.min(MAX_ROWS) / sums.iter().sum::<f64>().max(1e-30);
        let starts: Vec<f64> = chunks.iter().map(|_| random.unit()).collect();
        let taken: Vec<Taken> = chunks
            .par_iter()
            .zip(starts)
            .map(|(chunk, start)| take(chunk.simd, chunk, output, rate, start))
            .collect();

        let weighted = taken.iter().flat_map(|taken| &taken.gradients);
        let totals = weighted.fold([1e-30; 2], |sum, gradient_pair| {
            [sum[0] + gradient_pair[0].abs(), sum[1] + gradient_pair[1]]
        });
        let units = totals.map(|total| total / f64::from(1 << 30));
        let steps = units.map(f64::recip);
        let pack = |gradient_pair: &[f64; 2]| {
            (((gradient_pair[0] * steps[0]) as i64) << 32) + (gradient_pair[1] * steps[1]) as i64
        };
        let mut gradients = Vec::with_capacity(taken.iter().map(|taken| taken.rows.len()).sum());
        for taken in &taken {
            gradients.extend(taken.gradients.iter().map(pack));
        }

        let mut columns = Vec::from_iter(columns.iter().map(|&index| SampledColumn {
            index,
            is_numeric: binnings[index].is_numeric(),
            width: binnings[index].width(),
        }));
        columns.sort_unstable_by_key(|column| (column.is_numeric, column.width));
        let mut end = 0;
        let panel = |columns: &[SampledColumn]| {
            let start = end;
            end += columns.iter().map(|column| column.width).max().unwrap_or(0);
            Panel {
                bins: match common_bins(chunks, columns) {
                    Some(_) => Vec::new(),
                    None => gather(chunks, &taken, columns),
                },
                lines: start..end,
            }
        };
        let panels = Vec::from_iter(columns.chunks(LANES).map(panel));
        Self {
            listed: Listed::new(
                chunks,
                taken.iter().map(|taken| &taken.rows[..]),
                &columns,
                &panels,
            ),
            panels,
            columns,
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
