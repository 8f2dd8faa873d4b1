//! `import`.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::cli::arguments::{Names, ReadFlags, RoleFlags, Shares, names};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::random::Random;
use crate::report::Page;
use crate::report::views::dataset;
use crate::table::read::{Roles, Sheet, assemble};
use crate::table::{Dataset, Split, partition};

/// Store a table: CSV, TSV, ARFF, Rseslib or a workbook, plain or gzipped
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
    fn explained(&self, file: &Path, cause: Error) -> Error {
        let has_corpus_name = file.extension().is_some_and(|end| {
            ["conll", "json"]
                .iter()
                .any(|kind| end.to_string_lossy().contains(kind))
        });
        match file.is_dir() || has_corpus_name {
            true => Error::failed(format!(
                "{cause}\nFor documents, and not a table, use `import-corpus {} PATH`.",
                self.name
            )),
            false => cause,
        }
    }

    pub fn execute(&self, context: &Context) -> Result<Page> {
        context.lab.watcher.progress("reading", 0, 0);
        let mut sheet = Sheet::new(self.reading.options()?);
        let files = [
            self.file.as_ref().or(self.train.as_ref()),
            self.dev.as_ref(),
            self.test.as_ref(),
        ];
        let mut sizes = [0; 3];
        for (size, file) in sizes.iter_mut().zip(files) {
            *size = file.map_or(Ok(0), |file| {
                sheet
                    .read(file)
                    .map_err(|cause| self.explained(file, cause))
            })?;
        }
        let roles = Roles {
            label: self.label.clone(),
            ignore: names(&self.ignore),
            categorical: names(&self.categorical),
            ..self.roles.roles()
        };
        let mut data = assemble(&mut sheet, sizes, &roles)?;
        if let Some(shares) = self.split {
            data = divided(&data, shares, context.seed()?)?;
        }
        let source = context
            .store()
            .put(&self.name, &data, context.lineage(None))?;
        let mut page = dataset::summary(&source, &data);
        page.warn([sheet.notes, doubts(&data)].concat());
        Ok(page)
    }
}

pub(super) fn divided(data: &Dataset, Shares(shares): Shares, seed: u64) -> Result<Dataset> {
    let rows: Vec<u32> = data.range(Split::Train).collect();
    let parts = partition::deal(data, &rows, &shares, &mut Random::new(seed, "split", 0));
    if let Some(empty) = (0..3).find(|&at| shares[at] > 0.0 && parts[at].is_empty()) {
        let name = Split::ALL[empty].name();
        return Err(Error::failed(format!(
            "there are too few rows or groups to fill the {name} split; give it a larger share"
        )));
    }
    Ok(data.take([&parts[0], &parts[1], &parts[2]]))
}

/// Signs that the table is not what its owner thinks.
fn doubts(data: &Dataset) -> Vec<String> {
    let mut doubts = Vec::new();
    if let Some(unit) = data.unit() {
        let counts = Split::ALL.map(|split| unit.counts(&data.range(split).collect::<Vec<_>>()));
        let shared = (1..=unit.distinct())
            .filter(|&code| counts.iter().filter(|counts| counts[code] > 0).count() > 1)
            .count();
        doubts.extend((shared > 0).then(|| {
            format!(
                "{shared} values of '{}' occur in more than one split",
                unit.name
            )
        }));
    }
    for column in data.features().iter().map(|feature| feature.source(data)) {
        if !column.is_numeric() && column.distinct() > 50 && 10 * column.distinct() > 9 * data.len()
        {
            doubts.push(format!(
                "'{0}' differs in almost every row; if it is an id, add --ignore {0}",
                column.name
            ));
        }
    }
    doubts
}
