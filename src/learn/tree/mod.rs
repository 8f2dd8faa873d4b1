//! The classification tree of R's rpart: Gini splits, no surrogates, growth bounded by `cp`.

mod binary;
mod grow;
mod model;
mod multiclass;
mod saved;
#[cfg(test)]
mod tests;

use self::binary::{Binary, Weighted};
use self::grow::{Costs, grow};
use self::model::{Tree, TreeModel};
use self::multiclass::Multiclass;
use super::{Allowed, Learner, LearnerKind, Model, Setting, Task, Trials};
use crate::error::Result;
use crate::stats::Confusion;
use crate::table::inputs::{Bound, present_codes};
use crate::table::{Dataset, Feature, MISSING, Patterns};

pub const KIND: LearnerKind = LearnerKind {
    name: "tree",
    revision: 2,
    settings: &[
        Setting {
            name: "cp",
            default: "0.01",
            allowed: Allowed::Number(0.0, 1.0),
            help: "The share of the root's errors that a split must remove",
        },
        Setting {
            name: "miss-cost",
            default: "1",
            allowed: Allowed::Number(0.001, 1000.0),
            help: "How many errors a missed positive row counts as; above 1 favours recall",
        },
    ],
    tuned: &[
        ("miss-cost", &["1", "1.5", "2"]),
        (
            "cp",
            &["0.01", "0.005", "0.003", "0.002", "0.001", "0.0005"],
        ),
    ],
    build: |spec| {
        Box::new(TreeLearner(Costs {
            cp: spec.number("cp"),
            miss: spec.number("miss-cost"),
        }))
    },
    load: |bytes| Ok(Box::new(saved::load(bytes)?)),
};

struct TreeLearner(Costs);

impl Learner for TreeLearner {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        let data = task.data;
        let rows = informative(task.train.to_vec(), |&row| row, data, features);
        let classes = classes_in(data, &rows);
        let tree = if classes.len() <= 2 {
            let items = Weighted::rows(data, &rows, classes[0]);
            grow(
                Binary::new(data, features),
                items,
                data,
                features,
                &classes,
                self.0,
            )?
        } else {
            grow(
                Multiclass::new(data, features, &rows, &classes),
                rows,
                data,
                features,
                &classes,
                self.0,
            )?
        };
        Ok(Box::new(TreeModel::new(tree, task, features, self.0.cp)))
    }

    fn trials<'a>(
        &'a self,
        task: Task<'a>,
        held_out: &'a [u32],
        base: &[Feature],
    ) -> Result<Option<Box<dyn Trials + 'a>>> {
        let (data, classes) = (task.data, classes_in(task.data, task.train));
        // Beyond two classes rpart's sums depend on the order of the rows, so rows cannot be merged.
        if classes.len() > 2 {
            return Ok(None);
        }
        Ok(Some(Box::new(TreeTrials {
            data,
            costs: self.0,
            base: base.to_vec(),
            train: Patterns::of(data, task.train, base),
            rows: Weighted::rows(data, task.train, classes[0]),
            held_out: Patterns::of(data, held_out, base),
            gold: data.classes_of(held_out),
            classes,
        })))
    }
}

fn classes_in(data: &Dataset, rows: &[u32]) -> Vec<u32> {
    present_codes(&data.label().counts(rows))
        .map(|code| code - 1)
        .collect()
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
    costs: Costs,
    classes: Vec<u32>,
    base: Vec<Feature>,
    train: Patterns<'a>,
    rows: Vec<Weighted>,
    held_out: Patterns<'a>,
    gold: Vec<u32>,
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
            Binary::new(self.data, features),
            items,
            self.data,
            features,
            &self.classes,
            self.costs,
        )
    }
}

impl Trials for TreeTrials<'_> {
    fn confusions(&self, features: &[Feature]) -> Result<Vec<Confusion>> {
        let added = Feature::beyond(features, &self.base);
        let tree = self.tree(features, &added)?;
        let inputs: Vec<Bound> = features
            .iter()
            .map(|&feature| Bound::native(feature, self.data))
            .collect();
        let patterns = self.held_out.refined_by_all(self.data, &added);
        let labels: Vec<u32> = patterns
            .firsts()
            .iter()
            .map(|&row| tree.walk(&inputs, row).0.label)
            .collect();
        let predicted: Vec<u32> = patterns
            .ids()
            .iter()
            .map(|&id| labels[id as usize])
            .collect();
        Ok(vec![Confusion::of(
            self.data.classes().len(),
            &self.gold,
            &predicted,
        )])
    }
}
