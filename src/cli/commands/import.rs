//! `import`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::arguments::{Names, ReadFlags, RoleFlags, Shares, names};
use crate::cli::context::Context;
use crate::error::Result;
use crate::report::Page;
use crate::report::views::dataset;
use crate::table::import::{ImportOptions, Imported, import};
use crate::table::read::Roles;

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
    #[command(flatten)]
    roles: RoleFlags,
    /// Columns to keep, but never to learn from
    #[arg(long, value_name = "COLUMNS")]
    ignore: Option<Names>,
    /// Columns whose numbers are categories
    #[arg(long, value_name = "COLUMNS")]
    categorical: Option<Names>,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Import {
    fn options(&self) -> ImportOptions {
        ImportOptions {
            train: self.file.clone().or(self.train.clone()),
            dev: self.dev.clone(),
            test: self.test.clone(),
            split: self.split.map(|Shares(shares)| shares),
            roles: Roles {
                label: self.label.clone(),
                ignore: names(&self.ignore),
                categorical: names(&self.categorical),
                ..self.roles.roles()
            },
            reading: self.reading.options(),
        }
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.lab.watcher.progress("reading", 0, 0);
        let Imported { data, notes } = import(&self.options(), context.seed()?)?;
        let source = context
            .store()
            .put(&self.name, &data, context.lineage(None))?;
        let mut page = dataset::summary(&source, &data);
        page.warn(notes);
        Ok(page)
    }
}
