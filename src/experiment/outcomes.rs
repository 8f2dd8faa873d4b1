//! A run's stored predictions, and their meeting with the gold labels.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Lab, Run};
use crate::error::{Error, Result};
use crate::stats::{named_metrics, tally};
use crate::store::{DataRef, RunRecord};
use crate::table::{Dataset, MISSING, Split};

pub const ARTIFACT_PREFIX: &str = "predictions.";
/// The splits that a run may have predicted, the best estimate first.
pub const SPLITS: [&str; 4] = ["test", "cv", "dev", "train"];

#[derive(Serialize, Deserialize)]
pub enum RowSet {
    Span(u32, u32),
    Listed(Vec<u32>),
}

impl RowSet {
    pub fn split(data: &Dataset, split: Split) -> Self {
        Self::Span(data.range(split).start, data.range(split).end)
    }

    pub fn to_vec(&self) -> Vec<u32> {
        match self {
            Self::Span(start, end) => (*start..*end).collect(),
            Self::Listed(rows) => rows.clone(),
        }
    }
}

/// Stored, so its layout never changes.
#[derive(Serialize, Deserialize)]
pub struct Outcomes {
    /// Of the dataset whose rows these are.
    pub hash: String,
    pub rows: RowSet,
    /// The model's, which the dataset need not share.
    pub classes: Vec<String>,
    pub positive: Option<String>,
    pub predicted: Vec<u32>,
    /// Empty where another tool gave none.
    pub scores: Vec<f64>,
}

/// The labelled rows among some outcomes, with both sides' classes numbered alike.
pub struct Judged {
    pub data: Arc<Dataset>,
    pub classes: Vec<String>,
    pub positive: Option<usize>,
    pub rows: Vec<u32>,
    pub gold: Vec<u32>,
    pub predicted: Vec<u32>,
}

impl Outcomes {
    pub fn load(lab: &Lab, run: &RunRecord, split: &str) -> Result<Option<Self>> {
        lab.artifact(run, &format!("{ARTIFACT_PREFIX}{split}"))
    }

    /// Those of `split`, or else the best that the run has.
    pub fn find(lab: &Lab, run: &RunRecord, split: Option<&str>) -> Result<(&'static str, Self)> {
        for name in SPLITS
            .into_iter()
            .filter(|&name| split.is_none_or(|wanted| wanted == name))
        {
            if let Some(outcomes) = Self::load(lab, run, name)? {
                return Ok((name, outcomes));
            }
        }
        let which = split.map_or(String::new(), |split| format!("{split} "));
        Err(Error::failed(format!(
            "run {} ({}) has no {which}predictions; see `show {0}` for what it has",
            run.id, run.kind
        )))
    }

    pub fn dataset(&self, lab: &Lab) -> Result<Arc<Dataset>> {
        lab.dataset(&DataRef {
            name: "the predicted table".to_string(),
            hash: self.hash.clone(),
        })
    }

    pub fn judge(&self, data: &Arc<Dataset>) -> Judged {
        let mut classes = [data.classes(), &self.classes, self.positive.as_slice()].concat();
        classes.sort_unstable();
        classes.dedup();
        let index = |class: &String| classes.partition_point(|other| other < class) as u32;
        let of_gold: Vec<u32> = data.classes().iter().map(index).collect();
        let of_predicted: Vec<u32> = self.classes.iter().map(index).collect();
        let positive = self.positive.as_ref().map(|class| index(class) as usize);
        let (mut rows, mut gold, mut predicted, label) =
            (Vec::new(), Vec::new(), Vec::new(), data.label());
        for (row, &class) in self.rows.to_vec().into_iter().zip(&self.predicted) {
            let code = label.code(row as usize);
            if code != MISSING {
                rows.push(row);
                gold.push(of_gold[code as usize - 1]);
                predicted.push(of_predicted[class as usize]);
            }
        }
        Judged {
            data: Arc::clone(data),
            classes,
            positive,
            rows,
            gold,
            predicted,
        }
    }

    /// Stores the predictions and, where rows have labels, their metrics.
    pub fn emit(&self, run: &Run, split: &str, data: &Arc<Dataset>) -> Judged {
        run.artifact(&format!("{ARTIFACT_PREFIX}{split}"), self);
        let judged = self.judge(data);
        if judged.rows.is_empty() {
            return judged;
        }
        named_metrics(&judged.tally(), judged.positive)
            .into_iter()
            .for_each(|(name, value)| run.metric(split, name, value));
        if let Some((positive, class)) = judged.positive.zip(self.positive.as_ref()) {
            if !judged.gold.contains(&(positive as u32)) {
                run.remark(format!(
                    "the {split} split has no row of the positive class '{class}', so F is 0 there for any model"
                ));
            } else if !judged.predicted.contains(&(positive as u32)) {
                run.remark(format!(
                    "no {split} row is predicted as '{class}', so precision, recall and F are 0"
                ));
            }
        }
        judged
    }
}

impl Judged {
    pub fn tally(&self) -> Vec<f64> {
        tally(
            self.classes.len(),
            self.gold
                .iter()
                .copied()
                .zip(self.predicted.iter().copied()),
        )
    }
}
