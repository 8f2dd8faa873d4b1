//! What the networks over word vectors share: their weights, dense layers, dropout and training.
//!
//! Every sum has a fixed order, so a seed gives the same bits on any processor.

mod training;

use std::ops::{Index, IndexMut};

pub use training::{Schedule, train};

use crate::matrix::{Matrix, add_scaled};
use crate::random::Random;

/// Far above any weight that training gives, and low enough that no sum overflows.
const LARGEST_WEIGHT: f32 = 100.0;

/// One matrix of a network.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub rows: usize,
    pub columns: usize,
    /// Its cells start at random within this much of zero.
    pub spread: f32,
    /// Its learning rate, as a multiple of the schedule's.
    pub pace: f32,
}

/// Where a matrix stands among a network's [`Weights`].
#[derive(Clone, Copy)]
pub struct Slot(usize);

/// The matrices that a network has.
#[derive(Default)]
pub struct Plan(Vec<Parameter>);

impl Plan {
    pub fn add(&mut self, parameter: Parameter) -> Slot {
        self.0.push(parameter);
        Slot(self.0.len() - 1)
    }

    pub fn dense(&mut self, inputs: usize, outputs: usize) -> Dense {
        let weights = Parameter {
            rows: inputs,
            columns: outputs,
            spread: (inputs as f32).sqrt().recip(),
            pace: 1.0,
        };
        Dense {
            weights: self.add(weights),
            bias: self.add(Parameter {
                rows: 1,
                spread: 0.0,
                ..weights
            }),
        }
    }
}

/// A matrix for each parameter of a plan. A gradient has the same form.
#[derive(Clone)]
pub struct Weights(Vec<Matrix>);

impl Index<Slot> for Weights {
    type Output = Matrix;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Matrix {
        &self.0[slot.0]
    }
}

impl IndexMut<Slot> for Weights {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut Matrix {
        &mut self.0[slot.0]
    }
}

impl Weights {
    fn filled(plan: &Plan, mut cell: impl FnMut(&Parameter) -> f32) -> Self {
        let matrix = |parameter: &Parameter| {
            let cells = (0..parameter.rows * parameter.columns).map(|_| cell(parameter));
            Matrix::of(parameter.rows, parameter.columns, cells.collect())
        };
        Self(plan.0.iter().map(matrix).collect())
    }

    fn zeros(plan: &Plan) -> Self {
        Self::filled(plan, |_| 0.0)
    }

    fn random(plan: &Plan, random: &mut Random) -> Self {
        Self::filled(plan, |parameter| {
            (2.0 * random.unit() as f32 - 1.0) * parameter.spread
        })
    }

    pub fn quantise(&mut self) {
        self.0
            .iter_mut()
            .for_each(|matrix| quantise(&mut matrix.cells));
    }

    /// The upper two bytes of each weight, rounded, with the lower one first.
    pub fn to_bytes(&self) -> Vec<u8> {
        let cells = self.0.iter().flat_map(|matrix| &matrix.cells);
        cells
            .flat_map(|&cell| half::bf16::from_f32(cell).to_le_bytes())
            .collect()
    }

    /// `None` unless training could have made them.
    pub fn from_bytes(plan: &Plan, bytes: &[u8]) -> Option<Self> {
        let count: usize = plan
            .0
            .iter()
            .map(|parameter| parameter.rows * parameter.columns)
            .sum();
        let halves = bytes.as_chunks().0.iter();
        let mut cells = halves.map(|&half| half::bf16::from_le_bytes(half).to_f32());
        let is_sound =
            bytes.len() == 2 * count && cells.clone().all(|cell| cell.abs() <= LARGEST_WEIGHT);
        is_sound.then(|| Self::filled(plan, |_| cells.next().unwrap_or_default()))
    }
}

/// A layer in which every output reads every input. Each row of a matrix is one example.
#[derive(Clone, Copy)]
pub struct Dense {
    weights: Slot,
    bias: Slot,
}

impl Dense {
    pub fn apply(self, weights: &Weights, inputs: &Matrix) -> Matrix {
        let bias = &weights[self.bias];
        let mut outputs = Matrix::of(inputs.rows, bias.columns, bias.cells.repeat(inputs.rows));
        outputs.add_product(inputs, &weights[self.weights]);
        outputs
    }

    /// `gradients` are those of the loss with respect to the outputs.
    pub fn add_gradient(self, gradient: &mut Weights, inputs: &Matrix, gradients: &Matrix) {
        gradient[self.weights].add_transposed_product(inputs, gradients);
        for row in 0..gradients.rows {
            add_scaled(&mut gradient[self.bias].cells, 1.0, gradients.row(row));
        }
    }

    /// The gradients of the loss with respect to the first `count` inputs.
    pub fn input_gradients(self, weights: &Weights, gradients: &Matrix, count: usize) -> Matrix {
        gradients.times(&weights[self.weights].with_rows(0..count).transposed())
    }
}

#[inline(always)]
pub fn rectify(cells: &mut [f32]) {
    for cell in cells {
        *cell = if *cell > 0.0 { *cell } else { 0.0 };
    }
}

/// Rounds weights to multiples of a power of two, a few to their root mean square. They then compress to a few bits each.
pub fn quantise(weights: &mut [f32]) {
    let squares: f64 = weights
        .iter()
        .map(|&weight| f64::from(weight * weight))
        .sum();
    let step = (squares / weights.len() as f64).sqrt() as f32 / 1.5;
    let step = f32::from_bits(step.to_bits() & 0x7f80_0000);
    // A small matrix costs little, and each of its weights matters more.
    if weights.len() > 4096 && step > 0.0 {
        for weight in weights {
            // Adding zero makes -0 into 0. A weight of 16 bits stays one.
            *weight = (*weight / step).round() * step + 0.0;
        }
    }
}

/// Turns scores into probabilities.
pub fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    for score in scores.iter_mut() {
        *score = libm::expf(*score - highest);
    }
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// The share of a layer's cells that training sets to zero. The others grow to make up for it.
#[derive(Clone, Copy)]
pub struct Dropout(pub f32);

impl Dropout {
    #[inline(always)]
    fn growth(self) -> f32 {
        (1.0 - self.0).recip()
    }

    /// Outside training there is no `random`, and nothing is dropped.
    #[inline(always)]
    pub fn apply(self, cells: &mut [f32], random: &mut Option<&mut Random>) {
        let Some(random) = random else { return };
        let (least, growth) = ((self.0 * 256.0) as u8, self.growth());
        let mut draws = vec![0; cells.len()];
        random.fill(&mut draws);
        for (cell, draw) in cells.iter_mut().zip(draws) {
            *cell = if draw < least { 0.0 } else { *cell * growth };
        }
    }

    /// Passes gradients back through the dropout that gave `outputs`, and through a `rectify` just before it.
    #[inline(always)]
    pub fn pass_back(self, gradients: &mut [f32], outputs: &[f32]) {
        let growth = self.growth();
        for (derivative, &output) in gradients.iter_mut().zip(outputs) {
            *derivative = if output == 0.0 {
                0.0
            } else {
                *derivative * growth
            };
        }
    }
}

/// Holds a gradient to the change of the loss along it, in each parameter of the plan.
/// `loss` adds its gradient to the second.
#[cfg(test)]
pub fn check_gradient(plan: &Plan, loss: impl Fn(&Weights, &mut Weights) -> f32) {
    const STEP: f32 = 2e-3;
    let weights = Weights::random(plan, &mut Random::new(1, "weights", 0));
    let mut gradient = Weights::zeros(plan);
    loss(&weights, &mut gradient);
    for (parameter, gradients) in gradient.0.iter().enumerate() {
        let steepness = crate::matrix::dot(&gradients.cells, &gradients.cells).sqrt();
        assert!(steepness > 0.0, "parameter {parameter} has no gradient");
        let [above, below] = [STEP, -STEP].map(|step| {
            let mut moved = weights.clone();
            add_scaled(
                &mut moved.0[parameter].cells,
                step / steepness,
                &gradients.cells,
            );
            loss(&moved, &mut Weights::zeros(plan))
        });
        let measured = (above - below) / (2.0 * STEP);
        assert!(
            (measured - steepness).abs() < 0.05 * steepness + 0.01,
            "parameter {parameter}: {measured} for {steepness}"
        );
    }
}
