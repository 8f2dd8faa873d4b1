//! Gradient-boosted trees on binned columns, with categorical splits and early stopping.
//!
//! Histograms hold integers and every floating-point sum has a fixed order, so threads cannot change a model.

mod chunk;
mod grow;
mod histogram;
mod listed;
mod model;
mod objective;
mod sample;
mod saved;
mod split;
#[cfg(test)]
mod tests;
mod tree;

use rayon::prelude::*;

use self::chunk::Chunk;
use self::model::{BoostModel, Stopping};
use self::objective::Objective;
use self::sample::Sample;
use super::bins::{self, Binning};
use super::{
    Allowed, ClassWeight, Learner, LearnerKind, LearnerSpec, Model, Origin, Setting, Task,
};
use crate::error::Result;
use crate::interrupt;
use crate::random::Random;
use crate::simd::Simd;
use crate::table::inputs::{self};
use crate::table::{Feature, partition};

pub const KIND: LearnerKind = LearnerKind {
    name: "boost",
    revision: 2,
    settings: &[
        Setting {
            name: "trees",
            default: "1000",
            allowed: Allowed::Integer(1, 100_000),
            origin: Origin::First,
            help: "The most rounds of boosting",
        },
        Setting {
            name: "rate",
            default: "0.05",
            allowed: Allowed::Number(0.0001, 1.0),
            origin: Origin::First,
            help: "The share of each tree's correction that is applied",
        },
        Setting {
            name: "leaves",
            default: "31",
            allowed: Allowed::Integer(2, 1024),
            origin: Origin::First,
            help: "The most leaves in a tree",
        },
        Setting {
            name: "l2",
            default: "2",
            allowed: Allowed::Number(0.001, 1e6),
            origin: Origin::First,
            help: "The penalty that shrinks leaves with little evidence",
        },
        Setting {
            name: "column-share",
            default: "0.4",
            allowed: Allowed::Number(0.01, 1.0),
            origin: Origin::First,
            help: "The share of the columns that each tree may use (at least eight)",
        },
        Setting {
            name: "patience",
            default: "50",
            allowed: Allowed::Integer(0, 100_000),
            origin: Origin::First,
            help: "Stop after this many rounds with no lower validation loss; 0 runs every round",
        },
        Setting {
            name: "favour",
            default: "f1",
            allowed: Allowed::Choice(&["f1", "accuracy"]),
            origin: Origin::First,
            help: "With two classes, answer positive above half the best validation F, or above one half",
        },
        ClassWeight::SETTING,
    ],
    tuned: &[],
    predicts_numbers: true,
    build: |spec| Box::new(Boost::new(spec)),
    load: |bytes| Ok(Box::new(saved::load(bytes)?)),
};

/// The share of the training rows that is set aside when there are no validation rows.
const SET_ASIDE: f64 = 0.15;
/// Fewer rows than this say too little about when to stop; [`UNCHECKED_ROUNDS`] are run instead.
const MIN_SET_ASIDE: usize = 30;
const UNCHECKED_ROUNDS: usize = 200;
/// Up to this many rows, those set aside are worth a second fit that includes them.
const MAX_REFITTED_ROWS: usize = 200_000;
const MIN_COLUMNS: usize = 8;

struct Boost {
    trees: usize,
    rate: f64,
    leaves: usize,
    l2: f64,
    column_share: f64,
    patience: usize,
    favours_f: bool,
    class_weight: ClassWeight,
}

impl Boost {
    fn new(spec: &LearnerSpec) -> Self {
        Self {
            trees: spec.integer("trees"),
            rate: spec.number("rate"),
            leaves: spec.integer("leaves"),
            l2: spec.number("l2"),
            column_share: spec.number("column-share"),
            patience: spec.integer("patience"),
            favours_f: spec.text("favour") == "f1",
            class_weight: ClassWeight::of(spec),
        }
    }

    fn boost(&self, task: Task, features: &[Feature], rounds: usize) -> Result<BoostModel> {
        let runs = features.par_chunk_by(|a, b| a.column == b.column);
        let binnings: Vec<Binning> = runs
            .map(|run| Binning::new(run, task.data, task.train))
            .collect();
        let binners = bins::binners(
            &binnings,
            inputs::bind(
                binnings.iter().map(|binning| &binning.input),
                Feature::sources(features, task.data),
            )?,
        );
        let (objective, simd) = (Objective::new(task, self.class_weight), Simd::chosen()?);
        let [mut train, mut validation] =
            [task.train, task.validation].map(|rows| objective.chunks(task, rows, &binners, simd));
        let usable: Vec<usize> = (0..binnings.len())
            .filter(|&column| binnings[column].varies)
            .collect();
        let rounds = if usable.is_empty() || objective.classes.len() == 1 {
            0
        } else {
            rounds
        };

        let (mut trees, mut best) = (
            Vec::new(),
            Stopping {
                rounds: 0,
                loss: Chunk::mean_loss(&validation),
                cutoff: None,
            },
        );
        for round in 0..rounds {
            train.par_iter_mut().for_each(Chunk::differentiate);
            for output in 0..objective.base.len() {
                interrupt::check()?;
                let mut random = Random::new(task.seed, "boost tree", trees.len() as u64);
                let columns = self.columns(&usable, &mut random);
                let sample = Sample::draw(&train, output, &columns, &binnings, &mut random);
                let tree = grow::grow(&sample, self, simd);
                train
                    .par_iter_mut()
                    .chain(&mut validation)
                    .for_each(|chunk| chunk.add(&tree, output));
                trees.push(tree);
            }
            let loss = Chunk::mean_loss(&validation);
            if loss.is_none() || loss < best.loss {
                best = Stopping {
                    rounds: round + 1,
                    loss,
                    cutoff: None,
                };
            } else if round + 1 - best.rounds >= self.patience {
                break;
            }
        }
        trees.truncate(best.rounds * objective.base.len());
        let mut model = BoostModel {
            binnings,
            objective,
            trees,
            stopping: best,
            limit: self.trees,
        };
        // Weighted scores are not calibrated, and the rule for the cutoff needs that.
        if self.favours_f && !task.competing && self.class_weight == ClassWeight::None {
            model.stopping.cutoff = model.cutoff_for_f(task.data, task.validation)?;
        }
        Ok(model)
    }

    fn columns(&self, usable: &[usize], random: &mut Random) -> Vec<usize> {
        let mut columns = usable.to_vec();
        random.shuffle(&mut columns);
        columns
            .truncate(MIN_COLUMNS.max((usable.len() as f64 * self.column_share).ceil() as usize));
        columns
    }

    /// Learns when to stop from a part of the training rows.
    fn boost_alone(&self, task: Task, features: &[Feature]) -> Result<BoostModel> {
        let mut random = Random::new(task.seed, "boost validation", 0);
        let parts = partition::deal(
            task.data,
            task.train,
            &[1.0 - SET_ASIDE, SET_ASIDE],
            &mut random,
        );
        let classes = |rows: &[u32]| inputs::present_codes(&task.data.label().counts(rows)).count();
        if parts[1].len() < MIN_SET_ASIDE || classes(&parts[0]) < 2 {
            return self.boost(task, features, self.trees.min(UNCHECKED_ROUNDS));
        }
        let first = self.boost(
            Task {
                train: &parts[0],
                validation: &parts[1],
                ..task
            },
            features,
            self.trees,
        )?;
        if task.train.len() > MAX_REFITTED_ROWS {
            return Ok(first);
        }
        Ok(BoostModel {
            stopping: first.stopping,
            ..self.boost(task, features, first.stopping.rounds)?
        })
    }
}

impl Learner for Boost {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        task.check_size(KIND.name)?;
        Ok(Box::new(match task.validation {
            _ if self.patience == 0 => self.boost(
                Task {
                    validation: &[],
                    ..task
                },
                features,
                self.trees,
            )?,
            [] => self.boost_alone(task, features)?,
            _ => self.boost(task, features, self.trees)?,
        }))
    }
}
