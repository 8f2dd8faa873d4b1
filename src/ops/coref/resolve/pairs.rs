//! The third stage: the pairs of mentions with their features, which are extracted or come from a stored table.

use serde::{Deserialize, Serialize};

use super::corpora::Corpora;
use super::input::Input;
use crate::coref::features::{Choice, FeatureSet, Revision};
use crate::coref::{Attribute, Document, Link, StoredPairs};
use crate::engine::shared_flags::is_default;
use crate::engine::steps::PairSource;
use crate::engine::{Lab, RunRef, limits};
use crate::error::{Error, Result};
use crate::ops::tables::reduct::spec::shortest_reduct;
use crate::store::DataRef;
use crate::table::Split;

/// How many mentions back Soon's features and Yang's system look.
pub const WINDOW: usize = 200;

/// Yang's and Zhang's systems have neither features nor a table.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct PairStage {
    pub features: Option<FeatureSet>,
    /// The one that the run was made with. Training does not read it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: Revision,
    /// A dataset that was extracted from the corpus, in place of `features`.
    #[serde(rename = "pairs")]
    pub table: Option<DataRef>,
    /// Features, groups and globs, as they were typed. Empty for all.
    #[serde(rename = "use")]
    pub used: Vec<String>,
    /// The run that chose them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub use_from: Option<RunRef>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    pub window: Option<usize>,
    /// The user's own attributes of words, which make the group `own`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub misc: Vec<Attribute>,
    /// Whether the features are narrowed to a shortest reduct of Jia's, which is found in training.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reduct: bool,
}

impl PairStage {
    pub fn choice(&self) -> Choice<'_> {
        Choice {
            used: &self.used,
            without: &self.without,
            attributes: &self.misc,
        }
    }

    /// Those of which any feature is in use.
    pub fn attributes(&self, input: &Input) -> Result<Vec<&Attribute>> {
        let Some(set) = self.feature_set(input).filter(|_| !self.misc.is_empty()) else {
            return Ok(Vec::new());
        };
        let usage = self.choice().of_set(set)?;
        Ok(self
            .misc
            .iter()
            .filter(|attribute| usage.reads(attribute))
            .collect())
    }

    pub fn check_attributes(
        &self,
        input: &Input,
        documents: &[&Document],
        which: &str,
    ) -> Result<()> {
        let mut attributes = self.attributes(input)?.into_iter();
        attributes.try_for_each(|attribute| attribute.check_in(documents, which))
    }

    /// Under `reduct`, itself with only those of its features that the reduct of `train` has. If that has none, all stay.
    pub fn narrowed(&self, train: &[&Document]) -> Result<Self> {
        if !self.reduct {
            return Ok(self.clone());
        }
        let (data, found) = shortest_reduct(train)?;
        let chosen = self.choice().of_set(FeatureSet::Soon)?;
        let mut used = Vec::from_iter(found.reducts[0].iter().map(|feature| feature.name(&data)));
        used.retain(|name| chosen.names().contains(name));
        Ok(match used.is_empty() {
            true => self.clone(),
            false => Self {
                used,
                ..self.clone()
            },
        })
    }

    /// The revision that trains it today. Soon's features have a second only where a choice of them reaches linking.
    pub fn current_revision(&self, link: Option<Link>) -> Revision {
        let reaches_linking = link == Some(Link::Entity) && self.choice().is_given();
        match self.features {
            Some(FeatureSet::Rich) => Revision::LATEST,
            Some(FeatureSet::Soon) if reaches_linking => Revision::LATEST,
            _ => Revision::First,
        }
    }

    /// Whether a first pass read features that the learner was not given.
    pub fn first_pass_saw_everything(&self) -> bool {
        self.features == Some(FeatureSet::Rich)
            && self.revision == Revision::First
            && self.choice().is_given()
    }

    /// With the group `vectors`, if the input has any.
    pub fn feature_set(&self, input: &Input) -> Option<FeatureSet> {
        self.features
            .map(|set| set.with_vectors_if(input.vectors.is_some()))
    }

    /// The vectors that it learns from, by themselves or through its table.
    pub fn learnt_vectors(&self, lab: &Lab, input: &Input) -> Result<Option<DataRef>> {
        match &self.table {
            Some(table) => {
                Ok(PairSource::find(lab, table)?.and_then(|source| source.extraction.vectors))
            }
            None => Ok(input.vectors.clone()),
        }
    }

    /// Refuses what a stored table cannot go with, and names that the set lacks.
    pub fn check(&self, lab: &Lab, corpora: &Corpora, input: &Input) -> Result<()> {
        limits::WINDOW.check("window", self.window)?;
        if let Some(set) = self.feature_set(input) {
            set.check_makes_chains()?;
            self.choice().of_set(set)?;
        }
        lab.check_chosen(&self.used, &self.use_from)?;
        for split in Split::ALL
            .into_iter()
            .filter(|&split| split == Split::Train || corpora.trains_on_all())
        {
            let which = format!("the {} documents", split.name());
            self.check_attributes(input, &corpora.selection(lab, split)?.documents(), &which)?;
        }
        let fault = if self.reduct
            && (self.features != Some(FeatureSet::Soon) || !self.misc.is_empty())
        {
            "--reduct is of Jia's eleven features; give --features soon, and no --misc"
        } else if self.table.is_none() {
            return Ok(());
        } else if corpora.outer.is_some() || corpora.hold_out.is_some() {
            "the features of --pairs were learnt from all training documents, so they cannot be held out in folds; \
             give --features instead"
        } else if !self.misc.is_empty() {
            "--misc cannot go with --pairs; give --features instead, or add a column to the pairs with `derive`"
        } else if !input.hide.is_empty() {
            "--hide cannot go with --pairs, whose rows were made from every layer; give --features instead"
        } else if corpora.are_several() {
            "--pairs holds the pairs of one corpus; give --features to train on several"
        } else if input.vectors.is_some() {
            "--vectors cannot go with --pairs; give them to `extract`, and the pairs will have their columns"
        } else {
            return Ok(());
        };
        Err(Error::usage(fault))
    }

    /// Refuses a table that does not fit the corpus.
    pub fn check_table(&self, lab: &Lab, corpora: &Corpora) -> Result<()> {
        let Some(pairs) = &self.table else {
            return Ok(());
        };
        let data = lab.dataset(pairs)?;
        let stored = StoredPairs::new(&data)?;
        self.choice().of_table(&data)?;
        for split in Split::ALL {
            let selection = corpora.selection(lab, split)?;
            let counts = selection
                .documents()
                .into_iter()
                .map(|document| Ok(stored.pairs(split, document)?.len()));
            if counts.sum::<Result<usize>>()? == 0 && !selection.is_empty() {
                let (pairs, split, corpus) = (&pairs.name, split.name(), &corpora.data.name);
                return Err(Error::failed(format!(
                    "'{pairs}' has no pair from the {split} documents of '{corpus}'"
                )));
            }
        }
        Ok(())
    }
}
