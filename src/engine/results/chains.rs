//! The chains that a run predicted or scored, found again in the store.

use std::mem::take;
use std::sync::Arc;

use super::selection::Selection;
use crate::coref::mentions::zeros::{Zero, check_zeros, with_zeros, without_zeros};
use crate::coref::score::{self, Answer, Heads, Rules};
use crate::coref::{Corpus, Document, Entity, Mention, entities};
use crate::engine::experiment::Scores;
use crate::engine::lab::Lab;
use crate::engine::spec::Spec;
use crate::error::{Error, Result};
use crate::store::records::{LinkScoresRecord, ResponsesRecord, ZerosRecord};
use crate::store::{RunRecord, ScoredSplit};
use crate::table::Split;

pub const ARTIFACT_PREFIX: &str = "chains.";

/// The documents that a `resolve`, `apply` or `score` run has answers to in one split, with those answers.
pub struct Chains {
    pub split: ScoredSplit,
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

/// What a resolver gave for each document, as a run stores it.
#[derive(Default)]
pub struct StoredResponses {
    pub mentions: Vec<Vec<Mention>>,
    /// Empty if the run kept none.
    pub link_scores: Vec<Vec<Option<f32>>>,
    /// If the run predicted them.
    pub zeros: Option<Vec<Vec<Zero>>>,
}

impl StoredResponses {
    /// `None` if the run has no chains in that split.
    pub fn load(
        lab: &Lab,
        run: &RunRecord,
        split: ScoredSplit,
        predicts_zeros: bool,
    ) -> Result<Option<Self>> {
        let Some(ResponsesRecord(mentions)) =
            lab.artifact(run, &format!("{ARTIFACT_PREFIX}{split}"))?
        else {
            return Ok(None);
        };
        let link_scores = lab.artifact(run, &link_scores_name(split))?;
        let load_zeros = || {
            let stored = lab.saved_model(run, &saved_zeros(split))?;
            let zeros = stored.map(|ZerosRecord(zeros)| zeros);
            let lost = || {
                Error::damaged(format!(
                    "run {} has lost its predicted zeros; run `doctor`",
                    run.id
                ))
            };
            zeros
                .filter(|zeros| zeros.len() == mentions.len())
                .ok_or_else(lost)
        };
        Ok(Some(Self {
            zeros: predicts_zeros.then(load_zeros).transpose()?,
            link_scores: link_scores.map_or(Vec::new(), |LinkScoresRecord(scores)| scores),
            mentions,
        }))
    }

    /// For each of `turns`, the next document of that part. `None` if a part has too few.
    pub fn interleaved(mut parts: Vec<Self>, turns: &[usize]) -> Option<Self> {
        let (mut all, mut taken) = (Self::default(), vec![0; parts.len()]);
        for &turn in turns {
            let (part, at) = (&mut parts[turn], taken[turn]);
            taken[turn] += 1;
            all.mentions.push(take(part.mentions.get_mut(at)?));
            all.link_scores.push(take(part.link_scores.get_mut(at)?));
            if let Some(zeros) = &mut part.zeros {
                all.zeros.get_or_insert_default().push(take(&mut zeros[at]));
            }
        }
        Some(all)
    }

    /// The documents that the mentions are in, if the run predicted their zeros. Fails unless they fit the `keys`.
    pub fn with_zeros(&self, keys: &[&Document]) -> Result<Option<Vec<Document>>> {
        let restored = |(key, zeros): (&&Document, &Vec<Zero>)| {
            let bare = without_zeros(key);
            check_zeros(&bare.text, zeros)?;
            Ok(with_zeros(&bare, zeros))
        };
        let restore =
            |zeros: &Vec<Vec<Zero>>| keys.iter().zip(zeros).map(restored).collect::<Result<_>>();
        let documents: Option<Vec<Document>> = self.zeros.as_ref().map(restore).transpose()?;
        let answered = documents.as_ref().map_or(keys.to_vec(), Vec::from_iter);
        crate::coref::check_responses(&answered, &self.mentions)?;
        Ok(documents)
    }
}

struct OwnResponses {
    stored: StoredResponses,
    with_zeros: Option<Vec<Document>>,
}

impl OwnResponses {
    fn documents<'a>(&'a self, keys: Vec<&'a Document>) -> Vec<&'a Document> {
        self.with_zeros.as_ref().map_or(keys, Vec::from_iter)
    }
}

impl Chains {
    /// `None` if the run has no chains in that split.
    pub fn load(lab: &Lab, run: &RunRecord, split: impl Into<ScoredSplit>) -> Result<Option<Self>> {
        Spec::of(run)?.chains(lab, run, split.into())
    }

    /// What a resolver gave for the documents of a `selection`, if the run has stored that.
    pub fn stored(
        lab: &Lab,
        run: &RunRecord,
        split: ScoredSplit,
        rules: Rules,
        predicts_zeros: bool,
        selection: impl FnOnce() -> Result<Selection>,
    ) -> Result<Option<Self>> {
        let Some(stored) = StoredResponses::load(lab, run, split, predicts_zeros)? else {
            return Ok(None);
        };
        let selection = selection()?;
        let with_zeros = stored.with_zeros(&selection.documents())?;
        let responses = Responses::Own(OwnResponses { stored, with_zeros });
        Ok(Some(Self {
            split,
            rules,
            selection,
            responses,
        }))
    }

    /// Another system's answers to the test documents of a key, all of which `selection` has.
    pub fn outside(
        selection: Selection,
        key: Arc<Corpus>,
        response: Arc<Corpus>,
        rules: Rules,
    ) -> Self {
        Self {
            split: ScoredSplit::Test,
            rules,
            selection,
            responses: Responses::Outside { key, response },
        }
    }

    /// As a run with these rules would have stored them.
    pub fn under(mut self, rules: Rules) -> Self {
        if let (Heads::Tree, Responses::Own(own)) = (rules.heads, &mut self.responses) {
            let answers = own
                .documents(self.selection.documents())
                .into_iter()
                .zip(&own.stored.mentions);
            let headed = answers
                .map(|(document, mentions)| score::with_tree_heads(&document.text, mentions));
            own.stored.mentions = headed.collect();
        }
        Self { rules, ..self }
    }

    fn first_of(lab: &Lab, run: &RunRecord, splits: &[ScoredSplit]) -> Result<Option<Self>> {
        let mut loaded = splits.iter().map(|&split| Self::load(lab, run, split));
        loaded.find_map(Result::transpose).transpose()
    }

    /// Those of the test split, or else of the folds, or else of dev.
    pub fn find(lab: &Lab, run: &RunRecord) -> Result<Option<Self>> {
        Self::first_of(lab, run, &ScoredSplit::BEST_FIRST)
    }

    /// The same, but not those of a test split that the run was told to leave unscored.
    pub fn find_scored(lab: &Lab, run: &RunRecord) -> Result<Option<Self>> {
        match Spec::of(run)?.scores() {
            Scores::Chains { on_test: false, .. } => {
                Self::first_of(lab, run, &ScoredSplit::BEST_FIRST[1..])
            }
            _ => Self::find(lab, run),
        }
    }

    /// Those of the split that a user has asked for, or else those that `find` gives.
    pub fn wanted(
        lab: &Lab,
        run: &RunRecord,
        split: Option<ScoredSplit>,
        find: fn(&Lab, &RunRecord) -> Result<Option<Self>>,
    ) -> Result<Self> {
        let chains = split.map_or_else(|| find(lab, run), |split| Self::load(lab, run, split))?;
        let (id, which) = (run.id, split.map_or("dev or test", ScoredSplit::name));
        chains.ok_or_else(|| {
            Error::failed(format!(
                "run {id} has no {which} chains; see `show {id}` for what it has"
            ))
        })
    }

    pub fn selection(&self) -> &Selection {
        &self.selection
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
            Responses::Own(own) => own
                .stored
                .link_scores
                .get(document)
                .map_or(&[], Vec::as_slice),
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
            Responses::Own(own) => {
                let mentions = own.stored.mentions.iter().map(Vec::as_slice);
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

/// Holds the score with which each mention was linked. A run of coreflab 0.1 has none.
pub fn link_scores_name(split: ScoredSplit) -> String {
    format!("link_scores.{}", split.name())
}

/// The zeros have forms from the training text, so they are kept as a model is, and not as an artifact.
pub fn saved_zeros(split: ScoredSplit) -> String {
    format!("zeros.{}", split.name())
}
