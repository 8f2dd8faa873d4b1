//! Whether a label names classes or measures something.

use serde::{Deserialize, Serialize};

use super::Column;

/// More numbers than this are unlikely to be the names of classes.
const MOST_NUMBERED_CLASSES: usize = 30;
/// With more than this, numbers that have fractions or are mostly rare are worth a question.
const MOST_DOUBTFUL_CLASSES: usize = 10;
const ROWS_OF_A_RARE_CLASS: usize = 3;

/// What the models of a table predict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TaskKind {
    /// Each value of the label is a class
    Classification,
    /// The label is a number
    Regression,
}

/// What a label whose values are all numbers shows of its task.
pub struct NumberedLabel {
    pub values: usize,
    /// Whether it has fractions, or most of its values are rare.
    looks_measured: bool,
}

impl NumberedLabel {
    /// `numbers` are the label's distinct values, in a table of so many rows.
    pub fn new(numbers: &[f64], rows: usize) -> Self {
        let has_fractions = numbers.iter().any(|number| number.fract() != 0.0);
        Self {
            values: numbers.len(),
            looks_measured: has_fractions || rows < ROWS_OF_A_RARE_CLASS * numbers.len(),
        }
    }

    /// `None` unless the label has classes, and each is a number.
    pub fn of_classes(label: &Column) -> Option<Self> {
        let number = |class: &String| class.replace(',', ".").parse::<f64>().ok();
        let numbers: Vec<f64> = label.levels().iter().map(number).collect::<Option<_>>()?;
        (!label.is_numeric()).then(|| Self::new(&numbers, label.len()))
    }

    pub fn default_task(&self) -> TaskKind {
        match self.values > MOST_NUMBERED_CLASSES && self.looks_measured {
            true => TaskKind::Regression,
            false => TaskKind::Classification,
        }
    }

    pub fn may_be_measured(&self) -> bool {
        match self.looks_measured {
            true => self.values > MOST_DOUBTFUL_CLASSES,
            false => self.values > MOST_NUMBERED_CLASSES,
        }
    }
}
