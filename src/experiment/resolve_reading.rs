//! What a resolver may read: the features that are chosen, and the layers that are not hidden.

use std::borrow::Cow;

use super::resolve::Resolve;
use crate::coref::features::{Choice, FeatureSet, Revision};
use crate::coref::{Document, Layer, Link};
use crate::error::{Error, Result};

impl Resolve {
    pub fn choice(&self) -> Choice<'_> {
        Choice {
            used: &self.used,
            without: &self.without,
        }
    }

    /// Whether the revisions differ for this resolver. With Soon's features, they do only in one rule of linking.
    pub(super) fn has_revisions(&self) -> bool {
        match self.features {
            Some(FeatureSet::Rich) => true,
            Some(FeatureSet::Soon) => self.link == Some(Link::Entity) && self.choice().is_given(),
            Some(FeatureSet::Pronoun) | None => false,
        }
    }

    /// The spec of a new run: its layers in order, and the latest revision unless another is asked for.
    pub fn settled(mut self, revision: Option<Revision>) -> Self {
        self.hide.sort_unstable();
        self.hide.dedup();
        self.revision = match self.has_revisions() {
            true => revision.unwrap_or(Revision::LATEST),
            false => Revision::default(),
        };
        self
    }

    /// Whether a first pass read features that the learner was not given.
    pub fn first_pass_saw_everything(&self) -> bool {
        self.features == Some(FeatureSet::Rich)
            && self.revision == Revision::First
            && self.choice().is_given()
    }

    /// The documents as the resolver sees them.
    pub(super) fn seen<'a>(&self, documents: &[&'a Document]) -> Seen<'a> {
        Seen(documents.iter().map(|own| own.hiding(&self.hide)).collect())
    }

    pub(super) fn check_reading(&self) -> Result<()> {
        if self.pairs.is_some() && !self.hide.is_empty() {
            return Err(Error::usage(
                "--hide cannot go with --pairs, whose rows were made from every layer; give --features instead",
            ));
        }
        if self.mention_above.is_some() && self.hide.contains(&Layer::Syntax) {
            return Err(Error::usage(
                "mentions are detected in the trees that --hide syntax would blank; use --mentions gold",
            ));
        }
        if let Some(set) = self.features {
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
