//! A layer that carries state along a sentence: half of its units from left to right, and half from right to left.
//!
//! Each word gives a gate and a value for each unit, and the state moves toward the value as far as the gate says.
//! Gates do not depend on the state, so they come from one large product.

use std::ops::Range;

use crate::matrix::Matrix;

pub const UNITS: usize = 192;
const HALF: usize = UNITS / 2;

/// A function like the logistic, with its derivative, from arithmetic that is exact on every processor.
#[inline(always)]
fn gate(sum: f32) -> (f32, f32) {
    let inverse = (4.0 + sum * sum).sqrt().recip();
    (0.5 + 0.5 * sum * inverse, 2.0 * inverse * inverse * inverse)
}

/// For each direction of each sentence: its first unit, and its rows in the order in which they are read.
fn readings(sentences: &[Range<usize>]) -> impl Iterator<Item = (usize, Vec<usize>)> {
    sentences.iter().flat_map(|rows| {
        [
            (0, rows.clone().collect()),
            (HALF, rows.clone().rev().collect()),
        ]
    })
}

/// Each row of `sums` has the gates and then the values. `sentences` are ranges of rows.
#[inline(always)]
pub fn states(sums: &Matrix, sentences: &[Range<usize>]) -> Matrix {
    let mut states = Matrix::zeros(sums.rows, UNITS);
    for (first, rows) in readings(sentences) {
        let mut state = [0.0; HALF];
        for row in rows {
            let [gates, values] =
                [first, UNITS + first].map(|start| &sums.row(row)[start..][..HALF]);
            for unit in 0..HALF {
                state[unit] += gate(gates[unit]).0 * (values[unit] - state[unit]);
            }
            states.row_mut(row)[first..][..HALF].copy_from_slice(&state);
        }
    }
    states
}

/// From the gradients of the loss with respect to the states to those with respect to the sums.
#[inline(always)]
pub fn sum_gradients(
    sums: &Matrix,
    states: &Matrix,
    gradients: &Matrix,
    sentences: &[Range<usize>],
) -> Matrix {
    let mut of_sums = Matrix::zeros(sums.rows, 2 * UNITS);
    for (first, rows) in readings(sentences) {
        let mut carried = [0.0; HALF];
        for (step, &row) in rows.iter().enumerate().rev() {
            let [gates, values] =
                [first, UNITS + first].map(|start| &sums.row(row)[start..][..HALF]);
            let before = match step {
                0 => &[0.0; HALF],
                _ => &states.row(rows[step - 1])[first..][..HALF],
            };
            let of_output = &gradients.row(row)[first..][..HALF];
            let (of_gates, of_values) = of_sums.row_mut(row)[first..].split_at_mut(UNITS);
            let (of_gates, of_values) = (&mut of_gates[..HALF], &mut of_values[..HALF]);
            for unit in 0..HALF {
                let (derivative, (share, steepness)) =
                    (of_output[unit] + carried[unit], gate(gates[unit]));
                of_gates[unit] = derivative * (values[unit] - before[unit]) * steepness;
                of_values[unit] = derivative * share;
                carried[unit] = derivative * (1.0 - share);
            }
        }
    }
    of_sums
}
