//! Reads another tool's predictions, beside the gold classes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::read::{RawTable, ReadOptions, Roles, assemble, find_class};
use super::spelling::respelt;
use super::{Column, Dataset, MISSING};
use crate::error::{Error, Result};

/// Which columns of which file hold the answers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct AnswerOptions {
    pub file: PathBuf,
    pub gold: String,
    pub predicted: String,
    pub positive: Option<String>,
    pub group: Option<String>,
    pub document: Option<String>,
    pub reading: ReadOptions,
}

/// Test rows that are labelled by the gold column, and have a prediction each.
#[derive(Debug, Clone)]
pub struct Answers {
    pub data: Dataset,
    /// The name of the column of predictions, as the file spells it.
    pub predicted: String,
    pub notes: Vec<String>,
}

pub fn read_answers(options: &AnswerOptions) -> Result<Answers> {
    let mut table = RawTable::new(&options.reading)?;
    let rows = table.read(&options.file)?;
    let table = table.finish();
    let at = table.column_names().find(&options.predicted)?;
    let roles = Roles {
        label: Some(options.gold.clone()),
        positive: None,
        group: options.group.clone(),
        document: options.document.clone(),
        ignore: vec![options.predicted.clone()],
        categorical: vec![options.predicted.clone()],
    };
    // The rows are assembled as training rows, since those decide the default positive class.
    let (mut data, notes) = assemble(table, [rows, 0, 0], &roles)?;
    data.sizes = [0, 0, rows];
    data.columns[at] = respelt(data.columns[at].clone(), data.classes());
    let guesses = &data.columns[at];
    check_guesses(&options.file, guesses, data.classes())?;
    if let Some(wanted) = &options.positive {
        data.positive = Some(positive_class(wanted, guesses, data.classes())?);
    }
    Ok(Answers {
        predicted: data.columns[at].name.clone(),
        data,
        notes,
    })
}

fn check_guesses(file: &Path, guesses: &Column, classes: &[String]) -> Result<()> {
    if let Some(row) = guesses.codes.iter().position(|code| code == MISSING) {
        let cause = format!(
            "row {} has no prediction; fill it in, or remove the row. \
             If NA or ? is a class, add --missing-only ''",
            row + 1
        );
        return Err(Error::in_file(file, cause));
    }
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

fn positive_class(wanted: &str, guesses: &Column, gold: &[String]) -> Result<String> {
    let mut classes = [gold, guesses.levels()].concat();
    classes.sort_unstable();
    classes.dedup();
    match find_class(&classes, wanted) {
        // With one class in the file, the positive one may well be absent.
        Err(_) if classes.len() == 1 => Ok(wanted.to_string()),
        found => found,
    }
}
