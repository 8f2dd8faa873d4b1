//! The forms in which values are stored.
//!
//! A record's postcard bytes are what its hash covers, so a released layout never changes.
//! A new layout is a new version, and [`Record::upgrade`] reads the older ones.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::coref::format::plain::Conventions;
use crate::coref::mentions::zeros::{Zero, ZeroPredictor};
use crate::coref::{Corpus, Mention, Resolver};
use crate::table::{Dataset, Role};
use crate::vectors::Vectors;

/// It ends the name of a saved model that holds a Python object, whose bytes a rerun need not give again.
pub const PICKLED: &str = " (pickled)";

pub trait Record: Serialize + DeserializeOwned {
    /// What it is, in a word or two.
    const TAG: &'static str;
    const VERSION: u32 = 1;

    /// Reads the bytes of an earlier version.
    fn upgrade(_version: u32, _bytes: &[u8]) -> Option<Self> {
        None
    }

    /// Whether its parts fit one another. A store may come from anyone.
    fn is_sound(&self) -> bool {
        true
    }
}

// These four, like `Mention`, `Zero` and `Role`, are written through frozen forms of their own.
// Those lie beside them, and check what they read.

impl Record for Dataset {
    const TAG: &'static str = "dataset";
}

impl Record for Corpus {
    const TAG: &'static str = "corpus";
}

impl Record for Resolver {
    const TAG: &'static str = "resolver";
}

impl Record for ZeroPredictor {
    const TAG: &'static str = "zero predictor";
}

/// The zeros that were predicted for each document of a split.
#[derive(Serialize, Deserialize)]
pub struct ZerosRecord(pub Vec<Vec<Zero>>);

impl Record for ZerosRecord {
    const TAG: &'static str = "zeros";
}

impl Record for Conventions {
    const TAG: &'static str = "conventions";
}

impl Record for Vectors {
    const TAG: &'static str = "vectors";

    fn is_sound(&self) -> bool {
        Vectors::is_sound(self)
    }
}

/// The mentions that a resolver gave for each document of a split.
#[derive(Serialize, Deserialize)]
pub struct ResponsesRecord(pub Vec<Vec<Mention>>);

impl Record for ResponsesRecord {
    const TAG: &'static str = "responses";
}

/// For each mention of those responses, the score with which it joined its entity.
#[derive(Serialize, Deserialize)]
pub struct LinkScoresRecord(pub Vec<Vec<Option<f32>>>);

impl Record for LinkScoresRecord {
    const TAG: &'static str = "link scores";
}

/// The features that a search chose, in order of entry.
#[derive(Serialize, Deserialize)]
pub struct FeaturesRecord(pub Vec<String>);

impl Record for FeaturesRecord {
    const TAG: &'static str = "features";
}

/// The hash of a dataset or of contributions that a run made.
#[derive(Serialize, Deserialize)]
pub struct HashRecord(pub String);

impl Record for HashRecord {
    const TAG: &'static str = "hash";
}

#[derive(Serialize, Deserialize)]
pub struct SecondsRecord(pub f64);

impl SecondsRecord {
    /// Its name among a run's saved models. A rerun need not give it again.
    pub const TRAINING: &str = "training seconds";
}

impl Record for SecondsRecord {
    const TAG: &'static str = "seconds";
}

#[derive(Serialize, Deserialize)]
pub enum RowsRecord {
    Span(u32, u32),
    Listed(Vec<u32>),
}

#[derive(Serialize, Deserialize)]
pub struct PredictionsRecord {
    pub dataset_hash: String,
    pub rows: RowsRecord,
    pub classes: Vec<String>,
    pub positive: Option<String>,
    /// Empty in regression, as `classes` is, and where another tool gave only scores that are no probabilities.
    pub predicted: Vec<u32>,
    /// Empty where another tool gave none. In regression, they are the predicted numbers.
    pub scores: Vec<f64>,
}

/// What the predictions of a split have beyond their first form. Either list may be empty.
#[derive(Serialize, Deserialize)]
pub struct PredictionDetailsRecord {
    /// Row by row, the probabilities of the first `width` classes.
    pub probabilities: Vec<f64>,
    pub width: usize,
    /// The outer fold of each row.
    pub folds: Vec<u16>,
}

impl Record for PredictionDetailsRecord {
    const TAG: &'static str = "prediction details";
}

impl Record for PredictionsRecord {
    const TAG: &'static str = "predictions";

    fn is_sound(&self) -> bool {
        let rows = match &self.rows {
            RowsRecord::Span(start, end) => (*start..*end).len(),
            RowsRecord::Listed(rows) => rows.len(),
        };
        if self.classes.is_empty() {
            return self.predicted.is_empty() && self.scores.len() == rows;
        }
        let is_class = |&class: &u32| (class as usize) < self.classes.len();
        (self.predicted.len() == rows || (self.predicted.is_empty() && self.scores.len() == rows))
            && [0, rows].contains(&self.scores.len())
            && self.predicted.iter().all(is_class)
    }
}

/// The Shapley values of some rows of a dataset.
#[derive(Serialize, Deserialize)]
pub struct ContributionsRecord {
    pub dataset_hash: String,
    pub rows: Vec<u32>,
    /// Each row's number within its split.
    pub numbers: Vec<u32>,
    /// The model's. In regression there are none, and `predicted` is empty too.
    pub classes: Vec<String>,
    pub positive: Option<usize>,
    pub predicted: Vec<u32>,
    pub features: Vec<String>,
    /// For each row and each output: the base value, and then each feature's contribution.
    pub values: Vec<f64>,
}

impl ContributionsRecord {
    /// One for a number or for the positive class of two, and else one for each class.
    pub fn outputs(&self) -> usize {
        match self.classes.len() {
            ..=2 if self.positive.is_some() => 1,
            classes => classes.max(1),
        }
    }
}

impl Record for ContributionsRecord {
    const TAG: &'static str = "contributions";

    fn is_sound(&self) -> bool {
        let (rows, classes) = (self.rows.len(), self.classes.len());
        let named = self.predicted.iter().map(|&class| class as usize);
        rows > 0
            && self.numbers.len() == rows
            && self.predicted.len() == rows * classes.min(1)
            && named.chain(self.positive).all(|class| class < classes)
            && self.values.len() == rows * self.outputs() * (1 + self.features.len())
    }
}

#[derive(Serialize, Deserialize)]
pub struct ColumnRecord {
    pub name: String,
    pub role: Role,
    pub is_numeric: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ClassifierRecord {
    pub learner: String,
    /// In the learner's own frozen form.
    #[serde(with = "serde_bytes")]
    pub model: Vec<u8>,
    pub columns: Vec<ColumnRecord>,
    pub classes: Vec<String>,
    pub positive: Option<String>,
    pub cutoff: Option<f64>,
    pub one_per_group: bool,
}

impl Record for ClassifierRecord {
    const TAG: &'static str = "classifier";

    fn is_sound(&self) -> bool {
        let is_label = |column: &&ColumnRecord| column.role == Role::Label;
        let needs_two_classes = self.cutoff.is_some() || self.one_per_group;
        let labels = Vec::from_iter(self.columns.iter().filter(is_label));
        matches!(labels[..], [label] if label.is_numeric == self.classes.is_empty())
            && (!needs_two_classes || self.classes.len() == 2)
    }
}
