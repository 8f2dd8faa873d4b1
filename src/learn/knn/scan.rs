//! An exact search for points of many numbers, where no index can rule much out.
//!
//! All points are measured on a 16-bit grid, which is several times faster than in doubles. The grid's error is
//! bounded, so only the few points that might be neighbours need their true distance.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::nearest::Nearest;
use super::points::{Point, Points, square};
use super::products::{PANEL, Pairs, products};
use crate::simd::Simd;

/// Queries measured in one pass over the points.
pub const TILE: usize = PANEL;
/// True distances are summed side by side, since each sum must wait for its own last addition.
const MEASURED_AT_ONCE: usize = 6;
/// Adding it leaves the nearest whole number in a double's lowest bits. Unlike a cast, that is a vector instruction.
const ROUNDER: f64 = (1u64 << 52) as f64;

/// The cells of up to [`PANEL`] points, and each one's squared length.
struct Panel {
    pairs: Vec<Pairs>,
    lengths: [i32; PANEL],
}

pub struct Scan<'a> {
    points: &'a Points,
    /// The least and greatest training value of each number.
    lows: Vec<f64>,
    highs: Vec<f64>,
    step: f64,
    panels: Vec<Panel>,
}

impl<'a> Scan<'a> {
    pub fn new(points: &'a Points) -> Self {
        let (lows, highs) = rayon::join(
            || extremes(points, |a, b| a < b),
            || extremes(points, |a, b| a > b),
        );
        // The grid's diagonal is 2¹⁴ steps, so a sum of squares fits 31 bits with room for rounding.
        let squares = lows
            .iter()
            .zip(&highs)
            .map(|(low, high)| square(high - low));
        let step = (squares.sum::<f64>().sqrt() / 16384.0).max(1e-150);
        let mut scan = Self {
            points,
            lows,
            highs,
            step,
            panels: Vec::new(),
        };
        let firsts = (0..points.len).into_par_iter().step_by(PANEL);
        let members = |first| {
            (first..points.len)
                .take(PANEL)
                .map(|point| points.get(point))
        };
        scan.panels = firsts.map(|first| scan.snapped(members(first))).collect();
        scan
    }

    /// Clamping a query moves it toward every training point, so distances on the grid remain lower bounds.
    fn snapped<'p>(&self, points: impl Iterator<Item = Point<'p>>) -> Panel {
        let (width, per_step) = (self.lows.len().div_ceil(2), 1.0 / self.step);
        let mut panel = Panel {
            pairs: vec![[[0; 2]; PANEL]; width],
            lengths: [0; PANEL],
        };
        let mut cells = vec![[0i16; 2]; width];
        for (lane, point) in points.enumerate() {
            let numbers = point.numbers.iter().zip(self.lows.iter().zip(&self.highs));
            for (cell, (number, (&low, &high))) in cells.as_flattened_mut().iter_mut().zip(numbers)
            {
                let clamped = if *number < low { low } else { *number };
                let clamped = if clamped > high { high } else { clamped };
                *cell = ((clamped - low) * per_step + ROUNDER).to_bits() as i16;
            }
            let squares = cells
                .as_flattened()
                .iter()
                .map(|&cell| i32::from(cell).pow(2));
            panel.lengths[lane] = squares.sum();
            for (pairs, &pair) in panel.pairs.iter_mut().zip(&cells) {
                pairs[lane] = pair;
            }
        }
        panel
    }

    /// Query by query, the squared distance on the grid to each point of each panel.
    fn grid_distances(&self, queries: &Panel, simd: Simd) -> Vec<[i32; PANEL]> {
        let count = self.panels.len();
        let mut distances = vec![[0; PANEL]; TILE * count];
        for (place, panel) in self.panels.iter().enumerate() {
            for (query, of_query) in products(simd, &panel.pairs, &queries.pairs)
                .iter()
                .enumerate()
            {
                let distance =
                    |lane: usize| queries.lengths[query] + panel.lengths[lane] - 2 * of_query[lane];
                distances[query * count + place] = std::array::from_fn(distance);
            }
        }
        distances
    }

    /// Calls `found` with the neighbours of each of at most [`TILE`] queries in turn.
    pub fn search(
        &self,
        queries: &[Point],
        nearest: &mut Nearest,
        simd: Simd,
        mut found: impl FnMut(&mut Nearest),
    ) {
        let on_grid = self.grid_distances(&self.snapped(queries.iter().copied()), simd);
        for (&query, on_grid) in queries.iter().zip(on_grid.chunks_exact(self.panels.len())) {
            self.find(query, &on_grid.as_flattened()[..self.points.len], nearest);
            found(nearest);
        }
    }

    fn find(&self, query: Point, on_grid: &[i32], nearest: &mut Nearest) {
        // The nearest on the grid go first, and set a limit that the rest seldom meet.
        let likely = smallest(on_grid, nearest.k());
        nearest.clear();
        self.offer(query, &likely, nearest);
        let mut waiting = Vec::new();
        for_each_within(on_grid, self.reach(nearest.limit), |point, sum| {
            if likely.binary_search(&point).is_err() && self.may_vote(query, point, sum, nearest) {
                waiting.push(point);
            }
            if waiting.len() == MEASURED_AT_ONCE {
                self.offer(query, &waiting, nearest);
                waiting.clear();
            }
            self.reach(nearest.limit)
        });
        self.offer(query, &waiting, nearest);
    }

    /// The largest squared distance on the grid that a true one of `limit` can have. Each difference is off by a step at most.
    fn reach(&self, limit: f64) -> i32 {
        square(limit.sqrt() / self.step + 1.001 * (self.lows.len() as f64).sqrt()) as i32
    }

    fn may_vote(&self, query: Point, point: usize, on_grid: i32, nearest: &Nearest) -> bool {
        let in_words = self
            .points
            .layout
            .word_distance(query, self.points.get(point));
        // The limit is raised a little, since the true sum may round down.
        let left = nearest.limit * 1.000_001 - f64::from(in_words);
        left >= 0.0 && on_grid <= self.reach(left)
    }

    fn offer(&self, query: Point, points: &[usize], nearest: &mut Nearest) {
        for points in points.chunks(MEASURED_AT_ONCE) {
            let repeating = |at: usize| self.points.get(points[at % points.len()]);
            let others: [Point; MEASURED_AT_ONCE] = std::array::from_fn(repeating);
            for (&point, distance) in points
                .iter()
                .zip(self.points.layout.distances(query, others))
            {
                nearest.offer(distance, point as u32);
            }
        }
    }
}

/// Of each number, the value that no other goes beyond.
fn extremes(points: &Points, is_beyond: impl Fn(f64, f64) -> bool) -> Vec<f64> {
    let mut extremes = points.get(0).numbers.to_vec();
    for point in 1..points.len {
        for (extreme, &number) in extremes.iter_mut().zip(points.get(point).numbers) {
            *extreme = if is_beyond(number, *extreme) {
                number
            } else {
                *extreme
            };
        }
    }
    extremes
}

/// Visits each sum that is at most the bound, with its position. A visit gives the new bound.
fn for_each_within(sums: &[i32], mut bound: i32, mut visit: impl FnMut(usize, i32) -> i32) {
    for (block, sums) in sums.chunks(PANEL).enumerate() {
        // This test has no branch, and nearly every block fails it.
        if sums.iter().fold(false, |any, &sum| any | (sum <= bound)) {
            for (at, &sum) in sums.iter().enumerate() {
                if sum <= bound {
                    bound = visit(block * PANEL + at, sum);
                }
            }
        }
    }
}

/// The positions of the `count` smallest sums, ascending.
fn smallest(sums: &[i32], count: usize) -> Vec<usize> {
    let mut kept = BinaryHeap::new();
    for_each_within(sums, i32::MAX, |at, sum| {
        kept.push((sum, at));
        if kept.len() > count {
            kept.pop();
        }
        let largest = kept.peek().filter(|_| kept.len() == count);
        largest.map_or(i32::MAX, |&(sum, _)| sum - 1)
    });
    let mut positions: Vec<usize> = kept.into_iter().map(|(_, at)| at).collect();
    positions.sort_unstable();
    positions
}
