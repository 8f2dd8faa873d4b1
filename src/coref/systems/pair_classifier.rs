//! Any learner's model, as a part of a stored resolver.

use crate::coref::features::POSITIVE;
use crate::error::{Error, Result};
use crate::learn::{Description, LearnerSpec, Model, Task};
use crate::table::{Column, Dataset, Feature, Patterns, Split};

pub struct PairClassifier {
    pub(in crate::coref) learner: String,
    /// Whether each class of the model is the positive one.
    pub(in crate::coref) is_positive: Vec<bool>,
    /// The columns that the model reads.
    pub(in crate::coref) columns: Vec<String>,
    pub(in crate::coref) model: Box<dyn Model>,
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
                    competing,
                    ..Task::new(data, train, seed)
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
        let patterns = patterns_of(&read, rows);
        let predictions = self
            .model
            .predict(columns, patterns.as_ref().map_or(rows, Patterns::firsts))?;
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
        Ok(match patterns {
            Some(patterns) => patterns
                .ids()
                .iter()
                .map(|&id| answer(id as usize))
                .collect(),
            None => (0..rows.len()).map(answer).collect(),
        })
    }

    /// The learner's name, how many features it reads, and the model.
    pub fn describe(&self) -> (&str, usize, Description) {
        (&self.learner, self.columns.len(), self.model.describe())
    }
}

/// Collapses equal rows, unless they have so many possible patterns that they hardly ever repeat.
pub(in crate::coref) fn patterns_of<'a>(
    columns: &[&Column],
    rows: &'a [u32],
) -> Option<Patterns<'a>> {
    let width = |column: &Column| column.distinct() + 1;
    columns
        .iter()
        .try_fold(1u64, |all, column| all.checked_mul(width(column) as u64))?;
    let refined = |patterns: Patterns<'a>, column: &&Column| {
        patterns.refined(&column.codes, width(column), |code| code)
    };
    Some(columns.iter().fold(Patterns::new(rows), refined))
}
