//! The coefficients for one set of training rows, as they follow a falling penalty.

use std::sync::Arc;

use super::descent::{Coordinate, Descent, GramCache, Limits};
use super::design::Design;
use super::gram::LEAST_VARIANCE;
use super::kernels;
use super::response::{Derivatives, Family, HEADROOM, Parabolas};
use crate::error::Result;
use crate::learn::{ClassWeight, Task};
use crate::simd::{Simd, widely};
use crate::table::{Feature, RowWeights};

/// A solution is reached when no move is worth this share of the null deviance. The first is glmnet's default.
pub const ROUGH: f64 = 1e-7;
pub const EXACT: f64 = 1e-12;
/// What one penalty may take. Classes that can be separated have no solution without a penalty.
const MOST_SWEEPS: usize = 20_000;
const MOST_APPROXIMATIONS: usize = 1000;
/// A ridge has no penalty at which all coefficients are 0, so its path starts as if α were this.
const LEAST_ALPHA: f64 = 0.001;
/// What is left to gain after a descent, as a share of what it was worth: for a squared error, and for two classes.
const LEFT_BY_ROUNDING: f64 = 1e-6;
const LEFT_BY_A_NEWTON_STEP: f64 = 0.1;
/// While a score moves by at most 1, a row's curvature grows by at most e, and a Newton step must lower the objective.
const SAFE_MOVE: f32 = 1.0;

#[derive(Clone, Copy)]
pub struct Penalty {
    pub alpha: f64,
    pub class_weight: ClassWeight,
}

/// The coefficients of one output, on the design's scale.
#[derive(Clone)]
pub struct Line {
    pub intercept: f64,
    /// Each regressor whose slope is not 0, with that slope.
    pub slopes: Vec<(usize, f64)>,
}

struct Output {
    intercept: f64,
    /// By regressor.
    slopes: Vec<f64>,
    /// The size of the loss's gradient when it was last measured, for a change of one deviation.
    gradients: Vec<f64>,
    is_admitted: Vec<bool>,
    /// By place.
    scores: Vec<f32>,
    gram: GramCache,
}

pub struct Solver {
    pub design: Arc<Design>,
    alpha: f64,
    /// By place. They add up to 1, and are 0 for a row that it does not learn from.
    weights: Vec<f32>,
    /// By regressor, under those weights. A deviation is 0 for one that is constant or has been removed.
    means: Vec<f64>,
    pub deviations: Vec<f64>,
    /// The deviation of a numeric label on the design's scale, and else 1.
    label_deviation: f64,
    outputs: Vec<Output>,
    /// On the data's own scale.
    pub lambda: f64,
    null_loss: f64,
    pub has_converged: bool,
}

impl Solver {
    /// Starts with no coefficients but the intercept's and those that the penalty spares.
    pub fn new(task: Task, design: &Arc<Design>, penalty: Penalty) -> Result<Self> {
        let (simd, count) = (Simd::in_force(), design.regressors.len());
        let mut weights = vec![0.0; design.places];
        let weighted = weighted_places(task, design, penalty.class_weight, task.train);
        let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
        for (place, weight) in weighted {
            weights[place] = (weight / total) as f32;
        }
        let spread = |(mean, square): (f64, f64)| match square - mean * mean {
            variance if variance > LEAST_VARIANCE * square => (mean, variance.sqrt()),
            _ => (mean, 0.0),
        };
        let regressors = design.regressors.iter();
        let (means, deviations) = regressors
            .map(|regressor| spread(regressor.values.moments(simd, &weights)))
            .unzip();
        let label_deviation = match design.response.family {
            Family::Number(_) => {
                spread(kernels::moments(simd, &design.response.numbers, &weights)).1
            }
            Family::Classes { .. } => 1.0,
        };
        let output = |_| Output {
            intercept: 0.0,
            slopes: vec![0.0; count],
            gradients: vec![0.0; count],
            is_admitted: vec![false; count],
            scores: vec![0.0; design.places],
            gram: GramCache::new(design),
        };
        let mut solver = Self {
            design: Arc::clone(design),
            alpha: penalty.alpha,
            outputs: (0..design.response.family.outputs()).map(output).collect(),
            weights,
            means,
            deviations,
            label_deviation: if label_deviation > 0.0 {
                label_deviation
            } else {
                1.0
            },
            lambda: f64::INFINITY,
            null_loss: 1.0,
            has_converged: true,
        };
        solver.settle(EXACT)?;
        solver.null_loss = solver.training_loss().max(ROUGH);
        for output in &mut solver.outputs {
            output.is_admitted = design
                .regressors
                .iter()
                .map(|regressor| regressor.is_kept)
                .collect();
        }
        solver.settle(ROUGH)?;
        solver.measure_the_rest();
        Ok(solver)
    }

    /// The smallest penalty under which no further coefficient enters. It is right only for a new solver.
    pub fn largest_lambda(&self) -> f64 {
        let gradients = self.outputs.iter().flat_map(|output| &output.gradients);
        self.unit() * gradients.copied().fold(0.0, f64::max) / self.alpha.max(LEAST_ALPHA)
    }

    fn unit(&self) -> f64 {
        self.design.response.family.unit()
    }

    /// Solves for a penalty, starting from the present solution. Only regressors that may well enter are swept.
    pub fn descend(&mut self, lambda: f64, precision: f64) -> Result<()> {
        let previous = if self.lambda.is_finite() {
            self.lambda
        } else {
            lambda
        };
        let strong = self.alpha * (2.0 * lambda - previous) / self.unit();
        self.lambda = lambda;
        for output in &mut self.outputs {
            for (at, regressor) in self.design.regressors.iter().enumerate() {
                output.is_admitted[at] =
                    regressor.is_kept || output.slopes[at] != 0.0 || output.gradients[at] > strong;
            }
        }
        loop {
            self.settle(precision)?;
            if !self.measure_the_rest() {
                return Ok(());
            }
        }
    }

    /// Measures the gradient of each regressor that is at 0, and admits those that should move. Tells if any is new.
    fn measure_the_rest(&mut self) -> bool {
        let (simd, limit) = (Simd::in_force(), self.alpha * self.lambda / self.unit());
        let derivatives = derivatives(&self.design, &self.weights, &self.outputs);
        let mut is_any_new = false;
        for (number, output) in self.outputs.iter_mut().enumerate() {
            let Parabolas { residuals, .. } = derivatives.parabolas(number, &output.scores);
            let residual = kernels::sum(simd, &residuals);
            for (at, regressor) in self.design.regressors.iter().enumerate() {
                if output.slopes[at] != 0.0 || self.deviations[at] == 0.0 {
                    continue;
                }
                let gradient = regressor.values.dot(simd, &residuals) - self.means[at] * residual;
                output.gradients[at] = gradient.abs() / self.deviations[at];
                if !output.is_admitted[at] && output.gradients[at] > limit {
                    (output.is_admitted[at], is_any_new) = (true, true);
                }
            }
        }
        is_any_new
    }

    fn coordinates(&self, output: &Output) -> Vec<Coordinate> {
        let is_number = matches!(self.design.response.family, Family::Number(_));
        let coordinate = |at: usize| {
            let (mean, deviation) = (self.means[at], self.deviations[at]);
            let lambda = if self.design.regressors[at].is_kept {
                0.0
            } else {
                self.lambda / self.unit()
            };
            Coordinate {
                regressor: at,
                slope: output.slopes[at],
                l1: lambda * self.alpha * deviation,
                l2: lambda * (1.0 - self.alpha) * deviation * deviation / self.label_deviation,
                // The curvatures of a squared error are the rows' weights.
                moments: is_number.then_some((mean, deviation * deviation)),
            }
        };
        let admitted = (0..output.slopes.len())
            .filter(|&at| output.is_admitted[at] && self.deviations[at] > 0.0);
        admitted.map(coordinate).collect()
    }

    /// Minimises over the admitted regressors. For classes, the outputs take turns on ever newer parabolas.
    fn settle(&mut self, precision: f64) -> Result<()> {
        let design = Arc::clone(&self.design);
        let is_number = matches!(design.response.family, Family::Number(_));
        let (tolerance, mut sweeps_left) = (precision * 2.0 * self.null_loss, MOST_SWEEPS);
        let share_left = match self.outputs.len() {
            _ if is_number => LEFT_BY_ROUNDING,
            1 => LEFT_BY_A_NEWTON_STEP,
            _ => 1.0,
        };
        for _ in 0..MOST_APPROXIMATIONS {
            let mut derivatives = derivatives(&design, &self.weights, &self.outputs);
            let mut worth: f64 = 0.0;
            for number in 0..self.outputs.len() {
                let mut coordinates = self.coordinates(&self.outputs[number]);
                let output = &mut self.outputs[number];
                let mut descent =
                    Descent::new(&design, derivatives.parabolas(number, &output.scores));
                let limits = Limits {
                    tolerance,
                    sweeps: sweeps_left,
                };
                descent.run(&mut coordinates, limits, &mut output.gram)?;
                sweeps_left -= descent.sweeps;
                let length = match is_number {
                    true => 1.0,
                    false => output.step_length(&descent, &coordinates, &self.weights, || {
                        derivatives.parabolas(number, &output.scores)
                    }),
                };
                worth = worth.max(output.take(&descent, &coordinates, length));
                derivatives.follow(number, &output.scores);
            }
            self.has_converged = sweeps_left > 0;
            if share_left * worth <= tolerance || sweeps_left == 0 {
                return Ok(());
            }
        }
        self.has_converged = false;
        Ok(())
    }

    /// Removes the regressors of all other features, and solves again if any of them had a coefficient.
    pub fn keep_only(&mut self, features: &[Feature]) -> Result<()> {
        let mut is_changed = false;
        for (at, regressor) in self.design.regressors.iter().enumerate() {
            if features.binary_search(&regressor.feature).is_ok() {
                continue;
            }
            self.deviations[at] = 0.0;
            for output in self
                .outputs
                .iter_mut()
                .filter(|output| output.slopes[at] != 0.0)
            {
                let slope = std::mem::take(&mut output.slopes[at]);
                regressor
                    .values
                    .add_to(Simd::in_force(), &mut output.scores, -slope);
                is_changed = true;
            }
        }
        if is_changed {
            self.descend(self.lambda, ROUGH)?;
        }
        Ok(())
    }

    pub fn lines(&self) -> Vec<Line> {
        let line = |output: &Output| Line {
            intercept: output.intercept,
            slopes: (0..)
                .zip(output.slopes.iter().copied())
                .filter(|&(_, slope)| slope != 0.0)
                .collect(),
        };
        self.outputs.iter().map(line).collect()
    }

    /// Goes back to an earlier solution.
    pub fn restore(&mut self, lambda: f64, lines: &[Line]) {
        self.lambda = lambda;
        for (output, line) in self.outputs.iter_mut().zip(lines) {
            output.gram.clear();
            output.intercept = line.intercept;
            output.scores.fill(line.intercept as f32);
            output.slopes.fill(0.0);
            for &(at, slope) in &line.slopes {
                output.slopes[at] = slope;
                self.design.regressors[at].values.add_to(
                    Simd::in_force(),
                    &mut output.scores,
                    slope,
                );
            }
        }
    }

    pub fn score(&self, output: usize, place: usize) -> f32 {
        self.outputs[output].scores[place]
    }

    /// The mean over these places, each with its weight.
    pub fn loss(&self, places: impl Iterator<Item = (usize, f64)>) -> f64 {
        self.design
            .response
            .loss(places, |output, place| self.score(output, place))
    }

    fn training_loss(&self) -> f64 {
        let weights = self.weights.iter().map(|&weight| f64::from(weight));
        self.loss(weights.enumerate().filter(|&(_, weight)| weight > 0.0))
    }

    /// The share of the null deviance that the coefficients explain.
    pub fn explained(&self) -> f64 {
        1.0 - self.training_loss() / self.null_loss
    }
}

impl Output {
    /// For classes: the share of a descent's moves that lowers the objective, by a backtracking line search.
    ///
    /// Where a class is rare its curvature is tiny, and the whole step may land far beyond the minimum.
    fn step_length(
        &self,
        descent: &Descent,
        coordinates: &[Coordinate],
        weights: &[f32],
        parabolas: impl FnOnce() -> Parabolas,
    ) -> f32 {
        // The bits of sizes sort as the sizes do, and integers have a quick maximum.
        let size = |(step, &weight): (f32, &f32)| {
            step.abs().to_bits() & u32::from(weight > 0.0).wrapping_neg()
        };
        let farthest = f32::from_bits(widely(
            #[inline(always)]
            || {
                let mut farthest = 0;
                for row in descent.steps().zip(weights) {
                    farthest = farthest.max(size(row));
                }
                farthest
            },
        ));
        if farthest <= SAFE_MOVE {
            return 1.0;
        }
        let parabolas = parabolas();
        let objective_change = |length: f32| {
            let penalty_change = |coordinate: &Coordinate| {
                let from = self.slopes[coordinate.regressor];
                let to = from + f64::from(length) * (coordinate.slope - from);
                coordinate.penalty(to) - coordinate.penalty(from)
            };
            parabolas.log_loss_change(weights, descent.steps().map(|step| length * step))
                + coordinates.iter().map(penalty_change).sum::<f64>()
        };
        let mut length = (HEADROOM / 2.0 / farthest).min(1.0);
        while length * farthest > SAFE_MOVE && objective_change(length) >= 0.0 {
            length /= 2.0;
        }
        length
    }

    /// Makes a share of a descent's moves. Gives what the largest whole move was worth.
    fn take(&mut self, descent: &Descent, coordinates: &[Coordinate], length: f32) -> f64 {
        let (intercept_step, mut worth) = descent.intercept_step();
        for (score, step) in self.scores.iter_mut().zip(descent.steps()) {
            *score += length * step;
        }
        self.intercept += f64::from(length) * intercept_step;
        for coordinate in coordinates {
            let slope = &mut self.slopes[coordinate.regressor];
            let step = coordinate.slope - *slope;
            worth = worth.max(
                coordinate
                    .moments
                    .map_or(0.0, |(_, curvature)| curvature * step * step),
            );
            *slope += f64::from(length) * step;
        }
        worth
    }
}

fn derivatives<'a>(design: &'a Design, weights: &'a [f32], outputs: &[Output]) -> Derivatives<'a> {
    let scores = Vec::from_iter(outputs.iter().map(|output| output.scores.as_slice()));
    Derivatives::new(&design.response, weights, &scores)
}

/// The place of each of `rows`, with its own weight times that of its class among the task's training rows.
pub fn weighted_places(
    task: Task,
    design: &Design,
    class_weight: ClassWeight,
    rows: &[u32],
) -> Vec<(usize, f64)> {
    let by_class = class_weight.by_class(task.data, task.train);
    let (weights, classes) = (RowWeights::of(task.data, rows), task.data.classes_of(rows));
    let weighted = |(at, place): (usize, u32)| {
        let of_class = by_class.get(classes[at] as usize).unwrap_or(&1.0);
        (place as usize, weights.at(at) * of_class)
    };
    design
        .places_of(rows)
        .into_iter()
        .enumerate()
        .map(weighted)
        .collect()
}
