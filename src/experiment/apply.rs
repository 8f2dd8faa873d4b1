//! `apply` with a stored classifier, on a new table.

use serde::{Deserialize, Serialize};

use super::command_line::CommandLine;
use super::outcomes::RowSet;
use super::shared_flags::is_default;
use super::{Classifier, Experiment, Run, RunRef, exposure};
use crate::error::Result;
use crate::store::DataRef;
use crate::table::Split;
use crate::table::read::ReadOptions;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Apply {
    pub model: RunRef,
    /// The new table, as a dataset of test rows whose labels may be missing.
    pub data: DataRef,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: ReadOptions,
}

impl Experiment for Apply {
    fn describe(&self, line: &mut CommandLine) {
        line.run_operands("model", std::slice::from_ref(&self.model));
        line.data_operand("data", &self.data);
        line.table_reading(&self.reading);
    }

    fn run(&self, run: &Run) -> Result<()> {
        let classifier = Classifier::of(run.lab, &run.lab.record(&self.model)?)?;
        let (data, split) = (run.lab.dataset(&self.data)?, Split::Test);
        exposure::examine_rows(
            run,
            split.name(),
            &self.data,
            &data.labelled_rows(split),
            false,
        )?;
        classifier.score(run, split.name(), &self.data, RowSet::split(&data, split))
    }
}
