//! `datasets`, `describe` and `export`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::context::Context;
use crate::cli::session::print;
use crate::coref::{Corpus, format};
use crate::error::{Error, Result};
use crate::report::format::Format;
use crate::report::views::dataset;
use crate::report::{Page, Table};
use crate::store::DataRef;
use crate::table::{Column, Dataset, Split};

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

/// Write back a dataset as CSV, or a corpus in its own format, exactly as stored
#[derive(Args)]
#[command(after_help = "Example:\n  export pairs --split test --out test.csv")]
pub struct Export {
    #[arg(value_name = "DATASET|CORPUS")]
    name: String,
    /// [default: train, dev and test in turn]
    #[arg(long, ignore_case = true)]
    split: Option<Split>,
    /// [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Export {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let content = match Stored::find(context, &self.name)? {
            Stored::Corpus(source) => {
                let corpus = context.lab.load::<Corpus>(&source)?;
                let wanted = corpus
                    .documents()
                    .filter(|(split, _)| self.split.is_none_or(|wanted| wanted == *split));
                format::write_unchanged(wanted.map(|(_, document)| document)).into_bytes()
            }
            Stored::Dataset(source) => {
                let data = context.lab.dataset(&source)?;
                let rows = self
                    .split
                    .map_or(0..data.len() as u32, |split| data.range(split));
                if self.out.is_none()
                    && !matches!(context.style.format, Format::Table | Format::Csv)
                {
                    return Ok(Page::list(as_table(&data, rows)));
                }
                as_csv(&data.columns.iter().collect::<Vec<_>>(), rows)?
            }
        };
        let Some(path) = &self.out else {
            return print(&content).map(|()| Page::default());
        };
        context.write_file(path, content)?;
        Ok(Page::wrote(path))
    }
}

fn as_table(data: &Dataset, rows: std::ops::Range<u32>) -> Table {
    let names: Vec<&str> = data
        .columns
        .iter()
        .map(|column| column.name.as_str())
        .collect();
    Table::new("rows", "", &names).with_rows(rows.map(|row| {
        data.columns
            .iter()
            .map(|c| c.cell(row as usize).into())
            .collect()
    }))
}

/// Unlike `--format csv`, this leaves text that looks like a formula as it is.
pub(super) fn as_csv(columns: &[&Column], rows: std::ops::Range<u32>) -> Result<Vec<u8>> {
    let spell = |column: &&Column| {
        (0..=column.distinct() as u32)
            .map(|code| column.value(code).to_string())
            .collect()
    };
    let spellings: Vec<Vec<String>> = columns.iter().map(spell).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer
        .write_record(columns.iter().map(|column| &column.name))
        .map_err(Error::failed)?;
    for row in rows {
        let cells = columns
            .iter()
            .zip(&spellings)
            .map(|(column, spellings)| &spellings[column.code(row as usize) as usize]);
        writer.write_record(cells).map_err(Error::failed)?;
    }
    writer.into_inner().map_err(Error::failed)
}
