//! What a resolver is given of a document: the layers that are not hidden, and word vectors.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::corpora::Corpora;
use crate::coref::{Attribute, Document, Layer};
use crate::engine::Lab;
use crate::engine::vectors::{check_covers, with_vectors};
use crate::error::Result;
use crate::store::DataRef;
use crate::table::Split;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Input {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<Layer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vectors: Option<DataRef>,
}

impl Input {
    pub fn hides_syntax(&self) -> bool {
        self.hide.contains(&Layer::Syntax)
    }

    /// The documents as the resolver sees them, with their own of `vectors`.
    pub fn seen<'a>(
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

    pub fn check(&self, lab: &Lab, corpora: &Corpora) -> Result<()> {
        let Some(vectors) = &self.vectors else {
            return Ok(());
        };
        let covers =
            |split| check_covers(lab, vectors, &corpora.selection(lab, split)?.documents());
        Split::ALL.into_iter().try_for_each(covers)
    }
}

/// Documents with their hidden layers blank.
pub struct Seen<'a>(Vec<Cow<'a, Document>>);

impl Seen<'_> {
    /// With the values of the user's own attributes.
    pub fn reading(mut self, attributes: &[&Attribute]) -> Result<Self> {
        for document in self.0.iter_mut().filter(|_| !attributes.is_empty()) {
            document.to_mut().read_attributes(attributes)?;
        }
        Ok(self)
    }

    pub fn documents(&self) -> Vec<&Document> {
        self.0.iter().map(Cow::as_ref).collect()
    }
}
