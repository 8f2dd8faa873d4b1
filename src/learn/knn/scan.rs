//! An exact search for points of many numbers, where no index can rule much out.
//!
//! All points are measured on a 16-bit grid, which is several times faster than in doubles. The grid's error is
//! bounded, so only the few points that might be neighbours need their true distance.

use std::collections::BinaryHeap;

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
            extremes
                .iter_mut()
                .zip(point.numbers)
                .for_each(|(own, &x)| *own = (own.0.min(x), own.1.max(x)));
        }
        // The grid's diagonal is 2¹⁴ steps, so a sum of squares fits 31 bits with room for rounding.
        let diagonal = extremes
            .iter()
            .map(|(low, high)| square(high - low))
            .sum::<f64>()
            .sqrt();
        let (step, width) = (
            (diagonal / 16384.0).max(1e-150),
            extremes.len().next_multiple_of(PADDING),
        );
        let mut scan = Self {
            points,
            extremes,
            step,
            width,
            grid: Vec::new(),
        };
        scan.grid = scan.snapped((0..points.len).map(|point| points.get(point)), points.len);
        scan
    }

    /// Clamping a query moves it toward every training point, so distances on the grid remain lower bounds.
    fn snapped<'p>(&self, points: impl Iterator<Item = Point<'p>>, rows: usize) -> Vec<i16> {
        let (mut grid, per_step) = (vec![0; rows * self.width], 1.0 / self.step);
        for (row, point) in grid.chunks_exact_mut(self.width).zip(points) {
            for ((cell, number), &(low, high)) in
                row.iter_mut().zip(point.numbers).zip(&self.extremes)
            {
                *cell = ((number.max(low).min(high) - low) * per_step) as i16;
            }
        }
        grid
    }

    /// Calls `found` with the neighbours of each of at most [`TILE`] queries in turn.
    pub fn search(
        &self,
        queries: &[Point],
        nearest: &mut Nearest,
        simd: Simd,
        mut found: impl FnMut(&mut Nearest),
    ) {
        let on_grid = grid_distances(
            simd,
            &self.grid,
            &self.snapped(queries.iter().copied(), TILE),
        );
        for (&query, on_grid) in queries.iter().zip(on_grid.chunks_exact(self.points.len)) {
            // The nearest on the grid go first, and set a limit that the rest seldom meet.
            let likely = smallest(on_grid, nearest.k());
            nearest.clear();
            likely
                .iter()
                .for_each(|&point| self.offer(query, point, on_grid[point], nearest));
            let mut reach = self.reach(nearest.limit);
            for (point, &sum) in on_grid.iter().enumerate() {
                if sum <= reach && likely.binary_search(&point).is_err() {
                    self.offer(query, point, sum, nearest);
                    reach = self.reach(nearest.limit);
                }
            }
            found(nearest);
        }
    }

    /// The largest squared distance on the grid that a true one of `limit` can have. Each difference is off by under a step.
    fn reach(&self, limit: f64) -> i32 {
        square(limit.sqrt() / self.step + 1.001 * (self.extremes.len() as f64).sqrt()) as i32
    }

    fn offer(&self, query: Point, point: usize, on_grid: i32, nearest: &mut Nearest) {
        let (layout, own) = (self.points.layout, self.points.get(point));
        // The limit is raised a little, since the true sum may round down.
        let left = nearest.limit * 1.000_001 - f64::from(layout.word_distance(query, own));
        if left >= 0.0 && on_grid <= self.reach(left) {
            nearest.offer(layout.distance(query, own), point as u32);
        }
    }
}

/// The positions of the `count` smallest sums, ascending.
fn smallest(sums: &[i32], count: usize) -> Vec<usize> {
    let mut kept: BinaryHeap<(i32, usize)> = sums.iter().copied().zip(0..count).collect();
    let mut largest = kept.peek().map_or(0, |top| top.0);
    for (at, &sum) in sums.iter().enumerate().skip(count) {
        if sum < largest {
            kept.pop();
            kept.push((sum, at));
            largest = kept.peek().map_or(0, |top| top.0);
        }
    }
    let mut positions: Vec<usize> = kept.into_iter().map(|(_, at)| at).collect();
    positions.sort_unstable();
    positions
}

vectorised! {
    /// Query by query, the squared distance to each point.
    fn grid_distances(grid: &[i16], queries: &[i16]) -> Vec<i32> {
        let width = queries.len() / TILE;
        let points = grid.len() / width;
        let mut distances = vec![0; TILE * points];
        for (at, point) in grid.chunks_exact(width).enumerate() {
            for (number, query) in queries.chunks_exact(width).enumerate() {
                let mut sum = 0i32;
                for (a, b) in point.iter().zip(query) {
                    let difference = i32::from(a.wrapping_sub(*b));
                    sum = sum.wrapping_add(difference.wrapping_mul(difference));
                }
                distances[number * points + at] = sum;
            }
        }
        distances
    }
}
