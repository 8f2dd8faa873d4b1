//! The chains that a run predicted: how they are scored, stored and found again.

use std::sync::Arc;

use super::resolve::ScoredUpTo;
pub use super::selection::Selection;
use super::{Lab, Run, Spec, link_scores};
use crate::coref::score::{self, Answer, Counts, Heads, Matching, Rules};
use crate::coref::{Corpus, Document, Mention, Response};
use crate::error::{Error, Result};
use crate::store::records::ResponsesRecord;
use crate::store::tables::DocumentMetricRow;
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

pub const ARTIFACT_PREFIX: &str = "chains.";
const WARNINGS_SHOWN: usize = 10;

/// The documents that a `resolve`, `apply` or `score` run has answers to in one split, with those answers.
pub struct Chains {
    pub split: Split,
    pub rules: Rules,
    selection: Selection,
    responses: Responses,
}

enum Responses {
    /// A resolver's mentions for each document.
    Own(Vec<Vec<Mention>>),
    /// The test documents of another system's file.
    Outside {
        key: Arc<Corpus>,
        response: Arc<Corpus>,
    },
}

impl Chains {
    /// `None` if the run has no chains in that split.
    pub fn load(lab: &Lab, run: &RunRecord, split: Split) -> Result<Option<Self>> {
        let stored = lab.artifact(run, &format!("{ARTIFACT_PREFIX}{}", split.name()))?;
        let whole_split = |data| {
            lab.load(data)
                .map(|corpus| Selection::new(corpus, &[split], &[]))
        };
        let spec = Spec::of(run)?;
        let (selection, responses) = match (&spec, stored) {
            (Spec::ApplyDocuments(apply), Some(ResponsesRecord(own))) => {
                (whole_split(&apply.data)?, Responses::Own(own))
            }
            (Spec::Score(score), _) if split == Split::Test && run.digest.is_some() => {
                let (key, response) = (lab.load(&score.key)?, lab.load(&score.response)?);
                (
                    whole_split(&score.key)?,
                    Responses::Outside { key, response },
                )
            }
            (other, stored) => match other.resolver().zip(stored) {
                Some((resolve, ResponsesRecord(own))) => {
                    (resolve.selection(lab, split)?, Responses::Own(own))
                }
                None => return Ok(None),
            },
        };
        if let Responses::Own(own) = &responses {
            crate::coref::check_responses(&selection.documents(), own)?;
        }
        Ok(rules_of(&spec).map(|rules| Self {
            split,
            rules,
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

    /// The same, but those of dev if the run was told to leave its test split unscored.
    pub fn find_scored(lab: &Lab, run: &RunRecord) -> Result<Option<Self>> {
        match Spec::of(run)?.resolver().and_then(|resolve| resolve.on) {
            Some(ScoredUpTo::Dev) => Self::load(lab, run, Split::Dev),
            _ => Self::find(lab, run),
        }
    }

    /// The documents of the key.
    pub fn keys(&self) -> Vec<&Document> {
        self.selection.documents()
    }

    /// The corpus of each, in a run that has several.
    pub fn sources(&self) -> Vec<Option<&str>> {
        self.selection.sources()
    }

    /// The answer to each.
    pub fn answers(&self) -> Result<Vec<Answer<'_>>> {
        let Responses::Outside { key, response } = &self.responses else {
            let pairs = self.keys().into_iter().zip(self.documents());
            return Ok(pairs
                .map(|(key, (own, mentions))| Answer::new(key, &own.text, mentions))
                .collect());
        };
        score::answers(key.split(Split::Test), response.split(Split::Test))
    }

    /// Each document as the system had it, with the predicted mentions.
    pub fn documents(&self) -> Vec<(&Document, &[Mention])> {
        match &self.responses {
            Responses::Own(own) => self
                .keys()
                .into_iter()
                .zip(own.iter().map(Vec::as_slice))
                .collect(),
            Responses::Outside { response, .. } => {
                let documents = response.split(Split::Test).iter();
                documents
                    .map(|own| (own, own.mentions.as_slice()))
                    .collect()
            }
        }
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
