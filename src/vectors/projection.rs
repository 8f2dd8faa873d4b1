//! Shortens an encoder's states to a few hundred bytes: their main directions, whitened and rounded.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Shape;
use crate::error::Result;
use crate::interrupt;
use crate::matrix::{Matrix, add_scaled, dot};
use crate::random::Random;

/// A byte then reaches over five deviations each way.
pub(super) const STEPS_IN_A_DEVIATION: f32 = 24.0;
/// How many words a projection is learnt from, where there are so many.
pub(super) const SAMPLE_WORDS: usize = 24_000;
/// The most bytes for a word, and for one layer of it.
pub(super) const WIDEST: usize = 768;
const WIDEST_PART: usize = 256;
const POWER_ITERATIONS: usize = 12;
/// Added to each variance, so that a direction in which the sample hardly varies is not blown up.
const RIDGE: f32 = 0.02;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Projection(Vec<LayerProjection>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct LayerProjection {
    mean: Vec<f32>,
    /// A row for each dimension that comes in.
    weights: Matrix,
}

impl Projection {
    /// Each of the `samples` has a matrix for each layer, with a row for each word.
    #[cfg_attr(not(feature = "encoder"), allow(dead_code))]
    pub(super) fn learn(samples: &[&[Matrix]]) -> Result<Self> {
        let layers = samples[0].len();
        let size = (WIDEST / layers)
            .min(WIDEST_PART)
            .min(samples[0][0].columns);
        Self::learn_sized(samples, size)
    }

    /// The same for one layer that may take all of a word's bytes.
    pub(super) fn learn_wide(samples: &[&[Matrix]]) -> Result<Self> {
        Self::learn_sized(samples, (2 * WIDEST_PART).min(samples[0][0].columns))
    }

    fn learn_sized(samples: &[&[Matrix]], size: usize) -> Result<Self> {
        let part = |layer| {
            LayerProjection::learn(
                &Vec::from_iter(samples.iter().map(|sample| &sample[layer])),
                size,
            )
        };
        let parts = (0..samples[0].len()).into_par_iter().map(part);
        parts.collect::<Result<_>>().map(Self)
    }

    pub fn shape(&self) -> Shape {
        Shape {
            parts: self.0.len(),
            size: self.0[0].weights.columns,
        }
    }

    /// The dimensions of each layer that comes in.
    pub(super) fn inputs(&self) -> usize {
        self.0[0].mean.len()
    }

    pub(super) fn is_sound(&self) -> bool {
        let fits = |part: &LayerProjection| {
            part.mean.len() == self.inputs()
                && part.weights.is_sound(self.inputs(), self.shape().size)
        };
        !self.0.is_empty() && self.shape().is_possible() && self.0.iter().all(fits)
    }

    /// The bytes of some words, from a matrix for each layer.
    pub(super) fn apply(&self, layers: &[Matrix]) -> Vec<u8> {
        let project = |(part, states): (&LayerProjection, &Matrix)| {
            centred(states, &part.mean).times(&part.weights)
        };
        let parts = Vec::from_iter(self.0.iter().zip(layers).map(project));
        let values =
            (0..parts[0].rows).flat_map(|word| parts.iter().flat_map(move |part| part.row(word)));
        // The cast saturates, so a rare large value is cut off.
        let byte = |value: &f32| ((value * STEPS_IN_A_DEVIATION).round() as i8).cast_unsigned();
        values.map(byte).collect()
    }
}

fn centred(states: &Matrix, mean: &[f32]) -> Matrix {
    let mut states = states.clone();
    (0..states.rows).for_each(|word| add_scaled(states.row_mut(word), -1.0, mean));
    states
}

impl LayerProjection {
    fn learn(samples: &[&Matrix], size: usize) -> Result<Self> {
        let inputs = samples[0].columns;
        let words = samples
            .iter()
            .map(|states| states.rows)
            .sum::<usize>()
            .max(1) as f32;
        let (mut mean, mut covariance) = (vec![0.0; inputs], Matrix::zeros(inputs, inputs));
        for states in samples {
            (0..states.rows).for_each(|word| add_scaled(&mut mean, 1.0 / words, states.row(word)));
        }
        for states in samples {
            interrupt::check()?;
            let centred = centred(states, &mean);
            covariance.add_transposed_product(&centred, &centred);
        }
        // Standardised first, since a few dimensions of an encoder are far larger than the rest.
        let scale = |at: usize| match covariance.row(at)[at] / words {
            variance if variance > f32::MIN_POSITIVE => variance.sqrt().recip(),
            _ => 0.0,
        };
        let scales = Vec::from_iter((0..inputs).map(scale));
        let mut correlation = covariance;
        for at in 0..inputs {
            let row = correlation.row_mut(at);
            row.iter_mut()
                .zip(&scales)
                .for_each(|(cell, scale)| *cell *= scale * scales[at] / words);
            row[at] += RIDGE;
        }
        let mut weights = whitened(main_directions(&correlation, size)?, &correlation).transposed();
        for (at, scale) in scales.into_iter().enumerate() {
            weights
                .row_mut(at)
                .iter_mut()
                .for_each(|weight| *weight *= scale);
        }
        Ok(Self { mean, weights })
    }
}

/// Rows that span the leading eigenvectors, by subspace iteration. Whitening makes any such basis as good as another.
fn main_directions(correlation: &Matrix, count: usize) -> Result<Matrix> {
    let mut random = Random::new(0, "projection", 0);
    let cells = (0..count * correlation.rows).map(|_| random.unit() as f32 - 0.5);
    let mut directions = Matrix::of(count, correlation.rows, cells.collect());
    for _ in 0..POWER_ITERATIONS {
        interrupt::check()?;
        let stretched = directions.times(correlation);
        directions = orthonormal(stretched.clone(), stretched);
    }
    Ok(directions)
}

/// Directions along which the sample has variance 1, and no covariance.
fn whitened(directions: Matrix, correlation: &Matrix) -> Matrix {
    let images = directions.times(correlation);
    orthonormal(directions, images)
}

/// Gram and Schmidt's process, in which the inner product of two rows is the dot product of one with the other's image.
fn orthonormal(mut rows: Matrix, mut images: Matrix) -> Matrix {
    for at in 0..rows.rows {
        let (mut row, mut image) = (rows.row(at).to_vec(), images.row(at).to_vec());
        for earlier in 0..at {
            let shared = dot(&row, images.row(earlier));
            add_scaled(&mut row, -shared, rows.row(earlier));
            add_scaled(&mut image, -shared, images.row(earlier));
        }
        let length = dot(&row, &image).max(1e-12).sqrt();
        for (matrix, values) in [(&mut rows, row), (&mut images, image)] {
            let cells = matrix.row_mut(at).iter_mut();
            cells
                .zip(values)
                .for_each(|(cell, value)| *cell = value / length);
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_directions_in_which_words_differ_are_kept_with_unit_variance() {
        let mut random = Random::new(2, "states", 0);
        let mut draw = |rows, columns| {
            let cells = (0..rows * columns).map(|_| random.unit() as f32 - 0.5);
            Matrix::of(rows, columns, cells.collect())
        };
        let (causes, mixing, noise) = (draw(2000, 4), draw(4, 30), draw(2000, 30));
        let mut states = causes.times(&mixing);
        add_scaled(&mut states.cells, 0.01, &noise.cells);
        (0..2000).for_each(|word| states.row_mut(word)[0] = 100.0 * states.row(word)[0] + 7.0);

        let layers = [states];
        let bytes = Projection::learn_sized(&[&layers], 4)
            .unwrap()
            .apply(&layers);
        let value = |&byte: &u8| f32::from(byte.cast_signed()) / STEPS_IN_A_DEVIATION;
        let projected = Matrix::of(2000, 4, bytes.iter().map(value).collect());
        let covariance = projected.transposed().times(&projected);
        for (at, sum) in covariance.cells.iter().enumerate() {
            assert!((sum / 2000.0 - f32::from(at % 5 == 0)).abs() < 0.02);
        }
        // Each cause has variance 1/12, and all of it can be read back.
        let shared = causes.transposed().times(&projected);
        for cause in 0..4 {
            let explained = dot(shared.row(cause), shared.row(cause)) / 2000.0f32.powi(2);
            assert!((12.0 * explained - 1.0).abs() < 0.1);
        }
    }
}
