//! An exact search for points of many numbers, where no index can rule much out.
//!
//! All points are measured on a 16-bit grid, which is several times faster than in doubles. The grid's error is
//! bounded, so only the few points that might be neighbours need their true distance.

use super::nearest::Nearest;
use super::points::{Point, Points, square};
use crate::simd::{Simd, vectorised};

/// Queries measured in one pass over the points.
pub const TILE: usize = 4;
/// Rows of the grid are padded to a multiple of this.
const PADDING: usize = 64;

pub struct Scan<'a> {
    points: &'a Points,
    /// The least and greatest training value of each number.
    extremes: Vec<(f64, f64)>,
    step: f64,
    width: usize,
    grid: Vec<i16>,
}

impl<'a> Scan<'a> {
    pub fn new(points: &'a Points) -> Self {
        let mut extremes = vec![(f64::INFINITY, f64::NEG_INFINITY); points.layout.numbers];
        for point in (0..points.len).map(|point| points.get(point)) {
            extremes.iter_mut().zip(point.numbers).for_each(|(own, &x)| *own = (own.0.min(x), own.1.max(x)));
        }
        // The grid's diagonal is 2¹⁴ steps, so a sum of squares fits 31 bits with room for rounding.
        let diagonal = extremes.iter().map(|(low, high)| square(high - low)).sum::<f64>().sqrt();
        let (step, width) = ((diagonal / 16384.0).max(1e-150), extremes.len().next_multiple_of(PADDING));
        let mut scan = Self { points, extremes, step, width, grid: Vec::new() };
        scan.grid = scan.snapped((0..points.len).map(|point| points.get(point)), points.len);
        scan
    }

    /// Clamping a query moves it toward every training point, so distances on the grid remain lower bounds.
    fn snapped<'p>(&self, points: impl Iterator<Item = Point<'p>>, rows: usize) -> Vec<i16> {
        let (mut grid, per_step) = (vec![0; rows * self.width], 1.0 / self.step);
        for (row, point) in grid.chunks_exact_mut(self.width).zip(points) {
            for ((cell, number), &(low, high)) in row.iter_mut().zip(point.numbers).zip(&self.extremes) {
                *cell = ((number.max(low).min(high) - low) * per_step) as i16;
            }
        }
        grid
    }

    /// Calls `found` with the neighbours of each of at most [`TILE`] queries in turn.
    pub fn search(&self, queries: &[Point], nearest: &mut Nearest, simd: Simd, mut found: impl FnMut(&mut Nearest)) {
        let on_grid = grid_distances(simd, &self.grid, &self.snapped(queries.iter().copied(), TILE));
        let layout = self.points.layout;
        // Each difference is off by under one step.
        let slack = 1.001 * (layout.numbers as f64).sqrt();
        let mut bounds: Vec<(f64, u32)> = Vec::with_capacity(on_grid.len());
        for (at, &query) in queries.iter().enumerate() {
            bounds.clear();
            bounds.extend(on_grid.iter().zip(0..).map(|(sums, point)| {
                let numbers = square((f64::from(sums[at]).sqrt() - slack).max(0.0) * self.step);
                (f64::from(layout.word_distance(query, self.points.get(point as usize))) + numbers * 0.999_999, point)
            }));
            // The most promising go first, and set a limit that the rest seldom meet.
            bounds.select_nth_unstable_by_key(nearest.k().min(on_grid.len()) - 1, |bound| bound.0.to_bits());
            nearest.clear();
            for &(bound, point) in &bounds {
                if bound <= nearest.limit {
                    nearest.offer(layout.distance(query, self.points.get(point as usize)), point);
                }
            }
            found(nearest);
        }
    }
}

vectorised! {
    fn grid_distances(grid: &[i16], queries: &[i16]) -> Vec<[i32; TILE]> {
        let width = queries.len() / TILE;
        let mut distances = vec![[0; TILE]; grid.len() / width];
        for (sums, point) in distances.iter_mut().zip(grid.chunks_exact(width)) {
            for (sum, query) in sums.iter_mut().zip(queries.chunks_exact(width)) {
                let mut own = 0i32;
                for (a, b) in point.iter().zip(query) {
                    let difference = i32::from(a.wrapping_sub(*b));
                    own = own.wrapping_add(difference.wrapping_mul(difference));
                }
                *sum = own;
            }
        }
        distances
    }
}
