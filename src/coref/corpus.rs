//! Documents in their splits.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::{Document, Format};
use crate::error::{Error, Result};
use crate::table::Split;

/// It holds no name of its own and no path, so its serialised form depends on the content alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Corpus {
    splits: [Vec<Document>; 3],
}

/// A row of the `corpora` table. Singletons count as entities.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub documents: usize,
    pub words: usize,
    pub mentions: usize,
    pub entities: usize,
}

impl Corpus {
    /// Takes train, dev and test, and gives an id to each document that has none yet.
    pub fn new(mut splits: [Vec<Document>; 3]) -> Result<Self> {
        let mut formats = splits.iter().flatten().map(|document| document.format);
        let first = formats.next().ok_or_else(|| Error::failed("there is no document"))?;
        if let Some(other) = formats.find(|&format| format != first) {
            return Err(Error::failed(format!(
                "some documents are {first} and others {other}; give files of one format"
            )));
        }
        let mut taken: HashSet<String> = splits.iter().flatten().map(|document| document.id.clone()).collect();
        let mut repeats: HashMap<String, usize> = HashMap::default();
        for document in splits.iter_mut().flatten().filter(|document| document.id.is_empty()) {
            let seen = repeats.entry(document.name.clone()).or_default();
            while document.id.is_empty() || !taken.insert(document.id.clone()) {
                *seen += 1;
                document.id = match (document.name.as_str(), *seen) {
                    ("", seen) => format!("document-{seen}"),
                    (name, 1) => name.to_string(),
                    (name, seen) => format!("{name}~{seen}"),
                };
            }
        }
        Ok(Self { splits })
    }

    pub fn split(&self, split: Split) -> &[Document] {
        &self.splits[split as usize]
    }

    /// Train, then dev, then test.
    pub fn documents(&self) -> impl Iterator<Item = (Split, &Document)> {
        Split::ALL.into_iter().flat_map(|split| self.split(split).iter().map(move |document| (split, document)))
    }

    pub fn format(&self) -> Format {
        self.splits.iter().flatten().next().expect("a corpus has a document").format
    }

    pub fn size(&self, split: Split) -> Size {
        let documents = self.split(split);
        Size {
            documents: documents.len(),
            words: documents.iter().map(|document| document.text.words().count()).sum(),
            mentions: documents.iter().map(|document| document.mentions.len()).sum(),
            entities: documents.iter().map(Document::entities).sum(),
        }
    }

    /// The documents that `keep` accepts, in their splits and with their ids.
    pub fn filter(&self, mut keep: impl FnMut(Split, &Document) -> bool) -> Result<Self> {
        Self::new(Split::ALL.map(|split| self.split(split).iter().filter(|doc| keep(split, doc)).cloned().collect()))
    }

    /// Pairs of a held-out document and a training document that have the same words.
    pub fn leaks(&self) -> Vec<(&Document, &Document)> {
        let words = |document: &Document| document.text.join(document.text.words());
        let train: HashMap<String, &Document> = self.split(Split::Train).iter().map(|doc| (words(doc), doc)).collect();
        let held_out = self.splits[1..].iter().flatten();
        held_out.filter_map(|document| Some((document, *train.get(&words(document))?))).collect()
    }
}
