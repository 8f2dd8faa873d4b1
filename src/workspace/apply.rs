//! The commands that read a file of their own: `apply`, `predict`, `evaluate` and `score`.

use std::path::{Path, PathBuf};

use super::prediction_rows::{answer_columns, probability_columns};
use super::{Recorded, Workspace};
use crate::coref::format::load::{self, ScoreOptions};
use crate::coref::score::RuleChoices;
use crate::error::{Error, Result};
use crate::experiment::apply::Apply;
use crate::experiment::apply_documents::VectorSource;
use crate::experiment::evaluate::Evaluate;
use crate::experiment::outcomes::{Outcomes, RowSet};
use crate::experiment::score::Score;
use crate::experiment::{Classifier, Spec};
use crate::files::Output;
use crate::learn::python;
use crate::store::RunRecord;
use crate::table::answers::{AnswerOptions, read_answers};
use crate::table::new_rows::NewRows;
use crate::table::read::ReadOptions;
use crate::table::write::TableFormat;
use crate::table::{LabelType, Role, Split, TaskKind};

pub struct ApplyRequest {
    /// A fit, select or resolve run.
    pub model: i64,
    pub input: PathBuf,
    /// Where the input goes again, with the predictions added.
    pub out: Option<PathBuf>,
    /// Whether a table also gets a column for each class.
    pub with_probabilities: bool,
    pub reading: ReadOptions,
    /// For documents.
    pub rules: RuleChoices,
    pub vectors: VectorSource,
}

pub struct PredictRequest {
    /// A fit or select run.
    pub model: i64,
    pub input: PathBuf,
    pub out: PathBuf,
    pub with_probabilities: bool,
    pub reading: ReadOptions,
}

/// What `apply` gives besides its run.
pub enum Applied {
    Stored,
    Written(Written),
    /// The input was plain text, and no file was asked for.
    PlainText,
    /// The same, and its chains are to be shown in this web page.
    WebPage(Output),
}

/// What went to a file.
pub enum Written {
    Rows {
        count: usize,
        path: PathBuf,
    },
    Documents {
        count: usize,
        split: Split,
        path: PathBuf,
    },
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
    output.write(rows.with_predictions(added, label, TableFormat::of_path(output.path()))?)?;
    let (count, path) = (rows.data.len(), output.path().into());
    Ok(Written::Rows { count, path })
}

impl Workspace {
    pub(crate) fn apply(&self, request: &ApplyRequest) -> Result<(Recorded, Applied)> {
        self.seed()?;
        let names_file = request.reading.names_file.as_deref();
        let inputs = [
            Some(&*request.input),
            names_file,
            request.vectors.file.as_deref(),
        ];
        let inputs = Vec::from_iter(inputs.into_iter().flatten());
        let output = request
            .out
            .as_deref()
            .map(|path| self.output_for_runs(path, &[request.model], &inputs))
            .transpose()?;
        let model = self.finished(request.model)?;
        self.lab.audited_ancestry(&model)?;
        Spec::of(&model)?
            .estimator()
            .map_or(Ok(()), python::check)?;
        match Spec::of(&model)?.resolver() {
            Some(_) => self.apply_to_documents(request, &model, output),
            None => self.apply_to_table(request, &model, output),
        }
    }

    fn apply_to_table(
        &self,
        request: &ApplyRequest,
        model: &RunRecord,
        output: Option<Output>,
    ) -> Result<(Recorded, Applied)> {
        request.vectors.check_is_unused(model)?;
        if let Some(output) = &output {
            output.check_is_outside(&request.input)?;
        }
        let classifier = Classifier::of(&self.lab, model)?;
        let rows = self.read_new_rows(&request.input, &request.reading, model, &classifier)?;
        let run = self.launch_one(Apply {
            model: model.into(),
            data: self.lab.offer(&request.input, rows.data.clone())?,
            reading: request.reading.clone(),
        })?;
        let run = run.with_notes(rows.notes.clone());
        let Some(output) = output else {
            return Ok((run, Applied::Stored));
        };
        let (_, outcomes) = Outcomes::find(&self.lab, &run.run, None)?;
        let label = self
            .lab
            .model_label_type(model, classifier.trained_on().classes);
        let written =
            write_predictions(&rows, &outcomes, &label, request.with_probabilities, output)?;
        Ok((run, Applied::Written(written)))
    }

    /// Writes a table's predictions, and stores nothing.
    pub(crate) fn predict(&self, request: &PredictRequest) -> Result<Written> {
        let names_file = request.reading.names_file.as_deref();
        let inputs: Vec<&Path> = names_file.into_iter().chain([&*request.input]).collect();
        let output = self.output_for_runs(&request.out, &[request.model], &inputs)?;
        output.check_is_outside(&request.input)?;
        let model = self.finished(request.model)?;
        self.lab.audit(&model)?;
        if Spec::of(&model)?.resolver().is_some() {
            return Err(Error::failed(format!(
                "run {} is a resolver; give its documents to `apply`",
                model.id
            )));
        }
        let classifier = Classifier::of(&self.lab, &model)?;
        let rows = self.read_new_rows(&request.input, &request.reading, &model, &classifier)?;
        let outcomes = classifier.outcomes(
            &rows.data,
            String::new(),
            RowSet::split(&rows.data, Split::Test),
        )?;
        let label = self
            .lab
            .model_label_type(&model, classifier.trained_on().classes);
        write_predictions(&rows, &outcomes, &label, request.with_probabilities, output)
    }

    pub(crate) fn evaluate(&self, options: &AnswerOptions) -> Result<Recorded> {
        let answers = read_answers(options)?;
        let name = |role| {
            answers
                .data
                .with_role(role)
                .map(|column| column.name.clone())
        };
        let spec = Evaluate {
            gold: answers.data.label().name.clone(),
            predicted: answers.predicted,
            score: answers.score,
            task: options
                .task
                .or(answers.data.is_regression().then_some(TaskKind::Regression)),
            positive: answers.data.positive.clone(),
            group: name(Role::Group),
            document: name(Role::Document),
            reading: options.reading.clone(),
            data: self.lab.offer(&options.file, answers.data)?,
        };
        Ok(self.launch_one(spec)?.with_notes(answers.notes))
    }

    pub(crate) fn score(&self, options: &ScoreOptions) -> Result<Recorded> {
        self.seed()?;
        let read = load::key_and_response(options)?;
        let spec = Score {
            key: self.lab.offer(&options.key, read.key)?,
            response: self.lab.offer(&options.response, read.response)?,
            rules: read.rules,
            reading: options.reading.clone(),
        };
        Ok(self.launch_one(spec)?.with_notes(read.warnings))
    }
}
