//! `extract`: a dataset of mention pairs, made from a corpus.

use serde::{Deserialize, Serialize};

use super::chains::nothing_to_learn;
use super::command_line::CommandLine;
use super::resolve_vectors::{check_covers, describe_vectors, with_vectors};
use super::shared_flags::is_default;
use super::steps::Step;
use super::{Experiment, Lab, Run, limits};
use crate::coref::features::{self, FeatureSet, Pairing, Revision};
use crate::coref::{Corpus, Document};
use crate::error::Result;
use crate::store::records::HashRecord;
use crate::store::{DataRef, NewVersion, RunRecord};
use crate::table::{Dataset, Split};

const DATASET_HASH: &str = "dataset_hash";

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

    pub(super) fn describe(&self, line: &mut CommandLine) {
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
    pub(super) fn pairs(&self, lab: &Lab, corpus: &Corpus, seed: u64) -> Result<Dataset> {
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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Extract {
    pub data: DataRef,
    #[serde(flatten)]
    pub extraction: Extraction,
    #[serde(rename = "as")]
    pub name: String,
}

impl Extract {
    /// The dataset that a finished run made.
    pub fn made(&self, lab: &Lab, run: &RunRecord) -> Result<Option<DataRef>> {
        let name = self.name.clone();
        let hash = lab.artifact(run, DATASET_HASH)?;
        Ok(hash.map(|HashRecord(hash)| DataRef { name, hash }))
    }
}

impl Experiment for Extract {
    fn describe(&self, line: &mut CommandLine) {
        line.data_operand("data", &self.data);
        self.extraction.describe(line);
        line.texts("as", [&self.name]);
    }

    fn check(&self, lab: &Lab) -> Result<()> {
        NewVersion::check_name(&self.name)?;
        limits::WINDOW.check("window", self.extraction.window)?;
        let corpus = lab.corpus(&self.data)?;
        let has_links = corpus.split(Split::Train).iter().any(Document::has_links);
        if self.extraction.features != FeatureSet::Pronoun && !has_links {
            return Err(nothing_to_learn(&self.data));
        }
        let documents = Vec::from_iter(corpus.documents().map(|(_, document)| document));
        let vectors = self.extraction.vectors.as_ref();
        vectors.map_or(Ok(()), |vectors| check_covers(lab, vectors, &documents))
    }

    fn run(&self, run: &Run) -> Result<()> {
        run.announce("extracting");
        let data = self
            .extraction
            .pairs(run.lab, &*run.lab.corpus(&self.data)?, run.seed)?;
        for split in Split::ALL
            .into_iter()
            .filter(|&split| !data.range(split).is_empty())
        {
            let counts = data.label().counts(&data.labelled_rows(split));
            let positive = data.positive_class().map_or(0, |class| counts[class + 1]);
            run.metric(split.name(), "pairs", data.range(split).len() as f64);
            run.metric(split.name(), "positive_pairs", positive.into());
        }
        if let Some(remark) = features::constant_features(&data, &data.features()) {
            run.remark(remark);
        }
        let step = Step::Extract {
            source: self.data.name.clone(),
            extraction: self.extraction.clone(),
            seed: run.seed,
            features: self.extraction.revision.into(),
        };
        let version = step.version_of(&self.name, &data, Some(&self.data))?;
        let hash = version.data().hash.clone();
        run.artifact(DATASET_HASH, &HashRecord(hash.clone()));
        run.publish(version);
        // The summary that follows need not read it back.
        run.lab.once(&hash, || Ok(data)).map(drop)
    }
}
