//! The chains that a run predicted: how they are scored, stored and found again.

use std::sync::Arc;

use super::{Lab, Run, Spec, link_scores};
use crate::coref::score::{self, Counts, Heads, Matching, Rules};
use crate::coref::{Corpus, Document, Mention, Response};
use crate::error::{Error, Result};
use crate::store::records::ResponsesRecord;
use crate::store::tables::DocumentMetricRow;
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

pub const ARTIFACT_PREFIX: &str = "chains.";
const WARNINGS_SHOWN: usize = 10;

/// Some documents of one split of a corpus.
#[derive(Clone)]
pub struct Selection {
    corpus: Arc<Corpus>,
    places: Vec<(Split, usize)>,
}

impl Selection {
    /// With no genres, those of any genre.
    pub fn new(corpus: Arc<Corpus>, splits: &[Split], genres: &[String]) -> Self {
        let is_wanted = |document: &Document| {
            genres.is_empty() || genres.iter().any(|genre| genre == document.genre_name())
        };
        let places = splits
            .iter()
            .flat_map(|&split| (0..corpus.split(split).len()).map(move |at| (split, at)));
        Self {
            places: places
                .filter(|&(split, at)| is_wanted(&corpus.split(split)[at]))
                .collect(),
            corpus,
        }
    }

    pub fn documents(&self) -> Vec<&Document> {
        self.places
            .iter()
            .map(|&(split, at)| &self.corpus.split(split)[at])
            .collect()
    }

    pub fn has_links(&self) -> bool {
        self.documents().iter().any(|document| document.has_links())
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }
}

/// The documents that a `resolve` or `apply` run resolved in one split, with its response to each.
pub struct Chains {
    pub split: Split,
    selection: Selection,
    responses: Vec<Vec<Mention>>,
}

impl Chains {
    /// `None` if the run has no chains in that split.
    pub fn load(lab: &Lab, run: &RunRecord, split: Split) -> Result<Option<Self>> {
        let Some(ResponsesRecord(responses)) =
            lab.artifact(run, &format!("{ARTIFACT_PREFIX}{}", split.name()))?
        else {
            return Ok(None);
        };
        let selection = match Spec::of(run)? {
            Spec::ApplyDocuments(apply) => Selection::new(lab.load(&apply.data)?, &[split], &[]),
            other => match other.resolver() {
                Some(resolve) => resolve.selection(lab, split)?,
                None => return Ok(None),
            },
        };
        crate::coref::check_responses(&selection.documents(), &responses)?;
        Ok(Some(Self {
            split,
            selection,
            responses,
        }))
    }

    /// Those of the test split, or else of dev.
    pub fn find(lab: &Lab, run: &RunRecord) -> Result<Option<Self>> {
        Self::load(lab, run, Split::Test)?.map_or_else(
            || Self::load(lab, run, Split::Dev),
            |chains| Ok(Some(chains)),
        )
    }

    /// Each document, whose own `mentions` are the gold ones, with the predicted mentions.
    pub fn documents(&self) -> Vec<(&Document, &[Mention])> {
        self.selection
            .documents()
            .into_iter()
            .zip(self.responses.iter().map(Vec::as_slice))
            .collect()
    }
}

/// The rules that a run scores chains by, if it is of a kind that does.
pub fn rules_of(spec: &Spec) -> Option<Rules> {
    match spec {
        Spec::ApplyDocuments(apply) => Some(apply.rules),
        Spec::Score(score) => Some(score.rules),
        _ => spec.resolver().map(|resolve| resolve.rules),
    }
}

/// Stores the responses, and scores them under `rules` if the documents have an answer to score against.
pub(super) fn emit_responses(
    run: &Run,
    split: Split,
    documents: &[&Document],
    responses: Vec<Response>,
    rules: Option<Rules>,
) {
    let mut responses = link_scores::emit(run, split, responses);
    if rules.is_some_and(|rules| rules.heads == Heads::Tree) {
        documents
            .iter()
            .zip(&mut responses)
            .for_each(|(document, own)| *own = score::with_tree_heads(&document.text, own));
    }
    let record = ResponsesRecord(responses);
    run.artifact(&format!("{ARTIFACT_PREFIX}{}", split.name()), &record);
    let ResponsesRecord(responses) = record;
    let Some(rules) = rules else { return };
    if !documents.iter().any(|document| document.has_links()) {
        return run.remark(format!(
            "the {} documents mark no coreference, so there is no score",
            split.name()
        ));
    }
    let mut warnings = Vec::new();
    let scored = documents
        .iter()
        .zip(&responses)
        .map(|(key, own)| score::score(key, (&key.text, own), rules, &mut warnings));
    let counts: Vec<Counts> = scored.collect();
    emit_scores(run, split, documents, &counts, rules, warnings);
}

pub(super) fn emit_scores(
    run: &Run,
    split: Split,
    key: &[&Document],
    counts: &[Counts],
    rules: Rules,
    warnings: Vec<String>,
) {
    for (document, counts) in key.iter().zip(counts) {
        for (name, numerator, denominator) in counts.rows() {
            run.emit(DocumentMetricRow {
                split: split.name().to_string(),
                document: document.id.clone(),
                name: name.to_string(),
                genre: document.genre_name().to_string(),
                numerator,
                denominator,
            });
        }
    }
    counts
        .iter()
        .sum::<Counts>()
        .metrics()
        .iter()
        .for_each(|(name, value)| run.metric(split.name(), name, *value));
    warnings
        .iter()
        .take(WARNINGS_SHOWN)
        .for_each(|warning| run.remark(warning));
    if warnings.len() > WARNINGS_SHOWN {
        run.remark(format!(
            "and {} more such warnings",
            warnings.len() - WARNINGS_SHOWN
        ));
    }
    let longer = || {
        key.iter()
            .flat_map(|document| &document.mentions)
            .filter(|mention| mention.span.size() > 1)
    };
    let is_first = |mention: &Mention| {
        mention
            .head
            .is_none_or(|head| head as usize == mention.span.first())
    };
    if rules.matching != Matching::Exact
        && rules.heads == Heads::File
        && longer().count() >= 20
        && longer().all(is_first)
    {
        run.remark("every head in the key is its mention's first word, or is not stated; --heads tree takes them from the tree");
    }
}

pub(super) fn nothing_to_learn(corpus: &DataRef) -> Error {
    Error::failed(format!(
        "'{}' has no training document in which two mentions corefer; import some with --train",
        corpus.name
    ))
}

/// Refuses a genre that the corpus does not have.
pub(super) fn check_genres(corpus: &Corpus, genres: &[String]) -> Result<()> {
    let known = corpus.genres();
    genres
        .iter()
        .find(|genre| !known.contains(&genre.as_str()))
        .map_or(Ok(()), |genre| Err(Error::unknown("genre", genre, &known)))
}
