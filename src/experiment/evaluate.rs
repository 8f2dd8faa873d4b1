//! `evaluate`: another tool's predictions, recorded as a run.

use serde::{Deserialize, Serialize};

use super::outcomes::{Outcomes, RowSet};
use super::{Experiment, Run};
use crate::error::Result;
use crate::store::DataRef;
use crate::table::Split;

/// The file is stored as a dataset of test rows, labelled by `gold`, with a prediction in each.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Evaluate {
    pub data: DataRef,
    pub gold: String,
    pub predicted: String,
    pub positive: Option<String>,
    pub group: Option<String>,
    pub document: Option<String>,
}

impl Experiment for Evaluate {
    fn run(&self, run: &Run) -> Result<()> {
        let data = run.lab.dataset(&self.data)?;
        let guesses = data.column(&self.predicted)?;
        let outcomes = Outcomes {
            hash: self.data.hash.clone(),
            rows: RowSet::split(&data, Split::Test),
            classes: guesses.levels().to_vec(),
            positive: self.positive.clone(),
            predicted: guesses.codes.iter().map(|code| code - 1).collect(),
            scores: Vec::new(),
        };
        outcomes.emit(run, "test", &data);
        Ok(())
    }
}
