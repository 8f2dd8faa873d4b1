//! `import` and `import-corpus`.

use std::path::PathBuf;
use std::sync::Arc;

use super::Workspace;
use crate::coref::{self, Corpus};
use crate::error::{Error, Result};
use crate::experiment::steps::Step;
use crate::store::{DataRef, NewVersion};
use crate::table::import::{self, ImportOptions};
use crate::table::read::{self, ReadOptions, Roles};
use crate::table::{Dataset, TaskKind};

/// A request to store a table. Its format, separator and header are found from the file.
#[derive(Debug, Clone, Default)]
pub struct ImportRequest {
    /// The dataset's name. An older dataset of this name stays for the runs that used it.
    pub name: String,
    /// The training rows, or with `split` all rows.
    pub train: Option<PathBuf>,
    /// The rows that choices are made on.
    pub dev: Option<PathBuf>,
    /// The rows of the final score.
    pub test: Option<PathBuf>,
    /// Deals the rows of `train` into train, dev and test in these shares, by the seed.
    pub split: Option<[f64; 3]>,
    /// The default is the column `class`, or else the last.
    pub label: Option<String>,
    /// The default is regression for a label of over 30 numbers that have fractions or are mostly rare.
    pub task: Option<TaskKind>,
    /// The class that F is taken of.
    pub positive: Option<String>,
    /// The column that marks rows which belong together.
    pub group: Option<String>,
    /// The column that marks a larger unit than the group.
    pub document: Option<String>,
    /// Columns to keep, but never to learn from.
    pub ignore: Vec<String>,
    /// Columns whose numbers are categories.
    pub categorical: Vec<String>,
    /// Columns that stay features though they look like ids or subjects. `*` stands for all.
    pub feature: Vec<String>,
    pub(crate) reading: ReadOptions,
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
        if self.train.is_none() && self.test.is_none() {
            return Err(Error::usage("give a file of training or test rows"));
        }
        if let Some(shares) = self.split {
            let are_shares =
                shares[0] > 0.0 && shares.iter().all(|share| (0.0..=100.0).contains(share));
            if !are_shares || self.dev.is_some() || self.test.is_some() {
                return Err(Error::usage(
                    "--split divides one file, in shares such as 70,15,15",
                ));
            }
        }
        let Self {
            train,
            dev,
            test,
            split,
            label,
            task,
            positive,
            group,
            document,
            ignore,
            categorical,
            feature,
            reading,
            ..
        } = self.clone();
        let roles = Roles {
            label,
            positive,
            group,
            document,
            ignore,
            categorical,
            feature,
            task,
            numeric: Vec::new(),
        };
        Ok(ImportOptions {
            train,
            dev,
            test,
            split,
            roles,
            reading,
        })
    }
}

/// A dataset that has been stored.
#[derive(Clone)]
pub struct Imported {
    /// Its name.
    pub name: String,
    /// Identifies its content.
    pub hash: String,
    /// What its owner should check.
    pub notes: Vec<String>,
    pub(crate) data: Arc<Dataset>,
}

impl std::fmt::Debug for Imported {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Imported")
            .field(&self.source())
            .field(&self.notes)
            .finish()
    }
}

impl Imported {
    pub(super) fn new(
        DataRef { name, hash }: DataRef,
        data: impl Into<Arc<Dataset>>,
        notes: Vec<String>,
    ) -> Self {
        let data = data.into();
        Self {
            name,
            hash,
            notes,
            data,
        }
    }

    /// How many rows train, dev and test have.
    pub fn rows(&self) -> [usize; 3] {
        self.data.sizes
    }

    /// The names of its features.
    pub fn features(&self) -> Vec<String> {
        let features = self.data.features().into_iter();
        features.map(|feature| feature.name(&self.data)).collect()
    }

    pub(crate) fn source(&self) -> DataRef {
        let (name, hash) = (self.name.clone(), self.hash.clone());
        DataRef { name, hash }
    }
}

impl Workspace {
    /// Reads a table and stores it as a dataset. On any fault, nothing is stored.
    pub fn import(&self, request: &ImportRequest) -> Result<Imported> {
        self.perform(|workspace| {
            NewVersion::check_name(&request.name)?;
            let (options, seed) = (
                Box::new(request.options()?),
                workspace.seed_if(request.split.is_some())?,
            );
            workspace.lab.announce("reading");
            let read = import::import(&options, seed)?;
            let step = Step::Import {
                options,
                seed,
                reader: read::REVISION,
                label_type: read.label_type.clone(),
            };
            let source = workspace.lab.put(&request.name, &read.data, &step, None)?;
            workspace.lab.retype_label(&source, read.label_type)?;
            Ok(Imported::new(source, read.data, read.notes))
        })
    }

    /// Gives the corpus, and notes on its files.
    pub(crate) fn import_corpus(
        &self,
        name: &str,
        options: coref::format::load::ImportOptions,
    ) -> Result<(DataRef, Corpus, Vec<String>)> {
        NewVersion::check_name(name)?;
        let seed = self.seed_if(options.split.is_some())?;
        self.lab.announce("reading");
        let read = coref::format::load::import(&options, seed)?;
        let step = Step::ImportCorpus {
            options,
            seed,
            reader: coref::format::REVISION,
        };
        let source = self.lab.put(name, &read.corpus, &step, None)?;
        Ok((source, read.corpus, read.warnings))
    }

    /// A list of seeds is no fault in a step that draws nothing.
    pub(super) fn seed_if(&self, draws: bool) -> Result<u64> {
        match draws {
            true => self.seed(),
            false => Ok(self.settings.seeds[0]),
        }
    }
}
