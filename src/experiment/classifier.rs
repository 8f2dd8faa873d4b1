//! A trained model with its decision rule: how it is fitted, stored, and scored on each split.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::flags::Cutoff;
use super::outcomes::{Judged, Outcomes, RowSet};
use super::training::{Material, Training};
use super::{Job, Run, Spec, importance};
use crate::error::{Error, Result};
use crate::learn::{Description, LearnerSpec, Model, Predictions, Task};
use crate::stats::{Metric, best_cutoff};
use crate::store::tables::{MODELS, RULES, TREE_NODES, TUNED};
use crate::store::{DataRef, RunRecord, row};
use crate::table::{Column, Dataset, Feature, Role, Split, partition};

/// Stored, so its layout never changes.
#[derive(Serialize, Deserialize)]
pub struct Classifier {
    learner: String,
    #[serde(with = "serde_bytes")]
    model: Vec<u8>,
    /// The columns that a new table must or may have: name, role, and whether it is numeric.
    pub columns: Vec<(String, Role, bool)>,
    pub classes: Vec<String>,
    pub positive: Option<String>,
    cutoff: Option<f64>,
    one_per_group: bool,
}

/// Stores what a model says of itself.
pub fn emit_model(run: &Run, learner: &str, features: usize, description: &Description) {
    run.emit(
        MODELS,
        row![
            learner,
            features,
            description.size,
            description.summary.to_string()
        ],
    );
    for node in &description.nodes {
        let (feature, test) = (node.feature.as_ref(), node.test.as_ref());
        run.emit(
            TREE_NODES,
            row![
                node.node,
                node.parent,
                feature,
                test,
                node.rows,
                &node.prediction,
                node.errors
            ],
        );
    }
    for (number, rule) in (1usize..).zip(&description.rules) {
        run.emit(
            RULES,
            row![
                number,
                &rule.conditions,
                &rule.decision,
                rule.support,
                rule.confidence,
                rule.certain
            ],
        );
    }
    description
        .remarks
        .iter()
        .for_each(|remark| run.remark(remark));
}

impl Classifier {
    pub const NAME: &str = "classifier";

    pub fn model(&self) -> Result<Box<dyn Model>> {
        crate::learn::load_model(&self.learner, &self.model, self.classes.len())
    }

    /// Predicts rows of `data`, whose columns `columns` are, perhaps with one shuffled.
    pub(super) fn decide(
        &self,
        model: &dyn Model,
        data: &Dataset,
        columns: &[Column],
        rows: &[u32],
    ) -> Result<Predictions> {
        let mut predictions = model.predict(columns, rows)?;
        let Some(positive) = self
            .classes
            .iter()
            .position(|class| Some(class) == self.positive.as_ref())
        else {
            return Ok(predictions);
        };
        let class = |is_positive: bool| {
            if is_positive {
                positive as u32
            } else {
                1 - positive as u32
            }
        };
        let Predictions {
            classes, scores, ..
        } = &mut predictions;
        let passes = |score: f64| self.cutoff.is_none_or(|cutoff| score > cutoff);
        if self.one_per_group {
            if data.with_role(Role::Group).is_none() {
                return Err(Error::failed(
                    "this model chooses one row in each group, and the table has no group column",
                ));
            }
            for group in partition::groups(data, rows) {
                let score = |at: &u32| scores[*at as usize];
                let best = group.iter().reduce(|best, next| {
                    if score(next) > score(best) {
                        next
                    } else {
                        best
                    }
                });
                group.iter().for_each(|at| {
                    classes[*at as usize] = class(Some(at) == best && passes(score(at)))
                });
            }
        } else if self.cutoff.is_some() {
            *classes = scores.iter().map(|&score| class(passes(score))).collect();
        }
        Ok(predictions)
    }

    /// Predicts rows and stores that as the run's `split`.
    pub fn score(
        &self,
        run: &Run,
        model: &dyn Model,
        split: &str,
        source: &DataRef,
        rows: RowSet,
    ) -> Result<()> {
        let (data, listed) = (run.lab.dataset(source)?, rows.to_vec());
        if listed.is_empty() {
            return Ok(());
        }
        let predictions = self.decide(model, &data, &data.columns, &listed)?;
        predictions
            .remarks
            .iter()
            .for_each(|remark| run.remark(format!("{split}: {remark}")));
        let (classes, positive) = (self.classes.clone(), self.positive.clone());
        let (predicted, scores) = (predictions.classes, predictions.scores);
        let outcomes = Outcomes {
            hash: source.hash.clone(),
            rows,
            classes,
            positive,
            predicted,
            scores,
        };
        emit_outcomes(run, split, &data, &outcomes, self.one_per_group);
        Ok(())
    }
}

fn emit_outcomes(
    run: &Run,
    split: &str,
    data: &Arc<Dataset>,
    outcomes: &Outcomes,
    one_per_group: bool,
) {
    let judged = outcomes.emit(run, split, data);
    if let Some(accuracy) = anaphor_accuracy(&judged).filter(|_| one_per_group) {
        run.metric(split, "anaphor_accuracy", accuracy);
    }
}

/// Of the groups that have a positive row, the share in which the chosen row is one.
fn anaphor_accuracy(judged: &Judged) -> Option<f64> {
    let positive = judged.positive? as u32;
    let (mut answerable, mut right) = (0u32, 0u32);
    for group in partition::groups(&judged.data, &judged.rows) {
        let true_rows = || {
            group
                .iter()
                .filter(|&&at| judged.gold[at as usize] == positive)
        };
        answerable += u32::from(true_rows().next().is_some());
        right += u32::from(true_rows().any(|&at| judged.predicted[at as usize] == positive));
    }
    (answerable > 0).then(|| f64::from(right) / f64::from(answerable))
}

/// The last stage of `fit` and `select`.
pub(super) struct Final<'a> {
    pub training: &'a Training,
    pub material: &'a Material,
    pub learner: &'a LearnerSpec,
    pub features: Vec<Feature>,
    pub metric: Metric,
    pub score_train: bool,
}

impl Final<'_> {
    /// Trains once, stores the model, and scores it.
    pub fn run(mut self, run: &Run) -> Result<()> {
        self.features.sort_unstable();
        let (training, data) = (self.training, &*self.material.data);
        let dev = data.labelled_rows(Split::Dev);
        let task = Task {
            data,
            train: &self.material.train,
            validation: &dev,
            competing: false,
            seed: run.seed,
        };
        let model = self.learner.build().fit(task, &self.features)?;
        emit_model(
            run,
            self.learner.name(),
            self.features.len(),
            &model.describe(),
        );
        let is_used = |at: usize| match data.roles[at] {
            Role::Feature => self
                .features
                .binary_search_by_key(&at, |feature| feature.column)
                .is_ok(),
            role => role != Role::Carried,
        };
        let column = |at: usize| {
            (
                data.columns[at].name.clone(),
                data.roles[at],
                data.columns[at].is_numeric(),
            )
        };
        let classifier = Classifier {
            learner: self.learner.name().to_string(),
            model: model.to_bytes(),
            columns: (0..data.columns.len())
                .filter(|&at| is_used(at))
                .map(column)
                .collect(),
            classes: data.classes().to_vec(),
            positive: data.positive.clone(),
            cutoff: self.cutoff(run, task, model.as_ref())?,
            one_per_group: training.one_per_group,
        };
        run.save_model(Classifier::NAME, &classifier);
        let score =
            |split, source, rows| classifier.score(run, model.as_ref(), split, source, rows);
        if training.hold_out.is_some() {
            return score(
                "cv",
                &training.data,
                RowSet::Listed(self.material.held_out.clone()),
            );
        }
        if self.score_train {
            let whole = training.train_fraction.is_none() && training.resample.is_none();
            let rows = if whole {
                RowSet::split(data, Split::Train)
            } else {
                RowSet::Listed(task.train.to_vec())
            };
            score("train", &training.data, rows)?;
        }
        score("dev", &training.data, RowSet::split(data, Split::Dev))?;
        match &training.test_on {
            None => score("test", &training.data, RowSet::split(data, Split::Test))?,
            Some(source) => {
                let other = run.lab.dataset(source)?;
                let all = RowSet::Span(0, other.len() as u32);
                score(
                    "test",
                    source,
                    if other.range(Split::Test).is_empty() {
                        all
                    } else {
                        RowSet::split(&other, Split::Test)
                    },
                )?;
            }
        }
        training.importance.map_or(Ok(()), |repeats| {
            importance::emit(run, &self, &classifier, model.as_ref(), repeats)
        })
    }

    /// A tuned cutoff is chosen on dev or, without one, on cross-validated scores of the training rows.
    fn cutoff(&self, run: &Run, task: Task, model: &dyn Model) -> Result<Option<f64>> {
        match self.training.cutoff {
            None => return Ok(None),
            Some(Cutoff::Fixed(cutoff)) => return Ok(Some(cutoff)),
            Some(Cutoff::Tune) => {}
        }
        let data = task.data;
        let mut scored: Vec<(f64, bool)> = Vec::new();
        let mut add = |model: &dyn Model, rows: &[u32]| {
            let is_positive = data
                .classes_of(rows)
                .into_iter()
                .map(|class| Some(class as usize) == data.positive_class());
            model
                .predict(&data.columns, rows)
                .map(|predictions| scored.extend(predictions.scores.into_iter().zip(is_positive)))
        };
        if task.validation.is_empty() {
            for fold in self.material.folds(self.training.folds, run.seed)? {
                add(
                    self.learner
                        .build()
                        .fit(
                            Task {
                                train: &fold.train,
                                ..task
                            },
                            &self.features,
                        )?
                        .as_ref(),
                    &fold.held_out,
                )?;
            }
        } else {
            add(model, task.validation)?;
        }
        let cutoff = best_cutoff(scored, self.metric);
        run.emit(TUNED, row!["cutoff", cutoff.to_string()]);
        Ok(Some(cutoff))
    }
}

/// Runs the outer folds, and stores their held-out predictions together as the split `cv`.
pub(super) fn cross_validate(
    run: &Run,
    training: &Training,
    child: impl Fn(Training) -> Spec,
) -> Result<Vec<RunRecord>> {
    let jobs: Vec<Job> = training
        .outer_folds()
        .map(|fold| Job::new(child(fold), run.seed))
        .collect();
    let children = run.children(&jobs)?;
    let mut pooled: Vec<(u32, u32, f64)> = Vec::new();
    for child in &children {
        let (_, fold) = Outcomes::find(run.lab, child, Some("cv"))?;
        pooled.extend(
            fold.rows
                .to_vec()
                .into_iter()
                .enumerate()
                .map(|(at, row)| (row, fold.predicted[at], fold.scores[at])),
        );
    }
    if !pooled.is_empty() {
        pooled.sort_unstable_by_key(|&(row, ..)| row);
        let (rows, predicted, scores) = pooled.into_iter().collect();
        let data = run.lab.dataset(&training.data)?;
        let (hash, classes, positive) = (
            training.data.hash.clone(),
            data.classes().to_vec(),
            data.positive.clone(),
        );
        let outcomes = Outcomes {
            hash,
            rows: RowSet::Listed(rows),
            classes,
            positive,
            predicted,
            scores,
        };
        emit_outcomes(run, "cv", &data, &outcomes, training.one_per_group);
    }
    Ok(children)
}
