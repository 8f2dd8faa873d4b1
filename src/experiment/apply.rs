//! `apply`: a stored classifier on a new table.

use serde::{Deserialize, Serialize};

use super::outcomes::RowSet;
use super::{Classifier, Experiment, Lab, Run, RunRef};
use crate::error::{Error, Result};
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Apply {
    pub model: RunRef,
    /// The new table, as a dataset of test rows whose labels may be missing.
    pub data: DataRef,
}

impl Classifier {
    pub fn of(lab: &Lab, run: &RunRecord) -> Result<Self> {
        let none = || {
            Error::failed(format!(
                "run {} ({}) has no model; give a fit, select or resolve run",
                run.id, run.kind
            ))
        };
        lab.saved_model(run, Self::NAME)?.ok_or_else(none)
    }
}

impl Experiment for Apply {
    fn positional(&self) -> &'static [&'static str] {
        &["model", "data"]
    }

    fn run(&self, run: &Run) -> Result<()> {
        let classifier = Classifier::of(run.lab, &run.lab.record(&self.model)?)?;
        let rows = RowSet::split(&*run.lab.dataset(&self.data)?, Split::Test);
        classifier.score(run, classifier.model()?.as_ref(), "test", &self.data, rows)
    }
}
