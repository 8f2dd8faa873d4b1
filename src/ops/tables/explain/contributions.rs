//! The contributions of an explanation, as they are stored, read and shown to SQL.

use std::sync::Arc;

use foldhash::HashSet;

use crate::engine::{Lab, Run};
use crate::error::{Error, Result};
use crate::ops::runs::sql::virtual_tables::{Blocks, names, wanted_runs};
use crate::store::records::{ContributionsRecord, HashRecord};
use crate::store::{Blob, Block, DataRef, RunRecord, Value, VirtualTable};
use crate::table::{Column, Dataset, Role};

const SAVED: &str = "contributions";
/// The feature that stands for the mean prediction, and the one for all that are not explained singly.
pub const BASE: &str = "(base)";
pub const OTHERS: &str = "(others)";

/// An output is the predicted number, or the probability of one explained class.
pub struct Contributions(pub ContributionsRecord);

impl Contributions {
    /// They tell much of each row's values, so they are kept as a model is, which a bundle without data leaves out.
    /// Their hash brings them into the run's digest.
    pub fn save(&self, run: &Run) {
        run.save_model(SAVED, &self.0);
        run.artifact(SAVED, &HashRecord(Blob::of(&self.0).hash));
    }

    pub fn load(lab: &Lab, run: &RunRecord) -> Result<Option<Self>> {
        match run.withheld {
            true => Ok(None),
            false => Ok(lab.saved_model(run, SAVED)?.map(Self)),
        }
    }

    /// The table of the rows, with the features' columns. `None` if it is not in the store.
    pub fn table(&self, lab: &Lab) -> Result<Option<Arc<Dataset>>> {
        let (name, hash) = (
            "the explained table".to_string(),
            self.0.dataset_hash.clone(),
        );
        if !lab.store.has_blob(&hash)? {
            return Ok(None);
        }
        let features = HashSet::from_iter(&self.0.features);
        let data = lab.some_columns(&DataRef { name, hash }, |_, heading| {
            features.contains(&heading.name) || heading.role == Role::Weight
        })?;
        match self.0.rows.iter().all(|&row| (row as usize) < data.len()) {
            true => Ok(Some(data)),
            false => Err(Error::damaged(
                "stored contributions do not fit their table; run `doctor`",
            )),
        }
    }

    /// Each feature's values in the explained rows.
    pub fn columns(&self, data: &Dataset) -> Vec<Option<Column>> {
        let names = data.column_names();
        let column = |name: &String| Some(data.columns[names.position(name)?].take(&self.0.rows));
        self.0.features.iter().map(column).collect()
    }

    pub fn weights(&self, data: &Dataset) -> Vec<f64> {
        let weights = data.weights_of(&self.0.rows);
        let weights = weights.filter(|weights| weights.iter().any(|&weight| weight > 0.0));
        weights.unwrap_or_else(|| vec![1.0; self.0.rows.len()])
    }

    /// The class whose probability an output is.
    pub fn class(&self, output: usize) -> Option<&String> {
        let only = self.0.positive.filter(|_| self.0.outputs() == 1);
        self.0.classes.get(only.unwrap_or(output))
    }

    /// What an output is called in a heading or on an axis.
    pub fn measure(&self, output: usize) -> String {
        let probability = |class| format!("the probability of '{class}'");
        self.class(output)
            .map_or("the prediction".to_string(), probability)
    }

    pub fn predicted(&self, row: usize) -> Option<&String> {
        Some(&self.0.classes[*self.0.predicted.get(row)? as usize])
    }

    /// The output that is the score of the row at this place.
    pub fn scored_output(&self, row: usize) -> usize {
        match self.0.outputs() {
            1 => 0,
            _ => self.0.positive.unwrap_or(self.0.predicted[row] as usize),
        }
    }

    /// The base value, and then each feature's contribution.
    pub fn of_row(&self, row: usize, output: usize) -> &[f64] {
        let width = 1 + self.0.features.len();
        &self.0.values[(row * self.0.outputs() + output) * width..][..width]
    }

    /// The features of a row, from the largest contribution on.
    pub fn largest_first(&self, row: usize, output: usize) -> Vec<(usize, f64)> {
        let mut values = Vec::from_iter(self.of_row(row, output)[1..].iter().copied().enumerate());
        values.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        values
    }

    pub fn of_feature(&self, feature: usize, output: usize) -> Vec<f64> {
        let rows = 0..self.0.rows.len();
        rows.map(|row| self.of_row(row, output)[1 + feature])
            .collect()
    }

    /// How far a feature moves each row's prediction. Among several classes, what one gains is not counted again as another's loss.
    pub fn sizes(&self, feature: usize) -> Vec<f64> {
        let outputs = self.0.outputs();
        let size = |row| {
            let sizes = (0..outputs).map(|output| self.of_row(row, output)[1 + feature].abs());
            sizes.sum::<f64>() / outputs.min(2) as f64
        };
        (0..self.0.rows.len()).map(size).collect()
    }

    /// The output that a feature's direction is told for: the positive class, the second of two, or the one that it moves most.
    pub fn main_output(&self, feature: usize, weights: &[f64]) -> usize {
        let moved = |output: usize| {
            let values = self.of_feature(feature, output).into_iter().zip(weights);
            (
                output,
                values
                    .map(|(value, weight)| value.abs() * weight)
                    .sum::<f64>(),
            )
        };
        match (self.0.outputs(), self.0.positive) {
            (outputs @ ..=2, _) => outputs - 1,
            (_, Some(positive)) => positive,
            (outputs, None) => {
                let most = (0..outputs)
                    .rev()
                    .map(moved)
                    .max_by(|a, b| a.1.total_cmp(&b.1));
                most.map_or(0, |(output, _)| output)
            }
        }
    }
}

/// `contributions`, which has each class apart only where there are over two.
pub struct ContributionsTable(pub Arc<Lab>);

impl VirtualTable for ContributionsTable {
    fn columns(&self) -> Result<Vec<String>> {
        Ok(names(&["run_id", "row", "class", "feature", "value"]))
    }

    fn is_text(&self, column: usize) -> bool {
        matches!(column, 2 | 3)
    }

    fn scan(&self, run: Option<Value>) -> Result<Blocks> {
        let lab = Arc::clone(&self.0);
        let runs = wanted_runs(&lab, SAVED, run)?.into_iter();
        let block = move |id: i64| {
            // A join scans the table again for each row of another.
            let loaded = lab.once(&id.to_string(), || {
                Ok(Contributions::load(&lab, &lab.store.run(id)?)?.map(Arc::new))
            })?;
            Ok(Option::clone(&loaded).map(|contributions| block(id, contributions)))
        };
        Ok(Box::new(runs.map(block).filter_map(Result::transpose)))
    }
}

fn block(run: i64, contributions: Arc<Contributions>) -> Block {
    let (width, classes) = (
        1 + contributions.0.features.len(),
        contributions.0.classes.len(),
    );
    let shown = if classes > 2 { classes } else { 1 };
    let rows = contributions.0.rows.len() * shown * width;
    let cell = move |at: usize, column: usize| {
        let (row, class, place) = (at / width / shown, at / width % shown, at % width);
        let ContributionsRecord {
            numbers,
            classes,
            features,
            ..
        } = &contributions.0;
        match column {
            0 => run.into(),
            1 => numbers[row].into(),
            2 => classes.get(class).filter(|_| shown > 1).into(),
            3 => place
                .checked_sub(1)
                .map_or(BASE, |feature| &features[feature])
                .into(),
            _ if shown > 1 => contributions.of_row(row, class)[place].into(),
            _ => contributions.of_row(row, contributions.scored_output(row))[place].into(),
        }
    };
    Block {
        rows,
        cell: Box::new(cell),
    }
}
