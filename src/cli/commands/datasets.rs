//! `datasets`, `describe` and `export`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::arguments::{Names, features};
use crate::cli::context::Context;
use crate::cli::output::print;
use crate::coref::score::Heads;
use crate::error::Result;
use crate::report::Page;
use crate::report::Table;
use crate::report::format::Format;
use crate::report::views::dataset;
use crate::table::Split;
use crate::workspace::export::{ExportRequest, Exported};

/// List the datasets, corpora and word vectors
#[derive(Args)]
#[command(after_help = "Example:\n  datasets")]
pub struct Datasets {
    /// List the corpora alone, as CSV and JSON need
    #[arg(long)]
    corpora: bool,
}

impl Datasets {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let corpora = Table::of("corpora", "Corpora", context.workspace.corpora()?);
        let datasets = Table::of("datasets", "Datasets", context.workspace.datasets()?);
        if self.corpora || context.style.is_for_programs() {
            return Ok(Page::list(if self.corpora { corpora } else { datasets }));
        }
        let mut page = Page::default();
        page.table(datasets.keeping(|table, at| table.columns[at] != "hash"));
        page.table(corpora);
        page.table(Table::of(
            "vectors",
            "Word vectors",
            context.workspace.vectors()?,
        ));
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
    /// Or a run on a table, for that table as the run had it
    #[arg(value_name = "DATASET|CORPUS")]
    name: String,
}

impl Describe {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let stored = context.workspace.stored(&self.name)?;
        dataset::description(context.lab(), &stored, &context.style)
    }
}

/// Write back a dataset as CSV, Parquet or Arrow, or a corpus in its own format, exactly as stored
#[derive(Args)]
#[command(after_help = "Example:\n  export pairs --split test --out test.csv")]
pub struct Export {
    /// Or a run on a table, for that table as the run had it
    #[arg(value_name = "DATASET|CORPUS")]
    name: String,
    /// [default: train, dev and test in turn]
    #[arg(long, ignore_case = true)]
    split: Option<Split>,
    /// Only these, or those that a run chose, with the label and the groups [default: all columns]
    #[arg(long, value_name = "A,B,…|RUN")]
    features: Option<Names>,
    /// With tree, a CoNLL-U key on which the official scorer gives the score of --heads tree [default: file]
    #[arg(long, ignore_case = true)]
    heads: Option<Heads>,
    /// A dataset is CSV unless this ends in .parquet, .arrow or .feather [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Export {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let (exported, note) = context.workspace.export(ExportRequest {
            name: self.name.clone(),
            split: self.split,
            features: features(&self.features),
            heads: self.heads,
            out: self.out.clone(),
            as_rows: !matches!(context.style.format, Format::Table | Format::Csv),
        })?;
        let mut page = match exported {
            Exported::Written(path) => Page::wrote(&path),
            Exported::Rows(rows) => Page::list(Table::of("rows", "", rows)),
            Exported::Bytes(content) => print(&content).map(|()| Page::default())?,
        };
        page.warnings.extend(note);
        Ok(page)
    }
}
