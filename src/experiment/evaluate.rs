//! `evaluate`: another tool's predictions, recorded as a run.

use serde::{Deserialize, Serialize};

use super::command_line::CommandLine;
use super::outcomes::{Outcomes, RowSet};
use super::shared_flags::is_default;
use super::{Experiment, Run};
use crate::error::{Error, Result};
use crate::learn::Predictions;
use crate::store::DataRef;
use crate::table::read::ReadOptions;
use crate::table::{Column, Dataset, Split, TaskKind};

/// The file is stored as a dataset of test rows, labelled by `gold`, with a prediction in each.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Evaluate {
    pub data: DataRef,
    pub gold: String,
    pub predicted: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<String>,
    /// Set unless it is classification and the gold column would say so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskKind>,
    pub positive: Option<String>,
    pub group: Option<String>,
    pub document: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: ReadOptions,
}

impl Experiment for Evaluate {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        line.texts("gold", [&self.gold]);
        line.texts("predicted", &self.predicted);
        line.texts("score", &self.score);
        line.value("task", &self.task);
        line.texts("positive", &self.positive);
        line.texts("group", &self.group);
        line.texts("document", &self.document);
        line.table_reading(&self.reading);
    }

    fn revision(&self) -> u32 {
        2
    }

    fn run(&self, run: &Run) -> Result<()> {
        let data = run.lab.dataset(&self.data)?;
        let is_as_read =
            data.label().name == self.gold && data.range(Split::Test).len() == data.len();
        let Some((classes, answers)) = self.answers(&data).filter(|_| is_as_read) else {
            return Err(Error::damaged(
                "the stored table is not the one that was evaluated",
            ));
        };
        if let (Some(score), Some(positive)) = (&self.score, &self.positive) {
            run.remark(format!(
                "'{score}' is read as the score of the class '{positive}'; if it is another's, give --positive"
            ));
        }
        if !data.is_regression() && answers.classes.is_empty() {
            run.remark(
                "the scores are not from 0 to 1, so no cutoff is known and only their order is scored; \
                 for F and accuracy, add --predicted",
            );
        }
        let outcomes = Outcomes {
            hash: self.data.hash.clone(),
            rows: RowSet::split(&data, Split::Test),
            classes,
            positive: self.positive.clone(),
            answers,
            folds: Vec::new(),
        };
        outcomes.emit(run, Split::Test.name(), &data, false);
        Ok(())
    }
}

impl Evaluate {
    /// The classes that the tool answers with, and its answers.
    fn answers(&self, data: &Dataset) -> Option<(Vec<String>, Predictions)> {
        let numbers = |name: &String| -> Option<Vec<f64>> {
            let column = data.column(name).ok()?;
            let number = |code: u32| {
                column
                    .numbers()
                    .get((code as usize).checked_sub(1)?)
                    .copied()
            };
            column.codes.iter().map(number).collect()
        };
        if data.is_regression() {
            return Some((
                Vec::new(),
                Predictions::of_numbers(numbers(self.predicted.as_ref()?)?),
            ));
        }
        let scores = self.score.as_ref().map_or(Some(Vec::new()), numbers)?;
        let guesses = match &self.predicted {
            Some(name) => data
                .column(name)
                .ok()
                .filter(|column| !column.is_numeric())?
                .clone(),
            None if scores.iter().all(|score| (0.0..=1.0).contains(score)) => {
                self.guesses_by_score(data, &scores)?
            }
            None => {
                let answers = Predictions {
                    scores,
                    ..Predictions::default()
                };
                return Some((data.classes().to_vec(), answers));
            }
        };
        let answers = Predictions {
            classes: guesses
                .codes
                .iter()
                .map(|code| code.checked_sub(1))
                .collect::<Option<_>>()?,
            scores,
            ..Predictions::default()
        };
        (answers.classes.len() == data.len()).then(|| (guesses.levels().to_vec(), answers))
    }

    /// A row is positive above a probability of one half.
    fn guesses_by_score(&self, data: &Dataset, scores: &[f64]) -> Option<Column> {
        let positive = self.positive.as_ref()?;
        let other = data.classes().iter().find(|&class| class != positive);
        let other = other.cloned().unwrap_or_else(|| format!("not {positive}"));
        let guess = |&score: &f64| if score > 0.5 { positive } else { &other };
        Some(Column::from_levels("predicted", scores.iter().map(guess)))
    }
}
