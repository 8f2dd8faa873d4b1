//! The test of one cluster: does what the other features leave of it go with what they leave of the label?

use super::design::{Design, Kind, Term};
use super::label_model::LabelModel;
use super::prior::Prior;
use super::regression::{Regression, bar};
use super::sampling::Spent;
use super::vector::{dot, product};
use crate::stats::distributions::{chi_squared_tail, normal_below};

/// Of the central member's terms, and of the other members.
const MOST_TERMS_TESTED: usize = 40;
const MOST_MEMBERS_TESTED: usize = 4;
/// So many of a category's contrasts are tried in products.
const MOST_FACTORS: usize = 3;
/// A term of the label's model is a control as soon as its squared t in the cluster's regression passes this.
const LOWEST_BAR: f32 = 4.0;
/// Such a term must pass this share of the usual bar again without the cluster, or it may have been chosen for the cluster's sake.
const BAR_TO_STAY: f32 = 0.6;
/// Where the controls leave less of a main effect, what they leave is mostly the error of their own curves.
const LEAST_OWN_SHARE: f32 = 0.01;

/// How a cluster bears on the label or, with two classes, on the chance of the positive one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Up,
    Down,
    /// It differs among three or more levels, or among the classes.
    Mixed,
    Curve,
    Interaction,
}

impl Effect {
    pub fn name(self) -> &'static str {
        ["up", "down", "mixed", "curve", "interaction"][self as usize]
    }
}

/// The p-values of a cluster's main effect and of all its other shapes.
#[derive(Debug, Clone, Copy)]
pub struct Evidence {
    pub main: (f64, Effect),
    pub other: (f64, Effect),
    /// The probability that it matters, going by its neighbours alone.
    pub prior: f64,
    /// Whether the label depends on a part of it that other features have too, such as its gaps.
    pub is_masked: bool,
}

pub struct Cluster<'a> {
    pub id: usize,
    /// The most central comes first.
    pub members: &'a [usize],
    /// The features whose terms may be its controls, in a design too large for all.
    pub neighbours: Vec<usize>,
}

impl Cluster<'_> {
    /// `None` if the other features all but determine it.
    pub fn test(&self, design: &Design, model: &LabelModel) -> Option<Evidence> {
        let mut candidates = self.candidates(design, model);
        // Time is no feature, so a function of it, such as the weekday, may stand for it.
        self.given(design, model, candidates.clone()).or_else(|| {
            candidates.drain(..design.of_time.clone().last()? + 1);
            self.given(design, model, candidates)
        })
    }

    fn given(&self, design: &Design, model: &LabelModel, mut pool: Vec<usize>) -> Option<Evidence> {
        let label = pool.len();
        pool.push(model.label);
        let central = design.spans[self.members[0]].clone();
        let mains = central
            .clone()
            .filter(|&term| design.terms[term].kind == Kind::Main)
            .count();
        let of_others = self.members[1..]
            .iter()
            .flat_map(|&member| design.spans[member].clone().take(1));
        pool.extend(
            central
                .take(MOST_TERMS_TESTED)
                .chain(of_others.take(MOST_MEMBERS_TESTED)),
        );
        let (of_main, of_bends) = (label + 1..label + 1 + mains, label + 1 + mains..pool.len());

        let mut bars = Vec::from_iter(pool[..label].iter().map(|&term| design.bar_of(term)));
        bars.resize(pool.len(), f32::INFINITY);
        let mut label_bars = bars.clone();
        for at in model
            .terms
            .iter()
            .filter_map(|term| pool[..label].binary_search(term).ok())
        {
            bars[at] = bar(model.terms.len()).max(LOWEST_BAR);
            label_bars[at] = BAR_TO_STAY * bar(design.mains);
        }
        let mut regression = Regression::new(design, pool);
        of_main
            .clone()
            .for_each(|at| regression.select(at, &mut bars));
        let predictors = regression.controls.len();
        regression.select(label, &mut label_bars);
        let prior = Prior::new(
            &regression,
            predictors,
            (mains == 1).then_some(of_main.start),
            label,
        );

        // Each tested term is a control of the next, so that their parts are orthogonal.
        let (mut sums, mut spent, mut main_parts) =
            (vec![regression.residual(label)], Vec::new(), 0);
        if !regression.has_own_part(label) {
            // The others determine the label, and what they leave is round-off.
            sums[0].clear();
        }
        let mut is_masked = false;
        for at in of_main.start..of_bends.end {
            if of_bends.contains(&at) {
                regression.select(at, &mut bars);
            }
            let is_shared = regression.left[at] < LEAST_OWN_SHARE;
            is_masked |= is_shared && model.terms.contains(&regression.pool[at]);
            if regression.has_own_part(at) && !(is_shared && of_main.contains(&at)) {
                main_parts += usize::from(of_main.contains(&at));
                sums.push(regression.residual(at));
                spent.push(regression.spent);
                regression.add(at);
            }
        }
        if main_parts == 0 {
            return None;
        }
        let columns = design.columns(&sums);
        let (residuals, parts) = columns.split_first()?;
        let z = |(part, &spent): (&Vec<f32>, _)| design.sampling.z(part, residuals, spent);
        let zs = Vec::from_iter(parts.iter().zip(&spent).map(z));
        let jointly = |zs: &[f64]| chi_squared_tail(zs.iter().map(|z| z * z).sum(), zs.len());
        let lesser = |a: (f64, Effect), b: (f64, Effect)| if b.0 < a.0 { b } else { a };
        let main = match design.terms[regression.pool[of_main.start]].is_ordered {
            true => lesser(
                (normal_below(-zs[0]) / prior.rising, Effect::Up),
                (normal_below(zs[0]) / (1.0 - prior.rising), Effect::Down),
            ),
            false => (jointly(&zs[..main_parts]), Effect::Mixed),
        };
        let factors = &parts[..main_parts.min(MOST_FACTORS)];
        let in_products = self.in_products(design, model, factors, residuals, spent[0]);
        Some(Evidence {
            main,
            other: lesser(
                (2.0 * jointly(&zs), Effect::Curve),
                (2.0 * in_products, Effect::Interaction),
            ),
            prior: prior.probability,
            is_masked,
        })
    }

    /// The terms that may be controls, ascending.
    fn candidates(&self, design: &Design, model: &LabelModel) -> Vec<usize> {
        let mut terms = match design.is_full {
            true => Vec::from_iter(0..design.terms.len()),
            false => {
                let near = self
                    .neighbours
                    .iter()
                    .flat_map(|&feature| design.spans[feature].clone());
                near.chain(design.of_time.clone())
                    .chain(model.terms.iter().copied())
                    .collect()
            }
        };
        let is_candidate =
            |term: &Term| term.kind != Kind::Label && !term.owners.contains(&self.id);
        terms.retain(|&term| is_candidate(&design.terms[term]));
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// The p-value of the strongest product of one of `factors` with another cluster's main effect, by Bonferroni.
    ///
    /// The partners in the label's model have half of the chances, and all partners share the other half.
    fn in_products(
        &self,
        design: &Design,
        model: &LabelModel,
        factors: &[Vec<f32>],
        residuals: &[f32],
        spent: Spent,
    ) -> f64 {
        let mut least = 1.0f64;
        for factor in factors {
            let scaled = product(factor, residuals);
            let strengths = model.partners.each_ref().map(|partners| {
                let terms = partners.iter().map(|&term| &design.terms[term]);
                let others = terms.filter(|term| term.owners[0] != self.id);
                Vec::from_iter(others.map(|term| (dot(&scaled, term.unwhitened()).abs(), term)))
            });
            for tried in [&strengths[0], &strengths.concat()] {
                if let Some((_, partner)) = tried.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
                    let z =
                        design
                            .sampling
                            .z(&product(factor, partner.unwhitened()), residuals, spent);
                    let tests = 2 * tried.len() * factors.len();
                    least = least.min(tests as f64 * 2.0 * normal_below(-z.abs()));
                }
            }
        }
        least
    }
}
