//! A run's documents, written with the coreference that it predicted.

use std::path::Path;

use super::corpora::ScoredUpTo;
use super::spec::Resolve;
use crate::coref::{Document, format};
use crate::engine::Job;
use crate::engine::results::chains::Chains;
use crate::error::{Error, Result};
use crate::files::Output;
use crate::ops::answers::Written;
use crate::ops::workspace::Workspace;
use crate::store::RunRecord;
use crate::table::Split;

/// The files of `--out` and `--dev-out`, each with its split. What cannot be written is refused before training.
pub fn response_files(
    workspace: &Workspace,
    specs: &[Resolve],
    out: Option<&Path>,
    dev_out: Option<&Path>,
) -> Result<Vec<(Split, Output)>> {
    if out.is_none() && dev_out.is_none() {
        return Ok(Vec::new());
    }
    let spec = match specs {
        [spec] if workspace.seed().is_ok() => spec,
        _ => {
            let fault =
                "--out takes one run, not a sweep; use `apply RUN` on the one that you choose";
            return Err(Error::usage(fault));
        }
    };
    let has_only_dev = spec.corpora.on == Some(ScoredUpTo::Dev)
        && spec
            .corpora
            .selection(&workspace.lab, Split::Test)?
            .is_empty();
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
        files.push((split, workspace.output_for_data(path, &data, &[])?));
        check_writable(workspace, spec, split, flag)?;
    }
    Ok(files)
}

fn check_writable(workspace: &Workspace, spec: &Resolve, split: Split, flag: &str) -> Result<()> {
    let (selection, split) = (spec.corpora.selection(&workspace.lab, split)?, split.name());
    check_one_format(&selection.documents(), split, flag)
}

/// Refuses the documents of a split if one file cannot hold them.
pub fn check_one_format(documents: &[&Document], split: &str, flag: &str) -> Result<()> {
    let mut formats = documents.iter().map(|document| document.format);
    let Some(first) = formats.next() else {
        return Err(Error::failed(format!(
            "{flag} writes the {split} documents, and there are none; import with --{split} or --split"
        )));
    };
    formats
        .find(|&other| other != first)
        .map_or(Ok(()), |other| {
            Err(Error::failed(format!(
                "{flag} writes one file, and the {split} documents are both {first} and {other}; \
             leave it out, and use `apply RUN FILE --out FILE` for each corpus"
            )))
        })
}

/// Writes the documents in their own format.
pub fn write_chains(
    workspace: &Workspace,
    run: &RunRecord,
    split: Split,
    output: &Output,
) -> Result<Written> {
    let none = || Error::failed(format!("run {} has no documents to write", run.id));
    let chains = Chains::load(&workspace.lab, run, split)?.ok_or_else(none)?;
    let documents = chains.documents();
    output.write(format::write(&documents))?;
    Ok(Written::documents(documents.len(), split, output))
}

fn is_same_place(one: &Path, other: &Path) -> bool {
    std::path::absolute(one).ok() == std::path::absolute(other).ok()
}
