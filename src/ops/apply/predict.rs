//! `predict`: a table's predictions, with nothing stored.

use std::path::{Path, PathBuf};

use clap::Args;

use super::new_table::read_new_rows;
use super::write_predictions;
use crate::engine::Spec;
use crate::engine::results::outcomes::RowSet;
use crate::error::{Error, Result};
use crate::ops::answers::Written;
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::flags::RunName;
use crate::ops::flags::reading::TableReading;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::tables::training::classifier::Classifier;
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::table::Split;

/// Write a stored model's predictions for a table, and record nothing
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  predict last new.csv --out predicted.csv --probabilities")]
#[non_exhaustive]
pub struct PredictRequest {
    /// A fit or select run
    pub run: RunName,
    /// A table
    #[arg(value_name = "FILE")]
    pub input: PathBuf,
    /// The table again, with the predictions added: CSV, .parquet or .arrow
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Also write a column for each class, with its probability
    #[arg(long)]
    pub probabilities: bool,
    /// How the table is read.
    #[command(flatten)]
    pub reading: TableReading,
}

requires!(PredictRequest {
    run: RunName,
    input: PathBuf,
    out: PathBuf
});

impl Operation for PredictRequest {
    type Answer = Written;

    fn perform(&self, workspace: &Workspace) -> Result<Written> {
        let (model, reading) = (workspace.finished(&self.run)?, self.reading.options());
        let names_file = reading.names_file.as_deref();
        let inputs: Vec<&Path> = names_file.into_iter().chain([&*self.input]).collect();
        let output = workspace.output_for_runs(&self.out, &[model.id], &inputs)?;
        output.check_is_outside(&self.input)?;

        workspace.lab.audit(&model)?;
        if Spec::of(&model)?.acting_as::<Resolve>().is_some() {
            return Err(Error::failed(format!(
                "run {} is a resolver; give its documents to `apply`",
                model.id
            )));
        }
        let classifier = Classifier::of(&workspace.lab, &model)?;
        let rows = read_new_rows(workspace, &self.input, None, &reading, &model, &classifier)?;
        let outcomes = classifier.outcomes(
            &rows.data,
            String::new(),
            RowSet::split(&rows.data, Split::Test),
        )?;
        let label = workspace
            .lab
            .model_label_type(&model, classifier.trained_on().classes);
        write_predictions(&rows, &outcomes, &label, self.probabilities, output)
    }

    fn page(&self, written: Written, _: &Context) -> Result<Page> {
        Ok(Page {
            title: written.to_string(),
            ..Page::wrote(&self.out)
        })
    }
}
