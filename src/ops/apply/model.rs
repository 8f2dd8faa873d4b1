//! The model that `apply` and `predict` are given: a run's, or one from a file.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::model_file::{Header, Subject};
use crate::engine::{CommandLine, Lab, Run, RunRef, Spec};
use crate::error::{Error, Result};
use crate::files::{self, Output};
use crate::ops::coref::resolve::spec::Resolve;
use crate::ops::flags::RunName;
use crate::ops::workspace::Workspace;
use crate::store::records::Record;
use crate::store::{DataRef, ModelFile, RunRecord};
use crate::table::Split;

/// A model as a spec refers to it. A file is a content, which is stored with the run that reads it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ModelRef {
    Run(RunRef),
    File {
        file: DataRef,
        /// The labels that its training has seen, which a run inherits as it would those of another run.
        seen: Vec<(DataRef, Split)>,
    },
}

impl ModelRef {
    /// The operands of `apply`.
    pub fn describe(&self, line: &mut CommandLine, data: &DataRef) {
        match self {
            Self::Run(run) => line.run_operands("model", std::slice::from_ref(run)),
            Self::File { file, .. } => line.operand("model", &file.name),
        }
        // The first content is the run's dataset.
        line.data_operand("data", data);
        if let Self::File { file, .. } = self {
            line.data.push(file.clone());
        }
    }

    pub fn labels_used(&self) -> Vec<(&DataRef, Split)> {
        match self {
            Self::Run(_) => Vec::new(),
            Self::File { seen, .. } => seen.iter().map(|(data, split)| (data, *split)).collect(),
        }
    }

    /// For a run that has answers to score by, and perhaps no way to tell whether the model has seen them.
    pub fn remark_on_unknown_training(&self, run: &Run, scored: &DataRef) -> Result<()> {
        for (data, _) in self.labels_used() {
            if data.hash != scored.hash && !run.lab.store.has_blob(&data.hash)? {
                run.remark(
                    "this store lacks the model's training data, so the input was not checked against them; \
                     its scores are too high if the model has learnt from it",
                );
                break;
            }
        }
        Ok(())
    }

    pub fn load(&self, lab: &Lab) -> Result<Model> {
        match self {
            Self::Run(run) => lab.record(run).map(Box::new).map(Model::Run),
            Self::File { file, .. } => Model::of_file(lab, file.clone()),
        }
    }
}

pub enum Model {
    Run(Box<RunRecord>),
    File {
        source: DataRef,
        header: Box<Header>,
        content: Arc<ModelFile>,
    },
}

impl std::fmt::Display for Model {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Run(run) => write!(out, "run {}", run.id),
            Self::File { source, .. } => write!(out, "the model {}", source.name),
        }
    }
}

/// The resolvers that come with coreflab. `data/models/make.py` makes them.
static BUILT_IN: [(&str, &[u8]); 2] = [
    (
        "english",
        include_bytes!("../../../data/models/english.model"),
    ),
    (
        "fiction",
        include_bytes!("../../../data/models/fiction.model"),
    ),
];

fn built_in(name: &str) -> Option<(&'static str, &'static [u8])> {
    BUILT_IN
        .into_iter()
        .find(|model| model.0.eq_ignore_ascii_case(name))
}

pub fn is_model_file(path: &Path) -> bool {
    files::ending(path) == "model"
}

impl Model {
    /// A run comes first and a built-in model next, so that no file can take their names.
    pub fn named(workspace: &Workspace, name: &RunName) -> Result<Self> {
        let (path, content) = match (workspace.run(name), name) {
            (Ok(run), _) => return Ok(Self::Run(Box::new(run.finished()?))),
            (_, RunName::Reference(word)) if let Some((name, bytes)) = built_in(word) => {
                (Path::new(name), ModelFile::read(bytes))
            }
            (_, RunName::Reference(path))
                if is_model_file(path.as_ref()) || Path::new(path).is_file() =>
            {
                (
                    Path::new(path),
                    ModelFile::read(files::open(path.as_ref())?),
                )
            }
            (Err(unknown), RunName::Reference(word)) if word.chars().all(char::is_alphabetic) => {
                return Err(Error::failed(format!(
                    "{unknown}. The built-in resolvers are english and fiction"
                )));
            }
            (Err(unknown), _) => return Err(unknown),
        };
        let content = content.map_err(|cause| Error::in_file(path, cause))?;
        let model = Self::of_file(&workspace.lab, workspace.lab.offer(path, content)?)?;
        // Whatever a header says, no pickle is loaded without trust.
        match &model {
            Self::File { header, .. } if header.holds_python && !workspace.trusts_stored_code() => {
                Err(Error::in_file(
                    path,
                    "holds Python code, which could do anything on this machine; \
                     if you trust whoever made it, add --trust",
                ))
            }
            _ => Ok(model),
        }
    }

    fn of_file(lab: &Lab, source: DataRef) -> Result<Self> {
        let content = lab.load::<ModelFile>(&source)?;
        let header = Header::of(&content);
        Ok(Self::File {
            header: Box::new(header.map_err(|cause| Error::in_file(source.name.as_ref(), cause))?),
            source,
            content,
        })
    }

    pub fn reference(&self) -> ModelRef {
        match self {
            Self::Run(run) => ModelRef::Run(run.as_ref().into()),
            Self::File { source, header, .. } => {
                let named = |(hash, split): &(String, Split)| {
                    let (name, hash) = (source.name.clone(), hash.clone());
                    (DataRef { name, hash }, *split)
                };
                ModelRef::File {
                    file: source.clone(),
                    seen: header.seen.iter().map(named).collect(),
                }
            }
        }
    }

    pub fn run(&self) -> Option<&RunRecord> {
        match self {
            Self::Run(run) => Some(run),
            Self::File { .. } => None,
        }
    }

    pub fn is_resolver(&self) -> Result<bool> {
        Ok(match self {
            Self::Run(run) => Spec::of(run)?.acting_as::<Resolve>().is_some(),
            Self::File { header, .. } => matches!(header.subject, Subject::Documents(_)),
        })
    }

    /// What its run gave to [`Run::save_model`].
    pub fn saved<R: Record>(&self, lab: &Lab, name: &str) -> Result<Option<R>> {
        match self {
            Self::Run(run) => lab.saved_model(run, name),
            Self::File { content, .. } => content.part(name),
        }
    }

    /// The file of `--out`, which is neither the model's own nor one that it learnt from.
    pub fn output(&self, workspace: &Workspace, path: &Path, inputs: &[&Path]) -> Result<Output> {
        match self {
            Self::Run(run) => workspace.output_for_runs(path, &[run.id], inputs),
            Self::File { source, .. } => {
                let seen = self.reference();
                let seen =
                    Vec::from_iter(seen.labels_used().into_iter().map(|(data, _)| data.clone()));
                workspace.output_for_data(path, &seen, &[inputs, &[source.name.as_ref()]].concat())
            }
        }
    }
}
