//! The gradients of a node's rows, summed by the bins of each column.

use super::sample::{LANES, Packed, Panel, Sample};
use crate::simd::{Simd, vectorised};

/// Histograms of more cells than this are counted in halves, on two threads if there are two.
const SERIAL_CELLS: usize = 1 << 19;
/// The rows whose bins are fetched before any is counted, so that their cache misses overlap.
const FETCHED_ROWS: usize = 512;

/// One bin of each column of a panel.
pub type Line = [Packed; LANES];

/// The lines of one panel after another. A panel's fit the first-level cache, where those of all columns would not.
#[derive(Default)]
pub struct Histogram(Vec<Line>);

impl Histogram {
    pub fn of(sample: &Sample, rows: &[u32]) -> Self {
        let lines = sample.panels.last().map_or(0, |panel| panel.lines.end);
        let dense = sample.columns.len() - sample.listed.columns();
        if rows.len() * dense > SERIAL_CELLS.max(64 * LANES * lines) {
            let (first, second) = rows.split_at(rows.len() / 2);
            let (mut first, second) =
                rayon::join(|| Self::of(sample, first), || Self::of(sample, second));
            let cells = first.0.as_flattened_mut().iter_mut();
            cells
                .zip(second.0.as_flattened())
                .for_each(|(sum, part)| *sum += part);
            return first;
        }
        let gradients = Vec::from_iter(rows.iter().map(|&row| sample.gradients[row as usize]));
        let mut histogram = vec![[0; LANES]; lines];
        let mut fetched = Vec::with_capacity(rows.len().min(FETCHED_ROWS));
        for panel in sample.panels.iter().filter(|panel| !panel.bins.is_empty()) {
            let lines = &mut histogram[panel.lines.clone()];
            let batches = rows.chunks(FETCHED_ROWS);
            for (rows, gradients) in batches.zip(gradients.chunks(FETCHED_ROWS)) {
                fetched.clear();
                fetched.extend(rows.iter().map(|&row| panel.bins[row as usize]));
                count(lines, &fetched, gradients);
            }
        }
        sample
            .listed
            .count(&mut histogram, &sample.panels, rows, &gradients);
        Self(histogram)
    }

    pub fn subtract(&mut self, part: &Self, simd: Simd) {
        subtract(simd, self.0.as_flattened_mut(), part.0.as_flattened());
    }

    pub fn lines(&self, panel: &Panel) -> &[Line] {
        &self.0[panel.lines.clone()]
    }
}

vectorised! {
    fn subtract(whole: &mut [Packed], part: &[Packed]) {
        for (whole, part) in whole.iter_mut().zip(part) {
            *whole -= part;
        }
    }
}

fn count(lines: &mut [Line], bins: &[[u8; LANES]], gradients: &[Packed]) {
    for (bins, gradient_pair) in bins.iter().zip(gradients) {
        for lane in 0..LANES {
            lines[usize::from(bins[lane])][lane] += gradient_pair;
        }
    }
}
