//! A side task of training: to tell a mention's entity type from its code. The codes of one type then look alike.

use crate::coref::features::analysis::MAX_TYPES;
use crate::matrix::{Matrix, add_scaled};
use crate::neural::{Dense, Plan, Weights, softmax};

/// How much its loss counts, beside that of ranking.
const WEIGHT: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct TypeGuess(Dense);

impl TypeGuess {
    pub fn new(plan: &mut Plan, code: usize) -> Self {
        Self(plan.dense(code, MAX_TYPES))
    }

    /// `typed` has some rows of `codes`, each with its type.
    /// Gives the loss, and its gradients with respect to the codes.
    #[inline(always)]
    pub fn add_gradient(
        self,
        weights: &Weights,
        codes: &Matrix,
        typed: &[(usize, usize)],
        gradient: &mut Weights,
    ) -> (f32, Matrix) {
        let inputs = codes.with_rows(typed.iter().map(|&(row, _)| row));
        let (mut gradients, mut loss) = (self.0.apply(weights, &inputs), 0.0);
        for (at, &(_, own_type)) in typed.iter().enumerate() {
            let shares = gradients.row_mut(at);
            softmax(shares);
            loss -= WEIGHT * libm::logf(shares[own_type].max(f32::MIN_POSITIVE));
            shares[own_type] -= 1.0;
            shares
                .iter_mut()
                .for_each(|derivative| *derivative *= WEIGHT);
        }
        self.0.add_gradient(gradient, &inputs, &gradients);
        let of_inputs = self.0.input_gradients(weights, &gradients, codes.columns);
        let mut of_codes = Matrix::zeros(codes.rows, codes.columns);
        for (at, &(row, _)) in typed.iter().enumerate() {
            add_scaled(of_codes.row_mut(row), 1.0, of_inputs.row(at));
        }
        (loss, of_codes)
    }
}
