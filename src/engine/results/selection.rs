//! The documents that a run learns from or resolves.

use std::sync::Arc;

use crate::coref::{Corpus, Document};
use crate::error::{Error, Result};
use crate::store::DataRef;
use crate::table::Split;

/// Some documents of one corpus, or of several in turn.
#[derive(Clone)]
pub struct Selection(Vec<CorpusSelection>);

#[derive(Clone)]
struct CorpusSelection {
    /// The corpus's name, in a run that has several.
    source: Option<String>,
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
        Self(vec![CorpusSelection {
            source: None,
            places: places
                .filter(|&(split, at)| is_wanted(&corpus.split(split)[at]))
                .collect(),
            corpus,
        }])
    }

    /// Selections in turn, each under the name of its corpus.
    pub fn joined<'a>(selections: impl Iterator<Item = (&'a str, Self)>) -> Self {
        let named = |(name, Self(parts)): (&'a str, Self)| {
            parts.into_iter().map(|part| CorpusSelection {
                source: Some(name.to_string()),
                ..part
            })
        };
        Self(selections.flat_map(named).collect())
    }

    /// Those at the positions that `keep` accepts.
    pub fn keeping(&self, keep: impl Fn(usize) -> bool) -> Self {
        let (mut kept, mut positions) = (self.clone(), 0..);
        for part in &mut kept.0 {
            part.places.retain(|_| positions.next().is_some_and(&keep));
        }
        kept
    }

    pub fn documents(&self) -> Vec<&Document> {
        self.0.iter().flat_map(CorpusSelection::documents).collect()
    }

    /// The source of each document, in a run that has several corpora.
    pub fn sources(&self) -> Vec<Option<&str>> {
        let parts = self.0.iter();
        parts
            .flat_map(|part| part.places.iter().map(|_| part.source.as_deref()))
            .collect()
    }

    pub fn has_links(&self) -> bool {
        self.documents().iter().any(|document| document.has_links())
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|part| part.places.is_empty())
    }
}

impl CorpusSelection {
    fn documents(&self) -> impl Iterator<Item = &Document> {
        self.places
            .iter()
            .map(|&(split, at)| &self.corpus.split(split)[at])
    }
}
pub fn nothing_to_learn(corpus: &DataRef) -> Error {
    Error::failed(format!(
        "'{}' has no training document in which two mentions corefer; import some with --train",
        corpus.name
    ))
}

/// Refuses a genre that the corpus does not have.
pub fn check_genres(corpus: &Corpus, genres: &[String]) -> Result<()> {
    let known = corpus.genres();
    genres
        .iter()
        .find(|genre| !known.contains(&genre.as_str()))
        .map_or(Ok(()), |genre| Err(Error::unknown("genre", genre, &known)))
}
