//! `export`: a dataset or corpus, written back, or a run's model.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::stored::{Imported, Stored};
use crate::coref::score::{self, Heads, Rules};
use crate::coref::{Document, Format, Mention, format};
use crate::engine::results::chains::Chains;
use crate::engine::{Lab, Spec};
use crate::error::{Error, Result};
use crate::files::Output;
use crate::ops::apply::model::is_model_file;
use crate::ops::apply::model_file;
use crate::ops::coref::resolve::responses::check_one_format;
use crate::ops::flags::{ArgExt, name_of};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::tables::features::{Features, feature_list, resolve_selection};
use crate::ops::workspace::Workspace;
use crate::render::{Page, Stream, Table};
use crate::store::{DataRef, Rows, RunRecord, ScoredSplit, Value};
use crate::table::write::{ColumnTypes, Sink, TableFormat, exported_columns};
use crate::table::{Column, Dataset, NameIndex, Split, allow_dense};

/// Write back a dataset as CSV, Parquet or Arrow, a corpus or a run's chains in their own format, or a run's model alone
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "Example:\n  export pairs --split test --out test.csv\n  export last --out best.model\n  export last --out response.conllu"
)]
#[non_exhaustive]
pub struct ExportRequest {
    /// Or a run, for its table as the run had it, its chains, or its model
    #[arg(value_name = "DATASET|CORPUS")]
    pub name: String,
    /// Only this split. cv is train, as the folds of a run answered it
    #[arg(long, ignore_case = true, value_parser = split_or_folds(), usual("train, dev and test in turn; of chains, the last"))]
    pub split: Option<Split>,
    /// Only these, or those that a run chose, with the label and the groups
    #[arg(long, value_name = "A,B,…|RUN", value_parser = feature_list, optional(), usual("all columns"))]
    pub features: Features,
    /// With tree, a CoNLL-U key on which the official scorer gives the score of --heads tree
    #[arg(long, ignore_case = true, usual(name_of(&Heads::File)))]
    pub heads: Option<Heads>,
    /// A dataset is CSV unless this ends in .parquet, .arrow or .feather. F.model takes a run's model, for `apply` in any store
    #[arg(long, value_name = "FILE", usual("standard output"))]
    pub out: Option<PathBuf>,
    /// Whether a dataset that goes to no file is wanted as values, and not as CSV.
    #[arg(skip)]
    pub as_rows: bool,
    /// Whether CSV that goes to no file is left for the page to write.
    #[arg(skip)]
    is_streamed: bool,
}

fn split_or_folds() -> impl TypedValueParser<Value = Split> {
    let split =
        |word: String| ScoredSplit::named(&word.to_lowercase()).and_then(ScoredSplit::of_data);
    PossibleValuesParser::new(ScoredSplit::ALL.map(ScoredSplit::name))
        .map(move |word| split(word).unwrap_or(Split::Train))
}

requires!(ExportRequest { name: String });

/// What `export` gives. All is empty but the note where the data went to a file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Exported {
    /// What a file would hold.
    pub bytes: Vec<u8>,
    /// The table, under `as_rows`.
    pub rows: Option<Rows>,
    /// Says so if the table would not be read back as it is, or if a model holds rows.
    pub note: Option<String>,
    stream: Option<Stream>,
}

impl Operation for ExportRequest {
    type Answer = Exported;

    fn adapt(&mut self, context: &Context) {
        self.as_rows = !matches!(
            context.style.format,
            crate::render::format::Format::Table | crate::render::format::Format::Csv
        );
        self.is_streamed = !self.as_rows;
    }

    fn perform(&self, workspace: &Workspace) -> Result<Exported> {
        if let Some(path) = self.out.as_deref().filter(|path| is_model_file(path)) {
            return self.model(workspace, path);
        }
        if workspace.store().find_either(&self.name).is_err()
            && let Ok(run) = workspace.store().find_run(&self.name)
            && self.wants_chains(&run)?
        {
            return self.chains(workspace, &run.finished()?);
        }
        let stored = Stored::named_with(&workspace.lab, &self.name, |table| {
            self.load(workspace, table)
        })?;
        let output = self
            .out
            .as_deref()
            .map(|path| workspace.output_for_data(path, &[stored.source()], &[]));
        let output = output.transpose()?;
        let corpus = match stored {
            Stored::Dataset(dataset) => return self.table(workspace, &dataset, output),
            Stored::Corpus(corpus) => corpus,
        };
        let format = workspace.lab.corpus(&corpus.data)?.format();
        self.written(
            self.documents(&workspace.lab, &corpus.data)?,
            format,
            output,
        )
    }

    fn page(&self, exported: Exported, _: &Context) -> Result<Page> {
        let mut page = match (&self.out, exported.rows) {
            (Some(path), _) => Page::wrote(path),
            (None, Some(rows)) => Page::list(Table::of("rows", "", rows).named_by_user()),
            (None, None) => Page {
                stream: exported.stream.or(Some(Stream(Arc::new(move |sink| {
                    sink.write_all(&exported.bytes).map_err(Error::failed)
                })))),
                ..Page::default()
            },
        };
        page.warnings.extend(exported.note);
        Ok(page)
    }
}

impl ExportRequest {
    /// Documents go to the file, if there is one.
    fn written(&self, text: String, format: Format, output: Option<Output>) -> Result<Exported> {
        let mut bytes = text.into_bytes();
        if let Some(output) = output {
            output.write(std::mem::take(&mut bytes))?;
        }
        let is_misnamed = self.named_format().is_some_and(|named| named != format);
        Ok(Exported {
            bytes,
            note: is_misnamed.then(|| format!("documents keep their own format, so this file holds {format}, whatever its name says")),
            ..Exported::default()
        })
    }

    /// The format of documents that the file's name suggests.
    fn named_format(&self) -> Option<Format> {
        let ending = crate::files::ending(self.out.as_deref()?);
        let formats = [
            ("conllu", Format::Conllu),
            ("conll", Format::Conll),
            ("json", Format::Jsonl),
        ];
        let found = formats.into_iter().find(|(name, _)| ending.contains(name));
        found.map(|(_, format)| format)
    }

    /// A search by chains has a table too, which is what it gives unless the file is named as documents are.
    fn wants_chains(&self, run: &RunRecord) -> Result<bool> {
        let spec = Spec::of(run)?;
        let is_of_documents = self.named_format().is_some();
        Ok(spec.scores().rules().is_some() && (spec.delegate().is_none() || is_of_documents))
    }

    fn chains(&self, workspace: &Workspace, run: &RunRecord) -> Result<Exported> {
        let (lab, id) = (&workspace.lab, run.id);
        let split = self.split.map(|split| match split {
            Split::Train => ScoredSplit::Cv,
            other => other.into(),
        });
        let mut chains = Chains::wanted(lab, run, split, Chains::find)?;
        if self.features.is_given() {
            return Err(Error::usage(
                "--features is for a dataset, and this run has chains",
            ));
        } else if let Some(heads) = self.heads {
            let rules = Rules {
                heads,
                ..chains.rules
            };
            chains = chains.under(rules);
        }
        check_one_format(&chains.keys(), chains.split.name(), "export")?;
        let output = self
            .out
            .as_deref()
            .map(|path| workspace.output_for_runs(path, &[id], &[]));
        let text = format::write(&chains.documents());
        self.written(text, chains.keys()[0].format, output.transpose()?)
    }

    /// The table, without most of the columns that `--features` leaves out.
    fn load(&self, workspace: &Workspace, table: &DataRef) -> Result<Arc<Dataset>> {
        let lab = &workspace.lab;
        let with = |names: &[String]| {
            // A name with a dot may be that of a column's indicator.
            let stems = names.iter().flat_map(|name| {
                let dots = name.match_indices('.').map(|(dot, _)| &name[..dot]);
                dots.chain([name.as_str()])
            });
            let stems = NameIndex::new(stems);
            lab.some_columns(table, |_, heading| stems.has(&heading.name))
        };
        let mut data = match &self.features {
            Features::Unspecified => return lab.dataset(table),
            Features::Named(names) if names.is_empty() => return lab.dataset(table),
            Features::Named(names) => with(names)?,
            Features::ChosenBy(_) => with(&[])?,
        };
        let (features, chooser) = resolve_selection(workspace, &self.features, Some(&data))?;
        if chooser.is_some() {
            data = with(&features)?;
        }
        // The message for a wrong name suggests the nearest of all the columns.
        match exported_columns(&data, Some(&features)) {
            Ok(_) => Ok(data),
            Err(_) => lab.dataset(table),
        }
    }

    fn model(&self, workspace: &Workspace, path: &Path) -> Result<Exported> {
        if self.split.is_some() || self.features.is_given() || self.heads.is_some() {
            return Err(Error::usage(
                "a model is written whole, so leave out --split, --features and --heads",
            ));
        }
        let name = self.name.as_str();
        let run = workspace.finished(name).map_err(|fault| match workspace.store().find_either(name) {
            Ok(found) => Error::usage(format!(
                "'{name}' is a {}, and a .model file holds a run's model; give a fit, select or resolve run",
                found.kind.name()
            )),
            Err(_) => fault,
        })?;
        let output = workspace.output_for_runs(path, &[run.id], &[])?;
        let (file, note) = model_file::of_run(&workspace.lab, run)?;
        output.write(file.to_bytes()?)?;
        Ok(Exported {
            note,
            ..Exported::default()
        })
    }

    fn documents(&self, lab: &Lab, source: &DataRef) -> Result<String> {
        if self.features.is_given() {
            return Err(Error::usage(
                "--features is for a dataset, and this is a corpus",
            ));
        }
        let corpus = lab.corpus(source)?;
        let wanted = corpus
            .documents()
            .filter(|&(split, _)| self.split.is_none_or(|wanted| wanted == split));
        let documents = wanted.map(|(_, document)| document);
        match (self.heads, corpus.format()) {
            (None | Some(Heads::File), _) => Ok(format::write_unchanged(documents)),
            (Some(Heads::Tree), Format::Conllu) => Ok(with_tree_heads(documents.collect())),
            (Some(Heads::Tree), other) => Err(Error::failed(format!(
                "'{}' is {other}, which does not mark heads; export it without --heads",
                source.name
            ))),
        }
    }

    fn table(
        &self,
        workspace: &Workspace,
        dataset: &Imported,
        output: Option<Output>,
    ) -> Result<Exported> {
        if self.heads.is_some() {
            return Err(Error::usage(
                "--heads is for a corpus, and this is a dataset",
            ));
        }
        let data = &*dataset.data;
        let (features, chooser) = resolve_selection(workspace, &self.features, Some(data))?;
        let is_narrowed = chooser.is_some() || !features.is_empty();
        let columns = exported_columns(data, is_narrowed.then_some(&features))?;
        let rows = self
            .split
            .map_or(0..data.len() as u32, |split| data.range(split));
        if output.is_none() && !self.is_streamed {
            let bytes = if self.as_rows {
                size_of::<Value>()
            } else {
                ",0".len()
            };
            allow_dense(
                columns.iter().copied(),
                bytes,
                "printing",
                "give a file to --out",
            )?;
        }
        let format = match &self.out {
            Some(path) => TableFormat::of_path(path),
            None if self.as_rows => {
                return Ok(Exported {
                    rows: Some(rows_of(&columns, rows)),
                    ..Exported::default()
                });
            }
            None => TableFormat::Csv,
        };
        // A class such as `TRUE` stays a string, since it would come back as `True`.
        let label = Some(dataset.label_type()).filter(|label| label.values.keeps(data.classes()));
        let types = ColumnTypes::from_iter(label.map(|kind| (data.label().name.clone(), kind)));
        let mut exported = Exported {
            note: (format == TableFormat::Csv)
                .then(|| padding_note(&columns))
                .flatten(),
            ..Exported::default()
        };
        let data = Arc::clone(&dataset.data);
        let write = move |sink: Sink| {
            let columns = exported_columns(&data, is_narrowed.then_some(&features))?;
            format.write(&columns, &types, rows.clone(), sink)
        };
        match output {
            Some(output) => output.write_with(|sink| write(sink))?,
            None if self.is_streamed => exported.stream = Some(Stream(Arc::new(write))),
            None => write(&mut exported.bytes)?,
        }
        Ok(exported)
    }
}

/// These rows of these columns.
pub fn rows_of(columns: &[&Column], rows: impl Iterator<Item = u32>) -> Rows {
    let values = |row: u32| {
        columns
            .iter()
            .map(|column| Value::of_row(column, row as usize))
            .collect()
    };
    Rows {
        columns: columns.iter().map(|column| column.name.clone()).collect(),
        rows: rows.map(values).collect(),
    }
}

/// A key in which each mention states the head that `--heads tree` scores it by.
fn with_tree_heads(documents: Vec<&Document>) -> String {
    let headed = |document: &&Document| score::with_tree_heads(&document.text, &document.mentions);
    let mentions: Vec<Vec<Mention>> = documents.iter().map(headed).collect();
    let marked = documents
        .into_iter()
        .zip(mentions.iter().map(Vec::as_slice));
    format::write(&marked.collect::<Vec<_>>())
}

/// CSV is read without the spaces around a cell, even in quotes.
fn padding_note(columns: &[&Column]) -> Option<String> {
    columns.iter().find_map(|column| {
        let level = column
            .levels()
            .iter()
            .find(|level| level.trim() != *level)?;
        Some(format!(
            "'{}' has levels such as '{level}', whose spaces an import of CSV drops; \
             to get the same table back, export to a .parquet file",
            column.name
        ))
    })
}
