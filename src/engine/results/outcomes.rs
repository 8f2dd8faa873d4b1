//! A run's stored predictions, and their meeting with the gold labels.

use std::sync::Arc;

use super::baseline;
use crate::engine::lab::Lab;
use crate::engine::run::Run;
use crate::error::{Error, Result};
use crate::learn::Predictions;
use crate::stats::{Metric, Probabilities, Scored, ScoredClasses, taken};
use crate::store::records::{PredictionDetailsRecord, PredictionsRecord, RowsRecord};
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::{Dataset, RowWeights, Split, partition};

pub const ARTIFACT_PREFIX: &str = "predictions.";
const DETAILS_PREFIX: &str = "details.";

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
    /// The model's, which the dataset need not share. In regression there are none.
    pub classes: Vec<String>,
    pub positive: Option<String>,
    /// Its scores are empty where another tool gave none.
    pub answers: Predictions,
    /// The outer fold of each row, or nothing.
    pub folds: Vec<u16>,
}

/// The rows among some outcomes that have a label, with gold and predicted classes numbered alike.
pub struct LabelledOutcomes {
    pub table: DataRef,
    /// Of that table, only the label, the weights and the units are sure to be here.
    pub data: Arc<Dataset>,
    pub classes: Vec<String>,
    pub rows: Vec<u32>,
    pub scored: Scored,
}

impl Outcomes {
    pub fn load(lab: &Lab, run: &RunRecord, split: ScoredSplit) -> Result<Option<Self>> {
        let Some(record) = lab.artifact(run, &format!("{ARTIFACT_PREFIX}{split}"))? else {
            return Ok(None);
        };
        Self::of_records(
            record,
            lab.artifact(run, &format!("{DETAILS_PREFIX}{split}"))?,
        )
        .map(Some)
    }

    fn of_records(
        record: PredictionsRecord,
        details: Option<PredictionDetailsRecord>,
    ) -> Result<Self> {
        let rows = record.scores.len();
        let (mut answers, mut folds) = (Predictions::default(), Vec::new());
        match record.classes.is_empty() {
            true => answers.numbers = record.scores,
            false => (answers.classes, answers.scores) = (record.predicted, record.scores),
        }
        if let Some(PredictionDetailsRecord {
            probabilities: cells,
            width,
            folds: stored_folds,
        }) = details
        {
            if width > record.classes.len()
                || cells.len() != rows * width
                || ![0, rows].contains(&stored_folds.len())
            {
                return Err(Error::damaged(
                    "stored probabilities do not fit their predictions; run `doctor`",
                ));
            }
            (answers.probabilities, folds) = (Probabilities { width, cells }, stored_folds);
        }
        Ok(Self {
            hash: record.dataset_hash,
            rows: match record.rows {
                RowsRecord::Span(start, end) => RowSet::Span(start, end),
                RowsRecord::Listed(rows) => RowSet::Listed(rows),
            },
            classes: record.classes,
            positive: record.positive,
            answers,
            folds,
        })
    }

    fn store(self, run: &Run, split: ScoredSplit) {
        let Predictions {
            classes: predicted,
            scores,
            probabilities,
            numbers,
            ..
        } = self.answers;
        if !probabilities.is_empty() || !self.folds.is_empty() {
            let details = PredictionDetailsRecord {
                width: probabilities.width,
                probabilities: probabilities.cells,
                folds: self.folds,
            };
            run.artifact(&format!("{DETAILS_PREFIX}{split}"), &details);
        }
        let record = PredictionsRecord {
            dataset_hash: self.hash,
            rows: match self.rows {
                RowSet::Span(start, end) => RowsRecord::Span(start, end),
                RowSet::Listed(rows) => RowsRecord::Listed(rows),
            },
            scores: if self.classes.is_empty() {
                numbers
            } else {
                scores
            },
            classes: self.classes,
            positive: self.positive,
            predicted,
        };
        run.artifact(&format!("{ARTIFACT_PREFIX}{split}"), &record);
    }

    /// Whether the scores alone tell the probability of each class.
    fn is_binary(&self) -> bool {
        self.classes.len() <= 2 && self.positive.is_some()
    }

    /// Each class with its probability in each row, or nothing if they are not known.
    pub fn probabilities(&self) -> Vec<(&String, Vec<f64>)> {
        let Predictions {
            scores,
            probabilities,
            ..
        } = &self.answers;
        let are_shares =
            !scores.is_empty() && scores.iter().all(|score| (0.0..=1.0).contains(score));
        let of_class = |(at, class)| match self.is_binary() {
            false => (!probabilities.is_empty()).then(|| (class, probabilities.column(at))),
            true if Some(class) == self.positive.as_ref() => {
                are_shares.then(|| (class, scores.clone()))
            }
            true => are_shares.then(|| (class, scores.iter().map(|score| 1.0 - score).collect())),
        };
        self.classes
            .iter()
            .enumerate()
            .filter_map(of_class)
            .collect()
    }

    /// Those of `split`, or else the best that the run has.
    pub fn find(
        lab: &Lab,
        run: &RunRecord,
        split: Option<ScoredSplit>,
    ) -> Result<(ScoredSplit, Self)> {
        let is_wanted = |&name: &ScoredSplit| split.is_none_or(|wanted| wanted == name);
        for name in ScoredSplit::BEST_FIRST.into_iter().filter(is_wanted) {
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

    pub fn table(&self) -> DataRef {
        let (name, hash) = ("the predicted table".to_string(), self.hash.clone());
        DataRef { name, hash }
    }

    /// The table, of which only the label, the weights and the units are sure to be there.
    pub fn labels(&self, lab: &Lab) -> Result<Arc<Dataset>> {
        let data = lab.labels(&self.table())?;
        self.check_against(&data)?;
        Ok(data)
    }

    pub fn check_against(&self, data: &Dataset) -> Result<()> {
        let has_its_rows = self
            .rows
            .to_vec()
            .iter()
            .all(|&row| (row as usize) < data.len());
        let has_its_classes = self
            .answers
            .classes
            .iter()
            .all(|&class| (class as usize) < self.classes.len());
        if !has_its_rows || !has_its_classes || self.classes.is_empty() != data.is_regression() {
            return Err(Error::damaged(
                "stored predictions do not fit their table; run `doctor`",
            ));
        }
        Ok(())
    }

    pub fn labelled(&self, data: &Arc<Dataset>) -> LabelledOutcomes {
        let is_labelled = data.is_labelled();
        let has_label = |(_, row): &(u32, u32)| is_labelled(row);
        let (positions, rows): (Vec<u32>, Vec<u32>) =
            (0..).zip(self.rows.to_vec()).filter(has_label).unzip();
        let mut classes = [data.classes(), &self.classes, self.positive.as_slice()].concat();
        classes.sort_unstable();
        classes.dedup();
        let answers = self.answers.take(&positions);
        let scored = match data.is_regression() {
            true => answers.scored(data, &rows),
            false => {
                let index = |class: &String| classes.partition_point(|other| other < class) as u32;
                let of_gold: Vec<u32> = data.classes().iter().map(index).collect();
                let of_own: Vec<u32> = self.classes.iter().map(index).collect();
                Scored::Classes(ScoredClasses {
                    classes: classes.len(),
                    positive: self.positive.as_ref().map(|class| index(class) as usize),
                    gold: data
                        .classes_of(&rows)
                        .iter()
                        .map(|&class| of_gold[class as usize])
                        .collect(),
                    predicted: answers
                        .classes
                        .iter()
                        .map(|&class| of_own[class as usize])
                        .collect(),
                    scores: self
                        .positive
                        .as_ref()
                        .map_or(Vec::new(), |_| answers.scores),
                    probabilities: answers
                        .probabilities
                        .renumbered(classes.len(), |class| of_own[class] as usize),
                    folds: taken(&self.folds, &positions),
                    weights: RowWeights::of(data, &rows),
                })
            }
        };
        LabelledOutcomes {
            table: self.table(),
            data: Arc::clone(data),
            classes,
            rows,
            scored,
        }
    }

    /// Stores the predictions and, where rows have labels, their metrics.
    pub fn emit(mut self, run: &Run, split: ScoredSplit, data: &Arc<Dataset>, one_per_group: bool) {
        if self.is_binary() || self.answers.probabilities.is_empty() {
            self.answers.probabilities = Probabilities::default();
        }
        let labelled = self.labelled(data);
        self.store(run, split);
        if !labelled.rows.is_empty() {
            labelled.emit_metrics(run, split, one_per_group);
        }
    }
}

impl LabelledOutcomes {
    pub fn positive(&self) -> Option<&String> {
        Some(&self.classes[self.scored.classes()?.positive?])
    }

    fn emit_metrics(&self, run: &Run, split: ScoredSplit, one_per_group: bool) {
        let metrics = self.scored.metrics();
        baseline::emit(run, split, &self.scored);
        for &(name, value) in &metrics {
            run.metric(split, name, value);
        }
        let Some(of_classes) = self.scored.classes() else {
            return;
        };
        let has_scores = !of_classes.scores.is_empty() || !of_classes.probabilities.is_empty();
        for metric in [Metric::Auc, Metric::LogLoss] {
            if has_scores && metrics.iter().all(|&(name, _)| name != metric.name()) {
                run.remark(format!("{split}: {}", self.scored.why_undefined(metric)));
            }
        }
        let positive = of_classes.positive.filter(|_| of_classes.has_answers());
        let Some((positive, class)) = positive.map(|class| class as u32).zip(self.positive())
        else {
            return;
        };
        if !of_classes.gold.contains(&positive) {
            run.remark(format!(
                "the {split} split has no row of the positive class '{class}', so F is 0 there for any model"
            ));
        } else if !of_classes.predicted.contains(&positive) {
            let split = split.name().replace("cv", "held-out");
            run.remark(format!(
                "no {split} row is predicted as '{class}', so precision, recall and F are 0"
            ));
        }
        if one_per_group && let Some(accuracy) = self.anaphor_accuracy(of_classes, positive) {
            run.metric(split, "anaphor_accuracy", accuracy);
        }
    }

    /// Of the groups that have a positive row, the share in which the chosen row is one.
    fn anaphor_accuracy(&self, scored: &ScoredClasses, positive: u32) -> Option<f64> {
        let (mut answerable, mut right) = (0.0, 0.0);
        for group in partition::groups(&self.data, &self.rows) {
            let true_rows = || {
                group
                    .iter()
                    .filter(|&&at| scored.gold[at as usize] == positive)
            };
            // A group weighs what its first positive row does.
            let weight = true_rows()
                .next()
                .map_or(0.0, |&at| scored.weights.at(at as usize));
            answerable += weight;
            right += weight
                * f64::from(true_rows().any(|&at| scored.predicted[at as usize] == positive));
        }
        (answerable > 0.0).then(|| right / answerable)
    }
}
