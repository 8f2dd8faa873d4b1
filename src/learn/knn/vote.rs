//! Finds each query's neighbours and counts their votes.

use rayon::prelude::*;

use super::Knn;
use super::index::{self, Index};
use super::nearest::Nearest;
use super::points::{Axis, Point, Points, Rows};
use super::scan::{Scan, TILE};
use crate::error::Result;
use crate::interrupt;
use crate::random::Random;
use crate::simd::Simd;

/// From this many numbers on, a scan beats the index.
const SCANNED_NUMBERS: usize = 32;
/// Queries in one parallel task.
const BATCH: usize = 128;

/// The training patterns' classes, and the rows that each stands for.
pub struct Voters {
    pub classes: Vec<u32>,
    pub weights: Vec<u32>,
    /// The weight that stands for one row.
    pub unit: u32,
    pub positive: Option<u32>,
    /// In regression, their labels. They then all have the first class.
    pub numbers: Vec<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Vote {
    first: u32,
    /// Further classes with as many votes as the first, ascending.
    pub tied: Vec<u32>,
    /// In regression, the answer itself.
    pub score: f64,
    /// Each class that got votes, with its share of them. It is empty unless the poll asks for it.
    pub shares: Vec<(u32, f64)>,
}

/// How much a poll tells of each vote. A search by counts needs only the winners, and would spend its time on the rest.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Winners,
    Shares,
}

impl Vote {
    #[inline]
    pub fn class(&self, draw: u64) -> u32 {
        match ((u128::from(draw) * (self.tied.len() as u128 + 1)) >> 64) as usize {
            0 => self.first,
            other => self.tied[other - 1],
        }
    }
}

/// What settles each row's vote in one repeat, should it be tied.
pub fn draws(seed: u64, repeat: usize, rows: usize) -> Vec<u64> {
    let mut random = Random::new(seed, "knn ties", repeat as u64);
    (0..rows).map(|_| random.next_u64()).collect()
}

enum Finder<'a> {
    Index(Index),
    Scan(Scan<'a>),
}

impl Voters {
    pub fn poll(
        &self,
        knn: Knn,
        axes: &[Axis],
        known: Rows,
        queries: Rows,
        detail: Detail,
        simd: Simd,
    ) -> Result<Vec<Vote>> {
        let [known, queries] = Points::encode(axes, [known, queries]);
        let finder = match known.layout.numbers {
            SCANNED_NUMBERS.. => Finder::Scan(Scan::new(&known)),
            _ => Finder::Index(Index::new(&known)),
        };
        let queries: Vec<Point> = (0..queries.len).map(|query| queries.get(query)).collect();
        let batches = queries.par_chunks(BATCH).map(|batch| {
            let (mut nearest, mut votes) = (
                Nearest::new(knn.k, &self.weights, self.unit),
                Vec::with_capacity(batch.len()),
            );
            let mut totals = Vec::new();
            let mut count = |nearest: &mut Nearest| {
                votes.push(match self.numbers.is_empty() {
                    true => self.count(knn, nearest.neighbours(), detail, &mut totals),
                    false => self.average(knn, nearest.neighbours()),
                })
            };
            for tile in batch.chunks(TILE) {
                interrupt::check()?;
                match &finder {
                    Finder::Scan(scan) => scan.search(tile, &mut nearest, simd, &mut count),
                    Finder::Index(tree) => tile.iter().for_each(|&query| {
                        nearest.clear();
                        index::search(simd, tree, query, &mut nearest);
                        count(&mut nearest);
                    }),
                }
            }
            Ok(votes)
        });
        Ok(batches
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    fn average(&self, knn: Knn, neighbours: &mut [(f64, u32)]) -> Vote {
        // One order of summation serves however the neighbours were found.
        neighbours.sort_unstable_by_key(|&(distance, voter)| (distance.to_bits(), voter));
        let (least, mut sum, mut mass) = (neighbours[0].0, 0.0, 0.0);
        for &mut (distance, voter) in neighbours {
            let nearness = match knn.inverse_square && distance != least {
                true => least / distance,
                false => 1.0,
            };
            let weight = nearness * f64::from(self.weights[voter as usize]);
            sum += weight * self.numbers[voter as usize];
            mass += weight;
        }
        Vote {
            first: 0,
            tied: Vec::new(),
            score: sum / mass,
            shares: Vec::new(),
        }
    }

    /// `totals` is room for each class that gets votes.
    fn count(
        &self,
        knn: Knn,
        neighbours: &mut [(f64, u32)],
        detail: Detail,
        totals: &mut Vec<(u32, f64)>,
    ) -> Vote {
        totals.clear();
        let class_of = |neighbour: &(f64, u32)| self.classes[neighbour.1 as usize];
        let rows_of = |neighbour: &(f64, u32)| f64::from(self.weights[neighbour.1 as usize]);
        let mut add =
            |class: u32, votes: f64| match totals.iter_mut().find(|total| total.0 == class) {
                Some(total) => total.1 += votes,
                None => totals.push((class, votes)),
            };
        if knn.inverse_square {
            // Whole rows are summed before weighing, so the result is the same however they were found or merged.
            let rank = |neighbour: &(f64, u32)| (neighbour.0.to_bits(), class_of(neighbour));
            neighbours.sort_unstable_by_key(rank);
            let least = neighbours[0].0;
            for alike in neighbours.chunk_by(|a, b| rank(a) == rank(b)) {
                let weight = if alike[0].0 == least {
                    1.0
                } else {
                    least / alike[0].0
                };
                add(
                    class_of(&alike[0]),
                    weight * alike.iter().map(rows_of).sum::<f64>(),
                );
            }
        } else {
            neighbours
                .iter()
                .for_each(|neighbour| add(class_of(neighbour), rows_of(neighbour)));
        }
        totals.sort_unstable_by_key(|total| total.0);
        let most = totals.iter().map(|total| total.1).fold(0.0, f64::max);
        let believed = match self.positive {
            Some(class) => totals
                .iter()
                .find(|total| total.0 == class)
                .map_or(0.0, |total| total.1),
            None => most,
        };
        let mut winners = totals
            .iter()
            .filter(|total| total.1 == most)
            .map(|total| total.0);
        let first = winners.next().expect("a query has a neighbour");
        let all: f64 = totals.iter().map(|total| total.1).sum();
        let told = totals.iter().filter(|_| detail == Detail::Shares);
        Vote {
            first,
            tied: winners.collect(),
            score: believed / all,
            shares: told.map(|&(class, votes)| (class, votes / all)).collect(),
        }
    }
}
