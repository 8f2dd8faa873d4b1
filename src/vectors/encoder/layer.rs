//! One layer of a transformer: attention, and then a wide feed-forward step.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::Config;
use super::linear::Linear;
use super::network::Weights;
use crate::error::Result;
use crate::matrix::{Matrix, add_scaled};

pub struct Norm {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
    pub epsilon: f32,
}

impl Norm {
    pub fn apply(&self, states: &mut Matrix) {
        let size = states.columns as f32;
        for row in states.cells.chunks_exact_mut(states.columns) {
            let mean = Sum::new(row).dispatch() / size;
            let variance = SumSquareSub::new(row, mean).dispatch() / size;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.shift),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }

    fn add_and_apply(&self, states: &mut Matrix, change: &Matrix) {
        add_scaled(&mut states.cells, 1.0, &change.cells);
        self.apply(states);
    }
}

pub struct Layer {
    heads: usize,
    /// Gives each subword's query, key and value, side by side.
    attention_in: Linear,
    attention_out: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

impl Layer {
    /// Each product is built with a sample of its inputs, so `sample` passes through the layer as it is loaded.
    pub fn load(
        weights: &mut Weights,
        config: &Config,
        at: usize,
        sample: &mut Matrix,
        build: &dyn Fn(Matrix, Vec<f32>, &Matrix) -> Linear,
    ) -> Result<Self> {
        let (size, wide, heads) = (
            config.hidden_size,
            config.intermediate_size,
            config.num_attention_heads,
        );
        let name = |part: &str| format!("encoder.layer.{at}.{part}");
        let attention_norm = weights.norm(&name("attention.output.LayerNorm"), size)?;
        let norm = weights.norm(&name("output.LayerNorm"), size)?;
        let mut linear = |parts: &[&str], inputs: &Matrix, outputs: usize| -> Result<Linear> {
            let names = Vec::from_iter(parts.iter().copied().map(name));
            let (weights, bias) = weights.linear(&names, inputs.columns, outputs)?;
            Ok(build(weights, bias, inputs))
        };
        let parts = [
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
        ];
        let attention_in = linear(&parts, sample, size)?;
        let attended = attend(&attention_in.apply(sample), heads);
        let attention_out = linear(&["attention.output.dense"], &attended, size)?;
        attention_norm.add_and_apply(sample, &attention_out.apply(&attended));
        let widen = linear(&["intermediate.dense"], sample, wide)?;
        let widened = activated(widen.apply(sample));
        let narrow = linear(&["output.dense"], &widened, size)?;
        norm.add_and_apply(sample, &narrow.apply(&widened));
        Ok(Self {
            heads,
            attention_in,
            attention_out,
            attention_norm,
            widen,
            narrow,
            norm,
        })
    }

    pub fn apply(&self, states: &mut Matrix) {
        let attended = attend(&self.attention_in.apply(states), self.heads);
        self.attention_norm
            .add_and_apply(states, &self.attention_out.apply(&attended));
        let widened = activated(self.widen.apply(states));
        self.norm
            .add_and_apply(states, &self.narrow.apply(&widened));
    }
}

fn activated(mut values: Matrix) -> Matrix {
    Gelu {}.map_mut(&mut values.cells);
    values
}

/// Each row of `inputs` is a subword's query, key and value.
fn attend(inputs: &Matrix, heads: usize) -> Matrix {
    let (length, size) = (inputs.rows, inputs.columns / 3);
    let (head_size, gemm) = (size / heads, GemmExecutor::<f32>::new());
    let mut attended = Matrix::zeros(length, size);
    let (mut weights, mut mixed) = (vec![0.0; length * length], Matrix::zeros(length, head_size));
    for first in (0..size).step_by(head_size) {
        let [queries, keys, values] = [0, 1, 2].map(|part| {
            let cells = &inputs.cells[part * size + first..];
            NdTensorView::from_slice_with_strides([length, head_size], cells, [inputs.columns, 1])
                .expect("a head lies inside the matrix")
        });
        let scaled = GemmOptions {
            alpha: (head_size as f32).sqrt().recip(),
            ..GemmOptions::default()
        };
        let (queries, keys) = (
            GemmInputA::Unpacked(queries),
            GemmInputB::Unpacked(keys.transposed()),
        );
        gemm.gemm(&mut weights, queries, keys, scaled)
            .expect("the sides agree");
        for row in weights.chunks_exact_mut(length) {
            Softmax::new_mut(row).dispatch();
        }
        let shares = GemmInputA::Unpacked(NdTensorView::from_data(
            [length, length],
            weights.as_slice(),
        ));
        gemm.gemm(
            &mut mixed.cells,
            shares,
            GemmInputB::Unpacked(values),
            GemmOptions::default(),
        )
        .expect("the sides agree");
        for at in 0..length {
            attended.row_mut(at)[first..][..head_size].copy_from_slice(mixed.row(at));
        }
    }
    attended
}
