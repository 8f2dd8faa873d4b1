//! A run's predictions, row by row.

use std::sync::Arc;

use crate::error::Result;
use crate::experiment::Lab;
use crate::experiment::outcomes::Outcomes;
use crate::store::Value;
use crate::table::{Column, Dataset, Role, Split};

pub const COLUMNS: [&str; 6] = ["row", "gold", "predicted", "score", "group", "document"];
/// What `extract` keeps of each mention for a reader.
pub const CONTEXT: [&str; 2] = ["cand_context", "anaph_context"];

pub struct Listing {
    pub data: Arc<Dataset>,
    pub rows: Vec<u32>,
    outcomes: Outcomes,
}

impl Listing {
    pub fn new(lab: &Lab, outcomes: Outcomes) -> Result<Self> {
        Ok(Self {
            data: outcomes.dataset(lab)?,
            rows: outcomes.rows.to_vec(),
            outcomes,
        })
    }

    /// One of [`COLUMNS`], for the `at`-th prediction. Rows are numbered from 1 within their split.
    pub fn value(&self, at: usize, column: usize) -> Value {
        let row = self.rows[at];
        let of_role = |role| {
            self.data
                .with_role(role)
                .map(|column| column.cell(row as usize))
                .into()
        };
        match COLUMNS[column] {
            "row" => Split::ALL
                .iter()
                .rev()
                .find_map(|&split| row.checked_sub(self.data.range(split).start))
                .map(|n| n + 1)
                .into(),
            "gold" => of_role(Role::Label),
            "predicted" => (&self.outcomes.classes[self.outcomes.predicted[at] as usize]).into(),
            "score" => self.outcomes.scores.get(at).copied().into(),
            "group" => of_role(Role::Group),
            _ => of_role(Role::Document),
        }
    }

    pub fn has(&self, column: usize) -> bool {
        match COLUMNS[column] {
            "group" => self.data.with_role(Role::Group).is_some(),
            "document" => self.data.with_role(Role::Document).is_some(),
            _ => true,
        }
    }

    pub fn is_error(&self, at: usize) -> bool {
        let (gold, predicted) = (self.value(at, 1), self.value(at, 2));
        gold != Value::Null && gold != predicted
    }

    /// [`COLUMNS`], then those of the dataset's columns that have other names.
    pub fn as_columns(&self) -> Vec<Column> {
        let own = (0..COLUMNS.len())
            .filter(|&column| self.has(column))
            .map(|column| {
                crate::experiment::derive::column_of(
                    COLUMNS[column],
                    (0..self.rows.len())
                        .map(|at| self.value(at, column))
                        .collect(),
                )
            });
        let own: Vec<Column> = own.collect();
        let others = self
            .data
            .columns
            .iter()
            .filter(|column| own.iter().all(|taken| taken.name != column.name));
        let others: Vec<Column> = others.map(|column| column.take(&self.rows)).collect();
        [own, others].concat()
    }
}
