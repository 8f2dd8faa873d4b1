//! Any learner's model, as a part of a stored resolver.

use foldhash::HashMap;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::features::POSITIVE;
use crate::error::{Error, Result};
use crate::learn::{Description, LearnerSpec, Model, Task};
use crate::table::{Column, Dataset, Feature, Split};

pub struct PairClassifier {
    learner: String,
    /// Whether each class of the model is the positive one.
    is_positive: Vec<bool>,
    /// The columns that the model reads.
    columns: Vec<String>,
    model: Box<dyn Model>,
}

impl PairClassifier {
    pub fn fit(
        learner: &LearnerSpec,
        data: &Dataset,
        features: &[Feature],
        competing: bool,
        seed: u64,
    ) -> Result<Self> {
        Self::fit_rows(
            learner,
            data,
            &data.labelled_rows(Split::Train),
            features,
            competing,
            seed,
        )
    }

    pub fn fit_rows(
        learner: &LearnerSpec,
        data: &Dataset,
        train: &[u32],
        features: &[Feature],
        competing: bool,
        seed: u64,
    ) -> Result<Self> {
        if train.is_empty() {
            return Err(Error::failed(
                "the training documents give no example to learn from; do they have coreference marks?",
            ));
        }
        let positive = data.positive.as_deref().unwrap_or(POSITIVE);
        Ok(Self {
            learner: learner.name().to_string(),
            is_positive: data
                .classes()
                .iter()
                .map(|class| class == positive)
                .collect(),
            columns: features
                .iter()
                .map(|feature| feature.source(data).name.clone())
                .collect(),
            model: learner.build().fit(
                Task {
                    data,
                    train,
                    validation: &[],
                    competing,
                    seed,
                },
                features,
            )?,
        })
    }

    /// Whether each of the first `rows` rows is positive, and its score.
    pub fn classify(&self, columns: &[Column], rows: usize) -> Result<Vec<(bool, f64)>> {
        self.classify_rows(columns, &(0..rows as u32).collect::<Vec<_>>())
    }

    /// Each distinct pattern of values is classified once.
    pub fn classify_rows(&self, columns: &[Column], rows: &[u32]) -> Result<Vec<(bool, f64)>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let read: Vec<&Column> = columns
            .iter()
            .filter(|column| self.columns.contains(&column.name))
            .collect();
        let (patterns, firsts) = distinct_rows(&read, rows);
        let predictions = self.model.predict(columns, &firsts)?;
        let has_positive = self.is_positive.contains(&true);
        let answer = |at: usize| {
            (
                self.is_positive[predictions.classes[at] as usize],
                if has_positive {
                    predictions.scores[at]
                } else {
                    0.0
                },
            )
        };
        Ok(patterns.into_iter().map(answer).collect())
    }

    /// The learner's name, how many features it reads, and the model.
    pub fn describe(&self) -> (&str, usize, Description) {
        (&self.learner, self.columns.len(), self.model.describe())
    }
}

/// The pattern of each row, and the first row of each pattern. Rows too wide for one word hardly ever repeat.
fn distinct_rows(columns: &[&Column], rows: &[u32]) -> (Vec<usize>, Vec<u32>) {
    let width = |column: &Column| column.distinct() as u64 + 1;
    if columns
        .iter()
        .try_fold(1u64, |all, column| all.checked_mul(width(column)))
        .is_none()
    {
        return ((0..rows.len()).collect(), rows.to_vec());
    }
    let (mut seen, mut firsts) = (HashMap::default(), Vec::new());
    let patterns = rows.iter().map(|&row| {
        let key = columns.iter().fold(0, |key, column| {
            key * width(column) + u64::from(column.code(row as usize))
        });
        *seen.entry(key).or_insert_with(|| {
            firsts.push(row);
            firsts.len() - 1
        })
    });
    (patterns.collect(), firsts)
}

impl Serialize for PairClassifier {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        (
            &self.learner,
            &self.is_positive,
            &self.columns,
            ByteBuf::from(self.model.to_bytes()),
        )
            .serialize(to)
    }
}

impl<'de> Deserialize<'de> for PairClassifier {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (learner, is_positive, columns, bytes): (String, _, _, ByteBuf) =
            Deserialize::deserialize(from)?;
        let model = LearnerSpec::defaults(&learner).and_then(|spec| (spec.kind().load)(&bytes));
        Ok(Self {
            learner,
            is_positive,
            columns,
            model: model.map_err(D::Error::custom)?,
        })
    }
}
