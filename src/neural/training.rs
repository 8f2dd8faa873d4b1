//! Gradient descent with Adam's steps and weight decay.

use super::{LARGEST_WEIGHT, Plan, Weights};
use crate::error::Result;
use crate::interrupt;
use crate::random::Random;
use crate::simd::{Simd, vectorised};

/// Adam's β₁: the decay of the running mean of the gradients.
const BETA_1: f32 = 0.9;
/// Adam's β₂: the decay of the running mean of their squares.
const BETA_2: f32 = 0.995;
/// Added to each square, so that a weight whose gradients are all tiny hardly moves.
const LEAST_SQUARE: f32 = 1e-8;
/// The share of the steps in which the rate rises. It then falls evenly to zero.
const WARM_UP: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct Schedule {
    pub epochs: usize,
    /// The highest learning rate.
    pub rate: f32,
    /// How strongly each weight is drawn to zero, as a multiple of the rate.
    pub decay: f32,
}

/// Takes one step for each example in each epoch. `teach` adds an example's gradient at some weights to the second.
pub fn train<Example>(
    plan: &Plan,
    schedule: Schedule,
    examples: &mut [Example],
    mut random: Random,
    teach: impl Fn(&mut Example, &Weights, &mut Weights, &mut Random),
) -> Result<Weights> {
    let (simd, mut weights) = (Simd::chosen()?, Weights::random(plan, &mut random));
    let [mut gradient, mut means, mut squares] = [(); 3].map(|()| Weights::zeros(plan));
    let (steps, mut first_share) = (schedule.epochs * examples.len(), 1.0);
    for step in 0..steps {
        interrupt::check()?;
        if step % examples.len() == 0 {
            random.shuffle(examples);
        }
        teach(
            &mut examples[step % examples.len()],
            &weights,
            &mut gradient,
            &mut random,
        );
        let done = (step as f32 + 0.5) / steps as f32;
        // The squares start at zero, and would make the first steps too long.
        first_share *= BETA_2;
        let rate = schedule.rate * (done / WARM_UP).min(1.0 - done) * (1.0 - first_share).sqrt();
        for (at, parameter) in plan.0.iter().enumerate() {
            let cells = [&mut weights, &mut gradient, &mut means, &mut squares]
                .map(|matrices| &mut matrices.0[at].cells[..]);
            descend(
                simd,
                cells,
                parameter.columns,
                rate * parameter.pace,
                schedule.decay,
            );
        }
    }
    // What is stored is rounded, and a run must give the same answers as its stored model.
    Ok(Weights::from_bytes(plan, &weights.to_bytes())
        .expect("each step keeps the weights in bounds"))
}

vectorised! {
    /// Moves the weights, and clears their gradients.
    /// A row with no gradient, as most of a table of flags, is left alone.
    fn descend(cells: [&mut [f32]; 4], columns: usize, rate: f32, decay: f32) {
        let [weights, gradients, means, squares] = cells.map(|values| values.chunks_exact_mut(columns));
        for ((weights, gradients), (means, squares)) in weights.zip(gradients).zip(means.zip(squares)) {
            if gradients.iter().fold(0, |bits, gradient| bits | gradient.to_bits()) == 0 {
                continue;
            }
            for at in 0..columns {
                let gradient = std::mem::take(&mut gradients[at]);
                // The small terms keep the means from fading into subnormal numbers, which some processors are slow at.
                means[at] = BETA_1 * means[at] + (1.0 - BETA_1) * gradient + 1e-20;
                squares[at] = BETA_2 * squares[at] + (1.0 - BETA_2) * (gradient * gradient + LEAST_SQUARE);
                let moved = weights[at] - rate * (means[at] / squares[at].sqrt() + decay * weights[at]);
                weights[at] = if moved.abs() < LARGEST_WEIGHT { moved } else { weights[at] };
            }
        }
    }
}
