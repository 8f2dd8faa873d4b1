//! What `fit` and `select` have in common: which rows and features to learn from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Lab;
use super::flags::{Cutoff, Part};
use crate::error::{Error, Result};
use crate::learn::LearnerSpec;
use crate::random::Random;
use crate::store::DataRef;
use crate::table::partition::{self, Fold};
use crate::table::{Dataset, Feature, Role, Split};

const MAX_CLASSES: usize = 500;
/// Above this, a label whose values mostly occur once is an id or a measurement.
const FEW_CLASSES: usize = 30;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Training {
    pub data: DataRef,
    pub learner: LearnerSpec,
    pub one_hot: bool,
    /// For scoring by cross-validation.
    pub folds: usize,
    pub train_fraction: Option<f64>,
    pub test_on: Option<DataRef>,
    pub cutoff: Option<Cutoff>,
    pub one_per_group: bool,
    pub importance: Option<usize>,
    pub outer: Option<usize>,
    /// Set in the children of `--outer`: the fold that is scored and not learnt from.
    pub hold_out: Option<Part>,
    /// Set in the children of `--resamples`: which half of the training rows is used.
    pub resample: Option<u64>,
}

/// A dataset with the rows that a run may learn from.
pub struct Material {
    pub data: Arc<Dataset>,
    pub train: Vec<u32>,
    pub held_out: Vec<u32>,
    /// Names `train`, for sharing work between runs.
    pub key: String,
    one_hot: bool,
}

impl Training {
    pub fn new(data: DataRef, learner: LearnerSpec) -> Self {
        Self {
            data,
            learner,
            one_hot: false,
            folds: 5,
            train_fraction: None,
            test_on: None,
            cutoff: None,
            one_per_group: false,
            importance: None,
            outer: None,
            hold_out: None,
            resample: None,
        }
    }

    pub fn material(&self, lab: &Lab, seed: u64) -> Result<Material> {
        let mut material = Material::new(lab, &self.data, self.one_hot)?;
        let data = Arc::clone(&material.data);
        if let Some(share) = self.train_fraction {
            material.train = partition::sample(
                &data,
                &material.train,
                share,
                &mut Random::new(seed, "fraction", 0),
            );
        }
        if let Some(part) = self.hold_out {
            let mut folds = partition::folds(
                &data,
                &material.train,
                part.of,
                &mut Random::new(seed, "outer", 0),
            )?;
            Fold {
                train: material.train,
                held_out: material.held_out,
            } = folds.swap_remove(part.index - 1);
        }
        if let Some(index) = self.resample {
            material.train = partition::sample(
                &data,
                &material.train,
                0.5,
                &mut Random::new(seed, "resample", index),
            );
        }
        if self.train_fraction.is_some() || self.hold_out.is_some() || self.resample.is_some() {
            material.key += &format!(
                " {:?} {:?} {:?} {seed}",
                self.train_fraction, self.hold_out, self.resample
            );
        }
        Ok(material)
    }

    /// `usable` names the features that the model may come to use; none means all.
    pub(super) fn check(&self, lab: &Lab, usable: &[String]) -> Result<Material> {
        let material = Material::new(lab, &self.data, self.one_hot)?;
        let (data, name) = (&material.data, &self.data.name);
        if (self.cutoff.is_some() || self.one_per_group)
            && (data.classes().len() != 2 || data.positive.is_none())
        {
            let classes = data.classes().len();
            return Err(Error::failed(format!(
                "--cutoff and --one-per-group need two classes; '{name}' has {classes}"
            )));
        }
        if self.one_per_group && data.with_role(Role::Group).is_none() {
            return Err(Error::failed(format!(
                "--one-per-group needs groups; import '{name}' with --group COLUMN"
            )));
        }
        if let Some(count) = self.outer.or(self.hold_out.map(|part| part.of)) {
            material.folds(count.max(2), 0)?;
        }
        let features = material.features_or_all(usable)?;
        if let Some(other) = &self.test_on {
            let tested = lab.dataset(other)?;
            let names: foldhash::HashSet<&String> =
                tested.columns.iter().map(|column| &column.name).collect();
            if let Some(absent) = features
                .iter()
                .map(|feature| &feature.source(data).name)
                .find(|name| !names.contains(name))
            {
                let advice = "name the features that both have, with --features";
                return Err(Error::failed(format!(
                    "'{}' lacks the feature '{absent}' of '{name}'; {advice}",
                    other.name
                )));
            }
        }
        Ok(material)
    }

    /// The training of one outer fold or one resample, which needs no extras of its own.
    pub(super) fn for_child(&self, hold_out: Option<Part>, resample: Option<u64>) -> Self {
        Self {
            hold_out,
            resample,
            outer: None,
            importance: None,
            test_on: None,
            ..self.clone()
        }
    }

    pub(super) fn outer_folds(&self) -> impl Iterator<Item = Self> {
        let of = self.outer.unwrap_or(0);
        (1..=of).map(move |index| self.for_child(Some(Part { index, of }), None))
    }
}

impl Material {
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
                "the label '{label}' has {classes} values in {} rows, too many to be a class; import '{name}' with another --label",
                data.len()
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
