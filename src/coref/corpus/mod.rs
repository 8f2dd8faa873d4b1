//! Documents in their splits.

pub(super) mod attribute;
pub mod demo;
pub(super) mod document;
pub(super) mod example;
pub(super) mod layer;
pub mod leaks;
pub(super) mod span;
pub(super) mod tagsets;
pub(super) mod text;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::{Document, Format};
use crate::error::{Error, Result};
use crate::random::Random;
use crate::table::Split;

/// At least one document. All have one format, and each has an id of its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Corpus {
    pub(super) splits: [Vec<Document>; 3],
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
        let first = formats
            .next()
            .ok_or_else(|| Error::failed("there is no document"))?;
        if let Some(other) = formats.find(|&format| format != first) {
            return Err(Error::failed(format!(
                "some documents are {first} and others {other}; give files of one format"
            )));
        }
        let mut taken: HashSet<String> = splits
            .iter()
            .flatten()
            .map(|document| document.id.clone())
            .collect();
        let mut repeats: HashMap<String, usize> = HashMap::default();
        for document in splits
            .iter_mut()
            .flatten()
            .filter(|document| document.id.is_empty())
        {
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
        Split::ALL.into_iter().flat_map(|split| {
            self.split(split)
                .iter()
                .map(move |document| (split, document))
        })
    }

    pub fn format(&self) -> Format {
        self.splits
            .iter()
            .flatten()
            .next()
            .expect("a corpus has a document")
            .format
    }

    pub fn size(&self, split: Split) -> Size {
        let documents = self.split(split);
        Size {
            documents: documents.len(),
            words: documents
                .iter()
                .map(|document| document.text.words().count())
                .sum(),
            mentions: documents
                .iter()
                .map(|document| document.mentions.len())
                .sum(),
            entities: documents.iter().map(Document::entities).sum(),
        }
    }

    /// The documents that `keep` accepts, in their splits and with their ids.
    pub fn filter(&self, mut keep: impl FnMut(Split, &Document) -> bool) -> Result<Self> {
        Self::new(Split::ALL.map(|split| {
            self.split(split)
                .iter()
                .filter(|doc| keep(split, doc))
                .cloned()
                .collect()
        }))
    }

    /// The same documents, with `prefix` before each id.
    pub fn with_ids_after(&self, prefix: &str) -> Self {
        let mut corpus = self.clone();
        for document in corpus.splits.iter_mut().flatten() {
            document.id.insert_str(0, prefix);
        }
        corpus
    }

    /// In byte order.
    pub fn genres(&self) -> Vec<&str> {
        self.documents()
            .map(|(_, document)| document.genre_name())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// Deals the documents into train, dev and test in the given shares, genre by genre. Each keeps its order.
    pub fn divided(self, shares: [f64; 3], random: &mut Random) -> Result<Self> {
        let documents: Vec<Document> = self.splits.into_iter().flatten().collect();
        let mut order: Vec<usize> = (0..documents.len()).collect();
        random.shuffle(&mut order);
        order.sort_by_key(|&at| &documents[at].genre);
        let (mut places, mut sizes) = (vec![0; documents.len()], [0.0; 3]);
        for (at, dealt) in order.into_iter().zip(1u32..) {
            let owed = |split: usize| {
                shares[split] / shares.iter().sum::<f64>() * f64::from(dealt) - sizes[split]
            };
            let open = (0..3).rev().filter(|&split| shares[split] > 0.0);
            places[at] = open
                .max_by(|&a, &b| owed(a).total_cmp(&owed(b)))
                .unwrap_or(0);
            sizes[places[at]] += 1.0;
        }
        if let Some(empty) = (0..3).find(|&split| shares[split] > 0.0 && sizes[split] == 0.0) {
            let (count, name) = (documents.len(), Split::ALL[empty].name());
            return Err(Error::failed(format!(
                "{count} document(s) are too few to fill the {name} split; give it a larger share"
            )));
        }
        let mut splits = [Vec::new(), Vec::new(), Vec::new()];
        documents
            .into_iter()
            .zip(places)
            .for_each(|(document, split)| splits[split].push(document));
        Ok(Self { splits })
    }
}
