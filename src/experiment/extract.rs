//! `extract`: a dataset of mention pairs, made from a corpus.

use serde::{Deserialize, Serialize};

use super::chains::nothing_to_learn;
use super::command_line::CommandLine;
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
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Extraction {
    pub features: FeatureSet,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: Revision,
    /// Set for Soon's features.
    pub window: Option<usize>,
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
        }
    }

    pub(super) fn describe(self, line: &mut CommandLine) {
        line.value("features", &self.features);
        if self.features == FeatureSet::Rich {
            line.revision(self.revision);
        }
        line.value("window", &self.window);
        line.feature_set(self.features, self.revision);
    }

    pub fn pairing(self) -> Pairing {
        Pairing {
            set: self.features,
            revision: self.revision,
            window: self.window.unwrap_or_default(),
        }
    }

    pub(super) fn pairs(self, corpus: &Corpus, seed: u64) -> Result<Dataset> {
        limits::WINDOW.check("window", self.window)?;
        features::extract(corpus, self.pairing(), seed)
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
        Ok(())
    }

    fn run(&self, run: &Run) -> Result<()> {
        run.announce("extracting");
        let data = self
            .extraction
            .pairs(&*run.lab.corpus(&self.data)?, run.seed)?;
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
            extraction: self.extraction,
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
