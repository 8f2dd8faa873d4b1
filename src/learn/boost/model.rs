//! The boosted trees as a saved model.

use rayon::prelude::*;
use serde_json::{Map, json};

use super::bins::{Binning, Block, binners, unseen_remark};
use super::objective::Objective;
use super::tree::{Node, Tree};
use crate::error::Result;
use crate::interrupt;
use crate::learn::{Description, Model, Predictions};
use crate::simd::Simd;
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
    /// The cutoff that should give the best F: half of the best F that any cutoff gives on `rows`.
    ///
    /// For calibrated scores that is where F peaks, and it varies less between samples than the best cutoff itself.
    pub fn cutoff_for_f(&self, data: &Dataset, rows: &[u32]) -> Result<Option<f64>> {
        let (classes, positive) = (&self.objective.classes, self.objective.positive);
        if rows.is_empty()
            || self.trees.is_empty()
            || classes.len() != 2
            || Some(classes[1]) != positive
        {
            return Ok(None);
        }
        let is_positive = data
            .classes_of(rows)
            .into_iter()
            .map(|class| Some(class) == positive);
        let mut scored: Vec<(f64, bool)> = self
            .predict(&data.columns, rows)?
            .scores
            .into_iter()
            .zip(is_positive)
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let gold = scored.iter().filter(|row| row.1).count();
        let (mut right, mut predicted, mut half_peak) = (0, 0, 0.0f64);
        for alike in scored.chunk_by(|a, b| a.0 == b.0) {
            right += alike.iter().filter(|row| row.1).count();
            predicted += alike.len();
            half_peak = half_peak.max(right as f64 / (gold + predicted) as f64);
        }
        Ok((gold > 0).then_some(half_peak))
    }

    fn decide(&self, scores: &[f32]) -> (u32, f64) {
        let (class, score) = self.objective.decide(scores);
        (
            self.stopping.cutoff.map_or(class, |cutoff| {
                self.objective.classes[usize::from(score > cutoff)]
            }),
            score,
        )
    }
}

impl Model for BoostModel {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        let inputs = inputs::bind(self.binnings.iter().map(|own| &own.input), columns)?;
        let remarks = Vec::from_iter(unseen_remark(&self.binnings, &inputs, rows));
        let binners = binners(&self.binnings, inputs);
        let (outputs, simd) = (self.objective.base.len(), Simd::chosen()?);
        let blocks = rows.par_chunks(Block::ROWS).map(|rows| {
            interrupt::check()?;
            let (block, mut scores) = (
                Block::new(&binners, rows),
                self.objective.base.repeat(rows.len()),
            );
            for (at, tree) in self.trees.iter().enumerate() {
                tree.add_to(simd, &block, &mut scores[at % outputs..], outputs);
            }
            Ok(scores
                .chunks(outputs)
                .map(|scores| self.decide(scores))
                .collect())
        });
        let (classes, scores) = blocks
            .collect::<Result<Vec<Vec<_>>>>()?
            .into_iter()
            .flatten()
            .unzip();
        Ok(Predictions {
            classes,
            scores,
            remarks,
        })
    }

    fn describe(&self) -> Description {
        let (mut gains, mut leaves) = (vec![0.0; self.binnings.len()], 0);
        for node in self.trees.iter().flat_map(|tree| &tree.nodes) {
            match node {
                Node::Leaf(_) => leaves += 1,
                Node::Fork { column, gain, .. } => gains[*column as usize] += f64::from(*gain),
            }
        }
        let total: f64 = gains.iter().sum();
        let mut used: Vec<_> = self
            .binnings
            .iter()
            .zip(gains)
            .filter(|(_, gain)| *gain > 0.0)
            .collect();
        used.sort_by(|a, b| b.1.total_cmp(&a.1));
        let share = |gain: f64| json!((gain / total * 1e4).round() / 1e4);
        let shares: Map<_, _> = used
            .iter()
            .map(|(own, gain)| (own.input.column.clone(), share(*gain)))
            .collect();
        let Stopping {
            rounds,
            loss,
            cutoff,
        } = self.stopping;
        let remark = match loss {
            _ if shares.is_empty() => {
                Some("no tree improved on the classes' shares, so all rows get one answer")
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
