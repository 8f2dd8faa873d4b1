//! A run's stored predictions, and their meeting with the gold labels.

use std::sync::Arc;

use super::{Lab, Run};
use crate::error::{Error, Result};
use crate::stats::{named_metrics, tally};
use crate::store::records::{PredictionsRecord, RowsRecord};
use crate::store::{DataRef, RunRecord};
use crate::table::{Dataset, MISSING, Split, partition};

pub const ARTIFACT_PREFIX: &str = "predictions.";
/// The name under which held-out folds are scored together.
pub const CROSS_VALIDATED: &str = "cv";
/// The splits that a run may have predicted, the best estimate first.
pub const SPLITS: [&str; 4] = ["test", CROSS_VALIDATED, "dev", "train"];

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

impl From<PredictionsRecord> for Outcomes {
    fn from(record: PredictionsRecord) -> Self {
        Self {
            hash: record.dataset_hash,
            rows: match record.rows {
                RowsRecord::Span(start, end) => RowSet::Span(start, end),
                RowsRecord::Listed(rows) => RowSet::Listed(rows),
            },
            classes: record.classes,
            positive: record.positive,
            predicted: record.predicted,
            scores: record.scores,
        }
    }
}

impl From<Outcomes> for PredictionsRecord {
    fn from(outcomes: Outcomes) -> Self {
        Self {
            dataset_hash: outcomes.hash,
            rows: match outcomes.rows {
                RowSet::Span(start, end) => RowsRecord::Span(start, end),
                RowSet::Listed(rows) => RowsRecord::Listed(rows),
            },
            classes: outcomes.classes,
            positive: outcomes.positive,
            predicted: outcomes.predicted,
            scores: outcomes.scores,
        }
    }
}

/// The rows among some outcomes that have a label, with gold and predicted classes numbered alike.
pub struct LabelledOutcomes {
    pub data: Arc<Dataset>,
    pub classes: Vec<String>,
    pub positive: Option<usize>,
    pub rows: Vec<u32>,
    pub gold: Vec<u32>,
    pub predicted: Vec<u32>,
}

impl Outcomes {
    pub fn load(lab: &Lab, run: &RunRecord, split: &str) -> Result<Option<Self>> {
        let record =
            lab.artifact::<PredictionsRecord>(run, &format!("{ARTIFACT_PREFIX}{split}"))?;
        Ok(record.map(Self::from))
    }

    /// Those of `split`, or else the best that the run has.
    pub fn find(lab: &Lab, run: &RunRecord, split: Option<&str>) -> Result<(&'static str, Self)> {
        let is_wanted = |&name: &&str| split.is_none_or(|wanted| wanted == name);
        for name in SPLITS.into_iter().filter(is_wanted) {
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
        let (name, hash) = ("the predicted table".to_string(), self.hash.clone());
        let data = lab.dataset(&DataRef { name, hash })?;
        self.check_against(&data)?;
        Ok(data)
    }

    pub(super) fn check_against(&self, data: &Dataset) -> Result<()> {
        let has_its_rows = self
            .rows
            .to_vec()
            .iter()
            .all(|&row| (row as usize) < data.len());
        let has_its_classes = self
            .predicted
            .iter()
            .all(|&class| (class as usize) < self.classes.len());
        if !has_its_rows || !has_its_classes {
            return Err(Error::damaged(
                "stored predictions do not fit their table; run `doctor`",
            ));
        }
        Ok(())
    }

    pub fn labelled(&self, data: &Arc<Dataset>) -> LabelledOutcomes {
        let mut classes = [data.classes(), &self.classes, self.positive.as_slice()].concat();
        classes.sort_unstable();
        classes.dedup();
        let index = |class: &String| classes.partition_point(|other| other < class) as u32;
        let of_gold: Vec<u32> = data.classes().iter().map(index).collect();
        let of_predicted: Vec<u32> = self.classes.iter().map(index).collect();
        let positive = self.positive.as_ref().map(|class| index(class) as usize);
        let (mut rows, mut gold, mut predicted) = (Vec::new(), Vec::new(), Vec::new());
        let label = data.label();
        for (row, &class) in self.rows.to_vec().into_iter().zip(&self.predicted) {
            let code = label.code(row as usize);
            if code != MISSING {
                rows.push(row);
                gold.push(of_gold[code as usize - 1]);
                predicted.push(of_predicted[class as usize]);
            }
        }
        let data = Arc::clone(data);
        LabelledOutcomes {
            data,
            classes,
            positive,
            rows,
            gold,
            predicted,
        }
    }

    /// Stores the predictions and, where rows have labels, their metrics.
    pub(super) fn emit(self, run: &Run, split: &str, data: &Arc<Dataset>, one_per_group: bool) {
        let labelled = self.labelled(data);
        run.artifact(
            &format!("{ARTIFACT_PREFIX}{split}"),
            &PredictionsRecord::from(self),
        );
        if labelled.rows.is_empty() {
            return;
        }
        for (name, value) in named_metrics(&labelled.tally(), labelled.positive) {
            run.metric(split, name, value);
        }
        let Some(positive) = labelled.positive else {
            return;
        };
        let (class, positive) = (&labelled.classes[positive], positive as u32);
        if !labelled.gold.contains(&positive) {
            run.remark(format!(
                "the {split} split has no row of the positive class '{class}', so F is 0 there for any model"
            ));
        } else if !labelled.predicted.contains(&positive) {
            run.remark(format!(
                "no {split} row is predicted as '{class}', so precision, recall and F are 0"
            ));
        }
        if one_per_group && let Some(accuracy) = labelled.anaphor_accuracy(positive) {
            run.metric(split, "anaphor_accuracy", accuracy);
        }
    }
}

impl LabelledOutcomes {
    pub fn tally(&self) -> Vec<f64> {
        let pairs = self
            .gold
            .iter()
            .copied()
            .zip(self.predicted.iter().copied());
        tally(self.classes.len(), pairs)
    }

    /// Of the groups that have a positive row, the share in which the chosen row is one.
    fn anaphor_accuracy(&self, positive: u32) -> Option<f64> {
        let (mut answerable, mut right) = (0u32, 0u32);
        for group in partition::groups(&self.data, &self.rows) {
            let true_rows = || {
                group
                    .iter()
                    .filter(|&&at| self.gold[at as usize] == positive)
            };
            answerable += u32::from(true_rows().next().is_some());
            right += u32::from(true_rows().any(|&at| self.predicted[at as usize] == positive));
        }
        (answerable > 0).then(|| f64::from(right) / f64::from(answerable))
    }
}
