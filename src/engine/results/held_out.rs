//! The documents that a run answers in one split, and how its answers are stored and scored.

use super::chains::{ARTIFACT_PREFIX, StoredResponses, link_scores_name, saved_zeros};
use super::selection::Selection;
use crate::coref::score::{self, Counts, Heads, Rules, mean_metric};
use crate::coref::{Document, Mention, Response};
use crate::engine::run::Run;
use crate::error::{Result, first_warnings};
use crate::store::ScoredSplit;
use crate::store::records::{LinkScoresRecord, ResponsesRecord, ZerosRecord};
use crate::store::tables::{CorpusMetricRow, DocumentCorpusRow, DocumentMetricRow};

/// How the remark on documents without a key ends.
pub const NO_KEY: &str = "mark no coreference, so there is no score";

/// With fewer mentions of several words, their heads may all come first by chance.
const TELLING_MENTIONS: usize = 20;

pub struct HeldOut<'a> {
    pub split: ScoredSplit,
    pub keys: Vec<&'a Document>,
    /// The corpus of each, in a run that has several.
    sources: Vec<Option<&'a str>>,
    /// Each with predicted zeros in place of its own empty nodes, in a run that predicts them.
    pub with_zeros: Option<Vec<Document>>,
}

/// Whether the split's score is the mean of its corpora's. Dev documents and folds are pooled, as in training.
pub fn is_averaged(split: ScoredSplit) -> bool {
    split == ScoredSplit::Test
}

impl<'a> HeldOut<'a> {
    pub fn new(split: impl Into<ScoredSplit>, selection: &'a Selection) -> Self {
        Self {
            split: split.into(),
            keys: selection.documents(),
            sources: selection.sources(),
            with_zeros: None,
        }
    }

    /// The documents that the resolver is given.
    pub fn inputs(&self) -> Vec<&Document> {
        match &self.with_zeros {
            Some(documents) => documents.iter().collect(),
            None => self.keys.clone(),
        }
    }

    /// Stores the responses, and scores them under `rules` if the documents have an answer to score against.
    pub fn emit_responses(&self, run: &Run, responses: Vec<Response>, rules: Option<Rules>) {
        let parts = responses
            .into_iter()
            .map(|response| (response.mentions, response.link_scores));
        let (responses, scores) = parts.unzip();
        self.emit_mentions(run, responses, scores, rules);
    }

    /// The same for responses that other runs have stored.
    pub fn emit_stored(&mut self, run: &Run, stored: StoredResponses, rules: Rules) -> Result<()> {
        self.with_zeros = stored.with_zeros(&self.keys)?;
        if let Some(zeros) = stored.zeros {
            run.save_model(&saved_zeros(self.split), &ZerosRecord(zeros));
        }
        self.emit_mentions(run, stored.mentions, stored.link_scores, Some(rules));
        Ok(())
    }

    fn emit_mentions(
        &self,
        run: &Run,
        mut responses: Vec<Vec<Mention>>,
        scores: Vec<Vec<Option<f32>>>,
        rules: Option<Rules>,
    ) {
        run.artifact(&link_scores_name(self.split), &LinkScoresRecord(scores));
        let inputs = self.inputs();
        if rules.is_some_and(|rules| rules.heads == Heads::Tree) {
            for (document, mentions) in inputs.iter().zip(&mut responses) {
                *mentions = score::with_tree_heads(&document.text, mentions);
            }
        }
        let (split, record) = (self.split.name(), ResponsesRecord(responses));
        run.artifact(&format!("{ARTIFACT_PREFIX}{split}"), &record);
        let Some(rules) = rules else { return };
        if !self.keys.iter().any(|document| document.has_links()) {
            return run.remark(format!("the {split} documents {NO_KEY}"));
        }
        let mut warnings = Vec::new();
        let answers = self.keys.iter().zip(inputs).zip(&record.0);
        let counts = answers.map(|((key, input), response)| {
            score::score(key, (&input.text, response), rules, &mut warnings)
        });
        let counts: Vec<Counts> = counts.collect();
        self.emit_scores(run, &counts, rules, warnings);
    }

    /// `counts` are those of each key.
    pub fn emit_scores(&self, run: &Run, counts: &[Counts], rules: Rules, warnings: Vec<String>) {
        let (split, positions) = (self.split.name(), Vec::from_iter(0..self.keys.len()));
        let mut corpora = Vec::new();
        for corpus in positions.chunk_by(|&a, &b| self.sources[a] == self.sources[b]) {
            let source = self.sources[corpus[0]];
            if let Some(name) =
                source.filter(|_| !corpus.iter().any(|&at| self.keys[at].has_links()))
            {
                run.remark(format!(
                    "the {split} documents of '{name}' mark no coreference, so they are not scored"
                ));
                continue;
            }
            for &at in corpus {
                self.emit_document(run, at, &counts[at]);
            }
            let total: Counts = corpus.iter().map(|&at| &counts[at]).sum();
            if let Some(source) = source {
                for (name, value) in total.metrics() {
                    let (split, corpus) = (split.to_string(), source.to_string());
                    run.emit(CorpusMetricRow {
                        split,
                        corpus,
                        name,
                        value,
                    });
                }
            }
            corpora.push(total);
        }
        for (name, pooled) in corpora.iter().sum::<Counts>().metrics() {
            let mean = mean_metric(&corpora, &name).filter(|_| is_averaged(self.split));
            run.metric(self.split, &name, mean.unwrap_or(pooled));
        }
        self.remark(run, rules, warnings);
    }

    fn emit_document(&self, run: &Run, at: usize, counts: &Counts) {
        let (split, document) = (self.split.name(), self.keys[at]);
        for (name, numerator, denominator) in counts.rows() {
            run.emit(DocumentMetricRow {
                split: split.to_string(),
                document: document.id.clone(),
                name: name.to_string(),
                genre: document.genre_name().to_string(),
                numerator,
                denominator,
            });
        }
        if let Some(corpus) = self.sources[at] {
            run.emit(DocumentCorpusRow {
                split: split.to_string(),
                document: document.id.clone(),
                corpus: corpus.to_string(),
            });
        }
    }

    fn remark(&self, run: &Run, rules: Rules, warnings: Vec<String>) {
        for warning in first_warnings(warnings) {
            run.remark(warning);
        }
        let mentions = self.keys.iter().flat_map(|document| &document.mentions);
        let longer = Vec::from_iter(mentions.filter(|mention| mention.span.size() > 1));
        let starts_with_head = |mention: &&Mention| {
            mention
                .head
                .is_none_or(|head| head as usize == mention.span.first())
        };
        let uses_stated_heads = rules.heads_read() == Some(Heads::File);
        if uses_stated_heads
            && longer.len() >= TELLING_MENTIONS
            && longer.iter().all(starts_with_head)
        {
            run.remark("every head in the key is its mention's first word, or is not stated; --heads tree takes them from the tree");
        }
    }
}
