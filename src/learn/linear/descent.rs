//! Coordinate descent on the parabolas of one output.
//!
//! The intercept is always at its best for the other coefficients, which centres every regressor without changing it.

use super::design::Design;
use super::gram::{Gram, LEAST_VARIANCE};
use super::kernels;
use super::response::Parabolas;
use super::values::Values;
use crate::error::Result;
use crate::interrupt;
use crate::simd::Simd;

/// A Gram matrix is stale once it is wrong by this share about the curvature along a step. If it has too much, its steps are
/// short but safe, and it serves until they have cost as much as a new one.
const LARGEST_MISMATCH: f64 = 0.25;
/// So many sweeps over a Gram matrix count as one over the rows.
const GRAM_SWEEPS_IN_ONE: usize = 8;

/// A regressor that may move.
#[derive(Clone, Copy)]
pub struct Coordinate {
    pub regressor: usize,
    pub slope: f64,
    /// The penalties on the slope's size and on half its square.
    pub l1: f64,
    pub l2: f64,
    /// Its sum under the rows' curvatures, and the loss's curvature along it. They are found at its first move.
    pub moments: Option<(f64, f64)>,
}

impl Coordinate {
    pub fn penalty(&self, slope: f64) -> f64 {
        self.l1 * slope.abs() + self.l2 * slope * slope / 2.0
    }

    /// Moves to its best, given the loss's negative gradient and curvature along it. Gives the change.
    fn step(&mut self, gradient: f64, curvature: f64) -> f64 {
        let pull = gradient + curvature * self.slope;
        let slope = match pull.abs() - self.l1 {
            excess if excess > 0.0 => excess.copysign(pull) / (curvature + self.l2),
            _ => 0.0,
        };
        slope - std::mem::replace(&mut self.slope, slope)
    }
}

/// When a descent ends.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The most that a last move is worth: its curvature times its square.
    pub tolerance: f64,
    pub sweeps: usize,
}

/// Gives each coordinate to `step`, which tells what its move was worth, until a limit is met. Counts sweeps and steps.
///
/// After a sweep over all, only those that still move are swept. Often they are a few that are nearly collinear.
fn sweep(
    coordinates: &mut [Coordinate],
    limits: Limits,
    mut step: impl FnMut(&mut Coordinate) -> f64,
) -> Result<(usize, usize)> {
    let (mut sweeps, mut steps) = (0, 0);
    loop {
        let (mut moving, first_sweep) = (Vec::from_iter(0..coordinates.len()), sweeps);
        while !moving.is_empty() && sweeps < limits.sweeps {
            interrupt::check()?;
            (sweeps, steps) = (sweeps + 1, steps + moving.len());
            moving.retain(|&at| step(&mut coordinates[at]) > limits.tolerance);
        }
        if sweeps - first_sweep <= 1 {
            return Ok((sweeps, steps));
        }
    }
}

/// An output's Gram matrix, which is made only once it would have saved its cost.
pub struct GramCache {
    gram: Option<Gram>,
    /// In moves of a coordinate over the rows: what a new one costs, and what one has saved or would have.
    cost: Option<usize>,
    savings: usize,
    /// What the present one's short steps have cost.
    waste: usize,
}

impl GramCache {
    pub fn new(design: &Design) -> Self {
        Self {
            gram: None,
            cost: Gram::cost(design),
            savings: 0,
            waste: 0,
        }
    }

    pub fn clear(&mut self) {
        self.gram = None;
    }
}

/// Where a Gram matrix would have the coordinates.
struct Proposal {
    coordinates: Vec<Coordinate>,
    /// What it expects along the whole move.
    curvature: f64,
    /// Of sweeps and steps.
    counts: (usize, usize),
}

pub struct Descent<'a> {
    design: &'a Design,
    simd: Simd,
    parabolas: Parabolas,
    curvature: f64,
    /// The sum of the residuals, now and before any move.
    residual: f64,
    first_residual: f64,
    /// What the moves so far add to each row's score, without the intercept's.
    changes: Vec<f32>,
    pub sweeps: usize,
}

impl<'a> Descent<'a> {
    pub fn new(design: &'a Design, parabolas: Parabolas) -> Self {
        let simd = Simd::in_force();
        let residual = kernels::sum(simd, &parabolas.residuals);
        Self {
            design,
            simd,
            curvature: kernels::sum(simd, &parabolas.curvatures),
            residual,
            first_residual: residual,
            changes: vec![0.0; design.places],
            parabolas,
            sweeps: 0,
        }
    }

    /// How far the intercept must move, and what that is worth. The part that only centres other moves is worth nothing more.
    pub fn intercept_step(&self) -> (f64, f64) {
        let worth = self.first_residual * self.first_residual / self.curvature;
        (self.residual / self.curvature, worth)
    }

    /// What the moves add to each row's score, with the intercept's.
    pub fn steps(&self) -> impl Iterator<Item = f32> {
        let of_intercept = self.intercept_step().0 as f32;
        self.changes.iter().map(move |change| change + of_intercept)
    }

    /// Moves the coordinates to their best on the parabolas or, by an earlier Gram matrix, towards it.
    pub fn run(
        &mut self,
        coordinates: &mut [Coordinate],
        limits: Limits,
        cache: &mut GramCache,
    ) -> Result<()> {
        let cost = cache.cost.unwrap_or(usize::MAX);
        let (sweeps, steps) = loop {
            let is_fresh = cache.gram.is_none() && cache.savings >= cost;
            if is_fresh {
                cache.gram = Some(Gram::new(self.design, &self.parabolas.curvatures)?);
                (cache.savings, cache.waste) = (cache.savings - cost, 0);
            }
            let Some(gram) = &cache.gram else {
                break sweep(coordinates, limits, |coordinate| self.step(coordinate))?;
            };
            let proposal = self.propose(gram, coordinates, limits)?;
            let (sum, squares) =
                kernels::moments(self.simd, &self.changes, &self.parabolas.curvatures);
            let excess = squares - sum * sum / self.curvature - proposal.curvature;
            if !is_fresh && excess.abs() > LARGEST_MISMATCH * proposal.curvature + limits.tolerance
            {
                cache.waste += 2 * coordinates.len();
                if excess > 0.0 || cache.waste >= cost {
                    cache.gram = None;
                    self.changes.fill(0.0);
                    continue;
                }
            }
            self.residual -= sum;
            coordinates.copy_from_slice(&proposal.coordinates);
            break proposal.counts;
        };
        self.sweeps = sweeps;
        cache.savings += steps.saturating_sub(coordinates.len());
        Ok(())
    }

    /// Passes over the rows once for the gradients, and once to fill in the changes.
    fn propose(
        &mut self,
        gram: &Gram,
        coordinates: &[Coordinate],
        limits: Limits,
    ) -> Result<Proposal> {
        let (simd, regressors) = (self.simd, &self.design.regressors);
        let mut gradients = vec![0.0; regressors.len()];
        for &Coordinate { regressor, .. } in coordinates {
            let uncentred = regressors[regressor]
                .values
                .dot(simd, &self.parabolas.residuals);
            gradients[regressor] = (uncentred - gram.means[regressor] * self.residual) as f32;
        }
        let (first_gradients, mut moved) = (gradients.clone(), coordinates.to_vec());
        let limits = Limits {
            sweeps: GRAM_SWEEPS_IN_ONE * limits.sweeps,
            ..limits
        };
        let (sweeps, steps) = sweep(&mut moved, limits, |coordinate| {
            let (at, products) = (
                coordinate.regressor,
                gram.products.row(coordinate.regressor),
            );
            let curvature = f64::from(products[at]);
            coordinate.moments = Some((gram.means[at] * self.curvature, curvature));
            let change = coordinate.step(gradients[at].into(), curvature);
            if change != 0.0 {
                kernels::add_multiple(simd, &mut gradients, -change as f32, products);
            }
            curvature * change * change
        })?;
        let mut expected = 0.0;
        for (before, after) in coordinates.iter().zip(&moved) {
            let (at, change) = (before.regressor, after.slope - before.slope);
            if change != 0.0 {
                regressors[at]
                    .values
                    .add_to(simd, &mut self.changes, change);
                expected += change * f64::from(first_gradients[at] - gradients[at]);
            }
        }
        Ok(Proposal {
            coordinates: moved,
            curvature: expected,
            counts: (sweeps.div_ceil(GRAM_SWEEPS_IN_ONE), steps),
        })
    }

    fn moments(&self, values: &Values) -> (f64, f64) {
        let (sum, squares) = values.moments(self.simd, &self.parabolas.curvatures);
        (
            sum,
            f64::max(
                squares - sum * sum / self.curvature,
                LEAST_VARIANCE * squares,
            ),
        )
    }

    /// Moves one coordinate to its best by passes over the rows, and gives what that is worth.
    fn step(&mut self, coordinate: &mut Coordinate) -> f64 {
        let values = &self.design.regressors[coordinate.regressor].values;
        let uncentred = values.dot(self.simd, &self.parabolas.residuals);
        let (sum, curvature) = *coordinate
            .moments
            .get_or_insert_with(|| self.moments(values));
        let change = coordinate.step(uncentred - sum * self.residual / self.curvature, curvature);
        if change != 0.0 {
            let Parabolas {
                curvatures,
                residuals,
            } = &mut self.parabolas;
            values.shift(self.simd, &mut self.changes, residuals, change, curvatures);
            self.residual -= change * sum;
        }
        curvature * change * change
    }
}
