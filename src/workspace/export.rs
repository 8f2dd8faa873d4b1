//! `export`: a dataset or corpus, written back.

use std::path::PathBuf;

use super::data::Stored;
use super::{Features, Workspace};
use crate::coref::score::{self, Heads};
use crate::coref::{Document, Format, Mention, format};
use crate::error::{Error, Result};
use crate::store::Rows;
use crate::table::write::{ColumnTypes, TableFormat, exported_columns};
use crate::table::{Column, Split};

pub struct ExportRequest {
    pub name: String,
    /// The default is train, dev and test in turn.
    pub split: Option<Split>,
    pub features: Features,
    /// For a corpus. The default keeps the heads that its files state.
    pub heads: Option<Heads>,
    pub out: Option<PathBuf>,
    /// Whether a dataset that goes to no file is wanted as values, and not as CSV.
    pub as_rows: bool,
}

pub enum Exported {
    Written(PathBuf),
    Bytes(Vec<u8>),
    Rows(Rows),
}

/// These rows of these columns.
pub(super) fn rows_of(columns: &[&Column], rows: impl Iterator<Item = u32>) -> Rows {
    let values = |row: u32| {
        columns
            .iter()
            .map(|column| column.cell(row as usize).into())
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

impl Workspace {
    /// Also gives a note, if the table would not be read back as it is.
    pub(crate) fn export(&self, request: ExportRequest) -> Result<(Exported, Option<String>)> {
        let stored = self.stored(&request.name)?;
        let source = [match &stored {
            Stored::Dataset(dataset, _) => dataset.source(),
            Stored::Corpus(source) => source.clone(),
        }];
        let output = request
            .out
            .as_deref()
            .map(|path| self.output_for_data(path, &source, &[]))
            .transpose()?;
        let mut note = None;
        let content = match stored {
            Stored::Corpus(_) if request.features.is_given() => {
                return Err(Error::usage(
                    "--features is for a dataset, and this is a corpus",
                ));
            }
            Stored::Corpus(source) => {
                let corpus = self.lab.corpus(&source)?;
                let is_wanted = |split| request.split.is_none_or(|wanted| wanted == split);
                let wanted = corpus.documents().filter(|&(split, _)| is_wanted(split));
                let documents = wanted.map(|(_, document)| document);
                match (request.heads, corpus.format()) {
                    (None | Some(Heads::File), _) => {
                        format::write_unchanged(documents).into_bytes()
                    }
                    (Some(Heads::Tree), Format::Conllu) => {
                        with_tree_heads(documents.collect()).into_bytes()
                    }
                    (Some(Heads::Tree), other) => {
                        return Err(Error::failed(format!(
                            "'{}' is {other}, which does not mark heads; export it without --heads",
                            source.name
                        )));
                    }
                }
            }
            Stored::Dataset(..) if request.heads.is_some() => {
                return Err(Error::usage(
                    "--heads is for a corpus, and this is a dataset",
                ));
            }
            Stored::Dataset(dataset, label) => {
                let data = &*dataset.data;
                let (features, chooser) = self.resolve_selection(&request.features, Some(data))?;
                let is_narrowed = chooser.is_some() || !features.is_empty();
                let columns = exported_columns(data, is_narrowed.then_some(&features))?;
                let rows = request
                    .split
                    .map_or(0..data.len() as u32, |split| data.range(split));
                let format = match &request.out {
                    Some(path) => TableFormat::of_path(path),
                    None if request.as_rows => {
                        return Ok((Exported::Rows(rows_of(&columns, rows)), None));
                    }
                    None => TableFormat::Csv,
                };
                if format == TableFormat::Csv {
                    note = padding_note(&columns);
                }
                // A class such as `TRUE` stays a string, since it would come back as `True`.
                let label = Some(label).filter(|label| label.values.keeps(data.classes()));
                let types =
                    ColumnTypes::from_iter(label.map(|kind| (data.label().name.clone(), kind)));
                format.write(&columns, &types, rows)?
            }
        };
        let Some(output) = output else {
            return Ok((Exported::Bytes(content), note));
        };
        output.write(content)?;
        Ok((Exported::Written(output.path().into()), note))
    }
}
