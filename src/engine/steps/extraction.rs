//! The step that makes a table of mention pairs from a corpus.

use serde::{Deserialize, Serialize};

use crate::coref::Corpus;
use crate::coref::features::{self, FeatureSet, Pairing, Revision};
use crate::engine::command_line::CommandLine;
use crate::engine::lab::Lab;
use crate::engine::limits;
use crate::engine::shared_flags::is_default;
use crate::engine::vectors::{describe_vectors, with_vectors};
use crate::error::Result;
use crate::store::DataRef;
use crate::table::{Dataset, Split};

/// Which pairs are made, with which features.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Extraction {
    pub features: FeatureSet,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: Revision,
    /// Set for Soon's features.
    pub window: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vectors: Option<DataRef>,
}

impl Extraction {
    /// Only Soon's features have a use for the window, and only the rich ones for the revision.
    pub fn new(features: FeatureSet, revision: Revision, window: usize) -> Self {
        Self {
            features,
            revision: Some(revision)
                .filter(|_| features == FeatureSet::Rich)
                .unwrap_or_default(),
            window: (features == FeatureSet::Soon).then_some(window),
            vectors: None,
        }
    }

    pub fn describe(&self, line: &mut CommandLine) {
        line.value("features", &self.features);
        line.value("window", &self.window);
        describe_vectors(line, &self.vectors);
        line.feature_set(self.features, self.revision);
    }

    pub fn pairing(&self) -> Pairing {
        Pairing {
            set: self.features.with_vectors_if(self.vectors.is_some()),
            revision: self.revision,
            window: self.window.unwrap_or_default(),
        }
    }

    /// Documents that have vectors already keep them.
    pub fn pairs(&self, lab: &Lab, corpus: &Corpus, seed: u64) -> Result<Dataset> {
        limits::WINDOW.check("window", self.window)?;
        let Some(vectors) = &self.vectors else {
            return features::extract(corpus, self.pairing(), seed);
        };
        let [train, dev, test] = Split::ALL.map(|split| match corpus.split(split) {
            given if given.iter().all(|document| document.text.has_vectors()) => Ok(given.to_vec()),
            bare => with_vectors(lab, vectors, &Vec::from_iter(bare)),
        });
        features::extract(&Corpus::new([train?, dev?, test?])?, self.pairing(), seed)
    }
}
