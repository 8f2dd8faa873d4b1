//! What a resolver may read: the features that are chosen, and the layers that are not hidden.

use std::borrow::Cow;

use super::Lab;
use super::resolve::{Mentions, Resolve};
use super::resolve_vectors::with_vectors;
use crate::coref::features::{Choice, FeatureSet, Revision};
use crate::coref::{Document, Layer, Link};
use crate::error::{Error, Result};
use crate::store::DataRef;

impl Resolve {
    pub fn choice(&self) -> Choice<'_> {
        Choice {
            used: &self.used,
            without: &self.without,
        }
    }

    /// The revision that trains it today. Soon's features have a second only where a choice of them reaches linking.
    pub(super) fn current_revision(&self) -> Revision {
        let reaches_linking = self.link == Some(Link::Entity) && self.choice().is_given();
        match self.features {
            Some(FeatureSet::Rich) => Revision::LATEST,
            Some(FeatureSet::Soon) if reaches_linking => Revision::LATEST,
            _ => Revision::First,
        }
    }

    /// The spec of a new run: its layers in order, and the revision that it is trained by.
    pub fn settled(mut self) -> Self {
        self.hide.sort_unstable();
        self.hide.dedup();
        self.revision = self.current_revision();
        self
    }

    /// Whether a first pass read features that the learner was not given.
    pub fn first_pass_saw_everything(&self) -> bool {
        self.features == Some(FeatureSet::Rich)
            && self.revision == Revision::First
            && self.choice().is_given()
    }

    /// The documents as the resolver sees them, with their own of `vectors`.
    pub(super) fn seen<'a>(
        &self,
        lab: &Lab,
        documents: &[&'a Document],
        vectors: &Option<DataRef>,
    ) -> Result<Seen<'a>> {
        let seen = Seen(
            documents
                .iter()
                .map(|document| document.hiding(&self.hide))
                .collect(),
        );
        let Some(vectors) = vectors else {
            return Ok(seen);
        };
        let copies = with_vectors(lab, vectors, &seen.documents())?;
        Ok(Seen(copies.into_iter().map(Cow::Owned).collect()))
    }

    pub(super) fn check_reading(&self) -> Result<()> {
        if self.pairs.is_some() && !self.hide.is_empty() {
            return Err(Error::usage(
                "--hide cannot go with --pairs, whose rows were made from every layer; give --features instead",
            ));
        }
        if self.mentions == Mentions::Detect && self.hide.contains(&Layer::Syntax) {
            return Err(Error::usage(
                "mentions are detected in the trees that --hide syntax would blank; use --mentions gold or spans",
            ));
        }
        if let Some(set) = self.feature_set() {
            set.check_makes_chains()?;
            self.choice().of_set(set)?;
        }
        Ok(())
    }
}

/// Documents with their hidden layers blank.
pub(super) struct Seen<'a>(Vec<Cow<'a, Document>>);

impl Seen<'_> {
    pub fn documents(&self) -> Vec<&Document> {
        self.0.iter().map(Cow::as_ref).collect()
    }
}
