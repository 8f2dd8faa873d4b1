//! A dataset or a corpus, as an answer gives it.

use std::sync::Arc;

use crate::engine::Lab;
use crate::error::{Error, Result};
use crate::store::tables::{CorpusFactsRow, DatasetFactsRow};
use crate::store::{ContentKind, DataRef};
use crate::table::{Dataset, LabelType, Split, ValueType};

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
    /// Set where the label has another type than its values spell.
    label: Option<LabelType>,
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
    pub(crate) fn new(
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
            label: None,
        }
    }

    pub(crate) fn load(lab: &Lab, source: DataRef) -> Result<Self> {
        let data = lab.dataset(&source)?;
        Ok(Self::new(source, data, Vec::new()))
    }

    pub(super) fn label_type(&self) -> LabelType {
        self.label
            .clone()
            .unwrap_or_else(|| ValueType::of(self.data.label()).into())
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

/// A corpus that has been stored.
#[derive(Debug, Clone)]
pub struct ImportedCorpus {
    /// Its name and hash.
    pub data: DataRef,
    /// What its owner should check.
    pub notes: Vec<String>,
    pub(super) splits: Vec<CorpusFactsRow>,
    /// Its format and its genres, where it has been read.
    pub(super) profile: Option<String>,
}

impl ImportedCorpus {
    /// It needs only the corpus's facts, which a bundle without data has too.
    pub(super) fn listed(lab: &Lab, data: DataRef) -> Result<Self> {
        let mut splits = lab.store.facts::<CorpusFactsRow>(&data.hash)?;
        splits.sort_by_key(|row| row.split != Split::Train.name());
        Ok(Self {
            data,
            notes: Vec::new(),
            splits,
            profile: None,
        })
    }

    /// How many documents train, dev and test have.
    pub fn documents(&self) -> [usize; 3] {
        let of = |split: Split| self.splits.iter().find(|row| row.split == split.name());
        Split::ALL.map(|split| of(split).map_or(0, |row| row.documents))
    }
}

/// What a name stands for.
#[derive(Debug, Clone)]
pub enum Stored {
    /// A table.
    Dataset(Imported),
    /// Documents.
    Corpus(ImportedCorpus),
}

impl Stored {
    /// The dataset or corpus of this name, or else the table of the run that it refers to, as that run had it.
    pub(super) fn named(lab: &Lab, name: &str) -> Result<Self> {
        Self::named_with(lab, name, |data| lab.dataset(data))
    }

    /// The same, with only so much of a table as `load` reads.
    pub(super) fn named_with(
        lab: &Lab,
        name: &str,
        load: impl FnOnce(&DataRef) -> Result<Arc<Dataset>>,
    ) -> Result<Self> {
        let (data, label) = match lab.store.find_either(name) {
            Ok(found) if found.kind != ContentKind::Dataset => {
                return ImportedCorpus::listed(lab, found.data).map(Self::Corpus);
            }
            Ok(found) => (found.data.clone(), lab.imported_label_type(&found.data)),
            Err(unknown) => {
                let run = lab.store.find_run(name).map_err(|_| unknown.clone())?;
                let data = run.data.clone().ok_or(unknown)?;
                if lab.store.facts::<DatasetFactsRow>(&data.hash)?.is_empty() {
                    let (id, kind) = (run.id, &run.kind);
                    return Err(Error::failed(format!(
                        "run {id} ({kind}) is not on a stored table; give a name, or one of its runs if it has any"
                    )));
                }
                (data, lab.label_type_of(&run))
            }
        };
        let table = load(&data)?;
        Ok(Self::Dataset(Imported {
            label,
            ..Imported::new(data, table, Vec::new())
        }))
    }

    pub(super) fn source(&self) -> DataRef {
        match self {
            Self::Dataset(dataset) => dataset.source(),
            Self::Corpus(corpus) => corpus.data.clone(),
        }
    }
}
