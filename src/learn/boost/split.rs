//! The best split of a node's histogram.
//!
//! The gains of a panel's numeric columns are first bounded together, in single precision. Only a column whose bound
//! reaches the best gain so far is then scanned exactly, which is seldom more than one.

use super::histogram::{Histogram, Line};
use super::sample::{LANES, Packed, Sample};
use super::tree::BinSet;
use crate::simd::{Simd, vectorised};

/// The least curvature on either side of a split: four rows at even odds.
const MIN_CURVATURE: f64 = 1.0;
/// A level with less curvature than this is not placed by its own evidence.
const MIN_LEVEL_CURVATURE: f64 = 0.5;
/// Pulls levels with little evidence toward the middle of the order.
const LEVEL_SMOOTHING: f64 = 10.0;
/// A smaller gain is only rounding.
const MIN_GAIN: f64 = 1e-9;
/// Far more than the few operations of a bound can lose to rounding.
const BOUND_MARGIN: f64 = 1.0 + 1e-5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Split {
    pub gain: f64,
    /// Among the sample's columns.
    pub place: usize,
    pub left: BinSet,
    pub left_sum: Packed,
}

/// Keeps the best split of one node. On equal gains the model's earlier column wins, and then its earlier split.
pub struct SplitFinder<'a> {
    sample: &'a Sample,
    l2: f64,
    total: Packed,
    unsplit: f64,
    best: Option<Split>,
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

    pub fn best_of(mut self, histogram: &Histogram, simd: Simd) -> Option<Split> {
        let bounds = self.bounds(histogram, simd);
        let numeric = (0..bounds.len()).filter(|&place| bounds[place].is_finite());
        let likeliest = numeric.max_by(|&a, &b| bounds[a].total_cmp(&bounds[b]));
        let others = (0..bounds.len()).filter(|&place| Some(place) != likeliest);
        for place in likeliest.into_iter().chain(others) {
            if bounds[place] > self.gain_to_beat(place) {
                self.offer(place, histogram);
            }
        }
        self.best
    }

    /// For each column, a gain that none of its splits exceeds. That of a categorical column is infinite.
    fn bounds(&self, histogram: &Histogram, simd: Simd) -> Vec<f64> {
        let Sample {
            columns, panels, ..
        } = self.sample;
        let [gradient_unit, curvature_unit] = self.sample.units;
        let scale = BOUND_MARGIN * gradient_unit * gradient_unit / curvature_unit;
        let l2 = (self.l2 / curvature_unit) as f32;
        let least = (MIN_CURVATURE / curvature_unit / BOUND_MARGIN) as i32;
        let mut bounds = vec![f64::INFINITY; columns.len()];
        for ((panel, columns), bounds) in
            (panels.iter().zip(columns.chunks(LANES))).zip(bounds.chunks_mut(LANES))
        {
            if columns.iter().all(|column| !column.is_numeric) {
                continue;
            }
            let lines = histogram.lines(panel);
            let scores = |start| highest_scores(simd, start, &lines[1..], self.total, l2, least);
            let missing_right = scores(&[0; LANES]);
            let missing_left = if lines[0] == [0; LANES] {
                missing_right
            } else {
                scores(&lines[0])
            };
            for lane in (0..columns.len()).filter(|&lane| columns[lane].is_numeric) {
                let score = missing_right[lane].max(missing_left[lane]);
                bounds[lane] = f64::from(score) * scale - self.unsplit;
            }
        }
        bounds
    }

    fn gain_to_beat(&self, place: usize) -> f64 {
        let index = |place: usize| self.sample.columns[place].index;
        match self.best {
            Some(best) if index(place) < index(best.place) => best.gain.next_down(),
            Some(best) => best.gain,
            None => MIN_GAIN,
        }
    }

    fn offer(&mut self, place: usize, histogram: &Histogram) {
        let column = &self.sample.columns[place];
        let lines = &histogram.lines(&self.sample.panels[place / LANES])[..column.width];
        match column.is_numeric {
            true => self.offer_cuts(place, lines),
            false => self.offer_levels(place, lines),
        }
    }

    /// Follows a growing left side, and returns the bin at which it beat all splits so far.
    fn scan(
        &self,
        place: usize,
        start: Packed,
        steps: impl Iterator<Item = (u8, Packed)>,
    ) -> Option<(u8, f64, Packed)> {
        let (mut left, mut found, mut highest) = (start, None, self.gain_to_beat(place));
        for (bin, step) in steps {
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
                (highest, found) = (gain, Some((bin, gain, left)));
            }
        }
        found
    }

    /// Missing values are tried on both sides. Where there are none, they will go with the heavier side.
    fn offer_cuts(&mut self, place: usize, lines: &[Line]) {
        let missing = lines[0][place % LANES];
        // Which bins have rows cannot be foreseen, so each is written and no branch depends on it.
        let (mut steps, mut filled) = ([(0, 0); 256], 0);
        for (bin, line) in lines.iter().enumerate().skip(1) {
            steps[filled] = (bin as u8, line[place % LANES]);
            filled += usize::from(line[place % LANES] != 0);
        }
        for &start in &[0, missing][..1 + usize::from(missing != 0)] {
            let Some((last, gain, left_sum)) =
                self.scan(place, start, steps[..filled].iter().copied())
            else {
                continue;
            };
            let heavier = 2.0 * self.sample.unpack(left_sum).1 > self.sample.unpack(self.total).1;
            let first = u8::from(if missing == 0 { !heavier } else { start == 0 });
            self.best = Some(Split {
                gain,
                place,
                left: BinSet::of(first..=last),
                left_sum,
            });
        }
    }

    /// Orders the levels by their gradient, and tries the runs at either end. All other levels go right.
    fn offer_levels(&mut self, place: usize, lines: &[Line]) {
        let sum = |bin: u8| lines[usize::from(bin)][place % LANES];
        self.order.clear();
        for bin in (0..lines.len()).map(|bin| bin as u8) {
            let (gradient, curvature) = self.sample.unpack(sum(bin));
            if curvature >= MIN_LEVEL_CURVATURE {
                self.order
                    .push((gradient / (curvature + LEVEL_SMOOTHING), bin));
            }
        }
        self.order.sort_by(|a, b| a.0.total_cmp(&b.0));
        for _ in 0..2 {
            let order = self.order.iter().map(|&(_, bin)| bin);
            if let Some((last, gain, left_sum)) =
                self.scan(place, 0, order.clone().map(|bin| (bin, sum(bin))))
            {
                self.best = Some(Split {
                    gain,
                    place,
                    left: BinSet::of(order.take_while(|&bin| bin != last).chain([last])),
                    left_sum,
                });
            }
            self.order.reverse();
        }
    }
}

vectorised! {
    /// For each lane, the highest g²/(h + l2) of both sides of a cut that leaves each side a curvature of `least`.
    ///
    /// All is in the steps of the packed sums.
    fn highest_scores(start: &Line, lines: &[Line], total: Packed, l2: f32, least: i32) -> [f32; LANES] {
        // The compiler vectorises one flat loop over a few lines, but not a loop over the lanes of each.
        const BATCH: usize = 8;
        let halves = |sum: Packed| ((sum >> 32) as i32, sum as i32);
        let (mut left, mut lefts) = (*start, [*start; BATCH]);
        // Scores are never negative, so their bits order as they do, and integers have a quick maximum.
        let mut highest = [[0u32; LANES]; BATCH];
        for lines in lines.chunks(BATCH) {
            for (sums, line) in lefts.iter_mut().zip(lines) {
                left = std::array::from_fn(|lane| left[lane] + line[lane]);
                *sums = left;
            }
            for (highest, &left) in highest.as_flattened_mut().iter_mut().zip(lefts.as_flattened()) {
                let ((g_left, h_left), (g_all, h_all)) = (halves(left), halves(total));
                let (g_right, h_right) = (g_all - g_left, h_all - h_left);
                let (g_a, h_a) = (g_left as f32, h_left as f32 + l2);
                let (g_b, h_b) = (g_right as f32, h_right as f32 + l2);
                let score = (g_a * g_a * h_b + g_b * g_b * h_a) / (h_a * h_b);
                *highest = (*highest).max(score.to_bits() * u32::from(h_left.min(h_right) >= least));
            }
        }
        let higher = |a: [u32; LANES], b: [u32; LANES]| std::array::from_fn(|lane| a[lane].max(b[lane]));
        highest.into_iter().fold([0; LANES], higher).map(f32::from_bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::boost::sample::{Panel, SampledColumn};
    use crate::random::Random;

    /// Columns of few bins often tie, and the last is a copy of the one before it.
    fn random_sample(random: &mut Random) -> Sample {
        let (rows, count) = (5 + random.below(400), 2 + random.below(20));
        let width = [3, 6, 256][random.below(3)];
        let mut indexes = Vec::from_iter(0..count);
        random.shuffle(&mut indexes);
        let mut bins = Vec::from_iter((1..count).map(|_| {
            let first = random.below(2);
            Vec::from_iter((0..rows).map(|_| (first + random.below(width - first)) as u8))
        }));
        bins.push(bins[count - 2].clone());
        let panel = |(at, bins): (usize, &[Vec<u8>])| Panel {
            bins: Vec::from_iter(
                (0..rows).map(|row| std::array::from_fn(|lane| bins[lane % bins.len()][row])),
            ),
            lines: at * width..(at + 1) * width,
        };
        let column = |index: usize| SampledColumn {
            index,
            is_numeric: index % 5 != 4,
            width,
        };
        let mut pair = |_| ((random.below(1 << 21) as i64 - (1 << 20)) << 32) + (1 << 20);
        Sample {
            columns: indexes.into_iter().map(column).collect(),
            panels: bins.chunks(LANES).enumerate().map(panel).collect(),
            listed: Default::default(),
            gradients: (0..rows).map(&mut pair).collect(),
            units: [1.0 / 1_234_567.0, 0.25 / f64::from(1 << 20)],
        }
    }

    #[test]
    fn the_split_is_that_of_an_exact_scan_of_every_column_in_turn() {
        let mut random = Random::new(1, "samples", 0);
        for _ in 0..300 {
            let sample = random_sample(&mut random);
            let rows = (0..sample.gradients.len() as u32).filter(|row| row % 7 != 0);
            let rows = Vec::from_iter(rows);
            let total = rows.iter().map(|&row| sample.gradients[row as usize]).sum();
            let l2 = [0.001, 2.0, 1e6][random.below(3)];
            let finder = || SplitFinder::new(&sample, l2, total);
            let Some(mut plain) = finder() else { continue };
            let mut places = Vec::from_iter(0..sample.columns.len());
            places.sort_by_key(|&place| sample.columns[place].index);
            for place in places {
                let (column, lane) = (&sample.columns[place], place % LANES);
                let mut lines = vec![[0; LANES]; column.width];
                for row in rows.iter().map(|&row| row as usize) {
                    let bin = sample.panels[place / LANES].bins[row][lane];
                    lines[usize::from(bin)][lane] += sample.gradients[row];
                }
                match column.is_numeric {
                    true => plain.offer_cuts(place, &lines),
                    false => plain.offer_levels(place, &lines),
                }
            }
            let histogram = Histogram::of(&sample, &rows);
            for simd in Simd::available() {
                assert_eq!(finder().unwrap().best_of(&histogram, simd), plain.best);
            }
        }
    }
}
