//! The chains that a run predicted or scored, found again in the store.

use std::sync::Arc;

use super::resolve::ScoredUpTo;
use super::resolve_zeros::load_with_zeros;
pub use super::selection::Selection;
use super::{Lab, Spec, link_scores};
use crate::coref::score::{self, Answer, Rules};
use crate::coref::{Corpus, Document, Mention};
use crate::error::{Error, Result};
use crate::store::records::{LinkScoresRecord, ResponsesRecord};
use crate::store::{DataRef, RunRecord};
use crate::table::Split;

pub const ARTIFACT_PREFIX: &str = "chains.";

/// The documents that a `resolve`, `apply` or `score` run has answers to in one split, with those answers.
pub struct Chains {
    pub split: Split,
    pub rules: Rules,
    selection: Selection,
    responses: Responses,
}

enum Responses {
    Own(OwnResponses),
    /// The test documents of another system's file.
    Outside {
        key: Arc<Corpus>,
        response: Arc<Corpus>,
    },
}

/// What a resolver gave for each document.
struct OwnResponses {
    mentions: Vec<Vec<Mention>>,
    /// Empty if the run kept none.
    link_scores: Vec<Vec<Option<f32>>>,
    /// The documents that the mentions are in, if the run predicted their zeros.
    with_zeros: Option<Vec<Document>>,
}

impl OwnResponses {
    fn load(
        lab: &Lab,
        run: &RunRecord,
        split: Split,
        keys: &[&Document],
        mentions: Vec<Vec<Mention>>,
    ) -> Result<Self> {
        let trained = match Spec::of(run)? {
            Spec::ApplyDocuments(apply) => Spec::of(&lab.record(&apply.model)?)?,
            own => own,
        };
        let predicts_zeros = trained
            .resolver()
            .is_some_and(|resolve| resolve.zero_above.is_some());
        let with_zeros = predicts_zeros.then(|| load_with_zeros(lab, run, split, keys));
        let link_scores = link_scores::load(lab, run, split)?;
        let own = Self {
            mentions,
            link_scores: link_scores.map_or(Vec::new(), |LinkScoresRecord(scores)| scores),
            with_zeros: with_zeros.transpose()?,
        };
        crate::coref::check_responses(&own.documents(keys.to_vec()), &own.mentions)?;
        Ok(own)
    }

    fn documents<'a>(&'a self, keys: Vec<&'a Document>) -> Vec<&'a Document> {
        self.with_zeros.as_ref().map_or(keys, Vec::from_iter)
    }
}

impl Chains {
    /// `None` if the run has no chains in that split.
    pub fn load(lab: &Lab, run: &RunRecord, split: Split) -> Result<Option<Self>> {
        let stored = lab.artifact(run, &format!("{ARTIFACT_PREFIX}{}", split.name()))?;
        let spec = Spec::of(run)?;
        let (selection, responses) = match (&spec, stored) {
            (Spec::Score(score), _) if split == Split::Test && run.digest.is_some() => {
                let (key, response) = (lab.corpus(&score.key)?, lab.corpus(&score.response)?);
                let selection = Selection::new(Arc::clone(&key), &[split], &[]);
                (selection, Responses::Outside { key, response })
            }
            (_, Some(ResponsesRecord(mentions))) => {
                let selection = match (&spec, spec.resolver()) {
                    (Spec::ApplyDocuments(apply), _) => {
                        Selection::new(lab.corpus(&apply.data)?, &[split], &[])
                    }
                    (_, Some(resolve)) => resolve.selection(lab, split)?,
                    _ => return Ok(None),
                };
                let own = OwnResponses::load(lab, run, split, &selection.documents(), mentions)?;
                (selection, Responses::Own(own))
            }
            _ => return Ok(None),
        };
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
                .map(|(key, (document, mentions))| Answer::new(key, &document.text, mentions))
                .collect());
        };
        score::answers(key.split(Split::Test), response.split(Split::Test))
    }

    /// The score with which each mention of one answer was linked, as far as the run kept them.
    pub fn link_scores(&self, document: usize) -> &[Option<f32>] {
        match &self.responses {
            Responses::Own(own) => own.link_scores.get(document).map_or(&[], Vec::as_slice),
            Responses::Outside { .. } => &[],
        }
    }

    /// Each document as the system had it, with the predicted mentions.
    pub fn documents(&self) -> Vec<(&Document, &[Mention])> {
        match &self.responses {
            Responses::Own(own) => {
                let mentions = own.mentions.iter().map(Vec::as_slice);
                own.documents(self.keys())
                    .into_iter()
                    .zip(mentions)
                    .collect()
            }
            Responses::Outside { response, .. } => {
                let documents = response.split(Split::Test).iter();
                documents
                    .map(|document| (document, document.mentions.as_slice()))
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
