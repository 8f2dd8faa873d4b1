//! `apply` and `predict`: a stored model or a model's file, used on a new table or on new documents.

pub mod documents;
mod mention_rows;
pub mod model;
pub mod model_file;
mod new_table;
mod pairs;
pub mod predict;
pub mod table;
mod texts;

use std::path::PathBuf;

use clap::Args;

use super::answers::{Recorded, Written};
use super::flags::RunName;
use super::flags::reading::TableReading;
use super::operation::{Context, Operation, requires};
use super::runs::predictions::rows::{answer_columns, probability_columns};
use super::workspace::Workspace;
use crate::coref::score::RuleChoices;
use crate::engine::Spec;
use crate::engine::results::held_out::NO_KEY;
use crate::engine::results::outcomes::Outcomes;
use crate::error::{Error, Result};
use crate::files::Output;
use crate::learn::python;
use crate::render::Page;
use crate::table::LabelType;
use crate::table::new_rows::NewRows;
use crate::table::write::TableFormat;
use documents::VectorSource;
use model::Model;
use new_table::{Schema, classifier_of, read_new_rows};
use table::Apply;

/// Use a stored model on a new table or new documents; gold answers there are scored
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "Example:\n  apply last new.csv --out predicted.csv\n  apply english story.txt --out story.html"
)]
#[non_exhaustive]
pub struct ApplyRequest {
    /// A fit, select or resolve run, a .model file from `export`, or a built-in resolver: english or fiction
    pub run: RunName,
    /// A table, a corpus's file or folder, or plain text in .txt files
    #[arg(value_name = "PATH")]
    pub input: PathBuf,
    /// The input again, with the predictions added. A table may be CSV, .parquet or .arrow. For documents, .html is a viewer and .csv has a row for each mention. Plain text may also be .conllu, .jsonl, or .txt with names in place of pronouns
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Also write a column for each class, with its probability
    #[arg(long, requires = "out")]
    pub probabilities: bool,
    /// A file with the labels of a table's samples, as in import
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// For a run on imported vectors: a safetensors file with those of these documents
    #[arg(long, value_name = "FILE")]
    pub vectors: Option<PathBuf>,
    /// Where the run's encoder is now, if it has moved; its weights must be the same
    #[arg(long, value_name = "ID|PATH", conflicts_with = "vectors")]
    pub encoder: Option<String>,
    /// How the input is read. Documents heed only the encoding.
    #[command(flatten)]
    pub reading: TableReading,
    /// How chains are scored. The default is the model's own way.
    #[command(flatten)]
    pub rules: RuleChoices,
}

requires!(ApplyRequest {
    run: RunName,
    input: PathBuf
});

/// What `apply` has done.
#[derive(Debug, Clone)]
pub struct Applied {
    /// The run, which holds the predictions.
    pub run: Recorded,
    /// The file of `out`.
    pub written: Option<Written>,
    is_plain_text: bool,
}

impl Operation for ApplyRequest {
    type Answer = Applied;

    fn perform(&self, workspace: &Workspace) -> Result<Applied> {
        workspace.seed()?;
        let (model, names_file) = (
            Model::named(workspace, &self.run)?,
            self.reading.options().names_file,
        );
        let inputs = [
            Some(&*self.input),
            names_file.as_deref(),
            self.labels.as_deref(),
            self.vectors.as_deref(),
        ];
        let inputs = Vec::from_iter(inputs.into_iter().flatten());
        let output = self
            .out
            .as_deref()
            .map(|path| model.output(workspace, path, &inputs));
        let output = output.transpose()?;
        if let Some(run) = model.run() {
            workspace.lab.audited_ancestry(run)?;
            Spec::of(run)?.estimator().map_or(Ok(()), python::check)?;
        }
        match model.is_resolver()? {
            true if self.labels.is_some() => Err(Error::usage(
                "--labels is for a table, and this model is a resolver",
            )),
            true => self.apply_to_documents(workspace, &model, output),
            false => self.apply_to_table(workspace, &model, output),
        }
    }

    fn page(&self, applied: Applied, context: &Context) -> Result<Page> {
        let run = applied.run.run.clone();
        let mut page = context.page(applied.run)?;
        // Nobody expects a score of plain text.
        page.warnings
            .retain(|warning| !(applied.is_plain_text && warning.ends_with(NO_KEY)));
        match applied.written {
            Some(written) => page.paragraph(written.to_string()),
            None if applied.is_plain_text => {
                crate::ops::coref::text::page::add(&mut page, context.lab(), &run, &context.style)?
            }
            None if page.is_short => {
                let command = format!("predictions {}", run.id);
                let step = (command, "its answers; to write them, add --out FILE");
                page.next_steps.splice(..page.next_steps.len() - 1, [step]);
            }
            None => page.paragraph(format!("See `predictions {}`, or add --out FILE.", run.id)),
        }
        Ok(page)
    }
}

impl ApplyRequest {
    fn vector_source(&self) -> VectorSource {
        let (file, encoder) = (self.vectors.clone(), self.encoder.clone());
        VectorSource { file, encoder }
    }

    fn apply_to_table(
        &self,
        workspace: &Workspace,
        model: &Model,
        output: Option<Output>,
    ) -> Result<Applied> {
        self.vector_source().check_is_unused(model)?;
        if let Some(output) = &output {
            output.check_is_outside(&self.input)?;
        }
        let classifier = classifier_of(&workspace.lab, model)?;
        let schema = Schema::of(&workspace.lab, model, &classifier)?;
        let reading = self.reading.options();
        let rows = read_new_rows(
            &workspace.lab,
            &self.input,
            self.labels.as_deref(),
            &reading,
            model,
            &classifier,
            &schema,
        )?;
        let run = workspace.launch_one(Apply {
            model: model.reference(),
            data: workspace.lab.offer_table(&self.input, &rows.data)?,
            labels: self.labels.as_ref().map(|file| file.display().to_string()),
            reading,
        })?;
        let run = run.with_notes(rows.notes.clone());
        let write = |output| {
            let (_, outcomes) = Outcomes::find(&workspace.lab, &run.run, None)?;
            write_predictions(&rows, &outcomes, &schema.label, self.probabilities, output)
        };
        let written = output.map(write).transpose()?;
        Ok(Applied {
            run,
            written,
            is_plain_text: false,
        })
    }
}

fn write_predictions(
    rows: &NewRows,
    outcomes: &Outcomes,
    label: &LabelType,
    with_probabilities: bool,
    output: Output,
) -> Result<Written> {
    let mut added = answer_columns(outcomes);
    if with_probabilities {
        added.extend(probability_columns(outcomes)?);
    }
    let format = TableFormat::of_path(output.path());
    output.write_with(|sink| rows.write_with_predictions(added, label, format, sink))?;
    Ok(Written::rows(rows.data.len(), &output))
}
