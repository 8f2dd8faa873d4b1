//! The stored training patterns, and predictions from them.

use serde_json::json;

use super::Knn;
use super::points::{Axis, Rows, Scale};
use super::vote::{Detail, Vote, Voters, draws};
use crate::error::Result;
use crate::learn::{Description, Model, Predictions};
use crate::simd::Simd;
use crate::stats::Probabilities;
use crate::table::inputs::{self, UNSEEN};
use crate::table::{Cell, Column, Patterns, whole_rows};

/// A column whose range is this many times another's all but silences it.
const WIDE_RATIO: f64 = 20.0;

pub struct KnnModel {
    pub(super) knn: Knn,
    pub seed: u64,
    pub axes: Vec<Axis>,
    /// One for each axis, with a row for each voter.
    pub columns: Vec<Column>,
    pub voters: Voters,
}

impl KnnModel {
    pub fn predict_with(
        &self,
        columns: &[Column],
        rows: &[u32],
        simd: Simd,
    ) -> Result<Predictions> {
        let wanted = || self.axes.iter().map(|axis| &axis.input);
        let (trained, inputs) = (
            inputs::bind(wanted(), &self.columns)?,
            inputs::bind(wanted(), columns)?,
        );
        let mut patterns = Patterns::new(rows);
        for input in &inputs {
            if patterns.len() < rows.len() {
                patterns = patterns.refined(input.codes, input.distinct + 1, |code| code);
            }
        }
        let voters: Vec<u32> = (0..self.voters.weights.len() as u32).collect();
        let (known, queries) = (
            Rows {
                inputs: &trained,
                rows: &voters,
            },
            Rows {
                inputs: &inputs,
                rows: patterns.firsts(),
            },
        );
        let votes = self
            .voters
            .poll(self.knn, &self.axes, known, queries, Detail::Shares, simd)?;
        let by_row = Vec::from_iter(patterns.ids().iter().map(|&id| &votes[id as usize]));
        let mut predictions = self.answers(&by_row);
        let whole: Vec<_> = self
            .axes
            .iter()
            .zip(&inputs)
            .filter(|(axis, _)| axis.whole)
            .collect();
        let unseen = rows.iter().filter(|&&row| {
            whole
                .iter()
                .any(|(_, input)| input.level(row as usize) == UNSEEN)
        });
        if let count @ 1.. = unseen.count() {
            predictions.remarks.push(format!(
                "{count} of {} rows had an unseen level, which is equally far from all training levels",
                rows.len()
            ));
        }
        Ok(predictions)
    }

    fn answers(&self, votes: &[&Vote]) -> Predictions {
        let scores = votes.iter().map(|vote| vote.score).collect();
        if !self.voters.numbers.is_empty() {
            return Predictions::of_numbers(scores);
        }
        let mut probabilities = Probabilities::zeros(votes.len(), self.classes_needed());
        for (row, vote) in votes.iter().enumerate() {
            for &(class, share) in &vote.shares {
                probabilities.set(row, class as usize, share);
            }
        }
        let drawn = votes.iter().zip(draws(self.seed, 0, votes.len()));
        Predictions {
            classes: drawn.map(|(vote, draw)| vote.class(draw)).collect(),
            scores,
            probabilities,
            ..Predictions::default()
        }
    }

    fn uneven_ranges(&self) -> Option<String> {
        let varying = || self.axes.iter().filter(|axis| axis.range > 0.0);
        let narrowest = varying().min_by(|a, b| a.range.total_cmp(&b.range))?;
        let widest = varying().max_by(|a, b| a.range.total_cmp(&b.range))?;
        (self.knn.scale == Scale::None && widest.range >= WIDE_RATIO * narrowest.range).then(|| {
            format!(
                "ranges differ widely: '{}' spans {} and '{}' only {}, so the first outweighs the second; \
                 try --scale range or --scale z",
                widest.input.column,
                range_text(widest.range),
                narrowest.input.column,
                range_text(narrowest.range)
            )
        })
    }
}

/// Twelve significant digits hide the rounding of a difference.
fn range_text(range: f64) -> String {
    Cell::Number(format!("{range:.11e}").parse().unwrap_or(range)).to_string()
}

impl Model for KnnModel {
    fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        self.predict_with(columns, rows, Simd::chosen()?)
    }

    fn describe(&self) -> Description {
        let total: u64 = self.voters.weights.iter().copied().map(u64::from).sum();
        let rows = whole_rows(total, self.voters.unit) as usize;
        let k = self.knn.k;
        let too_few = (k > rows)
            .then(|| format!("--k is {k}, but there are only {rows} training rows, so all vote"));
        Description {
            size: rows,
            summary: json!({ "k": k.min(rows), "rows": rows, "distinct_rows": self.voters.weights.len() }),
            remarks: too_few.into_iter().chain(self.uneven_ranges()).collect(),
            ..Description::default()
        }
    }

    fn classes_needed(&self) -> usize {
        self.voters
            .classes
            .iter()
            .max()
            .filter(|_| self.voters.numbers.is_empty())
            .map_or(0, |&class| class as usize + 1)
    }

    fn to_bytes(&self) -> Vec<u8> {
        super::saved::save(self)
    }
}
