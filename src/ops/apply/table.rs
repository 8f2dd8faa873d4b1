//! `apply` with a stored classifier, on a new table.

use serde::{Deserialize, Serialize};

use super::model::ModelRef;
use super::new_table::classifier_of;
use crate::engine::results::outcomes::RowSet;
use crate::engine::shared_flags::is_default;
use crate::engine::{Children, CommandLine, Experiment, Lab, Run, Scores, exposure};
use crate::error::Result;
use crate::ops::pages::figures::model_figures;
use crate::ops::pages::scores::add_scores;
use crate::render::Page;
use crate::render::charts::Figure;
use crate::store::{DataRef, RunRecord};
use crate::table::Split;
use crate::table::read::ReadOptions;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Apply {
    pub model: ModelRef,
    /// The new table, as a dataset of test rows whose labels may be missing.
    pub data: DataRef,
    /// The file that its labels came from, if they had their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labels: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reading: ReadOptions,
}

impl Experiment for Apply {
    fn describe(&self, line: &mut CommandLine) {
        self.model.describe(line, &self.data);
        line.texts("labels", &self.labels);
        line.table_reading(&self.reading);
    }

    fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        self.model.labels_used()
    }

    fn children(&self, _: u64) -> Result<Children> {
        Ok(Children::none())
    }

    fn scores(&self) -> Scores {
        Scores::Rows(None)
    }

    fn run(&self, run: &Run) -> Result<()> {
        let classifier = classifier_of(run.lab, &self.model.load(run.lab)?)?;
        let (data, split) = (run.lab.dataset(&self.data)?, Split::Test);
        let labelled = data.labelled_rows(split);
        exposure::examine_rows(run, split.into(), &self.data, &labelled, false)?;
        if !labelled.is_empty() {
            self.model.remark_on_unknown_training(run, &self.data)?;
        }
        classifier.score(run, split.into(), &self.data, RowSet::split(&data, split))
    }

    fn page(&self, page: &mut Page, lab: &Lab, run: &RunRecord) -> Result<()> {
        add_scores(page, lab, run)
    }

    fn figures(&self, lab: &Lab, run: &RunRecord, caption: &str) -> Result<Vec<Figure>> {
        model_figures(lab, run, caption)
    }
}
