//! Backpropagation through the ranker's layers.

use super::*;

/// A pair with a smaller derivative is left out of backpropagation.
const LEAST_DERIVATIVE: f32 = 1e-3;

/// The gradients of the loss with respect to the values that each mention of a batch has.
struct MentionGradients {
    means: Matrix,
    codes: Matrix,
    roles: Matrix,
}

impl Pass<'_> {
    /// `gradients` are those of the loss with respect to the scores, in the form of [`Self::probabilities`].
    /// `typed` has some of the batch's mentions with their types, and the loss of guessing those is given back.
    #[inline(always)]
    pub fn backward(
        &self,
        gradients: &[Vec<f32>],
        typed: &[(usize, usize)],
        gradient: &mut Weights,
    ) -> f32 {
        let guess = self.layers.type_guess;
        let (type_loss, codes) = guess.add_gradient(self.weights, &self.codes, typed, gradient);
        let zeros = |columns| Matrix::zeros(self.batch.mentions.len(), columns);
        let means = zeros(self.layers.shape.width());
        let mut of_mentions = MentionGradients {
            means,
            codes,
            roles: zeros(SOUGHT.end),
        };
        let mut steep = Vec::new();
        for (at, ((anaphor, pairs), gradients)) in
            self.batch.anaphors.iter().zip(gradients).enumerate()
        {
            let of_pairs = pairs.clone().zip(gradients.iter().copied());
            steep.extend(of_pairs.filter(|(_, derivative)| derivative.abs() > LEAST_DERIVATIVE));
            let of_hidden = self.back_from_score(
                NEW,
                self.new_hidden.row(at),
                gradients[pairs.len()],
                gradient,
            );
            for role in [AS_ANAPHOR, AS_NEW] {
                add_scaled(
                    &mut of_mentions.roles.row_mut(*anaphor)[role],
                    1.0,
                    &of_hidden,
                );
            }
        }
        self.back_through_pairs(&steep, &mut of_mentions, gradient);
        self.back_through_mentions(of_mentions, gradient);
        type_loss
    }

    /// Gives the gradients with respect to the sums of a hidden layer.
    #[inline(always)]
    fn back_from_score(
        &self,
        output: usize,
        hidden: &[f32],
        derivative: f32,
        gradient: &mut Weights,
    ) -> [f32; HIDDEN] {
        add_scaled(
            gradient[self.layers.outputs].row_mut(output),
            derivative,
            hidden,
        );
        let mut gradients = [0.0; HIDDEN];
        add_scaled(
            &mut gradients,
            derivative,
            self.weights[self.layers.outputs].row(output),
        );
        HIDDEN_DROPPED.pass_back(&mut gradients, hidden);
        gradients
    }

    /// `steep` has some of the batch's pairs, each with the derivative with respect to its score.
    #[inline(always)]
    fn back_through_pairs(
        &self,
        steep: &[(usize, f32)],
        gradients: &mut MentionGradients,
        gradient: &mut Weights,
    ) {
        let (layers, mut of_hidden) = (self.layers, Matrix::zeros(steep.len(), HIDDEN));
        for (row, &(at, derivative)) in steep.iter().enumerate() {
            let Pair {
                anaphor,
                candidate,
                at: in_text,
            } = self.batch.pairs[at];
            let of_pair = self.back_from_score(LINK, self.hidden.row(at), derivative, gradient);
            of_hidden.row_mut(row).copy_from_slice(&of_pair);
            for &flag in self.text.flags.pair_inputs.get(in_text) {
                add_scaled(gradient[layers.flags].row_mut(flag as usize), 1.0, &of_pair);
            }
            add_scaled(
                &mut gradients.roles.row_mut(anaphor)[AS_ANAPHOR],
                1.0,
                &of_pair,
            );
            add_scaled(
                &mut gradients.roles.row_mut(candidate)[AS_CANDIDATE],
                1.0,
                &of_pair,
            );
            let of_fit = SOUGHT_SCALE * derivative;
            add_scaled(
                &mut gradients.roles.row_mut(anaphor)[SOUGHT],
                of_fit,
                self.codes.row(candidate),
            );
            add_scaled(
                gradients.codes.row_mut(candidate),
                of_fit,
                &self.roles.row(anaphor)[SOUGHT],
            );
        }
        let inputs = self.pair_inputs.with_rows(steep.iter().map(|&(at, _)| at));
        layers.pair.add_gradient(gradient, &inputs, &of_hidden);
        let of_inputs =
            layers
                .pair
                .input_gradients(self.weights, &of_hidden, CODE + self.bands.len());
        for (row, &(at, _)) in steep.iter().enumerate() {
            let Pair {
                anaphor, candidate, ..
            } = self.batch.pairs[at];
            let (of_codes, of_means) = of_inputs.row(row).split_at(CODE);
            for (of_pair, other) in [(anaphor, candidate), (candidate, anaphor)] {
                add_products(
                    gradients.codes.row_mut(of_pair),
                    of_codes,
                    self.codes.row(other),
                );
                for ((band, scale), derivative) in self.bands.iter().zip(of_means) {
                    add_scaled(
                        &mut gradients.means.row_mut(of_pair)[band.clone()],
                        scale * derivative,
                        &self.pooled[other].mean[band.clone()],
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn back_through_mentions(&self, mut gradients: MentionGradients, gradient: &mut Weights) {
        let (layers, weights) = (self.layers, self.weights);
        for flag in &self.flags {
            let cells = &gradients.roles.cells[flag.first_cell..][..HIDDEN];
            add_scaled(gradient[layers.flags].row_mut(flag.row), flag.weight, cells);
        }
        layers
            .roles
            .add_gradient(gradient, &self.codes, &gradients.roles);
        let through_roles = layers
            .roles
            .input_gradients(weights, &gradients.roles, CODE);
        add_scaled(&mut gradients.codes.cells, 1.0, &through_roles.cells);
        CODE_DROPPED.pass_back(&mut gradients.codes.cells, &self.codes.cells);
        layers
            .code
            .add_gradient(gradient, &self.inputs, &gradients.codes);

        let has_choice = |&at: &usize| self.pooled[at].vectors.rows > 1;
        let longer = Vec::from_iter((0..self.pooled.len()).filter(has_choice));
        let of_codes = gradients.codes.with_rows(longer.iter().copied());
        let mut of_means = layers
            .code
            .input_gradients(weights, &of_codes, layers.shape.width());
        for (row, &at) in longer.iter().enumerate() {
            let of_mean = of_means.row_mut(row);
            INPUTS_DROPPED.pass_back(of_mean, self.inputs.row(at));
            add_scaled(of_mean, 1.0, gradients.means.row(at));
            layers
                .attention
                .add_gradient(gradient, &self.pooled[at], of_mean);
        }
    }
}
