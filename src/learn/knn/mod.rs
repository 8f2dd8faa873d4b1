//! Nearest neighbours as in R's `class::knn`: every row as near as the k-th votes, however many there are.

mod index;
mod model;
mod nearest;
mod points;
mod products;
mod saved;
mod scan;
#[cfg(test)]
mod tests;
mod vote;

use rayon::prelude::*;

use self::model::KnnModel;
use self::points::{Axis, Rows, Scale};
use self::vote::{Detail, Voters, draws};
use super::{Allowed, Learner, LearnerKind, LearnerSpec, Model, Origin, Setting, Task, Trials};
use crate::error::Result;
use crate::simd::Simd;
use crate::stats::Confusion;
use crate::table::inputs::Bound;
use crate::table::{Column, Feature, Multiplicities, Patterns, RowWeights};

/// The few columns of a search are not worth a second thread.
const COLUMNS_IN_A_TASK: usize = 32;

pub const KIND: LearnerKind = LearnerKind {
    name: "knn",
    revision: 1,
    settings: &[
        Setting {
            name: "k",
            default: "5",
            allowed: Allowed::Integer(1, 100_000),
            origin: Origin::First,
            help: "The number of neighbours",
        },
        Setting {
            name: "weights",
            default: "uniform",
            allowed: Allowed::Choice(&["uniform", "inverse-square"]),
            origin: Origin::First,
            help: "A neighbour's vote: 1, or 1/d² with exact matches deciding alone",
        },
        Setting {
            name: "scale",
            default: "none",
            allowed: Allowed::Choice(&["none", "range", "z"]),
            origin: Origin::First,
            help: "Divide each numeric column by its training range or standard deviation",
        },
        Setting {
            name: "repeats",
            default: "1",
            allowed: Allowed::Integer(1, 100),
            origin: Origin::First,
            help: "Average a selection score over this many draws for tied votes",
        },
    ],
    tuned: &[
        ("scale", &["none", "range"]),
        ("k", &["15", "9", "5", "3", "1"]),
    ],
    predicts_numbers: true,
    build: |spec| Box::new(Knn::new(spec)),
    load: |bytes| Ok(Box::new(saved::load(bytes)?)),
};

#[derive(Debug, Clone, Copy)]
struct Knn {
    k: usize,
    inverse_square: bool,
    scale: Scale,
    repeats: usize,
}

impl Knn {
    fn new(spec: &LearnerSpec) -> Self {
        let scale = match spec.text("scale").as_str() {
            "range" => Scale::Range,
            "z" => Scale::Z,
            _ => Scale::None,
        };
        let inverse_square = spec.text("weights") == "inverse-square";
        Self {
            k: spec.integer("k"),
            inverse_square,
            scale,
            repeats: spec.integer("repeats"),
        }
    }

    /// One axis for each column of `features`, and one voter for each pattern.
    fn learn<'a>(
        &self,
        Task { data, train, .. }: Task<'a>,
        multiplicities: &Multiplicities,
        patterns: &Patterns,
        features: &[Feature],
    ) -> (Vec<Axis>, Vec<&'a Column>, Voters) {
        let (weights, unit) = (multiplicities.sizes(patterns, train), multiplicities.unit);
        let (classes, numbers) = match data.is_regression() {
            true => (vec![0; weights.len()], data.numbers_of(patterns.firsts())),
            false => (data.classes_of(patterns.firsts()), Vec::new()),
        };
        let runs = Vec::from_iter(features.chunk_by(|a, b| a.column == b.column));
        let (axes, columns) = (runs.par_iter().with_min_len(COLUMNS_IN_A_TASK))
            .map(|run| {
                (
                    Axis::new(run, data, patterns.firsts(), &weights, unit, self.scale),
                    run[0].source(data),
                )
            })
            .unzip();
        (
            axes,
            columns,
            Voters {
                classes,
                weights,
                unit,
                numbers,
                positive: data.positive_class().map(|class| class as u32),
            },
        )
    }
}

/// The training rows' patterns, in each of which all rows have one label.
fn labelled_patterns<'a>(task: Task<'a>, features: &[Feature]) -> Patterns<'a> {
    let label = task.data.label();
    Patterns::of(task.data, task.train, features).refined(
        &label.codes,
        label.distinct() + 1,
        |code| code,
    )
}

impl Learner for Knn {
    fn fit(&self, task: Task, features: &[Feature]) -> Result<Box<dyn Model>> {
        let patterns = labelled_patterns(task, features);
        let multiplicities = Multiplicities::new(task.data, task.train);
        let (axes, columns, voters) = self.learn(task, &multiplicities, &patterns, features);
        let columns = columns
            .par_iter()
            .with_min_len(COLUMNS_IN_A_TASK)
            .map(|column| column.take(patterns.firsts()))
            .collect();
        Ok(Box::new(KnnModel {
            knn: *self,
            seed: task.seed,
            axes,
            columns,
            voters,
        }))
    }

    fn trials<'a>(
        &'a self,
        task: Task<'a>,
        held_out: &'a [u32],
        base: &[Feature],
    ) -> Result<Option<Box<dyn Trials + 'a>>> {
        Ok(Some(Box::new(KnnTrials {
            knn: *self,
            task,
            multiplicities: Multiplicities::new(task.data, task.train),
            base: base.to_vec(),
            train: labelled_patterns(task, base),
            held_out: Patterns::of(task.data, held_out, base),
            gold: task.data.classes_of(held_out),
            weights: RowWeights::of(task.data, held_out),
            draws: (0..self.repeats)
                .map(|repeat| draws(task.seed, repeat, held_out.len()))
                .collect(),
        })))
    }
}

/// Sets distinct held-out patterns against distinct training patterns. One search serves every repeat.
struct KnnTrials<'a> {
    knn: Knn,
    task: Task<'a>,
    multiplicities: Multiplicities,
    base: Vec<Feature>,
    train: Patterns<'a>,
    held_out: Patterns<'a>,
    gold: Vec<u32>,
    weights: RowWeights,
    draws: Vec<Vec<u64>>,
}

impl Trials for KnnTrials<'_> {
    fn confusions(&self, features: &[Feature]) -> Result<Vec<Confusion>> {
        let added = Feature::beyond(features, &self.base);
        let [train, held_out] = [&self.train, &self.held_out]
            .map(|patterns| patterns.refined_by_all(self.task.data, &added));
        let (axes, columns, voters) =
            self.knn
                .learn(self.task, &self.multiplicities, &train, features);
        let inputs: Vec<Bound> = axes
            .iter()
            .zip(columns)
            .map(|(axis, column)| axis.input.bind(column))
            .collect::<Result<_>>()?;
        let [known, queries] = [&train, &held_out].map(|patterns| Rows {
            inputs: &inputs,
            rows: patterns.firsts(),
        });
        let votes = voters.poll(
            self.knn,
            &axes,
            known,
            queries,
            Detail::Winners,
            Simd::chosen()?,
        )?;
        let confusion = |draws: &Vec<u64>| {
            let drawn = held_out.ids().iter().zip(draws);
            let predicted =
                Vec::from_iter(drawn.map(|(&id, &draw)| votes[id as usize].class(draw)));
            Confusion::of(
                self.task.data.classes().len(),
                &self.gold,
                &predicted,
                &self.weights,
            )
        };
        Ok(self.draws.iter().map(confusion).collect())
    }
}
