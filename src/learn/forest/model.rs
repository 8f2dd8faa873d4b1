//! The trees of a forest, and how they vote.

use rayon::prelude::*;
use serde_json::json;

use super::tree::Tree;
use crate::error::Result;
use crate::interrupt;
use crate::learn::bins::{Binning, Block, binners, unseen_remark};
use crate::learn::contract::retain_used;
use crate::learn::description::gain_shares;
use crate::learn::label_scale::LabelScale;
use crate::learn::{Description, Model, Predictions};
use crate::random::Random;
use crate::stats::Probabilities;
use crate::table::{Column, inputs};

/// So many trees are summed by one task, whatever the number of threads.
const TREES_IN_A_TASK: usize = 25;
/// The rows times classes that a task sums at once.
const CELLS_IN_A_TASK: usize = 1 << 15;

/// What the answers of the leaves stand for.
pub enum Answers {
    Numbers(LabelScale),
    Classes {
        present: Vec<u32>,
        positive: Option<u32>,
    },
}

pub struct ForestModel {
    /// One for each feature.
    pub binnings: Vec<Binning>,
    pub trees: Vec<Tree>,
    /// The total gain of each feature's splits.
    pub gains: Vec<f64>,
    pub answers: Answers,
    /// For tied votes.
    pub seed: u64,
}

impl ForestModel {
    /// The cells of a row: its number, or its share of the votes for each class.
    fn width(&self) -> usize {
        self.classes_needed().max(1)
    }

    fn sums(&self, trees: &[Tree], block: &Block) -> Result<Vec<f64>> {
        let width = self.width();
        let mut sums = vec![0.0; block.rows * width];
        for tree in trees {
            interrupt::check()?;
            for (sums, answer) in sums.chunks_exact_mut(width).zip(tree.answers(block)) {
                match &self.answers {
                    Answers::Numbers(_) => sums[0] += f64::from(f32::from_bits(answer)),
                    Answers::Classes { present, .. } => {
                        sums[present[answer as usize] as usize] += 1.0
                    }
                }
            }
        }
        Ok(sums)
    }

    fn means(&self, block: &Block) -> Result<Vec<f64>> {
        let tasks = self.trees.par_chunks(TREES_IN_A_TASK);
        let parts: Vec<Vec<f64>> = tasks
            .map(|trees| self.sums(trees, block))
            .collect::<Result<_>>()?;
        let mean = |cell: usize| {
            parts.iter().map(|sums| sums[cell]).sum::<f64>() / self.trees.len() as f64
        };
        Ok((0..block.rows * self.width()).map(mean).collect())
    }

    fn draw_ties(&self, predictions: &mut Predictions) {
        let mut random = Random::new(self.seed, "forest ties", 0);
        for (class, shares) in predictions
            .classes
            .iter_mut()
            .zip(predictions.probabilities.rows())
        {
            let (most, draw) = (shares[*class as usize], random.next_u64());
            let mut tied = (0..shares.len()).filter(|&other| shares[other] == most);
            let place = draw % tied.clone().count() as u64;
            *class = tied
                .nth(place as usize)
                .map_or(*class, |drawn| drawn as u32);
        }
    }
}

impl Model for ForestModel {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        let inputs = inputs::bind(self.binnings.iter().map(|binning| &binning.input), columns)?;
        let remarks = Vec::from_iter(unseen_remark(&self.binnings, &inputs, rows));
        let (binners, width) = (binners(&self.binnings, inputs), self.width());
        let mut cells = Vec::with_capacity(rows.len() * width);
        for rows in rows.chunks(CELLS_IN_A_TASK.div_ceil(width)) {
            cells.extend(self.means(&Block::new(&binners, rows))?);
        }
        let predictions = match self.answers {
            Answers::Numbers(scale) => Predictions::of_numbers(
                cells.into_iter().map(|mean| scale.restored(mean)).collect(),
            ),
            Answers::Classes { positive, .. } => {
                let mut predictions =
                    Predictions::of_probabilities(Probabilities { width, cells }, positive);
                self.draw_ties(&mut predictions);
                predictions
            }
        };
        Ok(Predictions {
            remarks,
            ..predictions
        })
    }

    fn describe(&self) -> Description {
        let leaves: usize = self.trees.iter().map(Tree::leaves).sum();
        let shares = gain_shares(self.importances().unwrap_or_default());
        Description {
            size: leaves,
            summary: json!({ "trees": self.trees.len(), "leaves": leaves, "gain_share": shares }),
            remarks: self.binnings.iter().filter_map(Binning::remark).collect(),
            ..Description::default()
        }
    }

    fn importances(&self) -> Option<Vec<(String, f64)>> {
        let names = self.binnings.iter().map(|binning| binning.input.name());
        Some(names.zip(self.gains.iter().copied()).collect())
    }

    fn drop_unused_features(&mut self) -> Option<Vec<String>> {
        let nodes = self.trees.iter_mut().flat_map(|tree| &mut tree.0);
        let forks = Vec::from_iter(nodes.filter(|node| node.is_fork()));
        let used = || forks.iter().map(|fork| fork.operand as usize);
        retain_used(&mut self.gains, used());
        let places = retain_used(&mut self.binnings, used());
        for fork in forks {
            fork.operand = places[fork.operand as usize] as u32;
        }
        Some(
            self.binnings
                .iter()
                .map(|binning| binning.input.name())
                .collect(),
        )
    }

    fn classes_needed(&self) -> usize {
        match &self.answers {
            Answers::Numbers(_) => 0,
            Answers::Classes { present, .. } => {
                present.last().map_or(0, |&class| class as usize + 1)
            }
        }
    }

    fn to_bytes(&self) -> Vec<u8> {
        super::saved::save(self)
    }
}
