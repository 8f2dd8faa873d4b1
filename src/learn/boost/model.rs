//! The boosted trees as a saved model.

use rayon::prelude::*;
use serde_json::json;

use super::objective::Objective;
use super::tree::{Node, Tree};
use crate::error::Result;
use crate::interrupt;
use crate::learn::bins::{Binning, Block, binners, unseen_remark};
use crate::learn::contract::retain_used;
use crate::learn::description::gain_shares;
use crate::learn::{Description, Model, Predictions};
use crate::simd::Simd;
use crate::stats::{Probabilities, cutoff_for_f};
use crate::table::inputs;
use crate::table::{Column, Dataset};

/// The round with the lowest validation loss or, with no validation rows, the last.
#[derive(Clone, Copy)]
pub struct Stopping {
    pub rounds: usize,
    pub loss: Option<f64>,
    /// The score above which a row is positive, where that is not one half.
    pub cutoff: Option<f64>,
}

pub struct BoostModel {
    pub binnings: Vec<Binning>,
    pub objective: Objective,
    /// Round by round, one for each of a row's scores.
    pub trees: Vec<Tree>,
    pub stopping: Stopping,
    /// The most rounds that were allowed.
    pub limit: usize,
}

impl BoostModel {
    /// For two classes, the cutoff that should give the best F on rows like these.
    pub fn cutoff_for_f(&self, data: &Dataset, rows: &[u32]) -> Result<Option<f64>> {
        let (classes, positive) = (&self.objective.classes, self.objective.positive);
        if rows.is_empty()
            || self.trees.is_empty()
            || classes.len() != 2
            || Some(classes[1]) != positive
        {
            return Ok(None);
        }
        let scored = self.predict(&data.columns, rows)?.scored(data, rows);
        Ok(scored.classes().and_then(cutoff_for_f))
    }

    /// Takes the scores of each row in turn.
    fn decide(&self, scores: &[f32]) -> Predictions {
        let Objective {
            classes,
            base,
            label_scale,
            ..
        } = &self.objective;
        if let Some(scale) = label_scale {
            let numbers = scores.iter().map(|&score| scale.restored(score.into()));
            return Predictions::of_numbers(numbers.collect());
        }
        let mut probabilities =
            Probabilities::zeros(scores.len() / base.len(), self.classes_needed());
        let mut rooms = probabilities.cells.chunks_mut(probabilities.width.max(1));
        let decide = |scores: &[f32]| {
            let (class, score) = self
                .objective
                .decide(scores, rooms.next().unwrap_or_default());
            let by_cutoff = |cutoff| classes[usize::from(score > cutoff)];
            (self.stopping.cutoff.map_or(class, by_cutoff), score)
        };
        let (classes, scores) = scores.chunks(base.len()).map(decide).unzip();
        Predictions {
            classes,
            scores,
            probabilities,
            ..Predictions::default()
        }
    }

    /// The total gain of each column's splits.
    fn gains(&self) -> Vec<f64> {
        let mut gains = vec![0.0; self.binnings.len()];
        for node in self.trees.iter().flat_map(|tree| &tree.nodes) {
            if let Node::Fork { column, gain, .. } = node {
                gains[*column as usize] += f64::from(*gain);
            }
        }
        gains
    }
}

impl Model for BoostModel {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        let inputs = inputs::bind(self.binnings.iter().map(|binning| &binning.input), columns)?;
        let remarks = Vec::from_iter(unseen_remark(&self.binnings, &inputs, rows));
        let binners = binners(&self.binnings, inputs);
        let (outputs, simd) = (self.objective.base.len(), Simd::chosen()?);
        let score = |block: Block| {
            interrupt::check()?;
            let mut scores = self.objective.base.repeat(block.rows);
            for (at, tree) in self.trees.iter().enumerate() {
                tree.add_to(simd, &block, &mut scores[at % outputs..], outputs);
            }
            Ok(scores)
        };
        let lists = Vec::from_iter(rows.chunks(Block::ROWS));
        let batches = lists.par_chunks(Block::FILLED_TOGETHER);
        let blocks = batches.flat_map(|lists| Block::of_each(&binners, lists));
        let scores = blocks
            .map(score)
            .collect::<Result<Vec<Vec<f32>>>>()?
            .concat();
        Ok(Predictions {
            remarks,
            ..self.decide(&scores)
        })
    }

    fn importances(&self) -> Option<Vec<(String, f64)>> {
        let names = self
            .binnings
            .iter()
            .map(|binning| binning.input.column.clone());
        Some(names.zip(self.gains()).collect())
    }

    fn describe(&self) -> Description {
        let nodes = self.trees.iter().flat_map(|tree| &tree.nodes);
        let leaves = nodes.filter(|node| matches!(node, Node::Leaf(_))).count();
        let shares = gain_shares(self.importances().unwrap_or_default());
        let Stopping {
            rounds,
            loss,
            cutoff,
        } = self.stopping;
        let remark = match loss {
            _ if shares.is_empty() => {
                Some("no tree improved on a constant, so all rows get one answer")
            }
            Some(_) if rounds == self.limit => {
                Some("the validation loss was still falling; try more --trees")
            }
            _ => None,
        };
        Description {
            size: leaves,
            summary: json!({
                "rounds": rounds, "trees": self.trees.len(), "leaves": leaves, "validation_loss": loss,
                "cutoff": cutoff, "gain_share": shares,
            }),
            remarks: self
                .binnings
                .iter()
                .filter_map(Binning::remark)
                .chain(remark.map(String::from))
                .collect(),
            ..Description::default()
        }
    }

    fn drop_unused_features(&mut self) -> Option<Vec<String>> {
        let nodes = self.trees.iter_mut().flat_map(|tree| &mut tree.nodes);
        let used = Vec::from_iter(nodes.filter_map(|node| match node {
            Node::Fork { column, .. } => Some(column),
            Node::Leaf(_) => None,
        }));
        let places = retain_used(
            &mut self.binnings,
            used.iter().map(|column| **column as usize),
        );
        for column in used {
            *column = places[*column as usize] as u32;
        }
        Some(
            self.binnings
                .iter()
                .map(|binning| binning.input.column.clone())
                .collect(),
        )
    }

    fn classes_needed(&self) -> usize {
        self.objective
            .classes
            .iter()
            .max()
            .map_or(0, |&class| class as usize + 1)
    }

    fn to_bytes(&self) -> Vec<u8> {
        super::saved::save(self)
    }
}
