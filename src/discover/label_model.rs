//! A sparse model of the label: main effects, bends and products, chosen by forward selection.

use super::design::{Design, Kind, NO_CLUSTER, Term, inner_products};
use super::regression::{Regression, bar};
use super::vector::product;
use crate::error::{Error, Result};

/// Among more main effects than this, only those in the model are tried in products.
const MOST_PARTNERS: usize = 400;
const MOST_PRODUCTS: usize = 200;
/// A main effect needs only this share of the usual bar, since a false one costs less than a missed one.
const BAR_OF_MAINS: f32 = 0.75;

pub struct LabelModel {
    /// The label's own term.
    pub label: usize,
    pub terms: Vec<usize>,
    /// The main effects that may be one side of a product: those of the model's clusters, and the others.
    pub partners: [Vec<usize>; 2],
}

impl LabelModel {
    /// Adds the label to the design, and any products that promise to explain it.
    pub fn fit(design: &mut Design, label: Vec<f32>) -> Result<Self> {
        let label = Term::new(Kind::Label, [NO_CLUSTER; 2], label, design.sampling).ok_or_else(|| {
            Error::failed("the label only changes from one stretch of time to another, so no feature can be told from time itself")
        })?;
        let label = design.push(label);
        let mut model = Self::selected(design, label);
        let products = model.promising_products(design)?;
        if !products.is_empty() {
            for term in products {
                design.push(term);
            }
            model = Self::selected(design, label);
        }
        model
            .terms
            .iter()
            .for_each(|&term| design.remember_products(term));
        Ok(model)
    }

    fn selected(design: &Design, label: usize) -> Self {
        let all = 0..design.terms.len();
        let first_bar = |term: usize| match design.terms[term].kind {
            Kind::Main => BAR_OF_MAINS * design.bar_of(term),
            _ => design.bar_of(term),
        };
        let mut regression = Regression::new(design, all.clone().collect());
        regression.select(label, &mut Vec::from_iter(all.clone().map(first_bar)));
        let terms = regression.controls;
        let owners = Vec::from_iter(terms.iter().flat_map(|&term| design.terms[term].owners));
        let mains = all.filter(|&term| design.terms[term].kind == Kind::Main);
        let (mut within, mut others): (Vec<_>, Vec<_>) =
            mains.partition(|&term| owners.contains(&design.terms[term].owners[0]));
        if design.mains > MOST_PARTNERS {
            within.sort_by_key(|&term| {
                owners
                    .iter()
                    .position(|&owner| owner == design.terms[term].owners[0])
            });
            within.truncate(MOST_PARTNERS);
            others.clear();
        }
        Self {
            label,
            terms,
            partners: [within, others],
        }
    }

    pub fn residuals(&self, design: &Design) -> Vec<f32> {
        let mut regression =
            Regression::new(design, [self.terms.as_slice(), &[self.label]].concat());
        (0..self.terms.len()).for_each(|at| regression.add(at));
        design
            .columns(&[regression.residual(self.terms.len())])
            .swap_remove(0)
    }

    /// The products of two partners that go with the residuals, the most promising first.
    fn promising_products(&self, design: &Design) -> Result<Vec<Term>> {
        let residuals = self.residuals(design);
        let partners = Vec::from_iter(
            self.partners
                .iter()
                .flatten()
                .map(|&term| &design.terms[term]),
        );
        let columns = Vec::from_iter(partners.iter().map(|partner| partner.unwhitened()));
        let scaled = Vec::from_iter(columns.iter().map(|column| product(column, &residuals)));
        let sums = inner_products(&scaled, &columns)?;
        let scaled_squares =
            Vec::from_iter(scaled.into_iter().map(|column| product(&column, &column)));
        let squares = Vec::from_iter(columns.iter().map(|column| product(column, column)));
        let variances = inner_products(&scaled_squares, &squares)?;
        let mut pairs = Vec::new();
        for (a, partner) in partners.iter().enumerate() {
            let rivals = if a < self.partners[0].len() {
                self.partners[0].len()
            } else {
                partners.len()
            };
            let least = bar(design.mains.max(rivals * rivals / 2));
            let others = (0..a).filter(|&b| partners[b].owners != partner.owners);
            let squares =
                others.map(|b| (sums.row(a)[b] * sums.row(a)[b] / variances.row(a)[b], a, b));
            pairs.extend(squares.filter(|pair| pair.0 > least));
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        pairs.truncate(design.sampling.rows.isqrt().min(MOST_PRODUCTS));
        let term = |(_, a, b): (f32, usize, usize)| {
            let owners = [partners[a].owners[0], partners[b].owners[0]];
            Term::new(
                Kind::Product,
                owners,
                product(columns[a], columns[b]),
                design.sampling,
            )
        };
        Ok(pairs.into_iter().filter_map(term).collect())
    }
}
