//! Reads another tool's predictions, beside the gold answers.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::doubts::guessed_task;
use super::read::{RawTable, ReadOptions, Roles, TextTable, assemble, find_class};
use super::spelling::respelt;
use super::{Column, Dataset, MISSING, TaskKind};
use crate::error::{Error, Result};

/// Which columns of which file hold the answers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct AnswerOptions {
    pub file: PathBuf,
    pub gold: String,
    pub predicted: Option<String>,
    /// Of the positive class.
    pub score: Option<String>,
    pub task: Option<TaskKind>,
    pub positive: Option<String>,
    pub group: Option<String>,
    pub document: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
    pub reading: ReadOptions,
}

/// Test rows that are labelled by the gold column, and have a prediction each.
#[derive(Debug, Clone)]
pub struct Answers {
    pub data: Dataset,
    /// The names of the columns of predictions and of scores, as the file spells them.
    pub predicted: Option<String>,
    pub score: Option<String>,
    pub notes: Vec<String>,
}

pub fn read_answers(options: &AnswerOptions) -> Result<Answers> {
    let mut table = RawTable::new(&options.reading)?;
    let rows = table.read(&options.file)?;
    let table = table.finish();
    let place = |name: &Option<String>| name.as_ref().map(|name| table.column_names().find(name));
    let predicted = place(&options.predicted).transpose()?;
    let score = place(&options.score).transpose()?;
    // The rows are assembled as training rows, since those decide the default positive class.
    let roles = roles(options, &table)?;
    let (mut data, mut notes) = assemble(table, [rows, 0, 0], &roles)?;
    data.sizes = [0, 0, rows];
    data.check_total_weights()?;
    if options.task.is_none() && data.is_regression() {
        notes.extend(guessed_task(data.label()));
    }
    for at in predicted.into_iter().chain(score) {
        check_is_filled(&options.file, &data.columns[at])?;
    }
    if let Some(at) = predicted.filter(|_| !data.is_regression()) {
        data.columns[at] = respelt(data.columns[at].clone(), data.classes());
        check_guesses(&options.file, &data.columns[at], data.classes())?;
    }
    if let Some(wanted) = &options.positive {
        let guesses = predicted.map_or(&[][..], |at| data.columns[at].levels());
        data.positive = Some(positive_class(wanted, guesses, data.classes())?);
    }
    if score.is_some() {
        check_has_positive(&data, predicted.is_some())?;
    }
    let name = |at: usize| data.columns[at].name.clone();
    Ok(Answers {
        predicted: predicted.map(name),
        score: score.map(name),
        data,
        notes,
    })
}

fn roles(options: &AnswerOptions, table: &TextTable) -> Result<Roles> {
    let (predicted, score) = (options.predicted.as_slice(), options.score.as_slice());
    let mut roles = Roles {
        label: Some(options.gold.clone()),
        positive: options.positive.clone(),
        group: options.group.clone(),
        document: options.document.clone(),
        weight: options.weight.clone(),
        ignore: [predicted, score].concat(),
        reads_ignored: true,
        task: options
            .task
            .or(score.first().map(|_| TaskKind::Classification)),
        ..Roles::default()
    };
    let is_named = |name: &str| {
        [&roles.label, &roles.group, &roles.document, &roles.weight]
            .iter()
            .any(|role| role.as_deref() == Some(name))
    };
    let unreadable = table.unreadable().filter(|name| !is_named(name));
    roles
        .ignore
        .extend(Vec::from_iter(unreadable.map(str::to_string)));
    let task = roles.task_in(table)?;
    match task {
        TaskKind::Classification => {
            (roles.categorical, roles.numeric) = (predicted.into(), score.into())
        }
        TaskKind::Regression if score.is_empty() => roles.numeric = predicted.into(),
        TaskKind::Regression => {
            return Err(Error::usage(
                "--score is for classes; in regression, give the numbers as --predicted",
            ));
        }
    }
    // The positive class is found later, since it may occur among the predictions alone.
    Ok(Roles {
        task: Some(task),
        positive: None,
        ..roles
    })
}

fn check_is_filled(file: &Path, column: &Column) -> Result<()> {
    let Some(row) = column.codes.iter().position(|code| code == MISSING) else {
        return Ok(());
    };
    let (row, name) = (row + 1, &column.name);
    let mut cause =
        format!("row {row} has no prediction in '{name}'; fill it in, or remove the row");
    if !column.is_numeric() {
        cause += ". If NA or ? is a class, add --missing-only ''";
    }
    Err(Error::in_file(file, cause))
}

fn check_has_positive(data: &Dataset, has_predicted: bool) -> Result<()> {
    let Some(positive) = &data.positive else {
        return Err(Error::failed(
            "--score is the score of one class; say which with --positive",
        ));
    };
    let others = data.classes().iter().filter(|&class| class != positive);
    if others.count() > 1 && !has_predicted {
        return Err(Error::failed(
            "with more than two classes a score does not tell the answer; add --predicted",
        ));
    }
    Ok(())
}

fn check_guesses(file: &Path, guesses: &Column, classes: &[String]) -> Result<()> {
    let is_class = |guess| classes.binary_search(guess).is_ok();
    if classes.len() > 1 && !guesses.levels().iter().any(is_class) {
        let (guess, gold) = (&guesses.levels()[0], &classes[0]);
        let cause = format!(
            "no prediction, such as '{guess}', is a gold class, such as '{gold}'; spell the classes alike"
        );
        return Err(Error::in_file(file, cause));
    }
    Ok(())
}

fn positive_class(wanted: &str, guesses: &[String], gold: &[String]) -> Result<String> {
    let mut classes = [gold, guesses].concat();
    classes.sort_unstable();
    classes.dedup();
    match find_class(&classes, wanted) {
        // With one class in the file, the positive one may well be absent.
        Err(_) if classes.len() == 1 => Ok(wanted.to_string()),
        found => found,
    }
}
