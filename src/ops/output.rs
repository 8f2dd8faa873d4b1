//! The file that `--out` names, which must not be one that the command's data came from.

use std::path::Path;

use super::workspace::Workspace;
use crate::engine::Job;
use crate::error::Result;
use crate::files::Output;
use crate::store::{DataRef, RunRecord};

/// What these runs' specs name, without repeats.
pub fn data_of(runs: &[RunRecord]) -> Result<Vec<DataRef>> {
    let mut all = Vec::new();
    for run in runs {
        for data in Job::of(run)?.command_line().data {
            if !all.contains(&data) {
                all.push(data);
            }
        }
    }
    Ok(all)
}

impl Workspace {
    /// For a command that writes something of `data`. `inputs` are the files that it reads itself.
    pub(crate) fn output_for_data(
        &self,
        path: &Path,
        data: &[DataRef],
        inputs: &[&Path],
    ) -> Result<Output> {
        let output = Output::new(path, inputs)?;
        for data in data.iter().filter(|_| path.is_file()) {
            output.check_spares(&data.name, &self.lab.source_paths(data)?)?;
        }
        for table in self.store().source_paths_of_datasets()? {
            output.check_is_outside(table.as_ref())?;
        }
        Ok(output)
    }

    /// The same for the data behind these runs or, if none is given, behind all finished ones.
    pub(crate) fn output_for_runs(
        &self,
        path: &Path,
        runs: &[i64],
        inputs: &[&Path],
    ) -> Result<Output> {
        let runs = match runs {
            _ if !path.is_file() => Vec::new(),
            [] => self.store().finished_roots()?,
            _ => self.store().runs_needed_by(runs)?,
        };
        self.output_for_data(path, &data_of(&runs)?, inputs)
    }
}
