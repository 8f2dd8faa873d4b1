//! The tree of R's rpart: splits by Gini or by sums of squares, surrogates, and growth bounded by `cp`.

mod anova;
mod binary;
mod by_code;
mod cut_cache;
mod gain_bound;
mod grow;
mod model;
mod multiclass;
mod route;
mod saved;
mod surrogates;
#[cfg(test)]
mod tests;

use self::anova::Anova;
use self::binary::{Binary, Weighted};
use self::cut_cache::CutCache;
use self::grow::{Growth, grow};
use self::model::{Tree, TreeModel};
use self::multiclass::Multiclass;
use super::{Allowed, Learner, LearnerKind, Model, Origin, Setting, Task, Trials};
use crate::error::Result;
use crate::stats::Confusion;
use crate::table::{Dataset, Feature, MISSING, Multiplicities, Patterns, RowWeights};

pub const KIND: LearnerKind = LearnerKind {
    name: "tree",
    revision: 2,
    settings: &[
        Setting {
            name: "cp",
            default: "0.01",
            allowed: Allowed::Number(0.0, 1.0),
            origin: Origin::First,
            help: "The share of the root's errors that a split must remove",
        },
        Setting {
            name: "miss-cost",
            default: "1",
            allowed: Allowed::Number(0.001, 1000.0),
            origin: Origin::First,
            help: "How many errors a missed positive row counts as; above 1 favours recall",
        },
        Setting {
            name: "surrogates",
            default: "0",
            allowed: Allowed::Integer(0, 1000),
            origin: Origin::Correction(
                "5 in fit and select if a training value is missing, else 0",
            ),
            help: "How many other features may stand in for a split's own where it is missing",
        },
    ],
    tuned: &[
        ("miss-cost", &["1", "1.5", "2"]),
        (
            "cp",
            &["0.01", "0.005", "0.003", "0.002", "0.001", "0.0005"],
        ),
    ],
    predicts_numbers: true,
    build: |spec| {
        Box::new(TreeLearner(Growth {
            cp: spec.number("cp"),
            miss_cost: spec.number("miss-cost"),
            surrogates: spec.integer("surrogates"),
        }))
    },
    load: |bytes| Ok(Box::new(saved::load(bytes)?)),
};

struct TreeLearner(Growth);

impl Learner for TreeLearner {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        let (data, weights) = (task.data, &Multiplicities::new(task.data, task.train));
        let rows = informative(task.train.to_vec(), |&row| row, data, features);
        let classes = classes_in(data, &rows);
        let tree = if data.is_regression() {
            grow(
                Anova::new(data, features, weights),
                rows,
                weights,
                data,
                features,
                &[],
                self.0,
            )?
        } else if classes.len() <= 2 {
            let items = Weighted::rows(data, &rows, weights, classes[0]);
            grow(
                Binary::new(data, features, weights, None),
                items,
                weights,
                data,
                features,
                &classes,
                self.0,
            )?
        } else {
            let (rows, weights) = multiclass::written_out(rows, weights);
            grow(
                Multiclass::new(data, features, &rows, &weights, &classes),
                rows,
                &weights,
                data,
                features,
                &classes,
                self.0,
            )?
        };
        Ok(Box::new(TreeModel::new(
            tree,
            task,
            features,
            self.0.cp,
            weights.unit,
        )))
    }

    fn trials<'a>(
        &'a self,
        task: Task<'a>,
        held_out: &'a [u32],
        base: &[Feature],
    ) -> Result<Option<Box<dyn Trials + 'a>>> {
        let (data, classes) = (task.data, classes_in(task.data, task.train));
        // Beyond two classes rpart's sums depend on the order of the rows, so rows cannot be merged.
        if classes.len() > 2 || data.is_regression() {
            return Ok(None);
        }
        let multiplicities = Multiplicities::new(data, task.train);
        Ok(Some(Box::new(TreeTrials {
            data,
            growth: self.0,
            base: base.to_vec(),
            train: Patterns::of(data, task.train, base),
            rows: Weighted::rows(data, task.train, &multiplicities, classes[0]),
            multiplicities,
            held_out: Patterns::of(data, held_out, base),
            gold: data.classes_of(held_out),
            weights: RowWeights::of(data, held_out),
            cuts: CutCache::new(base),
            classes,
        })))
    }
}

fn classes_in(data: &Dataset, rows: &[u32]) -> Vec<u32> {
    Task::new(data, rows, 0).classes()
}

/// Drops the rows in which every feature is missing, unless that leaves none.
fn informative<T>(
    mut items: Vec<T>,
    row: impl Fn(&T) -> u32,
    data: &Dataset,
    features: &[Feature],
) -> Vec<T> {
    let has_a_value = |item: &T| {
        let row = row(item) as usize;
        features
            .iter()
            .any(|feature| feature.level.is_some() || feature.source(data).code(row) != MISSING)
    };
    if items.iter().any(has_a_value) {
        items.retain(has_a_value);
    }
    items
}

/// Grows each candidate's tree on distinct patterns, found by refining those of the base set.
struct TreeTrials<'a> {
    data: &'a Dataset,
    growth: Growth,
    classes: Vec<u32>,
    base: Vec<Feature>,
    train: Patterns<'a>,
    rows: Vec<Weighted>,
    multiplicities: Multiplicities,
    held_out: Patterns<'a>,
    gold: Vec<u32>,
    weights: RowWeights,
    cuts: CutCache,
}

impl TreeTrials<'_> {
    fn tree(&self, features: &[Feature], added: &[Feature]) -> Result<Tree> {
        let patterns = self.train.refined_by_all(self.data, added);
        let mut items: Vec<Weighted> = patterns
            .firsts()
            .iter()
            .map(|&row| Weighted { row, counts: 0 })
            .collect();
        patterns
            .ids()
            .iter()
            .zip(&self.rows)
            .for_each(|(&id, row)| items[id as usize].counts += row.counts);
        let items = informative(items, |item| item.row, self.data, features);
        grow(
            Binary::new(self.data, features, &self.multiplicities, Some(&self.cuts)),
            items,
            &self.multiplicities,
            self.data,
            features,
            &self.classes,
            self.growth,
        )
    }
}

impl Trials for TreeTrials<'_> {
    fn confusions(&self, features: &[Feature]) -> Result<Vec<Confusion>> {
        let added = Feature::beyond(features, &self.base);
        let tree = self.tree(features, &added)?;
        let patterns = self.held_out.refined_by_all(self.data, &added);
        let labels = route::labels(&tree, self.data, features, patterns.firsts());
        let predicted: Vec<u32> = patterns
            .ids()
            .iter()
            .map(|&id| labels[id as usize])
            .collect();
        Ok(vec![Confusion::of(
            self.data.classes().len(),
            &self.gold,
            &predicted,
            &self.weights,
        )])
    }
}
