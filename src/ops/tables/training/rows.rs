//! The rows and features that a run may learn from.

use std::sync::Arc;

use crate::engine::Lab;
use crate::error::{Error, Result};
use crate::random::Random;
use crate::store::DataRef;
use crate::table::partition::{self, Fold};
use crate::table::{Dataset, Feature, Role, Split};

const MAX_CLASSES: usize = 500;

/// Above this, a label whose values mostly occur once is an id or a measurement.
const FEW_CLASSES: usize = 30;

/// The squares of a numeric label within this can be summed over any table.
const LARGEST_LABEL: f64 = 1e100;

/// A dataset with the rows that a run may learn from.
pub struct TrainingData {
    pub data: Arc<Dataset>,
    pub train: Vec<u32>,
    pub held_out: Vec<u32>,
    /// Names `train`, for sharing work between runs.
    pub key: String,
    one_hot: bool,
}

impl TrainingData {
    /// All labelled training rows.
    pub fn new(lab: &Lab, source: &DataRef, one_hot: bool) -> Result<Self> {
        let data = lab.dataset(source)?;
        let train = data.labelled_rows(Split::Train);
        let (name, label, classes) = (&source.name, &data.label().name, data.classes().len());
        if train.is_empty() {
            return Err(Error::failed(format!(
                "'{name}' has no labelled training rows; import it with --train FILE"
            )));
        }
        if classes > MAX_CLASSES || (classes > FEW_CLASSES && 2 * classes > data.len()) {
            return Err(Error::failed(format!(
                "the label '{label}' has {classes} values in {} rows, too many to be a class; import '{name}' with --task regression, or with another --label",
                data.len()
            )));
        }
        if data
            .label()
            .numbers()
            .iter()
            .any(|number| number.abs() > LARGEST_LABEL)
        {
            return Err(Error::failed(format!(
                "the label '{label}' has values beyond the limit of {LARGEST_LABEL:e}; give it in a larger unit"
            )));
        }
        Ok(Self {
            data,
            train,
            held_out: Vec::new(),
            key: format!("{} {one_hot}", source.hash),
            one_hot,
        })
    }

    /// For a `method` that cannot do regression.
    pub fn with_classes(self, method: &str) -> Result<Self> {
        match self.data.is_regression() {
            true => Err(Error::failed(format!(
                "{method} needs classes, and the label '{}' is a number; for regression, use `rank`, `fit` or `select`",
                self.data.label().name
            ))),
            false => Ok(self),
        }
    }

    /// Whether the dev and test rows lie in the future of the rows that are held out, and so must decide nothing.
    pub fn is_fold_in_time(&self) -> bool {
        !self.held_out.is_empty() && self.data.with_role(Role::Time).is_some()
    }

    /// The rows that may decide where training stops, and a cutoff.
    pub fn validation(&self) -> Vec<u32> {
        match self.is_fold_in_time() {
            true => Vec::new(),
            false => self.data.labelled_rows(Split::Dev),
        }
    }

    pub fn folds(&self, count: usize, seed: u64) -> Result<Vec<Fold>> {
        partition::folds(
            &self.data,
            &self.train,
            count,
            &mut Random::new(seed, "folds", 0),
        )
    }

    /// The named features in the order given, each once; with no names, all.
    pub fn features_or_all(&self, names: &[String]) -> Result<Vec<Feature>> {
        if names.is_empty() {
            Ok(self.expanded(&self.data.features()))
        } else {
            self.features(names)
        }
    }

    pub fn features(&self, names: &[String]) -> Result<Vec<Feature>> {
        let mut features = self.expanded(&self.data.features_named(names)?);
        let mut seen = foldhash::HashSet::default();
        features.retain(|&feature| seen.insert(feature));
        Ok(features)
    }

    fn expanded(&self, features: &[Feature]) -> Vec<Feature> {
        if self.one_hot {
            Feature::one_hot(features, &self.data, &self.train)
        } else {
            features.to_vec()
        }
    }
}
