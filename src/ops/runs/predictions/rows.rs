//! A run's predictions beside the rows that they are of.

use std::sync::Arc;

use crate::engine::Lab;
use crate::engine::results::outcomes::Outcomes;
use crate::engine::steps::expressions::column_of;
use crate::error::{Error, Result};
use crate::store::Value;
use crate::table::{Column, Dataset, Role, Split};

/// What `extract` keeps of each mention for a reader.
pub const CONTEXT: [&str; 2] = ["cand_context", "anaph_context"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// Counted from 1 within its split.
    Row,
    Gold,
    Predicted,
    Score,
    Group,
    Document,
}

impl Field {
    pub const ALL: [Self; 6] = [
        Self::Row,
        Self::Gold,
        Self::Predicted,
        Self::Score,
        Self::Group,
        Self::Document,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Row => "row",
            Self::Gold => "gold",
            Self::Predicted => "predicted",
            Self::Score => "score",
            Self::Group => "group",
            Self::Document => "document",
        }
    }

    pub fn is_text(self) -> bool {
        !matches!(self, Self::Row | Self::Score)
    }
}

pub struct PredictionRows {
    pub data: Arc<Dataset>,
    pub rows: Vec<u32>,
    pub outcomes: Outcomes,
}

/// Counted from 1 within its split.
pub fn row_number(data: &Dataset, row: u32) -> u32 {
    let mut starts = Split::ALL
        .iter()
        .rev()
        .map(|&split| data.range(split).start);
    1 + starts
        .find_map(|start| row.checked_sub(start))
        .unwrap_or(row)
}

/// `predicted` and, for classes, `score`.
pub fn answer_columns(
    Outcomes {
        classes, answers, ..
    }: &Outcomes,
) -> Vec<Column> {
    let [predicted, score] = [Field::Predicted, Field::Score].map(Field::name);
    if classes.is_empty() {
        return vec![Column::from_numbers(
            predicted,
            answers.numbers.iter().copied(),
        )];
    }
    vec![
        Column::from_levels(
            predicted,
            answers
                .classes
                .iter()
                .map(|&class| &classes[class as usize]),
        ),
        Column::from_numbers(score, answers.scores.iter().copied()),
    ]
}

/// A column such as `p_yes` for each class.
pub fn probability_columns(outcomes: &Outcomes) -> Result<Vec<Column>> {
    let column =
        |(class, probabilities)| Column::from_numbers(&format!("p_{class}"), probabilities);
    let columns = Vec::from_iter(outcomes.probabilities().into_iter().map(column));
    if columns.is_empty() {
        return Err(Error::failed(
            "these predictions have no probability for each class; leave out --probabilities",
        ));
    }
    Ok(columns)
}

impl PredictionRows {
    pub fn new(lab: &Lab, outcomes: Outcomes) -> Result<Self> {
        Ok(Self {
            data: outcomes.labels(lab)?,
            rows: outcomes.rows.to_vec(),
            outcomes,
        })
    }

    /// One field of the `at`-th prediction.
    pub fn value(&self, at: usize, field: Field) -> Value {
        let row = self.rows[at];
        let of_role = |role| {
            self.data
                .with_role(role)
                .map(|column| column.cell(row as usize))
                .into()
        };
        match field {
            Field::Row => row_number(&self.data, row).into(),
            Field::Gold => of_role(Role::Label),
            Field::Predicted => match self.outcomes.answers.classes.get(at) {
                Some(&class) => (&self.outcomes.classes[class as usize]).into(),
                None => self.outcomes.answers.numbers.get(at).copied().into(),
            },
            Field::Score => self.outcomes.answers.scores.get(at).copied().into(),
            Field::Group => of_role(Role::Group),
            Field::Document => of_role(Role::Document),
        }
    }

    /// Those that this dataset has.
    pub fn fields(&self) -> Vec<Field> {
        let is_here = |field: &Field| match field {
            Field::Group => self.data.with_role(Role::Group).is_some(),
            Field::Document => self.data.with_role(Role::Document).is_some(),
            Field::Score => !self.data.is_regression(),
            _ => true,
        };
        Field::ALL.into_iter().filter(is_here).collect()
    }

    pub fn is_error(&self, at: usize) -> bool {
        let gold = self.value(at, Field::Gold);
        let predicted = self.value(at, Field::Predicted);
        gold != Value::Null && predicted != Value::Null && gold != predicted
    }

    /// The fields, then those of the dataset's columns that have other names.
    pub fn as_columns(&self, lab: &Lab) -> Result<Vec<Column>> {
        let fields = self.fields();
        let of_fields = fields.iter().map(|&field| {
            let values = (0..self.rows.len()).map(|at| self.value(at, field));
            column_of(field.name(), values.collect())
        });
        let is_other = |column: &&Column| fields.iter().all(|field| field.name() != column.name);
        let data = lab.dataset(&self.outcomes.table())?;
        let others = data.columns.iter().filter(is_other);
        Ok(of_fields
            .chain(others.map(|column| column.take(&self.rows)))
            .collect())
    }
}
