//! Passes over the rows. Each sum has one order at any register width.
//!
//! Every slice has a length that is a multiple of [`LANES`].

use crate::simd::vectorised;

pub const LANES: usize = 32;
/// After so many rows, the sums move on to double precision.
const ROWS_IN_A_SUM: usize = 4096;

/// A float, or a byte that is 0 or 1.
pub trait Value: Copy + Into<f32> {}

impl Value for f32 {}
impl Value for u8 {}

#[inline(always)]
fn total(mut lanes: [f32; LANES]) -> f64 {
    for half in [16, 8, 4] {
        for lane in 0..half {
            lanes[lane] += lanes[lane + half];
        }
    }
    f64::from((lanes[0] + lanes[2]) + (lanes[1] + lanes[3]))
}

#[inline(always)]
fn in_lanes<T>(values: &[T]) -> &[[T; LANES]] {
    values.as_chunks().0
}

vectorised! {
    pub fn dot(a: &[impl Value], b: &[f32]) -> f64 {
        let mut sum = 0.0;
        for (a, b) in a.chunks(ROWS_IN_A_SUM).zip(b.chunks(ROWS_IN_A_SUM)) {
            let mut sums = [0.0; LANES];
            for (a, b) in in_lanes(a).iter().zip(in_lanes(b)) {
                for lane in 0..LANES {
                    sums[lane] += a[lane].into() * b[lane];
                }
            }
            sum += total(sums);
        }
        sum
    }
}

vectorised! {
    /// The weighted sums of the values and of their squares.
    pub fn moments(values: &[impl Value], weights: &[f32]) -> (f64, f64) {
        let (mut sum, mut square) = (0.0, 0.0);
        for (values, weights) in values.chunks(ROWS_IN_A_SUM).zip(weights.chunks(ROWS_IN_A_SUM)) {
            let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
            for (values, weights) in in_lanes(values).iter().zip(in_lanes(weights)) {
                for lane in 0..LANES {
                    let weighted = values[lane].into() * weights[lane];
                    sums[lane] += weighted;
                    squares[lane] += weighted * values[lane].into();
                }
            }
            sum += total(sums);
            square += total(squares);
        }
        (sum, square)
    }
}

vectorised! {
    pub fn sum(values: &[f32]) -> f64 {
        let mut sum = 0.0;
        for values in values.chunks(ROWS_IN_A_SUM) {
            let mut sums = [0.0; LANES];
            for values in in_lanes(values) {
                for lane in 0..LANES {
                    sums[lane] += values[lane];
                }
            }
            sum += total(sums);
        }
        sum
    }
}

vectorised! {
    pub fn add_multiple(sums: &mut [f32], times: f32, values: &[impl Value]) {
        for (sum, value) in sums.iter_mut().zip(values) {
            *sum += times * (*value).into();
        }
    }
}

vectorised! {
    /// Follows a change of a coefficient: adds it to `changes`, and takes it from the weighted residuals.
    pub fn shift(changes: &mut [f32], residuals: &mut [f32], times: f32, values: &[impl Value], weights: &[f32]) {
        for ((change, residual), (value, weight)) in changes.iter_mut().zip(residuals).zip(values.iter().zip(weights)) {
            let step = times * (*value).into();
            *change += step;
            *residual -= step * weight;
        }
    }
}
