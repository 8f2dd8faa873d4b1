//! Coordinate descent on the parabolas of one output.
//!
//! The intercept is always at its best for the other coefficients, which centres every regressor without changing it.

use super::design::{Design, Values};
use super::kernels;
use super::response::Parabolas;
use crate::error::Result;
use crate::interrupt;
use crate::simd::Simd;

/// A regressor that may move.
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
}

pub struct Descent<'a> {
    design: &'a Design,
    simd: Simd,
    parabolas: Parabolas,
    curvature: f64,
    /// The sum of the residuals.
    residual: f64,
    /// What the moves so far add to each row's score, without the intercept's.
    changes: Vec<f32>,
    pub sweeps: usize,
}

impl<'a> Descent<'a> {
    pub fn new(design: &'a Design, parabolas: Parabolas) -> Self {
        let simd = Simd::in_force();
        Self {
            design,
            simd,
            curvature: kernels::sum(simd, &parabolas.curvatures),
            residual: kernels::sum(simd, &parabolas.residuals),
            changes: vec![0.0; design.places],
            parabolas,
            sweeps: 0,
        }
    }

    /// How far the intercept must move, and what that is worth.
    pub fn intercept_step(&self) -> (f64, f64) {
        let step = self.residual / self.curvature;
        (step, step * self.residual)
    }

    /// What the moves add to each row's score, with the intercept's.
    pub fn steps(&self) -> impl Iterator<Item = f32> {
        let of_intercept = self.intercept_step().0 as f32;
        self.changes.iter().map(move |change| change + of_intercept)
    }

    /// Moves the coordinates until no move of any is worth more than `tolerance`, or `most_sweeps` are spent.
    ///
    /// After a sweep over all, only those that still move are swept. Often they are a few that are nearly collinear.
    pub fn run(
        &mut self,
        coordinates: &mut [Coordinate],
        tolerance: f64,
        most_sweeps: usize,
    ) -> Result<()> {
        loop {
            let mut moving = Vec::from_iter(0..coordinates.len());
            let first_sweep = self.sweeps;
            while !moving.is_empty() && self.sweeps < most_sweeps {
                interrupt::check()?;
                moving.retain(|&at| self.step(&mut coordinates[at]) > tolerance);
                self.sweeps += 1;
            }
            if self.sweeps - first_sweep <= 1 {
                return Ok(());
            }
        }
    }

    fn moments(&self, values: &Values) -> (f64, f64) {
        let (sum, squares) = values.moments(self.simd, &self.parabolas.curvatures);
        // The floor is what single precision can tell from a regressor that is constant.
        (
            sum,
            f64::max(squares - sum * sum / self.curvature, 1e-6 * squares),
        )
    }

    /// Moves one coordinate to its best, and gives what that is worth: its curvature times the square of the move.
    fn step(&mut self, coordinate: &mut Coordinate) -> f64 {
        let values = &self.design.regressors[coordinate.regressor].values;
        let uncentred = values.dot(self.simd, &self.parabolas.residuals);
        let (sum, curvature) = *coordinate
            .moments
            .get_or_insert_with(|| self.moments(values));
        let pull = uncentred - sum * self.residual / self.curvature + curvature * coordinate.slope;
        let slope = match pull.abs() - coordinate.l1 {
            excess if excess > 0.0 => excess.copysign(pull) / (curvature + coordinate.l2),
            _ => 0.0,
        };
        let change = slope - std::mem::replace(&mut coordinate.slope, slope);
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
