//! Least squares with forward selection, on inner products alone: a Cholesky factor that grows by a control at a time.

use super::design::{Design, Kind, Term};
use super::sampling::Spent;
use super::vector::{NOTHING_LEFT, add_scaled};

/// Controls take at most this share of the rows, and of the groups.
const MOST_SPENT: f64 = 0.34;
/// Beyond so many, each control costs more time than it is likely to remove bias.
const MOST_CONTROLS: f64 = 400.0;
/// For a term that is likely to be needed.
pub const LOW_BAR: f32 = 6.0;

/// Regressions of any of some terms on the same controls. A term is named by its place in the pool.
pub struct Regression<'a> {
    design: &'a Design<'a>,
    pub pool: Vec<usize>,
    pub controls: Vec<usize>,
    /// For each control, every term's coordinate along what that control adds to the earlier ones.
    pub coordinates: Vec<Vec<f32>>,
    /// The share of each term's square that the controls leave.
    pub left: Vec<f32>,
    pub spent: Spent,
}

impl<'a> Regression<'a> {
    pub fn new(design: &'a Design<'a>, pool: Vec<usize>) -> Self {
        Self {
            design,
            left: vec![1.0; pool.len()],
            pool,
            controls: Vec::new(),
            coordinates: Vec::new(),
            spent: Spent::default(),
        }
    }

    pub fn term(&self, at: usize) -> &'a Term {
        &self.design.terms[self.pool[at]]
    }

    pub fn has_own_part(&self, at: usize) -> bool {
        f64::from(self.left[at]) > NOTHING_LEFT
    }

    /// Of one term with all, given the controls.
    fn covariances(&self, at: usize) -> Vec<f32> {
        let mut covariances = self.design.products(self.pool[at], &self.pool);
        for along in &self.coordinates {
            add_scaled(&mut covariances, -f64::from(along[at]), along);
        }
        covariances
    }

    /// Makes a term a control, unless the others determine it.
    pub fn add(&mut self, at: usize) {
        if !self.has_own_part(at) {
            return;
        }
        let (mut along, scale) = (self.covariances(at), self.left[at].sqrt().recip());
        for (along, left) in along.iter_mut().zip(&mut self.left) {
            *along *= scale;
            *left -= *along * *along;
        }
        (along[at], self.left[at]) = (scale.recip(), 0.0);
        self.controls.push(at);
        self.coordinates.push(along);
        self.spent.rows += 1.0;
        self.spent.groups += self.term(at).dependence.between;
    }

    fn has_room(&self) -> bool {
        let sampling = self.design.sampling;
        self.spent.rows < MOST_CONTROLS.min(MOST_SPENT * sampling.freedom())
            && self.spent.groups < MOST_SPENT * sampling.independent()
    }

    /// What turns a squared t of two terms into that of independent rows.
    pub fn design_effect(&self, a: usize, b: usize) -> f64 {
        self.design
            .sampling
            .design_effect(self.term(a).dependence, self.term(b).dependence)
    }

    pub fn freedom(&self) -> f64 {
        (self.design.sampling.freedom() - self.spent.rows).max(1.0)
    }

    /// Adds the term that best predicts `target`, for as long as one's squared t passes its bar.
    ///
    /// A cluster that has one term among the controls is likely to need more, so their bars are lowered.
    pub fn select(&mut self, target: usize, bars: &mut [f32]) {
        let mut covariances = self.covariances(target);
        while self.has_room() && self.has_own_part(target) {
            let variance = self.left[target] / self.freedom() as f32;
            let mut best = (0.0, None);
            for (at, ((covariance, left), bar)) in
                covariances.iter().zip(&self.left).zip(&*bars).enumerate()
            {
                // Most fail here, without a division.
                if covariance * covariance > bar * variance * left && self.has_own_part(at) {
                    let square = covariance * covariance
                        / (variance * left)
                        / self.design_effect(at, target) as f32;
                    if square > *bar && square - bar > best.0 {
                        best = (square - bar, Some(at));
                    }
                }
            }
            let Some(at) = best.1 else { break };
            self.add(at);
            let along = &self.coordinates[self.controls.len() - 1];
            add_scaled(&mut covariances, -f64::from(along[target]), along);
            // A cluster's terms are mostly adjacent in the pool.
            let is_kin = |other: &usize| {
                self.term(*other).owners == self.term(at).owners
                    && self.term(*other).kind != Kind::Label
            };
            for kin in (0..at)
                .rev()
                .take_while(is_kin)
                .chain((at..bars.len()).take_while(is_kin))
            {
                bars[kin] = bars[kin].min(LOW_BAR);
            }
        }
    }

    /// Of each control in the regression of a term.
    pub fn coefficients(&self, at: usize) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.controls.len()];
        for (row, along) in self.coordinates.iter().enumerate().rev() {
            let later = self.controls.iter().zip(&coefficients).skip(row + 1);
            let known: f64 = later
                .map(|(&control, factor)| f64::from(along[control]) * factor)
                .sum();
            coefficients[row] =
                (f64::from(along[at]) - known) / f64::from(along[self.controls[row]]);
        }
        coefficients
    }

    /// What the controls leave of a term, as a weighted sum of the design's terms.
    pub fn residual(&self, at: usize) -> Vec<(usize, f64)> {
        let controls = self.controls.iter().zip(self.coefficients(at));
        let controls = controls.map(|(&control, factor)| (self.pool[control], -factor));
        [(self.pool[at], 1.0)].into_iter().chain(controls).collect()
    }
}

/// The squared t that the best of so many unrelated terms reaches.
pub fn bar(terms: usize) -> f32 {
    2.0 * libm::logf(terms as f32 + 1.0)
}
