//! `import` and `import-corpus`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::arguments::{Names, Shares, names};
use crate::cli::context::Context;
use crate::cli::reading_flags::{ReadFlags, RoleFlags};
use crate::coref::format::ReadOptions;
use crate::coref::format::load::ImportOptions;
use crate::error::Result;
use crate::report::Page;
use crate::report::views::dataset;
use crate::table::TaskKind;
use crate::workspace::ImportRequest;

/// Store a table: CSV, TSV, ARFF, Parquet, Arrow, a workbook and more
#[derive(Args)]
#[command(
    after_help = "Example:\n  import pairs --train train.csv --dev dev.csv --test test.csv --group anaph_id"
)]
pub struct Import {
    name: String,
    /// All rows, for training unless --split divides them
    #[arg(conflicts_with = "train", required_unless_present_any = ["train", "test"])]
    file: Option<PathBuf>,
    /// The training rows
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// The rows that searches are scored on
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    /// The rows of the final score
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Divide one file by seed, in equal shares of each class, keeping groups whole
    #[arg(long, value_name = "70,15,15", conflicts_with_all = ["dev", "test"])]
    split: Option<Shares>,
    /// [default: class, else the last column]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// [default: regression for a label of over 30 numbers that have fractions or are mostly rare]
    #[arg(long, ignore_case = true)]
    task: Option<TaskKind>,
    #[command(flatten)]
    roles: RoleFlags,
    /// Columns to keep, but never to learn from
    #[arg(long, value_name = "COLUMNS")]
    ignore: Option<Names>,
    /// Columns whose numbers are categories
    #[arg(long, value_name = "COLUMNS")]
    categorical: Option<Names>,
    /// Columns that stay features though they look like ids or subjects; '*' takes the table as it is
    #[arg(long, value_name = "COLUMNS")]
    feature: Vec<Names>,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Import {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let imported = context.workspace.import(&ImportRequest {
            name: self.name.clone(),
            train: self.file.clone().or(self.train.clone()),
            dev: self.dev.clone(),
            test: self.test.clone(),
            split: self.split.map(|Shares(shares)| shares),
            label: self.label.clone(),
            task: self.task,
            positive: self.roles.positive.clone(),
            group: self.roles.group.clone(),
            document: self.roles.document.clone(),
            ignore: names(&self.ignore),
            categorical: names(&self.categorical),
            feature: self
                .feature
                .iter()
                .flat_map(|names| names.0.clone())
                .collect(),
            reading: self.reading.options(),
        })?;
        Ok(dataset::summary(&imported))
    }
}

/// Store documents: CorefUD CoNLL-U, CoNLL-2012 or JSON, from files or folders
#[derive(Args)]
#[command(
    after_help = "Example:\n  import-corpus gum --train gum/train --dev gum/dev --test gum/test"
)]
pub struct ImportCorpus {
    name: String,
    /// All documents, for training unless --split divides them
    #[arg(value_name = "PATH", conflicts_with = "train", required_unless_present_any = ["train", "dev", "test"])]
    paths: Vec<PathBuf>,
    /// The training documents
    #[arg(long, value_name = "PATH", num_args = 1..)]
    train: Vec<PathBuf>,
    /// The documents that choices are made on
    #[arg(long, value_name = "PATH", num_args = 1..)]
    dev: Vec<PathBuf>,
    /// The documents of the final score
    #[arg(long, value_name = "PATH", num_args = 1..)]
    test: Vec<PathBuf>,
    /// Divide the documents by seed, in equal shares of each genre
    #[arg(long, value_name = "70,15,15", conflicts_with_all = ["dev", "test"])]
    split: Option<Shares>,
    /// Such as windows-1250 or gbk [default: UTF-8, or as a byte-order mark says]
    #[arg(long)]
    encoding: Option<String>,
    /// In JSON, the key of the chains [default: that of the file's layout]
    #[arg(long, value_name = "KEY")]
    clusters_key: Option<String>,
}

impl ImportCorpus {
    pub fn execute(&self, context: &Context) -> Result<Page> {
        let options = ImportOptions {
            train: [self.paths.as_slice(), &self.train].concat(),
            dev: self.dev.clone(),
            test: self.test.clone(),
            split: self.split.map(|Shares(shares)| shares),
            reading: ReadOptions {
                encoding: self.encoding.clone(),
                clusters_key: self.clusters_key.clone(),
            },
        };
        let (source, corpus, notes) = context.workspace.import_corpus(&self.name, options)?;
        let mut page = dataset::corpus_summary(context.lab(), &source)?;
        page.paragraph(format!(
            "{}; genres: {}.",
            corpus.format(),
            corpus.genres().join(", ")
        ));
        page.warn(notes);
        Ok(page)
    }
}
