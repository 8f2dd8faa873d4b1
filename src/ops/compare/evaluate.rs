//! `evaluate`: another tool's predictions, recorded as a run.

use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::engine::results::outcomes::{Outcomes, RowSet};
use crate::engine::shared_flags::is_default;
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, Scores};
use crate::error::{Error, Result};
use crate::learn::Predictions;
use crate::ops::answers::Recorded;
use crate::ops::flags::ArgExt;
use crate::ops::flags::reading::TableReading;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::pages::figures::model_figures;
use crate::ops::pages::scores::add_scores;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::answers::{AnswerOptions, read_answers};
use crate::table::read::ReadOptions;
use crate::table::{Column, Dataset, Role, Split, TaskKind};

/// Record another tool's predictions as a run
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "Example:\n  evaluate theirs.csv --gold class --predicted guess --group anaph_id"
)]
#[non_exhaustive]
pub struct EvaluateRequest {
    /// A table with a row for each prediction
    pub file: PathBuf,
    /// The true classes or numbers
    #[arg(long, value_name = "COLUMN")]
    pub gold: String,
    /// The tool's answers
    #[arg(long, value_name = "COLUMN", required_unless_present = "score")]
    pub predicted: Option<String>,
    /// Its score for the positive class; without --predicted, a probability is positive above 0.5
    #[arg(long, value_name = "COLUMN")]
    pub score: Option<String>,
    /// Whether the gold column holds classes or numbers
    #[arg(long, ignore_case = true, usual("as for import"))]
    pub task: Option<TaskKind>,
    /// The class that F is taken of
    #[arg(
        long,
        value_name = "CLASS",
        allow_hyphen_values = true,
        usual("as for import")
    )]
    pub positive: Option<String>,
    /// Marks rows that belong together, which a bootstrap draws as one
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    /// Marks a larger unit than the group
    #[arg(long, value_name = "COLUMN")]
    pub document: Option<String>,
    /// How many rows each counts as
    #[arg(long, value_name = "COLUMN")]
    pub weight: Option<String>,
    /// How the file is read.
    #[command(flatten)]
    pub reading: TableReading,
}

requires!(EvaluateRequest {
    file: PathBuf,
    gold: String
});

impl Operation for EvaluateRequest {
    type Answer = Recorded;

    fn perform(&self, workspace: &Workspace) -> Result<Recorded> {
        if self.predicted.is_none() && self.score.is_none() {
            return Err(Error::usage("give the column of --predicted or of --score"));
        }
        let Self {
            file,
            gold,
            predicted,
            score,
            task,
            positive,
            group,
            document,
            weight,
            reading,
        } = self.clone();
        let reading = reading.options();
        let options = &AnswerOptions {
            file,
            gold,
            predicted,
            score,
            task,
            positive,
            group,
            document,
            weight,
            reading,
        };
        let answers = read_answers(options)?;
        let name = |role| {
            answers
                .data
                .with_role(role)
                .map(|column| column.name.clone())
        };
        let spec = Evaluate {
            gold: answers.data.label().name.clone(),
            predicted: answers.predicted,
            score: answers.score,
            task: options
                .task
                .or(answers.data.is_regression().then_some(TaskKind::Regression)),
            positive: answers.data.positive.clone(),
            group: name(Role::Group),
            document: name(Role::Document),
            weight: name(Role::Weight),
            reading: options.reading.clone(),
            data: workspace.lab.offer(&options.file, answers.data)?,
        };
        Ok(workspace.launch_one(spec)?.with_notes(answers.notes))
    }

    fn page(&self, run: Recorded, context: &Context) -> Result<Page> {
        context.page(run)
    }
}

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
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
        line.texts("weight", &self.weight);
        line.table_reading(&self.reading);
    }

    fn revision(&self) -> u32 {
        2
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        Vec::new()
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::Rows(None)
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
        outcomes.emit(run, ScoredSplit::Test, &data, false);
        Ok(())
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_scores(page, lab, run)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        model_figures(lab, run, caption)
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
