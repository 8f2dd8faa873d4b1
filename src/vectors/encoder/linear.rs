//! The large products of an encoder, in floats or in 8-bit integers.

use rten_gemm::{
    BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams,
};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_tensor::prelude::*;
use rten_vecmath::MinMax;

use crate::matrix::{Matrix, dot};
use crate::simd::{Simd, vectorised};

type IntegerGemm = GemmExecutor<u8, i8, i32>;

/// An input is scaled down if its size is over so many times the median input's.
const LARGE_INPUT: f32 = 3.0;

pub struct Linear {
    bias: Vec<f32>,
    weights: Packed,
}

enum Packed {
    Float(PackedBMatrix<f32>),
    Int8 {
        weights: PackedBMatrix<i8>,
        /// For each output, what one step of its weights is worth.
        steps: Vec<f32>,
        /// Each input is multiplied by this before it is rounded, and its weights are divided by it.
        input_scales: Vec<f32>,
    },
}

impl Linear {
    /// `weights` has a row for each output.
    pub fn float(weights: &Matrix, bias: Vec<f32>) -> Self {
        let view =
            NdTensorView::from_data([weights.rows, weights.columns], weights.cells.as_slice());
        let weights = Packed::Float(GemmExecutor::<f32>::new().prepack_b(view.transposed()));
        Self { bias, weights }
    }

    /// `sample` has some rows of typical inputs.
    pub fn int8(mut weights: Matrix, bias: Vec<f32>, sample: &Matrix) -> Self {
        let gemm = IntegerGemm::new();
        // Without VNNI, two products are first added in 16 bits, which full weights could overflow.
        let most_steps = if gemm.may_saturate() { 63.0 } else { 127.0 };
        let input_scales = input_scales(sample);
        let (mut steps, mut rounded) = (Vec::new(), Vec::with_capacity(weights.cells.len()));
        for row in weights.cells.chunks_exact_mut(weights.columns) {
            row.iter_mut()
                .zip(&input_scales)
                .for_each(|(weight, scale)| *weight /= scale);
            let (low, high) = MinMax::new(row).dispatch();
            let step = (high.max(-low) / most_steps).max(f32::MIN_POSITIVE);
            rounded.extend(
                row.iter()
                    .map(|weight| (weight / step + 0.5f32.copysign(*weight)) as i8),
            );
            steps.push(step);
        }
        let view = NdTensorView::from_data([weights.rows, weights.columns], rounded.as_slice());
        let weights = gemm.prepack_b(view.transposed());
        Self {
            bias,
            weights: Packed::Int8 {
                weights,
                steps,
                input_scales,
            },
        }
    }

    pub fn apply(&self, inputs: &Matrix) -> Matrix {
        let cells = match &self.weights {
            Packed::Float(weights) => {
                let view =
                    NdTensorView::from_data([inputs.rows, inputs.columns], inputs.cells.as_slice());
                let bias = Some(BiasVector::Row(self.bias.as_slice()));
                product(
                    view,
                    weights,
                    GemmUninitOptions {
                        bias,
                        ..GemmUninitOptions::default()
                    },
                    self.bias.len(),
                )
            }
            Packed::Int8 {
                weights,
                steps,
                input_scales,
            } => {
                let rounded = Rounded::of(inputs, input_scales);
                let view = NdTensorView::from_data(
                    [inputs.rows, inputs.columns],
                    rounded.bytes.as_slice(),
                );
                let a_quant = Some(QuantParams {
                    zero_point: &rounded.zeros,
                });
                let options = GemmUninitOptions {
                    a_quant,
                    ..GemmUninitOptions::default()
                };
                let sums: Vec<i32> = product(view, weights, options, steps.len());
                to_floats(Simd::in_force(), &sums, &rounded.steps, steps, &self.bias)
            }
        };
        Matrix::of(inputs.rows, self.bias.len(), cells)
    }
}

vectorised! {
    /// Each sum counts steps of its row's inputs times steps of its column's weights.
    fn to_floats(sums: &[i32], row_steps: &[f32], column_steps: &[f32], bias: &[f32]) -> Vec<f32> {
        let mut cells = vec![0.0; sums.len()];
        let rows = cells.chunks_exact_mut(bias.len()).zip(sums.chunks_exact(bias.len()));
        for ((cells, sums), row_step) in rows.zip(row_steps) {
            for (((cell, &sum), step), bias) in cells.iter_mut().zip(sums).zip(column_steps).zip(bias) {
                *cell = sum as f32 * step * row_step + bias;
            }
        }
        cells
    }
}

fn product<Input, Weight, Output>(
    inputs: NdTensorView<Input, 2>,
    weights: &PackedBMatrix<Weight>,
    options: GemmUninitOptions<Input, Weight, Output>,
    outputs: usize,
) -> Vec<Output>
where
    Input: rten_gemm::GemmInT,
    Weight: rten_gemm::GemmInT,
    Output: rten_gemm::GemmOutT,
    GemmExecutor<Input, Weight, Output>: Default,
{
    let size = inputs.size(0) * outputs;
    let mut cells = Vec::with_capacity(size);
    let (inputs, weights) = (GemmInputA::Unpacked(inputs), GemmInputB::Packed(weights));
    let room = &mut cells.spare_capacity_mut()[..size];
    GemmExecutor::new()
        .gemm_uninit(room, inputs, weights, options)
        .expect("the sides agree");
    // SAFETY: the product has written every one of these cells.
    unsafe { cells.set_len(size) };
    cells
}

/// A few inputs are always far larger than the rest, and would leave those only a few of a byte's steps.
/// They share their excess with their weights.
fn input_scales(sample: &Matrix) -> Vec<f32> {
    let by_input = sample.transposed();
    let size = |at: usize| dot(by_input.row(at), by_input.row(at)).sqrt();
    let sizes = Vec::from_iter((0..by_input.rows).map(size));
    let mut sorted = sizes.clone();
    sorted.sort_by(f32::total_cmp);
    let usual = (LARGE_INPUT * sorted[sorted.len() / 2]).max(1e-6);
    sizes
        .iter()
        .map(|size| (size / usual).max(1.0).sqrt().recip())
        .collect()
}

/// Rows of floats as bytes. Each row has a step and a zero of its own.
struct Rounded {
    bytes: Vec<u8>,
    steps: Vec<f32>,
    zeros: Vec<u8>,
}

impl Rounded {
    fn of(inputs: &Matrix, scales: &[f32]) -> Self {
        let (simd, mut bytes) = (Simd::in_force(), vec![0; inputs.cells.len()]);
        let rows = bytes.chunks_exact_mut(inputs.columns).enumerate();
        let (steps, zeros) = rows
            .map(|(at, bytes)| round(simd, inputs.row(at), scales, bytes))
            .unzip();
        Self {
            bytes,
            steps,
            zeros,
        }
    }
}

vectorised! {
    /// Gives the row's step, and the byte that stands for zero.
    fn round(inputs: &[f32], scales: &[f32], bytes: &mut [u8]) -> (f32, u8) {
        // Adding this rounds a float to a whole number, and leaves that number in its lowest bits.
        const ROUNDER: f32 = (3 << 22) as f32;
        // Floats of one sign are in the order of their bits, and the search for the largest integer vectorises.
        let (mut highest, mut lowest) = (0i32, 0u32);
        for (input, scale) in inputs.iter().zip(scales) {
            let bits = (input * scale).to_bits();
            (highest, lowest) = (highest.max(bits.cast_signed()), lowest.max(bits));
        }
        let (high, low) = (f32::from_bits(highest.cast_unsigned()), f32::from_bits(lowest).min(0.0));
        // One step is spare, since the zero is rounded too.
        let step = ((high - low) / 254.0).max(1e-20);
        let (inverse, zero) = (step.recip(), (-low / step).ceil());
        for ((byte, input), scale) in bytes.iter_mut().zip(inputs).zip(scales) {
            *byte = (input * scale * inverse + zero + ROUNDER).to_bits() as u8;
        }
        (step, zero as u8)
    }
}
