//! The chains that a run predicted or scored, found again in the store.

use std::sync::Arc;

use super::selection::Selection;
use crate::coref::mentions::zeros::{Zero, check_zeros, with_zeros, without_zeros};
use crate::coref::score::{self, Answer, Rules};
use crate::coref::{Corpus, Document, Entity, Mention, entities};
use crate::engine::experiment::Scores;
use crate::engine::lab::Lab;
use crate::engine::spec::Spec;
use crate::error::{Error, Result};
use crate::store::RunRecord;
use crate::store::records::{LinkScoresRecord, ResponsesRecord, ZerosRecord};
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
        predicts_zeros: bool,
    ) -> Result<Self> {
        let with_zeros = predicts_zeros.then(|| load_with_zeros(lab, run, split, keys));
        let link_scores = lab.artifact(run, &link_scores_name(split))?;
        let loaded = Self {
            mentions,
            link_scores: link_scores.map_or(Vec::new(), |LinkScoresRecord(scores)| scores),
            with_zeros: with_zeros.transpose()?,
        };
        crate::coref::check_responses(&loaded.documents(keys.to_vec()), &loaded.mentions)?;
        Ok(loaded)
    }

    fn documents<'a>(&'a self, keys: Vec<&'a Document>) -> Vec<&'a Document> {
        self.with_zeros.as_ref().map_or(keys, Vec::from_iter)
    }
}

impl Chains {
    /// `None` if the run has no chains in that split.
    pub fn load(lab: &Lab, run: &RunRecord, split: Split) -> Result<Option<Self>> {
        Spec::of(run)?.chains(lab, run, split)
    }

    /// What a resolver gave for the documents of a `selection`, if the run has stored that.
    pub fn stored(
        lab: &Lab,
        run: &RunRecord,
        split: Split,
        rules: Rules,
        predicts_zeros: bool,
        selection: impl FnOnce() -> Result<Selection>,
    ) -> Result<Option<Self>> {
        let name = format!("{ARTIFACT_PREFIX}{}", split.name());
        let Some(ResponsesRecord(mentions)) = lab.artifact(run, &name)? else {
            return Ok(None);
        };
        let selection = selection()?;
        let keys = selection.documents();
        let responses = Responses::Own(OwnResponses::load(
            lab,
            run,
            split,
            &keys,
            mentions,
            predicts_zeros,
        )?);
        Ok(Some(Self {
            split,
            rules,
            selection,
            responses,
        }))
    }

    /// Another system's answers to the test documents of a key.
    pub fn outside(key: Arc<Corpus>, response: Arc<Corpus>, rules: Rules) -> Self {
        Self {
            split: Split::Test,
            rules,
            selection: Selection::new(Arc::clone(&key), &[Split::Test], &[]),
            responses: Responses::Outside { key, response },
        }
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
        match Spec::of(run)?.scores() {
            Scores::Chains { on_test: false, .. } => Self::load(lab, run, Split::Dev),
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
            Responses::Own(stored) => stored.link_scores.get(document).map_or(&[], Vec::as_slice),
            Responses::Outside { .. } => &[],
        }
    }

    /// Those of one of its [`Self::documents`]. A single mention is an entity only if its rules say so.
    pub fn entities<'a>(&self, document: &Document, mentions: &'a [Mention]) -> Vec<Entity<'a>> {
        entities(document, mentions, self.rules.singletons.least_mentions())
    }

    /// Each document as the system had it, with the predicted mentions.
    pub fn documents(&self) -> Vec<(&Document, &[Mention])> {
        match &self.responses {
            Responses::Own(stored) => {
                let mentions = stored.mentions.iter().map(Vec::as_slice);
                stored
                    .documents(self.keys())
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

/// Holds the score with which each mention was linked. A run of coreflab 0.1 has none.
pub fn link_scores_name(split: Split) -> String {
    format!("link_scores.{}", split.name())
}

/// The zeros have forms from the training text, so they are kept as a model is, and not as an artifact.
pub fn saved_zeros(split: Split) -> String {
    format!("zeros.{}", split.name())
}

/// The documents with the zeros that a run predicted for them.
fn load_with_zeros(
    lab: &Lab,
    run: &RunRecord,
    split: Split,
    keys: &[&Document],
) -> Result<Vec<Document>> {
    let stored = lab.saved_model(run, &saved_zeros(split))?;
    let stored = stored.filter(|ZerosRecord(zeros)| zeros.len() == keys.len());
    let lost = || {
        Error::damaged(format!(
            "run {} has lost its predicted zeros; run `doctor`",
            run.id
        ))
    };
    let ZerosRecord(zeros) = stored.ok_or_else(lost)?;
    let restored = |(key, zeros): (&&Document, &Vec<Zero>)| {
        let bare = without_zeros(key);
        check_zeros(&bare.text, zeros)?;
        Ok(with_zeros(&bare, zeros))
    };
    keys.iter().zip(&zeros).map(restored).collect()
}
