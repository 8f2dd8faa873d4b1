//! Arithmetic on columns of floats, with the same bits on every processor.

use crate::matrix;
use crate::simd::{Simd, vectorised};

/// A unit column of which less than this much of the square is left has nothing of its own but round-off.
pub const NOTHING_LEFT: f64 = 1e-4;

/// So many cells are summed in single precision, and their sums in double.
pub const STRETCH: usize = 2048;

pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    vectorised! {
        fn in_stretches(a: &[f32], b: &[f32]) -> f64 {
            let mut sum = 0.0;
            for (a, b) in a.chunks(STRETCH).zip(b.chunks(STRETCH)) {
                sum += f64::from(matrix::dot(a, b));
            }
            sum
        }
    }
    in_stretches(Simd::in_force(), a, b)
}

pub fn add_scaled(sum: &mut [f32], factor: f64, values: &[f32]) {
    vectorised! {
        fn add(sum: &mut [f32], factor: f32, values: &[f32]) {
            matrix::add_scaled(sum, factor, values);
        }
    }
    add(Simd::in_force(), sum, factor as f32, values);
}

pub fn product(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

/// Takes out of `column` what lies along a unit column.
pub fn project_out(column: &mut [f32], unit: &[f32]) {
    add_scaled(column, -dot(column, unit), unit);
}

/// What `column` has beside the orthonormal `basis`, as a unit column, if it has anything.
pub fn orthonormal<'a>(
    mut column: Vec<f32>,
    basis: impl IntoIterator<Item = &'a Vec<f32>>,
) -> Option<Vec<f32>> {
    let before = dot(&column, &column);
    for unit in basis {
        project_out(&mut column, unit);
    }
    normalized(column, before)
}

/// As a unit column, unless next to nothing is left of the square that it had `before`.
pub fn normalized(mut column: Vec<f32>, before: f64) -> Option<Vec<f32>> {
    let square = dot(&column, &column);
    (square > NOTHING_LEFT * before).then(|| {
        let scale = square.sqrt().recip() as f32;
        column.iter_mut().for_each(|cell| *cell *= scale);
        column
    })
}
