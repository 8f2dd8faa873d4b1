//! What a cluster's neighbours say of it, before its own test is seen.
//!
//! A feature that matters lends an effect to each of its predictors when it is left out, in proportion to their coefficients. One
//! term then explains what would otherwise take several. This reads only the label's regression on the controls, of which
//! the cluster's test is independent, so it may weight that test. A wrong prior costs power, and not the error rate.

use super::regression::Regression;
use super::vector::{add_scaled, dot, orthonormal, project_out};
use crate::stats::distributions::normal_below;

/// The log-odds against any one term's having an effect.
const COST_OF_TERM: f64 = 4.0;
/// The unexpected direction keeps at least this share of a test.
const LEAST_DOUBT: f64 = 0.05;

pub struct Prior {
    /// That the cluster matters.
    pub probability: f64,
    /// That its effect is positive, if it does.
    pub rising: f64,
}

impl Prior {
    /// The first so many controls are the `predictors` of `main`, the cluster's main effect where that is one term.
    pub fn new(
        regression: &Regression,
        predictors: usize,
        main: Option<usize>,
        label: usize,
    ) -> Self {
        // A term's coordinates within the span of the predictors.
        let within = |at: usize| {
            Vec::from_iter(
                regression.coordinates[..predictors]
                    .iter()
                    .map(|along| along[at]),
            )
        };
        let Some((main, predicted)) =
            main.and_then(|main| Some((main, orthonormal(within(main), [])?)))
        else {
            // Noise has a squared t of 1 on average.
            return Self::of(0.5 - COST_OF_TERM, 0.0);
        };
        let rivals = Vec::from_iter(
            regression.controls[..predictors]
                .iter()
                .map(|&at| within(at)),
        );
        let variance = f64::from(regression.left[label]).max(1e-9) / regression.freedom();
        let standard_error = (variance * regression.design_effect(main, label)).sqrt();
        let mut fitted = vec![0.0; predictors];
        for (rival, coefficient) in rivals.iter().zip(regression.coefficients(label)) {
            add_scaled(&mut fitted, coefficient / standard_error, rival);
        }
        let (without, _) = forward_selection(&fitted, None, &rivals);
        let (with, chosen) = forward_selection(&fitted, Some(predicted.clone()), &rivals);
        let mut basis = Vec::new();
        for rival in chosen {
            basis.extend(orthonormal(rivals[rival].clone(), &basis));
        }
        let t = orthonormal(predicted, &basis).map_or(0.0, |part| dot(&part, &fitted));
        Self::of(with - without, t)
    }

    fn of(log_odds: f64, t: f64) -> Self {
        Self {
            probability: 1.0 / (1.0 + libm::exp(-log_odds.max(-2.0 * COST_OF_TERM))),
            rising: normal_below(t).clamp(LEAST_DOUBT, 1.0 - LEAST_DOUBT),
        }
    }
}

/// The penalised log-likelihood of the unit vector `first` and the best of the `rivals`. Also gives which those are.
fn forward_selection(
    fitted: &[f32],
    mut first: Option<Vec<f32>>,
    rivals: &[Vec<f32>],
) -> (f64, Vec<usize>) {
    let (mut rivals, mut chosen, mut fit) = (rivals.to_vec(), Vec::new(), 0.0);
    let gain =
        |term: &Vec<f32>| dot(term, fitted).powi(2) / (dot(term, term) + 1e-6) / 2.0 - COST_OF_TERM;
    while let Some(newest) = first.take().or_else(|| {
        let gains = rivals
            .iter()
            .map(gain)
            .enumerate()
            .filter(|(at, gain)| *gain > 0.0 && !chosen.contains(at));
        let (best, _) = gains.max_by(|a, b| a.1.total_cmp(&b.1))?;
        chosen.push(best);
        orthonormal(rivals[best].clone(), [])
    }) {
        fit += gain(&newest);
        rivals
            .iter_mut()
            .for_each(|rival| project_out(rival, &newest));
    }
    (fit, chosen)
}
