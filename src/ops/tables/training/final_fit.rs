//! The last stage of `fit` and `select`: one model is trained, stored, and scored on each split.

use foldhash::HashSet;

use super::classifier::Classifier;
use super::importance;
use super::rows::TrainingData;
use super::spec::Training;
use crate::engine::exposure::{self, Caveat};
use crate::engine::results::model_rows::{emit_model, emit_tuned};
use crate::engine::results::outcomes::RowSet;
use crate::engine::values::Cutoff;
use crate::engine::{Run, memory};
use crate::error::{Error, Result};
use crate::learn::{LearnerSpec, Model, Task};
use crate::stats::{Metric, Scored, ScoredClasses, best_cutoff, constrained_cutoff};
use crate::store::{DataRef, ScoredSplit};
use crate::table::{Feature, Role, Split};

pub struct FinalFit<'a> {
    pub training: &'a Training,
    pub rows: &'a TrainingData,
    pub learner: &'a LearnerSpec,
    pub features: Vec<Feature>,
    /// Those of them that a penalty must spare.
    pub kept: &'a [Feature],
    /// One that a search chose. The user's own goes before it.
    pub cutoff: Option<f64>,
    pub metric: Metric,
    pub score_train: bool,
    /// Whether the features that the model turns out not to use are left out of it, unless they are kept.
    pub drops_unused_features: bool,
}

fn cutoff_that_meets(
    run: &Run,
    task: Task,
    scored: &ScoredClasses,
    metric: Metric,
    bound: f64,
) -> Result<f64> {
    let wanted = Cutoff::AtLeast(metric, bound);
    let rows = match task.validation {
        [] => "in folds of the training rows",
        _ => "on dev",
    };
    let cutoff = constrained_cutoff(scored, metric, bound).map_err(|most| {
        Error::failed(format!(
            "no cutoff gives {wanted} {rows}, where the most is {:.3}; lower the bound, or try another learner or more features",
            (most * 1e3).floor() / 1e3
        ))
    })?;
    if cutoff < 0.0 {
        run.remark(format!("{wanted} holds {rows} only if every row is called positive; lower the bound, or try a learner with finer scores, such as boost"));
    }
    Ok(cutoff)
}

impl FinalFit<'_> {
    /// Gives the features that are left, in column order. A user's pipeline still reads those that it then drops.
    pub fn run(mut self, run: &Run) -> Result<Vec<Feature>> {
        self.features.sort_unstable();
        let (classifier, left) = self.train(run)?;
        classifier.save(run);
        self.score(run, &classifier)?;
        Ok(left)
    }

    fn score(&self, run: &Run, classifier: &Classifier) -> Result<()> {
        if self.training.hold_out.is_some() {
            let held_out = RowSet::Listed(self.rows.held_out.clone());
            return self.score_held_out(
                run,
                classifier,
                ScoredSplit::Cv,
                &self.training.data,
                held_out,
            );
        }
        memory::examine_features(run, &self.training.data, &self.features)?;
        self.score_splits(run, classifier)?;
        match self.training.importance {
            Some(shuffles) => importance::emit(run, self, classifier, shuffles),
            None => Ok(()),
        }
    }

    fn train(&mut self, run: &Run) -> Result<(Classifier, Vec<Feature>)> {
        let data = &*self.rows.data;
        let task = Task {
            validation: &self.rows.validation(),
            kept: self.kept,
            ..Task::new(data, &self.rows.train, run.seed)
        };
        let mut model = self.learner.build().fit(task, &self.features)?;
        if self.drops_unused_features
            && let Some(used) = model.drop_unused_features()
        {
            let used = HashSet::from_iter(used);
            self.features.retain(|feature| {
                used.contains(&feature.name(data))
                    || used.contains(&feature.source(data).name)
                    || self.kept.contains(feature)
            });
        }
        let (description, mut left) = (model.describe(), self.features.clone());
        if let Some(kept) = &description.kept {
            left = kept.iter().map(|&at| self.features[at]).collect();
        }
        emit_model(run, self.learner.name(), left.len(), description);
        let cutoff = match self.training.cutoff {
            None => self.cutoff,
            Some(Cutoff::Fixed(cutoff)) => Some(cutoff),
            Some(Cutoff::Tune) => Some(best_cutoff(
                &self.held_out_scores(task, &*model)?,
                self.metric,
            )),
            Some(Cutoff::AtLeast(metric, bound)) => {
                let scored = self.held_out_scores(task, &*model)?;
                Some(cutoff_that_meets(run, task, &scored, metric, bound)?)
            }
        };
        if let Some(cutoff) = cutoff
            && !matches!(self.training.cutoff, Some(Cutoff::Fixed(_)))
        {
            let value = match cutoff < 0.0 {
                true => "below every score".to_string(),
                false => cutoff.to_string(),
            };
            emit_tuned(run, "cutoff", value);
        }
        Ok((self.classifier(model, cutoff), left))
    }

    pub fn classifier(&self, model: Box<dyn Model>, cutoff: Option<f64>) -> Classifier {
        let data = &*self.rows.data;
        Classifier {
            learner: self.learner.name().to_string(),
            model,
            columns: self.columns_needed(),
            classes: data.classes().to_vec(),
            positive: data.positive.clone(),
            cutoff,
            one_per_group: self.training.one_per_group,
        }
    }

    fn columns_needed(&self) -> Vec<(String, Role, bool)> {
        let data = &*self.rows.data;
        let is_needed = |&at: &usize| match data.roles[at] {
            Role::Feature => self
                .features
                .binary_search_by_key(&at, |feature| feature.column)
                .is_ok(),
            role => role != Role::Carried,
        };
        let describe = |at: usize| {
            let column = &data.columns[at];
            (column.name.clone(), data.roles[at], column.is_numeric())
        };
        (0..data.columns.len())
            .filter(is_needed)
            .map(describe)
            .collect()
    }

    /// What a cutoff is chosen on: the scores of dev or, without one, cross-validated scores of the training rows.
    fn held_out_scores(&self, task: Task, model: &dyn Model) -> Result<ScoredClasses> {
        let (data, mut parts) = (task.data, Vec::new());
        let mut add = |model: &dyn Model, rows: &[u32]| -> Result<()> {
            parts.push(model.predict(&data.columns, rows)?.scored(data, rows));
            Ok(())
        };
        if task.validation.is_empty() {
            for fold in self.rows.folds(self.training.folds, task.seed)? {
                let task = Task {
                    train: &fold.train,
                    ..task
                };
                add(
                    self.learner.build().fit(task, &self.features)?.as_ref(),
                    &fold.held_out,
                )?;
            }
        } else {
            add(model, task.validation)?;
        }
        Ok(Scored::pooled(&parts)
            .classes()
            .cloned()
            .unwrap_or_default())
    }

    fn score_splits(&self, run: &Run, classifier: &Classifier) -> Result<()> {
        let (training, data) = (self.training, &*self.rows.data);
        if self.score_train {
            let rows = match training.train_fraction.is_none() && training.resample.is_none() {
                true => RowSet::split(data, Split::Train),
                false => RowSet::Listed(self.rows.train.clone()),
            };
            classifier.score(run, ScoredSplit::Train, &training.data, rows)?;
        }
        if training.tunes_on_dev() && !data.range(Split::Dev).is_empty() {
            Caveat::Tuned.emit(run, Split::Dev);
        }
        let dev = RowSet::split(data, Split::Dev);
        self.score_held_out(run, classifier, ScoredSplit::Dev, &training.data, dev)?;

        let source = training.test_on.as_ref().unwrap_or(&training.data);
        let tested = run.lab.dataset(source)?;
        let rows = match training.test_on.is_some() && tested.range(Split::Test).is_empty() {
            true => RowSet::Span(0, tested.len() as u32),
            false => RowSet::split(&tested, Split::Test),
        };
        self.score_held_out(run, classifier, ScoredSplit::Test, source, rows)
    }

    fn score_held_out(
        &self,
        run: &Run,
        classifier: &Classifier,
        split: ScoredSplit,
        source: &DataRef,
        rows: RowSet,
    ) -> Result<()> {
        let is_own_data = split != ScoredSplit::Test || self.training.test_on.is_none();
        exposure::examine_rows(run, split, source, &rows.to_vec(), is_own_data)?;
        classifier.score(run, split, source, rows)
    }
}
