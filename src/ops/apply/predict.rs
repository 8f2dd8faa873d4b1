//! `predict`: a table's predictions, with nothing stored.

use std::path::{Path, PathBuf};

use clap::Args;

use super::model::Model;
use super::new_table::{Schema, classifier_of, read_new_rows};
use super::write_predictions;
use crate::engine::results::outcomes::RowSet;
use crate::error::{Error, Result};
use crate::ops::answers::Written;
use crate::ops::flags::RunName;
use crate::ops::flags::reading::TableReading;
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::table::Split;

/// Write a stored model's predictions for a table, and record nothing
#[derive(Args, Debug, Clone, Default)]
#[command(after_help = "Example:\n  predict last new.csv --out predicted.csv --probabilities")]
#[non_exhaustive]
pub struct PredictRequest {
    /// A fit or select run, or a .model file from `export`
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
        let (model, reading) = (Model::named(workspace, &self.run)?, self.reading.options());
        let names_file = reading.names_file.as_deref();
        let inputs: Vec<&Path> = names_file.into_iter().chain([&*self.input]).collect();
        let output = model.output(workspace, &self.out, &inputs)?;
        output.check_is_outside(&self.input)?;

        let lab = &workspace.lab;
        model.run().map_or(Ok(()), |run| lab.audit(run))?;
        if model.is_resolver()? {
            return Err(Error::failed(format!(
                "{model} is a resolver; give its documents to `apply`"
            )));
        }
        let classifier = classifier_of(lab, &model)?;
        let schema = Schema::of(lab, &model, &classifier)?;
        let rows = read_new_rows(
            lab,
            &self.input,
            None,
            &reading,
            &model,
            &classifier,
            &schema,
        )?;
        let outcomes = classifier.outcomes(
            &rows.data,
            String::new(),
            RowSet::split(&rows.data, Split::Test),
        )?;
        write_predictions(&rows, &outcomes, &schema.label, self.probabilities, output)
    }

    fn page(&self, written: Written, _: &Context) -> Result<Page> {
        Ok(Page {
            title: written.to_string(),
            ..Page::wrote(&self.out)
        })
    }
}
