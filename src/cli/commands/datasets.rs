//! `datasets`, `describe` and `export`.

use std::path::PathBuf;

use clap::Args;

use super::learn::feature_names;
use crate::cli::arguments::Names;
use crate::cli::context::Context;
use crate::cli::session::print;
use crate::coref::{Corpus, format};
use crate::error::{Error, Result};
use crate::report::format::Format;
use crate::report::views::dataset;
use crate::report::{Page, Table};
use crate::store::DataRef;
use crate::table::write::{TableFormat, exported_columns};
use crate::table::{Column, Split};

pub(super) enum Stored {
    Dataset(DataRef),
    Corpus(DataRef),
}

impl Stored {
    /// A dataset wins where a corpus has the same name.
    pub fn find(context: &Context, name: &str) -> Result<Self> {
        let store = context.store();
        let found = context
            .dataset(name)
            .map(Self::Dataset)
            .or_else(|_| store.find::<Corpus>(name).map(Self::Corpus));
        found.or_else(|_| {
            Err(Error::unknown(
                "dataset or corpus",
                name,
                [store.names("dataset")?, store.names("corpus")?].concat(),
            ))
        })
    }
}

/// List the datasets and corpora
#[derive(Args)]
#[command(after_help = "Example:\n  datasets")]
pub struct Datasets {
    /// List the corpora alone, as CSV and JSON need
    #[arg(long)]
    corpora: bool,
}

impl Datasets {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let corpora = Table::of("corpora", "Corpora", context.store().list_corpora()?);
        let datasets = Table::of("datasets", "Datasets", context.store().list_datasets()?);
        if self.corpora || context.style.is_for_programs() {
            return Ok(Page::list(if self.corpora { corpora } else { datasets }));
        }
        let mut page = Page::default();
        page.table(datasets.keeping(|table, at| table.columns[at] != "hash"));
        page.table(corpora);
        if page.blocks.is_empty() {
            page.paragraph("Nothing is stored yet. See `help import`, or try `demo`.");
        }
        Ok(page)
    }
}

/// Profile a dataset or corpus, and show its lineage
#[derive(Args)]
#[command(after_help = "Example:\n  describe pairs")]
pub struct Describe {
    #[arg(value_name = "DATASET|CORPUS")]
    name: String,
}

impl Describe {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (mut page, source) = match Stored::find(context, &self.name)? {
            Stored::Corpus(source) => (dataset::corpus_summary(context.store(), &source)?, source),
            Stored::Dataset(source) => {
                let data = context.lab.dataset(&source)?;
                let mut page = dataset::summary(&source, &data);
                page.table(dataset::columns(&data));
                (page, source)
            }
        };
        page.table(dataset::lineage(context.store(), &source)?);
        Ok(page)
    }
}

/// Write back a dataset as CSV, Parquet or Arrow, or a corpus in its own format, exactly as stored
#[derive(Args)]
#[command(after_help = "Example:\n  export pairs --split test --out test.csv")]
pub struct Export {
    #[arg(value_name = "DATASET|CORPUS")]
    name: String,
    /// [default: train, dev and test in turn]
    #[arg(long, ignore_case = true)]
    split: Option<Split>,
    /// Only these, or those that a run chose, with the label and the groups [default: all columns]
    #[arg(long, value_name = "A,B,…|RUN")]
    features: Option<Names>,
    /// A dataset is CSV unless this ends in .parquet, .arrow or .feather [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Export {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let content = match Stored::find(context, &self.name)? {
            Stored::Corpus(_) if self.features.is_some() => {
                return Err(Error::usage(
                    "--features is for a dataset, and this is a corpus",
                ));
            }
            Stored::Corpus(source) => {
                let corpus = context.lab.load::<Corpus>(&source)?;
                let wanted = corpus
                    .documents()
                    .filter(|(split, _)| self.split.is_none_or(|wanted| wanted == *split));
                format::write_unchanged(wanted.map(|(_, document)| document)).into_bytes()
            }
            Stored::Dataset(source) => {
                let data = context.lab.dataset(&source)?;
                let columns =
                    exported_columns(&data, &feature_names(context, &data, &self.features)?)?;
                let rows = self
                    .split
                    .map_or(0..data.len() as u32, |split| data.range(split));
                if self.out.is_none()
                    && !matches!(context.style.format, Format::Table | Format::Csv)
                {
                    return Ok(Page::list(as_table(&columns, rows)));
                }
                let format = self
                    .out
                    .as_deref()
                    .map_or(TableFormat::Csv, TableFormat::of_path);
                format.write(&columns, rows)?
            }
        };
        let Some(path) = &self.out else {
            return print(&content).map(|()| Page::default());
        };
        context.write_file(path, content)?;
        Ok(Page::wrote(path))
    }
}

fn as_table(columns: &[&Column], rows: std::ops::Range<u32>) -> Table {
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let cells = |row: u32| {
        columns
            .iter()
            .map(move |column| column.cell(row as usize).into())
    };
    Table::new("rows", "", &names).with_rows(rows.map(|row| cells(row).collect()))
}
