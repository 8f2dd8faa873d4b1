//! Which features are near-duplicates, and which are each one's nearest others.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;

use super::basis::Basis;
use super::vector::dot;
use crate::error::Result;
use crate::matrix::Matrix;
use crate::table::{Dataset, Feature};

/// Every two features of a cluster are at least so similar. For two numbers, similarity is |r| of their normal scores.
const NEAR_DUPLICATE: f32 = 0.9;
const NEIGHBOURS: usize = 24;
/// The features whose similarities to all others are found at once.
const BLOCK: usize = 96;

/// The main effects of some features, from which their similarities follow.
pub struct Similarities {
    /// A row for each column of a main effect.
    mains: Matrix,
    spans: Vec<Range<usize>>,
    /// For each feature, the most similar others with their squared similarities, the nearest first.
    neighbours: Vec<Vec<(f32, usize)>>,
}

impl Similarities {
    pub fn new(data: &Dataset, rows: &[u32], features: &[Feature]) -> Result<Self> {
        let basis = Basis::new(data, rows, 0);
        let (mut cells, mut spans) = (Vec::new(), Vec::new());
        for block in features.chunks(BLOCK) {
            let expansions: Vec<_> = block
                .par_iter()
                .map(|&feature| basis.of_feature(feature))
                .collect();
            for expansion in expansions {
                let start = cells.len() / rows.len();
                spans.push(start..start + expansion.mains);
                expansion
                    .columns
                    .iter()
                    .for_each(|column| cells.extend(column));
            }
        }
        let mut all = Self {
            mains: Matrix::of(cells.len() / rows.len(), rows.len(), cells),
            spans,
            neighbours: Vec::new(),
        };
        let transposed = all.mains.transposed();
        let blocks = (0..features.len()).into_par_iter().step_by(BLOCK);
        let neighbours: Result<Vec<_>> = blocks
            .map(|first| all.nearest_from(first, &transposed))
            .collect();
        all.neighbours = neighbours?.concat();
        Ok(all)
    }

    fn nearest_from(&self, first: usize, transposed: &Matrix) -> Result<Vec<Vec<(f32, usize)>>> {
        crate::interrupt::check()?;
        let spans = &self.spans[first..self.spans.len().min(first + BLOCK)];
        let columns = spans[0].start..spans[spans.len() - 1].end;
        let correlations = self.mains.with_rows(columns.clone()).times(transposed);
        let nearest = |(feature, span): (usize, &Range<usize>)| {
            let mut squares = vec![0.0; self.mains.rows];
            for column in span.clone() {
                let row = correlations.row(column - columns.start);
                crate::matrix::add_products(&mut squares, row, row);
            }
            let (mut nearest, mut least) = (Vec::<(f32, usize)>::new(), 0.0);
            for (other, its) in self.spans.iter().enumerate() {
                let sum: f32 = squares[its.clone()].iter().sum();
                let rank = span.len().max(its.len()) as f32;
                if sum > least * rank && other != feature {
                    let place = nearest.partition_point(|near| near.0 >= sum / rank);
                    nearest.insert(place, (sum / rank, other));
                    nearest.truncate(NEIGHBOURS);
                    least = nearest.get(NEIGHBOURS - 1).map_or(0.0, |last| last.0);
                }
            }
            nearest
        };
        Ok((first..).zip(spans).map(nearest).collect())
    }

    /// Each feature's nearest others.
    pub fn into_neighbours(self) -> Vec<Vec<usize>> {
        let others =
            |nearest: Vec<(f32, usize)>| nearest.into_iter().map(|(_, other)| other).collect();
        self.neighbours.into_iter().map(others).collect()
    }

    /// The mean of the squared canonical correlations of two main effects, over the larger one's columns.
    fn squared(&self, a: usize, b: usize) -> f32 {
        let (a, b) = (&self.spans[a], &self.spans[b]);
        let pairs = a.clone().flat_map(|a| b.clone().map(move |b| (a, b)));
        let squares = pairs.map(|(a, b)| dot(self.mains.row(a), self.mains.row(b)).powi(2));
        squares.sum::<f64>() as f32 / a.len().max(b.len()) as f32
    }

    /// Joins the most similar first, wherever all members are near-duplicates. A cluster starts with its most central member.
    pub fn clusters(&self) -> Vec<Vec<usize>> {
        let least = NEAR_DUPLICATE * NEAR_DUPLICATE;
        let mut edges = Vec::new();
        let mut centrality = vec![0.0; self.spans.len()];
        for (feature, nearest) in self.neighbours.iter().enumerate() {
            for &(square, other) in nearest.iter().take_while(|near| near.0 >= least) {
                edges.push((square, feature, other));
            }
        }
        edges.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut homes = Vec::from_iter(0..self.spans.len());
        let mut clusters = Vec::from_iter(homes.iter().map(|&feature| vec![feature]));
        let mut apart = BTreeSet::new();
        for (square, feature, other) in edges {
            let (kept, gone) = (
                homes[feature].min(homes[other]),
                homes[feature].max(homes[other]),
            );
            let is_near_all =
                |&a: &usize| clusters[gone].iter().all(|&b| self.squared(a, b) >= least);
            if kept != gone && apart.insert((kept, gone)) && clusters[kept].iter().all(is_near_all)
            {
                let members = std::mem::take(&mut clusters[gone]);
                members.iter().for_each(|&member| homes[member] = kept);
                clusters[kept].extend(members);
            }
            if homes[feature] == homes[other] {
                centrality[feature] += square;
            }
        }
        clusters.retain(|members| !members.is_empty());
        for members in &mut clusters {
            members.sort_by(|&a, &b| centrality[b].total_cmp(&centrality[a]).then(a.cmp(&b)));
        }
        clusters
    }
}
