//! One regressor's numbers, dense or sparse, and the passes over them.

use std::ops::Range;

use super::kernels;
use crate::simd::Simd;

/// An indicator that is 1 in one of so many rows is quicker to read whole than to list.
const ROWS_FOR_A_LISTED_ONE: usize = 12;

pub enum Values {
    /// A number less its mean, in deviations. A missing one is 0.
    Numbers(Vec<f32>),
    /// A common indicator, as 0 or 1.
    Flags(Vec<u8>),
    /// The places of the rows in which an indicator is 1.
    Ones(Vec<u32>),
    /// The places in which a number is not 0, and that number in deviations. A missing one is the mean.
    Nonzero(Vec<(u32, f32)>),
}

impl Values {
    pub fn indicator(ones: Vec<u32>, places: usize) -> Self {
        if ones.len() * ROWS_FOR_A_LISTED_ONE < places {
            return Self::Ones(ones);
        }
        let mut flags = vec![0; places];
        ones.into_iter().for_each(|place| flags[place as usize] = 1);
        Self::Flags(flags)
    }

    /// How many numbers it holds.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Flags(flags) => flags.len(),
            Self::Ones(places) => places.len(),
            Self::Nonzero(entries) => entries.len(),
        }
    }

    /// Visits the numbers that it holds in some places, each with its offset from the first of those.
    #[inline]
    pub fn visit(&self, places: Range<usize>, mut visit: impl FnMut(usize, f32)) {
        fn within<'a, T>(all: &'a [T], place: impl Fn(&T) -> u32, range: &Range<usize>) -> &'a [T] {
            let before = |end| all.partition_point(|entry| (place(entry) as usize) < end);
            &all[before(range.start)..before(range.end)]
        }
        match self {
            Self::Numbers(values) => (0..)
                .zip(&values[places])
                .for_each(|(at, &value)| visit(at, value)),
            Self::Flags(flags) => (0..)
                .zip(&flags[places])
                .for_each(|(at, &flag)| visit(at, flag.into())),
            Self::Ones(ones) => {
                for &place in within(ones, |&place| place, &places) {
                    visit(place as usize - places.start, 1.0);
                }
            }
            Self::Nonzero(entries) => {
                for &(place, value) in within(entries, |entry| entry.0, &places) {
                    visit(place as usize - places.start, value);
                }
            }
        }
    }

    pub fn dot(&self, simd: Simd, other: &[f32]) -> f64 {
        match self {
            Self::Numbers(values) => kernels::dot(simd, values, other),
            Self::Flags(flags) => kernels::dot(simd, flags, other),
            Self::Nonzero(entries) => {
                let product =
                    |&(place, value): &(u32, f32)| f64::from(value * other[place as usize]);
                entries.iter().map(product).sum()
            }
            Self::Ones(places) => {
                // Four sums need not wait for one another.
                let ((fours, rest), mut sums) = (places.as_chunks::<4>(), [0.0; 4]);
                let at = |&place: &u32| f64::from(other[place as usize]);
                for four in fours {
                    sums.iter_mut()
                        .zip(four)
                        .for_each(|(sum, place)| *sum += at(place));
                }
                sums.into_iter().chain(rest.iter().map(at)).sum()
            }
        }
    }

    /// The weighted sums of the values and of their squares.
    pub fn moments(&self, simd: Simd, weights: &[f32]) -> (f64, f64) {
        match self {
            Self::Numbers(values) => kernels::moments(simd, values, weights),
            Self::Nonzero(entries) => {
                let square = |&(place, value): &(u32, f32)| {
                    f64::from(value * value * weights[place as usize])
                };
                (self.dot(simd, weights), entries.iter().map(square).sum())
            }
            Self::Flags(_) | Self::Ones(_) => [self.dot(simd, weights); 2].into(),
        }
    }

    pub fn add_to(&self, simd: Simd, sums: &mut [f32], times: f64) {
        match self {
            Self::Numbers(values) => kernels::add_multiple(simd, sums, times as f32, values),
            Self::Flags(flags) => kernels::add_multiple(simd, sums, times as f32, flags),
            Self::Nonzero(entries) => {
                for &(place, value) in entries {
                    sums[place as usize] += times as f32 * value;
                }
            }
            Self::Ones(places) => places
                .iter()
                .for_each(|&place| sums[place as usize] += times as f32),
        }
    }

    /// Follows a change of the coefficient: adds it to `changes`, and takes it from the weighted residuals.
    pub fn shift(
        &self,
        simd: Simd,
        changes: &mut [f32],
        residuals: &mut [f32],
        times: f64,
        weights: &[f32],
    ) {
        let times = times as f32;
        match self {
            Self::Numbers(values) => {
                kernels::shift(simd, changes, residuals, times, values, weights)
            }
            Self::Flags(flags) => kernels::shift(simd, changes, residuals, times, flags, weights),
            Self::Nonzero(entries) => {
                for &(place, value) in entries {
                    changes[place as usize] += times * value;
                    residuals[place as usize] -= times * value * weights[place as usize];
                }
            }
            Self::Ones(places) => {
                for place in places.iter().map(|&place| place as usize) {
                    changes[place] += times;
                    residuals[place] -= times * weights[place];
                }
            }
        }
    }
}
