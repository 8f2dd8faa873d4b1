//! Follows a content back to its import, and makes or checks the steps on the way.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::extraction::Extraction;
use super::{Step, format_1};
use crate::engine::command_line::is_same_command;
use crate::engine::lab::Lab;
use crate::engine::spec::read_strictly;
use crate::error::{Error, Result};
use crate::files::folder_of;
use crate::store::{Content, ContentKind, DataRef, PackedBlob, Version};
use crate::table::LabelType;
use crate::vectors::Vectors;

/// A version with the step that made it.
#[derive(Debug, Clone)]
pub struct Made {
    pub version: Version,
    pub step: Step,
}

impl Made {
    pub fn of(version: Version) -> Result<Self> {
        let (name, origin) = (&version.data.name, &version.origin);
        let step = match &origin.step {
            Some(json) => read_strictly(json)
                .ok()
                .filter(|step: &Step| is_same_command(&origin.command, &step.command(name))),
            None => format_1::step_of(&version),
        };
        match step.filter(|step| step.source().is_some() == origin.source_hash.is_some()) {
            Some(step) => Ok(Self {
                version,
                step: step.upgraded(),
            }),
            None => Err(Error::damaged(format!(
                "the step that made '{name}' has been edited, or needs a newer coreflab"
            ))),
        }
    }

    pub fn command(&self) -> String {
        self.step.command(&self.version.data.name)
    }

    fn source(&self) -> Option<DataRef> {
        let name = self.step.source()?.to_string();
        let hash = self.version.origin.source_hash.clone()?;
        Some(DataRef { name, hash })
    }
}

/// The `extract` that a table of pairs descends from.
pub struct PairSource {
    pub corpus: DataRef,
    /// The table as it was extracted.
    pub pairs: DataRef,
    pub extraction: Extraction,
    pub seed: u64,
}

impl PairSource {
    pub fn find(lab: &Lab, pairs: &DataRef) -> Result<Option<Self>> {
        let source = |made: &Made| match &made.step {
            Step::Extract {
                extraction, seed, ..
            } => Some(Self {
                corpus: made.source()?,
                pairs: made.version.data.clone(),
                extraction: extraction.clone(),
                seed: *seed,
            }),
            _ => None,
        };
        Ok(lab.lineage(pairs)?.iter().find_map(source))
    }

    pub fn of(lab: &Lab, pairs: &DataRef) -> Result<Self> {
        Self::find(lab, pairs)?.ok_or_else(|| {
            Error::failed(format!(
                "'{}' was not extracted from a corpus in this store; \
                 make the pairs with `extract CORPUS --features soon --as NAME`, and add to them with `derive`",
                pairs.name
            ))
        })
    }
}

impl Lab {
    /// The versions that led to a content, from its import to itself. It is empty for a file that one run read.
    pub fn lineage(&self, data: &DataRef) -> Result<Vec<Made>> {
        let (mut chain, mut next) = (Vec::new(), Some(data.clone()));
        // A subset of all rows has its source's hash, and perhaps its name too.
        let mut visited = BTreeSet::new();
        while let Some(data) = next {
            let is_new = |version: &Version| {
                visited.insert((version.data.hash.clone(), version.data.name.clone()))
            };
            let Some(version) = self.store.versions_of(&data)?.into_iter().find(is_new) else {
                break;
            };
            let made = Made::of(version)?;
            next = made.source();
            chain.push(made);
        }
        chain.reverse();
        Ok(chain)
    }

    /// The files and folders that a content was made from.
    ///
    /// One that is not where it was read is looked for in the working directory and beside the store.
    pub fn source_paths(&self, data: &DataRef) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        let guesses = |path: &Path| [path.into(), folder_of(self.store.path()).join(path)];
        let lineage = self.lineage(data)?;
        // A content that one run read is named after its file.
        if lineage
            .last()
            .is_none_or(|made| made.version.data.name != data.name)
        {
            paths.extend(guesses(Path::new(&data.name)));
        }
        for made in lineage {
            let recorded = self.store.source_paths(&made.version.data.hash)?;
            let recorded = Vec::from_iter(recorded.into_iter().map(PathBuf::from));
            if recorded.is_empty() || !recorded.iter().all(|path| path.exists()) {
                paths.extend(made.step.paths().iter().flat_map(|path| guesses(path)));
            }
            paths.extend(recorded);
        }
        Ok(paths)
    }

    /// What the import behind a dataset recorded of its label's type.
    pub fn imported_label_type(&self, data: &DataRef) -> Option<LabelType> {
        match self.lineage(data).ok()?.into_iter().next()?.step {
            Step::Import { label_type, .. } => label_type,
            _ => None,
        }
    }

    /// The classes 1 and "1" give one content, so its latest import tells which is meant. Old runs keep their own.
    pub fn retype_label(&self, data: &DataRef, latest: Option<LabelType>) -> Result<()> {
        if let Some(version) = self.store.versions_of(data)?.into_iter().next()
            && let Ok(Made { version, mut step }) = Made::of(version)
            && let Step::Import { label_type, .. } = &mut step
            && std::mem::replace(label_type, latest.clone()) != latest
            && step.command(&data.name) == version.origin.command
            && let Ok(json) = serde_json::to_string(&step)
        {
            self.store.replace_step(version, json)?;
        }
        Ok(())
    }

    /// Does a step again, and fails unless it gives the same content. `None` if it reads a file or an absent source.
    fn redo(&self, made: &Made) -> Result<Option<PackedBlob>> {
        let Some(source) = made.source() else {
            return Ok(None);
        };
        if !self.store.has_blob(&source.hash)? {
            return Ok(None);
        }
        let blob = match (&made.step, made.version.kind) {
            (Step::Derive(derive), _) if derive.join.is_none() => {
                derive.apply(&*self.dataset(&source)?, true)?.0.pack()?
            }
            (Step::Subset(subset), ContentKind::Dataset) => {
                subset.of_dataset(&*self.dataset(&source)?, true)?.pack()?
            }
            (Step::Subset(subset), ContentKind::Corpus) => {
                subset.of_corpus(&*self.corpus(&source)?, true)?.pack()?
            }
            (
                Step::Extract {
                    extraction, seed, ..
                },
                _,
            ) => match &extraction.vectors {
                Some(vectors) if !self.store.has_blob(&vectors.hash)? => return Ok(None),
                _ => extraction
                    .pairs(self, &*self.corpus(&source)?, *seed)?
                    .pack()?,
            },
            _ => return Ok(None),
        };
        if blob.hash != made.version.data.hash {
            let (command, name) = (made.command(), &made.version.data.name);
            return Err(Error::damaged(format!(
                "`{command}` does not give the stored '{name}'"
            )));
        }
        Ok(Some(blob))
    }

    /// Makes again the derived tables that a bundle left out, once their source has been imported.
    pub fn remake_if_absent(&self, data: &DataRef) -> Result<()> {
        if self.store.has_blob(&data.hash)? {
            return Ok(());
        }
        for made in self.lineage(data)? {
            if !self.store.has_blob(&made.version.data.hash)?
                && let Some(blob) = self.redo(&made)?
            {
                self.store.restore(&blob)?;
            }
        }
        Ok(())
    }

    /// Fails if a `derive` or `subset` does not give what is stored as its result. An `extract` is a run, and has its own proof.
    pub fn audit_step(&self, made: &Made) -> Result<()> {
        match &made.step {
            // Format 1 let an expression read the clock or draw unseeded numbers, and then it cannot be repeated.
            _ if made.version.origin.step.is_none()
                && is_unrepeatable(&made.version.origin.command) =>
            {
                Ok(())
            }
            Step::Derive(_) | Step::Subset(_) => self.redo(made).map(drop),
            _ => Ok(()),
        }
    }

    /// Fails if a step that led to a content is shown to be false. One that is too slow to repeat proves nothing.
    pub fn audit_lineage(&self, data: &DataRef) -> Result<()> {
        for made in self.lineage(data)? {
            if let Err(fault @ (Error::Damaged(_) | Error::Interrupted)) = self.audit_step(&made) {
                return Err(fault);
            }
        }
        Ok(())
    }

    /// Fails if what `datasets`, `columns` or `corpora` say of a content is not true of it.
    pub fn audit_facts(&self, data: &DataRef) -> Result<()> {
        let Some(version) = self.store.versions_of(data)?.into_iter().next() else {
            return Ok(());
        };
        let is_true = match version.kind {
            _ if !self.store.has_blob(&data.hash)? => true,
            ContentKind::Dataset => self
                .store
                .has_true_facts(&data.hash, &*self.dataset(data)?)?,
            ContentKind::Corpus => self
                .store
                .has_true_facts(&data.hash, &*self.corpus(data)?)?,
            ContentKind::Model => true,
            ContentKind::Vectors => self
                .store
                .has_true_facts(&data.hash, &*self.load::<Vectors>(data)?)?,
        };
        if !is_true {
            let name = &version.data.name;
            return Err(Error::damaged(format!(
                "the listed sizes or columns of '{name}' differ from its content"
            )));
        }
        Ok(())
    }
}

fn is_unrepeatable(command: &str) -> bool {
    let command = command.to_lowercase();
    ["random", "now", "current_"]
        .iter()
        .any(|word| command.contains(word))
}
