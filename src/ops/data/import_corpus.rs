//! `import-corpus`: documents, read from files and stored.

use std::path::PathBuf;

use clap::Args;

use super::page::corpus_page;
use super::stored::ImportedCorpus;
use crate::coref::format::{self, load};
use crate::engine::steps::Step;
use crate::error::Result;
use crate::ops::flags::reading::CorpusReading;
use crate::ops::flags::{check_shares, shares};
use crate::ops::operation::{Context, Operation, requires};
use crate::ops::workspace::Workspace;
use crate::render::Page;
use crate::store::NewVersion;

/// Store documents: CorefUD CoNLL-U, CoNLL-2012 or JSON, from files or folders
#[derive(Args, Debug, Clone, Default)]
#[command(
    after_help = "Example:\n  import-corpus gum --train gum/train --dev gum/dev --test gum/test"
)]
pub struct ImportCorpusRequest {
    /// The corpus's name
    pub name: String,
    /// All documents, for training unless --split divides them
    #[arg(value_name = "PATH", conflicts_with = "train", required_unless_present_any = ["train", "dev", "test"])]
    paths: Vec<PathBuf>,
    /// The training documents
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub train: Vec<PathBuf>,
    /// The documents that choices are made on
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub dev: Vec<PathBuf>,
    /// The documents of the final score
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub test: Vec<PathBuf>,
    /// Divide the documents by seed, in equal shares of each genre
    #[arg(long, value_name = "70,15,15", value_parser = shares, conflicts_with_all = ["dev", "test"])]
    pub split: Option<[f64; 3]>,
    /// How the files are read.
    #[command(flatten)]
    pub reading: CorpusReading,
}

requires!(ImportCorpusRequest { name: String, train: Vec<PathBuf> });

impl Operation for ImportCorpusRequest {
    type Answer = ImportedCorpus;

    fn perform(&self, workspace: &Workspace) -> Result<ImportedCorpus> {
        NewVersion::check_name(&self.name)?;
        check_shares(self.split, !self.dev.is_empty() || !self.test.is_empty())?;
        let options = load::ImportOptions {
            train: [self.paths.as_slice(), &self.train].concat(),
            dev: self.dev.clone(),
            test: self.test.clone(),
            split: self.split,
            reading: self.reading.options(),
        };
        let (lab, seed) = (&workspace.lab, workspace.seed_if(self.split.is_some())?);
        lab.announce("reading");
        let read = load::import(&options, seed)?;
        let step = Step::ImportCorpus {
            options,
            seed,
            reader: format::REVISION,
        };
        let source = lab.put(&self.name, &read.corpus, &step, None)?;
        Ok(ImportedCorpus {
            profile: Some(format!(
                "{}; genres: {}.",
                read.corpus.format(),
                read.corpus.genres().join(", ")
            )),
            notes: read.warnings,
            ..ImportedCorpus::listed(lab, source)?
        })
    }

    fn page(&self, corpus: ImportedCorpus, _: &Context) -> Result<Page> {
        Ok(corpus_page(&corpus))
    }
}
