//! A random forest, as R's ranger grows it, on columns of one byte a row.
//!
//! Each tree has its own random stream and counts in integers, so threads cannot change a model.

mod bag;
mod grow;
mod histogram;
mod labels;
mod model;
mod saved;
mod shadows;
#[cfg(test)]
mod tests;
mod tree;

use rayon::prelude::*;

pub use self::shadows::{ShadowForests, ShadowRound};

use self::bag::{Bagger, bootstrap};
use self::labels::Labels;
use self::model::ForestModel;
use super::bins::{Binning, binners};
use super::{
    Allowed, ClassWeight, Learner, LearnerKind, LearnerSpec, Model, Origin, Setting, Task,
};
use crate::error::{Error, Result};
use crate::random::Random;
use crate::table::inputs::InputKind;
use crate::table::{Feature, RowWeights};

pub const KIND: LearnerKind = LearnerKind {
    name: "forest",
    revision: 2,
    settings: &[
        Setting {
            name: "trees",
            default: "500",
            allowed: Allowed::Integer(1, 100_000),
            origin: Origin::First,
            help: "The number of trees",
        },
        Setting {
            name: "tries",
            default: "sqrt",
            allowed: Allowed::Choice(&["sqrt", "third", "all"]),
            origin: Origin::First,
            help: "How many of the features a node draws to choose its split from",
        },
        ClassWeight::SETTING,
    ],
    tuned: &[],
    predicts_numbers: true,
    build: |spec| Box::new(Forest::new(spec)),
    load: |bytes| Ok(Box::new(saved::load(bytes)?)),
};

#[derive(Clone, Copy)]
struct Forest {
    trees: usize,
    /// How many of so many features a node draws.
    tries: fn(usize) -> usize,
    class_weight: ClassWeight,
}

impl Forest {
    fn new(spec: &LearnerSpec) -> Self {
        Self {
            trees: spec.integer("trees"),
            tries: match spec.text("tries").as_str() {
                "third" => |features| features.div_ceil(3),
                "all" => |features| features,
                _ => usize::isqrt,
            },
            class_weight: ClassWeight::of(spec),
        }
    }
}

/// The training rows.
struct Binned {
    binnings: Vec<Binning>,
    columns: Vec<Vec<u8>>,
    labels: Labels,
    bagger: Bagger,
}

impl Binned {
    /// The levels of a column that has at most `most_ordered` are put in the order of their labels.
    fn new(
        task: Task,
        features: &[Feature],
        class_weight: ClassWeight,
        most_ordered: usize,
    ) -> Result<Self> {
        task.check_size(KIND.name)?;
        if task.train.len() > histogram::MAX_ROWS {
            return Err(Error::failed(format!(
                "a forest learns from at most {} rows; use --train-fraction",
                histogram::MAX_ROWS
            )));
        }
        let (labels, bagger) = (Labels::new(task, class_weight), Bagger::new(task));
        let bin = |&feature: &Feature| {
            let mut binning = match feature.level {
                Some(_) => Binning::of_indicator(feature, task.data),
                None => Binning::new(&[feature], task.data, task.train),
            };
            let input = binning.input.bind(feature.source(task.data))?;
            let mut bins = Vec::with_capacity(task.train.len());
            binners(std::slice::from_ref(&binning), vec![input])[0].add_bins(task.train, &mut bins);
            if let InputKind::Levels(levels) = &mut binning.input.kind
                && levels.len() <= most_ordered
            {
                let order = labels.order_levels(&mut bins, levels.len(), bagger.multiplicities());
                *levels = order.into_iter().map(|at| levels[at].clone()).collect();
            }
            Ok((binning, bins))
        };
        let binned: Vec<(Binning, Vec<u8>)> =
            features.par_iter().map(bin).collect::<Result<_>>()?;
        let (binnings, columns) = binned.into_iter().unzip();
        Ok(Self {
            binnings,
            columns,
            labels,
            bagger,
        })
    }
}

impl Learner for Forest {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        let Binned {
            binnings,
            columns,
            labels,
            bagger,
        } = Binned::new(task, features, self.class_weight, usize::MAX)?;
        let columns = Vec::from_iter(columns.iter().map(Vec::as_slice));
        let grow = |index: usize| {
            let mut random = Random::new(task.seed, "forest tree", index as u64);
            let bag = bagger.bag(bootstrap(labels.len(), &mut random), &mut random);
            let grown = grow::grow(
                &columns,
                &labels,
                bag,
                (self.tries)(columns.len()),
                &mut random,
            )?;
            Ok((grown.tree, grown.gains))
        };
        let grown: Vec<_> = match columns.is_empty() {
            true => Vec::from_iter(
                labels
                    .bare_roots(self.trees, &RowWeights::of(task.data, task.train))
                    .into_iter()
                    .map(|tree| (tree, Vec::new())),
            ),
            false => (0..self.trees)
                .into_par_iter()
                .map(grow)
                .collect::<Result<_>>()?,
        };
        let (mut trees, mut gains) = (Vec::new(), vec![0.0; features.len()]);
        for (tree, tree_gains) in grown {
            trees.push(tree);
            for (feature, gain) in tree_gains {
                gains[feature as usize] += gain;
            }
        }
        Ok(Box::new(ForestModel {
            binnings,
            trees,
            gains,
            answers: labels.answers(task),
            seed: task.seed,
        }))
    }
}
