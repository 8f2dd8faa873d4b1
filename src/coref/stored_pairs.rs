//! Links a document's mentions by the rows of a dataset that `extract` made, and that a user may have added to.

use foldhash::HashMap;

use super::analysis::{Syntax, voices};
use super::link::{ScoredPair, link};
use super::pair_classifier::PairClassifier;
use super::{Document, Linking, Response};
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

    pub fn resolve(
        &self,
        split: Split,
        document: &'a Document,
        classifier: &PairClassifier,
        linking: Linking,
    ) -> Result<Response> {
        let answers = classifier.classify_rows(&self.data.columns, self.rows(split, document))?;
        let pairs = self.pairs(split, document)?.into_iter();
        let mut scored_pairs: Vec<ScoredPair> = pairs
            .zip(answers)
            .map(|(pair, answer)| ScoredPair::new(pair, answer))
            .collect();
        scored_pairs.sort_by_key(|pair| (pair.anaphor, std::cmp::Reverse(pair.candidate)));
        let links = link(
            &voices(&Syntax::new(&document.text), &document.spans()),
            &scored_pairs,
            linking.link,
            linking.above,
        );
        Ok(Response::with_own_spans(document, links))
    }
}
