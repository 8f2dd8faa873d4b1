//! `evaluate`: another tool's predictions, recorded as a run.

use serde::{Deserialize, Serialize};

use super::command_line::CommandLine;
use super::outcomes::{Outcomes, RowSet};
use super::shared_flags::is_default;
use super::{Experiment, Run};
use crate::error::{Error, Result};
use crate::store::DataRef;
use crate::table::Split;
use crate::table::read::ReadOptions;

/// The file is stored as a dataset of test rows, labelled by `gold`, with a prediction in each.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Evaluate {
    pub data: DataRef,
    pub gold: String,
    pub predicted: String,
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
        line.texts("predicted", [&self.predicted]);
        line.texts("positive", &self.positive);
        line.texts("group", &self.group);
        line.texts("document", &self.document);
        line.table_reading(&self.reading);
    }

    fn run(&self, run: &Run) -> Result<()> {
        let data = run.lab.dataset(&self.data)?;
        let guesses = data.column(&self.predicted)?;
        let class_of = |code: u32| code.checked_sub(1).filter(|_| !guesses.is_numeric());
        let predicted: Option<Vec<u32>> = guesses.codes.iter().map(class_of).collect();
        let is_as_read =
            data.label().name == self.gold && data.range(Split::Test).len() == data.len();
        let Some(predicted) = predicted.filter(|_| is_as_read) else {
            return Err(Error::damaged(
                "the stored table is not the one that was evaluated",
            ));
        };
        let outcomes = Outcomes {
            hash: self.data.hash.clone(),
            rows: RowSet::split(&data, Split::Test),
            classes: guesses.levels().to_vec(),
            positive: self.positive.clone(),
            predicted,
            scores: Vec::new(),
        };
        outcomes.emit(run, Split::Test.name(), &data, false);
        Ok(())
    }
}
