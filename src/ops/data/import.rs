//! `import`: a table, read from files and stored.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::page::short_dataset_page;
use super::stored::Imported;
use crate::engine::steps::Step;
use crate::error::{Error, Result};
use crate::ops::flags::reading::TableReading;
use crate::ops::flags::{ArgExt, Names, check_shares, names, shares};
use crate::ops::operation::{Context, Operation};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::{NewVersion, PackedBlob};
use crate::table::TaskKind;
use crate::table::import::{self, ImportOptions};
use crate::table::read::{self, Roles};

/// Store a table: CSV, TSV, ARFF, Parquet, Arrow, a workbook and more
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "Example:\n  import pairs --train train.csv --dev dev.csv --test test.csv --group anaph_id"
)]
pub struct ImportRequest {
    /// The dataset's name. An older dataset of this name stays for the runs that used it
    pub name: String,
    /// All rows, for training unless --split divides them
    #[arg(conflicts_with = "train", required_unless_present_any = ["train", "test"])]
    file: Option<PathBuf>,
    /// The training rows
    #[arg(long, value_name = "FILE")]
    pub train: Option<PathBuf>,
    /// The rows that searches are scored on
    #[arg(long, value_name = "FILE")]
    pub dev: Option<PathBuf>,
    /// The rows of the final score
    #[arg(long, value_name = "FILE")]
    pub test: Option<PathBuf>,
    /// Divide one file by seed, in equal shares of each class, keeping groups whole; under a time, the latest rows are the test
    #[arg(long, value_name = "70,15,15", value_parser = shares, conflicts_with_all = ["dev", "test"])]
    pub split: Option<[f64; 3]>,
    /// What is to be predicted
    #[arg(long, value_name = "COLUMN", usual("class, else the last column"))]
    pub label: Option<String>,
    /// A table whose first column names the samples, and whose last is the label unless --label is given; or a CLS file
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// Whether the label holds classes or numbers
    #[arg(
        long,
        ignore_case = true,
        usual("regression for a label of over 30 numbers that have fractions or are mostly rare")
    )]
    pub task: Option<TaskKind>,
    /// The class that F is taken of
    #[arg(
        long,
        value_name = "CLASS",
        allow_hyphen_values = true,
        usual("1, true or yes, else the rarer of two")
    )]
    pub positive: Option<String>,
    /// Marks rows that belong together, such as one anaphor's candidates
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    /// Marks a larger unit than the group
    #[arg(long, value_name = "COLUMN")]
    pub document: Option<String>,
    /// The rows' order in time: dates or numbers. Models are then scored on later rows than they learn from
    #[arg(
        long,
        value_name = "COLUMN|none",
        usual("a column of dates that the file is sorted by")
    )]
    pub time: Option<String>,
    /// How many rows each row counts as, in every learner, ranking and score
    #[arg(long, value_name = "COLUMN")]
    pub weight: Option<String>,
    /// Columns to keep, but never to learn from
    #[arg(long, value_name = "COLUMNS", value_parser = names, optional())]
    pub ignore: Names,
    /// Columns whose numbers are categories
    #[arg(long, value_name = "COLUMNS", value_parser = names, optional())]
    pub categorical: Names,
    /// Columns that stay features though they look like ids or subjects. `*` stands for all.
    #[arg(skip)]
    pub feature: Names,
    /// Columns that stay features though they look like ids or subjects; '*' takes the table as it is
    #[arg(long = "feature", value_name = "COLUMNS", value_parser = names)]
    typed_features: Vec<Names>,
    /// How the files are read.
    #[command(flatten)]
    pub reading: TableReading,
}

impl ImportRequest {
    /// For one file, with every default.
    pub fn new(name: &str, file: impl Into<PathBuf>) -> Self {
        let (name, train) = (name.to_string(), Some(file.into()));
        Self {
            name,
            train,
            ..Self::default()
        }
    }

    fn options(&self) -> Result<ImportOptions> {
        let train = self.file.clone().or(self.train.clone());
        if train.is_none() && self.test.is_none() {
            return Err(Error::usage("give a file of training or test rows"));
        }
        check_shares(self.split, self.dev.is_some() || self.test.is_some())?;
        let roles = Roles {
            label: self.label.clone(),
            positive: self.positive.clone(),
            group: self.group.clone(),
            document: self.document.clone(),
            time: self.time.clone(),
            weight: self.weight.clone(),
            ignore: self.ignore.clone(),
            categorical: self.categorical.clone(),
            feature: [self.feature.clone(), self.typed_features.concat()].concat(),
            task: self.task,
            ..Roles::default()
        };
        let (dev, test) = (self.dev.clone(), self.test.clone());
        Ok(ImportOptions {
            train,
            dev,
            test,
            labels: self.labels.clone(),
            split: self.split,
            roles,
            reading: self.reading.options(),
        })
    }
}

impl Operation for ImportRequest {
    type Answer = Imported;

    fn perform(&self, workspace: &Workspace) -> Result<Imported> {
        NewVersion::check_name(&self.name)?;
        let (options, seed) = (
            Box::new(self.options()?),
            workspace.seed_if(self.split.is_some())?,
        );
        workspace.lab.announce("reading");
        let read = import::import(&options, seed)?;
        let step = Step::Import {
            options,
            seed,
            reader: read::REVISION,
            label_type: read.label_type.clone(),
            date_order: read.date_order,
        };
        let data = Arc::new(read.data);
        let version = step.version_from(
            &self.name,
            &*data,
            PackedBlob::of_shared_table(&data)?,
            None,
        )?;
        workspace.store().put(&version)?;
        let source = version.data().clone();
        workspace.lab.retype_label(&source, read.label_type)?;
        Ok(Imported::new(source, data, read.notes))
    }

    fn page(&self, imported: Imported, context: &Context) -> Result<Page> {
        Ok(short_dataset_page(&imported, context.style.format))
    }
}
