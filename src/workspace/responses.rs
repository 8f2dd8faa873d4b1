//! A run's documents, written with the coreference that it predicted.

use std::path::Path;

use super::Workspace;
use super::apply::Written;
use crate::coref::format;
use crate::error::{Error, Result};
use crate::experiment::Job;
use crate::experiment::chains::Chains;
use crate::experiment::resolve::{Resolve, ScoredUpTo};
use crate::files::Output;
use crate::store::RunRecord;
use crate::table::Split;

impl Workspace {
    /// The files of `--out` and `--dev-out`, each with its split. What cannot be written is refused before training.
    pub(super) fn response_files(
        &self,
        specs: &[Resolve],
        out: Option<&Path>,
        dev_out: Option<&Path>,
    ) -> Result<Vec<(Split, Output)>> {
        if out.is_none() && dev_out.is_none() {
            return Ok(Vec::new());
        }
        let spec = match specs {
            [spec] if self.seed().is_ok() => spec,
            _ => {
                let fault =
                    "--out takes one run, not a sweep; use `apply RUN` on the one that you choose";
                return Err(Error::usage(fault));
            }
        };
        let has_only_dev =
            spec.on == Some(ScoredUpTo::Dev) && spec.selection(&self.lab, Split::Test)?.is_empty();
        let usual = if has_only_dev {
            Split::Dev
        } else {
            Split::Test
        };
        let data = Job::new(spec.clone(), 0).command_line().data;
        let mut files: Vec<(Split, Output)> = Vec::new();
        for (flag, path, split) in [("--dev-out", dev_out, Split::Dev), ("--out", out, usual)] {
            let Some(path) = path else { continue };
            if files
                .iter()
                .any(|(_, other)| is_same_place(other.path(), path))
            {
                return Err(Error::usage(
                    "--out and --dev-out name one file; give each its own",
                ));
            }
            files.push((split, self.output_for_data(path, &data, &[])?));
            self.check_writable(spec, split, flag)?;
        }
        Ok(files)
    }

    fn check_writable(&self, spec: &Resolve, split: Split, flag: &str) -> Result<()> {
        let (selection, split) = (spec.selection(&self.lab, split)?, split.name());
        let mut formats = selection
            .documents()
            .into_iter()
            .map(|document| document.format);
        let Some(first) = formats.next() else {
            return Err(Error::failed(format!(
                "{flag} writes the {split} documents, and there are none; import with --{split} or --split"
            )));
        };
        formats.find(|&other| other != first).map_or(Ok(()), |other| {
            Err(Error::failed(format!(
                "{flag} writes one file, and the {split} documents are both {first} and {other}; \
                 leave it out, and use `apply RUN FILE --out FILE` for each corpus"
            )))
        })
    }

    /// Writes the documents in their own format.
    pub(super) fn write_chains(
        &self,
        run: &RunRecord,
        split: Split,
        output: &Output,
    ) -> Result<Written> {
        let none = || Error::failed(format!("run {} has no documents to write", run.id));
        let chains = Chains::load(&self.lab, run, split)?.ok_or_else(none)?;
        let documents = chains.documents();
        output.write(format::write(&documents))?;
        Ok(Written::Documents {
            count: documents.len(),
            split,
            path: output.path().into(),
        })
    }
}

fn is_same_place(one: &Path, other: &Path) -> bool {
    std::path::absolute(one).ok() == std::path::absolute(other).ok()
}
