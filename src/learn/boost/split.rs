//! The best split of one column's histogram.

use super::sample::{Packed, Sample};
use super::tree::BinSet;

/// The least curvature on either side of a split: four rows at even odds.
const MIN_CURVATURE: f64 = 1.0;
/// A level with less curvature than this is not placed by its own evidence.
const MIN_LEVEL_CURVATURE: f64 = 0.5;
/// Pulls levels with little evidence toward the middle of the order.
const LEVEL_SMOOTHING: f64 = 10.0;
/// A smaller gain is only rounding.
const MIN_GAIN: f64 = 1e-9;

#[derive(Clone, Copy)]
pub struct Split {
    pub gain: f64,
    /// A position among the sample's columns.
    pub column: usize,
    pub left: BinSet,
    pub left_sum: Packed,
}

/// Keeps the best split of one node. On equal gains the first stays.
pub struct SplitFinder<'a> {
    sample: &'a Sample,
    l2: f64,
    total: Packed,
    unsplit: f64,
    pub best: Option<Split>,
    order: Vec<(f64, u8)>,
}

impl<'a> SplitFinder<'a> {
    /// `None` if the node is too light to split.
    pub fn new(sample: &'a Sample, l2: f64, total: Packed) -> Option<Self> {
        let (gradient, curvature) = sample.unpack(total);
        let unsplit = gradient * gradient / (curvature + l2);
        (curvature >= 2.0 * MIN_CURVATURE).then_some(Self {
            sample,
            l2,
            total,
            unsplit,
            best: None,
            order: Vec::new(),
        })
    }

    /// Follows a growing left side, and returns the step at which it beat all splits so far.
    fn scan(
        &self,
        start: Packed,
        steps: impl Iterator<Item = Packed>,
    ) -> Option<(usize, f64, Packed)> {
        let (mut left, mut found, mut highest) =
            (start, None, self.best.map_or(MIN_GAIN, |best| best.gain));
        for (at, step) in steps.enumerate().filter(|&(_, step)| step != 0) {
            left += step;
            let ((g_left, h_left), (g_right, h_right)) = (
                self.sample.unpack(left),
                self.sample.unpack(self.total - left),
            );
            if h_right < MIN_CURVATURE {
                break;
            }
            let gain = g_left * g_left / (h_left + self.l2)
                + g_right * g_right / (h_right + self.l2)
                - self.unsplit;
            if gain > highest && h_left >= MIN_CURVATURE {
                (highest, found) = (gain, Some((at, gain, left)));
            }
        }
        found
    }

    /// Missing values are tried on both sides. Where there are none, they will go with the heavier side.
    pub fn offer_cuts(&mut self, column: usize, bins: &[Packed]) {
        let missing = bins[0];
        for &start in &[0, missing][..1 + usize::from(missing != 0)] {
            let Some((last, gain, left_sum)) = self.scan(start, bins[1..].iter().copied()) else {
                continue;
            };
            let heavier = 2.0 * self.sample.unpack(left_sum).1 > self.sample.unpack(self.total).1;
            let first = u8::from(if missing == 0 { !heavier } else { start == 0 });
            self.best = Some(Split {
                gain,
                column,
                left: BinSet::of(first..=last as u8 + 1),
                left_sum,
            });
        }
    }

    /// Orders the levels by their gradient, and tries the runs at either end. All other levels go right.
    pub fn offer_levels(&mut self, column: usize, bins: &[Packed]) {
        self.order.clear();
        for (&sum, bin) in bins.iter().zip(0..=u8::MAX) {
            let (gradient, curvature) = self.sample.unpack(sum);
            if curvature >= MIN_LEVEL_CURVATURE {
                self.order
                    .push((gradient / (curvature + LEVEL_SMOOTHING), bin));
            }
        }
        self.order.sort_by(|a, b| a.0.total_cmp(&b.0));
        for _ in 0..2 {
            let order = self.order.iter().map(|&(_, bin)| bin);
            if let Some((last, gain, left_sum)) =
                self.scan(0, order.clone().map(|bin| bins[usize::from(bin)]))
            {
                self.best = Some(Split {
                    gain,
                    column,
                    left: BinSet::of(order.take(last + 1)),
                    left_sum,
                });
            }
            self.order.reverse();
        }
    }
}
