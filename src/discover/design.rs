//! All terms that a regression may use, with their inner products.

use std::ops::Range;

use rayon::prelude::*;

use super::basis::{Basis, Expansion};
use super::regression::{LOW_BAR, bar};
use super::sampling::{Dependence, Sampling};
use super::vector::{STRETCH, add_scaled, dot};
use crate::error::Result;
use crate::matrix::Matrix;
use crate::table::Feature;

/// Up to so many terms, all their inner products are found at once, and any term may be a control of any other.
const MOST_TERMS_IN_FULL: usize = 3000;
/// The owner of the label and of time.
pub const NO_CLUSTER: usize = usize::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Main,
    Bend,
    /// Of the main effects of two clusters.
    Product,
    Time,
    Label,
}

pub struct Term {
    pub kind: Kind,
    /// The clusters that it is computed from, one twice unless it is a product.
    pub owners: [usize; 2],
    /// Whether it is a main effect that rises with its feature.
    pub is_ordered: bool,
    pub dependence: Dependence,
    /// Whitened, and of unit length.
    column: Vec<f32>,
    /// A main effect as it was before, if whitening has changed it.
    unwhitened: Option<Vec<f32>>,
    /// Its inner products with the terms that there were when they were found, or with none.
    products: Vec<f32>,
}

impl Term {
    pub fn new(
        kind: Kind,
        owners: [usize; 2],
        column: Vec<f32>,
        sampling: &Sampling,
    ) -> Option<Self> {
        let unwhitened = (kind == Kind::Main && !sampling.is_plain()).then(|| column.clone());
        let column = sampling.whitened(column)?;
        Some(Self {
            kind,
            owners,
            is_ordered: false,
            dependence: sampling.dependence(&column),
            column,
            unwhitened,
            products: Vec::new(),
        })
    }

    fn all_of(expansion: Expansion, owner: usize, sampling: &Sampling) -> Vec<Self> {
        let term = |(at, column)| {
            let kind = if at < expansion.mains {
                Kind::Main
            } else {
                Kind::Bend
            };
            let term = Self::new(kind, [owner; 2], column, sampling)?;
            Some(Self {
                is_ordered: expansion.is_ordered,
                ..term
            })
        };
        expansion
            .columns
            .into_iter()
            .enumerate()
            .filter_map(term)
            .collect()
    }

    /// Of a main effect.
    pub fn unwhitened(&self) -> &[f32] {
        self.unwhitened.as_ref().unwrap_or(&self.column)
    }
}

pub struct Design<'a> {
    pub sampling: &'a Sampling,
    pub terms: Vec<Term>,
    /// The terms of each feature.
    pub spans: Vec<Range<usize>>,
    /// The terms of time, which every regression may use.
    pub of_time: Range<usize>,
    pub mains: usize,
    /// Whether all inner products are known.
    pub is_full: bool,
    /// Those of a main effect and of a bend.
    bars: [f32; 2],
}

impl<'a> Design<'a> {
    /// Each feature comes with its cluster.
    pub fn new(
        basis: &Basis,
        features: &[(Feature, usize)],
        sampling: &'a Sampling,
    ) -> Result<Self> {
        let terms_of = |&(feature, owner): &(Feature, usize)| {
            crate::interrupt::check()?;
            Ok(Term::all_of(basis.of_feature(feature), owner, sampling))
        };
        let of_time = basis.of_time().into_iter();
        let mut terms = Vec::from_iter(
            of_time.filter_map(|column| Term::new(Kind::Time, [NO_CLUSTER; 2], column, sampling)),
        );
        let (of_time, mut spans) = (0..terms.len(), Vec::new());
        for its in features
            .par_iter()
            .map(terms_of)
            .collect::<Result<Vec<_>>>()?
        {
            spans.push(terms.len()..terms.len() + its.len());
            terms.extend(its);
        }
        let mains = terms.iter().filter(|term| term.kind == Kind::Main).count();
        let mut design = Self {
            sampling,
            mains,
            bars: [mains, terms.len()].map(bar),
            is_full: terms.len() <= MOST_TERMS_IN_FULL,
            terms,
            spans,
            of_time,
        };
        if design.is_full {
            let columns = Vec::from_iter(design.terms.iter().map(|term| term.column.as_slice()));
            let products = inner_products(&columns, &columns)?;
            for (at, term) in design.terms.iter_mut().enumerate() {
                term.products = products.row(at).to_vec();
            }
        }
        Ok(design)
    }

    /// The squared t that a term must pass to be chosen, where nothing else speaks for it.
    pub fn bar_of(&self, term: usize) -> f32 {
        match self.terms[term].kind {
            Kind::Main | Kind::Product => self.bars[0],
            Kind::Bend => self.bars[1],
            Kind::Time => LOW_BAR,
            Kind::Label => f32::INFINITY,
        }
    }

    pub fn push(&mut self, term: Term) -> usize {
        self.terms.push(term);
        self.remember_products(self.terms.len() - 1);
        self.terms.len() - 1
    }

    /// For a term that many regressions will use.
    pub fn remember_products(&mut self, term: usize) {
        if self.terms[term].products.is_empty() {
            self.terms[term].products = self.products(term, &Vec::from_iter(0..self.terms.len()));
        }
    }

    pub fn products(&self, term: usize, others: &[usize]) -> Vec<f32> {
        let first = &self.terms[term];
        let product = |&other: &usize| match first.products.get(other) {
            Some(&known) => known,
            None => match self.terms[other].products.get(term) {
                Some(&known) => known,
                None => dot(&first.column, &self.terms[other].column) as f32,
            },
        };
        others.iter().map(product).collect()
    }

    /// The columns of some weighted sums of terms. A stretch of a term stays in the cache for all of them.
    pub fn columns(&self, sums: &[Vec<(usize, f64)>]) -> Vec<Vec<f32>> {
        let mut columns = vec![vec![0.0; self.sampling.rows]; sums.len()];
        for start in (0..self.sampling.rows).step_by(STRETCH) {
            let rows = start..self.sampling.rows.min(start + STRETCH);
            for (column, sum) in columns.iter_mut().zip(sums) {
                for &(term, factor) in sum {
                    add_scaled(
                        &mut column[rows.clone()],
                        factor,
                        &self.terms[term].column[rows.clone()],
                    );
                }
            }
        }
        columns
    }
}

/// Of each of `left` with each of `right`, where that gives a symmetric matrix.
pub fn inner_products(left: &[impl AsRef<[f32]>], right: &[impl AsRef<[f32]>]) -> Result<Matrix> {
    let [left, right]: [Vec<&[f32]>; 2] = [
        left.iter().map(AsRef::as_ref).collect(),
        right.iter().map(AsRef::as_ref).collect(),
    ];
    symmetric_product(&left, &right)
}

fn symmetric_product(left: &[&[f32]], right: &[&[f32]]) -> Result<Matrix> {
    const BLOCK: usize = 96;
    let (count, rows) = (left.len(), left.first().map_or(0, |column| column.len()));
    let starts = Vec::from_iter((0..count).step_by(BLOCK));
    // A block of columns, against those from its first on.
    let mut parts = Vec::from_iter(
        starts
            .iter()
            .map(|&first| Matrix::zeros(count - first, BLOCK.min(count - first))),
    );
    for start in (0..rows).step_by(STRETCH) {
        crate::interrupt::check()?;
        let stretch = start..rows.min(start + STRETCH);
        let stacked = |columns: &[&[f32]]| {
            let cells = Vec::from_iter(columns.iter().map(|column| &column[stretch.clone()]));
            Matrix::of(columns.len(), stretch.len(), cells.concat())
        };
        parts
            .par_iter_mut()
            .zip(&starts)
            .for_each(|(part, &first)| {
                part.add_product(
                    &stacked(&left[first..]),
                    &stacked(&right[first..first + part.columns]).transposed(),
                );
            });
    }
    let mut products = Matrix::zeros(count, count);
    for (part, first) in parts.iter().zip(starts) {
        for row in first..count {
            for (column, &cell) in (first..=row).zip(part.row(row - first)) {
                products.cells[row * count + column] = cell;
                products.cells[column * count + row] = cell;
            }
        }
    }
    Ok(products)
}
