//! Links a document's mentions by the rows of a dataset that `extract` made, and that a user may have added to.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::entity_linking::Constraints;
use super::link::{ScoredPair, link};
use super::pair_classifier::{PairClassifier, patterns_of};
use crate::coref::features::analysis::{Symbol, Syntax, voices};
use crate::coref::{Document, Linking, Response};
use crate::error::{Error, Result};
use crate::table::{Column, Dataset, Split};

pub struct StoredPairs<'a> {
    data: &'a Dataset,
    /// The ids of each row's anaphor and candidate.
    mentions: [&'a Column; 2],
    /// By split and document.
    rows: HashMap<(usize, &'a str), Vec<u32>>,
}

impl<'a> StoredPairs<'a> {
    pub fn new(data: &'a Dataset) -> Result<Self> {
        let column = |name: &str| {
            let found = data.column(name).ok().filter(|column| !column.is_numeric());
            found.ok_or_else(|| {
                Error::failed(format!(
                    "--pairs takes a dataset that `extract` made, and this has no '{name}'"
                ))
            })
        };
        let (documents, mentions) = (
            column("document")?,
            [column("anaph_mention")?, column("cand_mention")?],
        );
        let mut rows: HashMap<(usize, &str), Vec<u32>> = HashMap::default();
        for (split, row) in Split::ALL
            .into_iter()
            .flat_map(|split| data.range(split).map(move |row| (split, row)))
        {
            if let Some(at) = documents.code(row as usize).checked_sub(1) {
                rows.entry((split as usize, &documents.levels()[at as usize]))
                    .or_default()
                    .push(row);
            }
        }
        Ok(Self {
            data,
            mentions,
            rows,
        })
    }

    pub fn data(&self) -> &'a Dataset {
        self.data
    }

    pub fn rows(&self, split: Split, document: &'a Document) -> &[u32] {
        self.rows
            .get(&(split as usize, document.id.as_str()))
            .map_or(&[], Vec::as_slice)
    }

    /// The anaphor and candidate of each of a document's rows, as places among its distinct mentions.
    pub fn pairs(&self, split: Split, document: &'a Document) -> Result<Vec<(u32, u32)>> {
        let ids: Vec<String> = document
            .distinct_mentions()
            .map(|mention| document.mention_id(&mention.span))
            .collect();
        let places = self.mentions.map(|column| -> HashMap<u32, u32> {
            ids.iter()
                .zip(0..)
                .filter_map(|(id, at)| Some((column.code_of(id)?, at)))
                .collect()
        });
        let pair = |&row: &u32| {
            let [anaphor, candidate] = [0, 1].map(|side| {
                places[side]
                    .get(&self.mentions[side].code(row as usize))
                    .copied()
            });
            anaphor
                .zip(candidate)
                .filter(|(anaphor, candidate)| candidate < anaphor)
                .ok_or_else(|| {
                    let [anaphor, candidate] =
                        self.mentions.map(|column| column.cell(row as usize));
                    Error::failed(format!(
                        "{candidate} and {anaphor} are not two successive mentions of this corpus; \
                     extract the pairs from it, with --features soon or rich"
                    ))
                })
        };
        self.rows(split, document).iter().map(pair).collect()
    }

    /// All that linking a document needs, whichever classifier then judges its pairs.
    pub fn prepare(&self, split: Split, document: &'a Document) -> Result<DocumentPairs<'a>> {
        let rows = self.rows(split, document).to_vec();
        let mut pairs = Vec::from_iter(self.pairs(split, document)?.into_iter().zip(0..));
        pairs.sort_by_key(|&((anaphor, candidate), _)| (anaphor, Reverse(candidate)));
        Ok(DocumentPairs {
            document,
            columns: &self.data.columns,
            voices: voices(&Syntax::new(&document.text), &document.spans()),
            rows,
            pairs,
        })
    }

    pub fn resolve(
        &self,
        split: Split,
        document: &'a Document,
        classifier: &PairClassifier,
        linking: Linking,
    ) -> Result<Response> {
        self.prepare(split, document)?.resolve(classifier, linking)
    }
}

/// One document's pairs, ready to be linked many times.
pub struct DocumentPairs<'a> {
    pub document: &'a Document,
    columns: &'a [Column],
    voices: Vec<Option<Symbol>>,
    /// The rows that a classifier is asked about.
    rows: Vec<u32>,
    /// In the order of linking, each with the place in `rows` of the row that stands for it.
    pairs: Vec<((u32, u32), u32)>,
}

impl DocumentPairs<'_> {
    /// Lets one row stand for all that agree with it in `read`, for classifiers that read no other column.
    pub fn collapse(&mut self, read: &[&Column]) {
        let Some(patterns) = patterns_of(read, &self.rows) else {
            return;
        };
        for (_, place) in &mut self.pairs {
            *place = patterns.ids()[*place as usize];
        }
        self.rows = patterns.firsts().to_vec();
    }

    pub fn resolve(&self, classifier: &PairClassifier, linking: Linking) -> Result<Response> {
        let answers = classifier.classify_rows(self.columns, &self.rows)?;
        let scored = |&(pair, place): &(_, u32)| ScoredPair::new(pair, answers[place as usize]);
        let scored_pairs = Vec::from_iter(self.pairs.iter().map(scored));
        let links = link(
            Constraints::of_voices(&self.voices),
            &scored_pairs,
            linking.link,
            linking.above,
        );
        Ok(Response::with_own_spans(self.document, links))
    }
}
