//! A trained model with the rule that turns its scores into classes.

use super::spec::Training;
use crate::engine::results::outcomes::{Outcomes, RowSet};
use crate::engine::{Lab, Run};
use crate::error::{Error, Result};
use crate::learn::{Model, Predictions, load_model};
use crate::store::records::{ClassifierRecord, ColumnRecord};
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::new_rows::TrainedOn;
use crate::table::spelling::respelt_classes;
use crate::table::{Column, Dataset, Role, partition};

pub const SAVED_CLASSIFIER: &str = "classifier";

pub struct Classifier {
    pub learner: String,
    pub model: Box<dyn Model>,
    /// The columns that a new table must or may have: name, role, and whether it is numeric.
    pub columns: Vec<(String, Role, bool)>,
    /// Empty in regression.
    pub classes: Vec<String>,
    pub positive: Option<String>,
    pub cutoff: Option<f64>,
    pub one_per_group: bool,
}

impl Classifier {
    pub fn of(lab: &Lab, run: &RunRecord) -> Result<Self> {
        let Some(record): Option<ClassifierRecord> = lab.saved_model(run, SAVED_CLASSIFIER)? else {
            return Err(Error::failed(format!(
                "run {} ({}) has no model; give a fit, select or resolve run",
                run.id, run.kind
            )));
        };
        Self::of_record(record)
    }

    pub fn of_record(record: ClassifierRecord) -> Result<Self> {
        let column = |column: ColumnRecord| (column.name, column.role, column.is_numeric);
        Ok(Self {
            model: load_model(&record.learner, &record.model, record.classes.len())?,
            learner: record.learner,
            columns: record.columns.into_iter().map(column).collect(),
            classes: record.classes,
            positive: record.positive,
            cutoff: record.cutoff,
            one_per_group: record.one_per_group,
        })
    }

    /// Whether the model that a run stores, if any, gives the predictions that it stores for its own table.
    pub fn gives_stored_predictions(
        lab: &Lab,
        run: &RunRecord,
        training: &Training,
    ) -> Result<bool> {
        if lab
            .saved_model::<ClassifierRecord>(run, SAVED_CLASSIFIER)?
            .is_none()
        {
            return Ok(true);
        }
        let (classifier, data) = (Self::of(lab, run)?, lab.dataset(&training.data)?);
        for split in ScoredSplit::BEST_FIRST {
            // The predictions of outer folds are those of the children's models.
            let is_own = |stored: &Outcomes| {
                stored.hash == training.data.hash
                    && (split != ScoredSplit::Cv || training.hold_out.is_some())
            };
            let Some(stored) = Outcomes::load(lab, run, split)?.filter(is_own) else {
                continue;
            };
            stored.check_against(&data)?;
            let Ok(fresh) = classifier.decide(&data, &data.columns, &stored.rows.to_vec()) else {
                return crate::interrupt::check().map(|()| false);
            };
            let stored = stored.answers;
            if (fresh.classes, fresh.scores, fresh.numbers)
                != (stored.classes, stored.scores, stored.numbers)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn save(&self, run: &Run) {
        let column = |(name, role, is_numeric): &(String, Role, bool)| ColumnRecord {
            name: name.clone(),
            role: *role,
            is_numeric: *is_numeric,
        };
        let record = ClassifierRecord {
            learner: self.learner.clone(),
            model: self.model.to_bytes(),
            columns: self.columns.iter().map(column).collect(),
            classes: self.classes.clone(),
            positive: self.positive.clone(),
            cutoff: self.cutoff,
            one_per_group: self.one_per_group,
        };
        run.save_model(SAVED_CLASSIFIER, &record);
    }

    pub fn trained_on(&self) -> TrainedOn<'_> {
        TrainedOn {
            columns: &self.columns,
            classes: &self.classes,
            positive: self.positive.as_deref(),
        }
    }

    /// Predicts rows of `data`, whose columns `columns` are, perhaps with one shuffled.
    pub fn decide(&self, data: &Dataset, columns: &[Column], rows: &[u32]) -> Result<Predictions> {
        let mut predictions = self.model.predict(columns, rows)?;
        let Predictions {
            classes, scores, ..
        } = &mut predictions;
        let is_positive = |class: &String| Some(class) == self.positive.as_ref();
        let Some(positive) = self.classes.iter().position(is_positive) else {
            return Ok(predictions);
        };
        // A cutoff and a choice within groups are allowed only with two classes.
        let class = |is_positive: bool| (if is_positive { positive } else { 1 - positive }) as u32;
        let passes = |score: f64| self.cutoff.is_none_or(|cutoff| score > cutoff);
        if self.one_per_group {
            if data.with_role(Role::Group).is_none() {
                let fault =
                    "this model chooses one row in each group, and the table has no group column";
                return Err(Error::failed(fault));
            }
            for group in partition::groups(data, rows) {
                let members = || group.iter().map(|&at| at as usize);
                let best = members().reduce(|best, next| {
                    if scores[next] > scores[best] {
                        next
                    } else {
                        best
                    }
                });
                for at in members() {
                    classes[at] = class(Some(at) == best && passes(scores[at]));
                }
            }
        } else if self.cutoff.is_some() {
            *classes = scores.iter().map(|&score| class(passes(score))).collect();
        }
        Ok(predictions)
    }

    /// Predicts rows of the table that has this hash.
    pub fn outcomes(&self, data: &Dataset, hash: String, rows: RowSet) -> Result<Outcomes> {
        let classes = respelt_classes(&self.classes, data.classes());
        let is_positive = |class| Some(class) == self.positive.as_ref();
        let positive = self.classes.iter().position(is_positive);
        let outcomes = Outcomes {
            answers: self.decide(data, &data.columns, &rows.to_vec())?,
            hash,
            rows,
            positive: positive
                .map(|at| classes[at].clone())
                .or(self.positive.clone()),
            classes,
            folds: Vec::new(),
        };
        outcomes.check_against(data)?;
        Ok(outcomes)
    }

    /// Predicts rows and stores that as the run's `split`.
    pub fn score(
        &self,
        run: &Run,
        split: ScoredSplit,
        source: &DataRef,
        rows: RowSet,
    ) -> Result<()> {
        let data = run.lab.dataset(source)?;
        if rows.to_vec().is_empty() {
            return Ok(());
        }
        let outcomes = self.outcomes(&data, source.hash.clone(), rows)?;
        for remark in &outcomes.answers.remarks {
            run.remark(format!("{split}: {remark}"));
        }
        outcomes.emit(run, split, &data, self.one_per_group);
        Ok(())
    }
}
