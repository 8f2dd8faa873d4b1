//! What is explained: a stored model, the rows that it learnt from, and those that it is asked about.

use std::sync::Arc;

use foldhash::HashSet;

use crate::engine::results::outcomes::Outcomes;
use crate::engine::{Lab, Spec};
use crate::error::{Error, Result};
use crate::learn::{Model, python};
use crate::ops::apply::model::ModelRef;
use crate::ops::apply::table::Apply;
use crate::ops::tables::fit::spec::Fit;
use crate::ops::tables::select::spec::Select;
use crate::ops::tables::training::classifier::Classifier;
use crate::ops::tables::training::rows::TrainingData;
use crate::ops::tables::training::spec::Training;
use crate::store::{DataRef, RunRecord, ScoredSplit};
use crate::table::inputs::{self, Bound, Input, InputKind, UNSEEN};
use crate::table::{Column, ColumnBuilder, Dataset, Feature, MISSING, Role};

pub struct Subject {
    pub classifier: Classifier,
    pub training: TrainingData,
    /// The columns of the training table that the model was given, and those of them that any prediction depends on.
    pub given: Vec<Feature>,
    pub used: Vec<Feature>,
    /// The classes whose probabilities are explained. In regression there are none.
    pub classes: Vec<usize>,
    pub split: ScoredSplit,
    /// The table that `rows` are of. It is another than the training one after `apply` or `--test-on`.
    pub source: DataRef,
    pub data: Arc<Dataset>,
    pub rows: Vec<u32>,
    /// The run's predictions for them, if it keeps any.
    stored: Option<Outcomes>,
}

fn training_of(spec: &Spec) -> Option<&Training> {
    let select = spec
        .get::<Select>()
        .filter(|select| select.chains.is_none());
    let of_fit = spec.get::<Fit>().map(|fit| &fit.training);
    of_fit.or(select.map(|select| &select.training))
}

fn has_no_model(lab: &Lab, run: &RunRecord) -> Result<Error> {
    let (id, children) = (run.id, lab.store.children(run.id)?);
    let has_model =
        |child: &&RunRecord| Spec::of(child).is_ok_and(|spec| training_of(&spec).is_some());
    let advice = match children.iter().find(has_model) {
        Some(child) => format!("give one of its runs, as in `explain {}`", child.id),
        None if Spec::of(run)?.chosen_features(lab, run)?.is_some() && run.kind != "select" => {
            format!("train one on its features first, with `fit --features {id}`")
        }
        None => "give a fit or select run, or an apply run on a table".to_string(),
    };
    Ok(Error::failed(format!(
        "run {id} ({}) has no model of a table; {advice}",
        run.kind
    )))
}

/// Those of `given` that the model still reads once it has dropped what it can.
fn used_columns(model: &mut dyn Model, given: &[Feature], data: &Dataset) -> Vec<Feature> {
    let Some(names) = model.drop_unused_features() else {
        return given.to_vec();
    };
    // An indicator is named by its column, a dot and its level.
    let mut columns = HashSet::default();
    for name in &names {
        let ends = name
            .match_indices('.')
            .map(|(end, _)| end)
            .chain([name.len()]);
        columns.extend(ends.map(|end| &name[..end]));
    }
    let is_used = |feature: &&Feature| columns.contains(feature.source(data).name.as_str());
    given.iter().filter(is_used).copied().collect()
}

impl Subject {
    /// With no `split`, it is the best held-out one that the run has predicted, and else the training split.
    pub fn of(lab: &Lab, run: &RunRecord, split: Option<ScoredSplit>) -> Result<Self> {
        let applied = Spec::of(run)?
            .get::<Apply>()
            .map(|apply| match &apply.model {
                ModelRef::Run(fitted) => lab.record(fitted),
                ModelRef::File { file, .. } => Err(Error::failed(format!(
                    "explanations need the training rows, which {} lacks; explain the run that it was exported from",
                    file.name
                ))),
            });
        let fitted = applied.transpose()?.unwrap_or_else(|| run.clone());
        let spec = Spec::of(&fitted)?;
        let Some(trained) = training_of(&spec) else {
            return Err(has_no_model(lab, run)?);
        };
        spec.estimator().map_or(Ok(()), python::check)?;
        let (mut classifier, training) = (
            Classifier::of(lab, &fitted)?,
            trained.rows(lab, fitted.seed)?,
        );

        // The folds of a parent are predicted by the models of its children.
        let is_by_this_model = |split| split != ScoredSplit::Cv || trained.hold_out.is_some();
        let is_wanted = |&other: &ScoredSplit| split.is_none_or(|split| split == other);
        let held_out = [ScoredSplit::Test, ScoredSplit::Cv, ScoredSplit::Dev];
        let mut predicted = None;
        for split in held_out.into_iter().filter(is_wanted) {
            if predicted.is_none() && is_by_this_model(split) {
                predicted = Outcomes::load(lab, run, split)?.map(|outcomes| (split, outcomes));
            }
        }
        let (split, stored) = match (predicted, split) {
            (Some((split, outcomes)), _) => (split, Some(outcomes)),
            (None, None | Some(ScoredSplit::Train)) if fitted.id == run.id => (
                ScoredSplit::Train,
                Outcomes::load(lab, run, ScoredSplit::Train)?,
            ),
            (None, split) => {
                let (id, split) = (run.id, split.unwrap_or(ScoredSplit::Test));
                return Err(Error::failed(match split {
                    ScoredSplit::Cv if trained.outer.is_some() => format!(
                        "each outer fold of run {id} has a model of its own; give one, as in `explain {id}/1`"
                    ),
                    _ => format!("run {id} has predicted no {split} rows; leave out --split"),
                }));
            }
        };
        let (source, rows) = match &stored {
            Some(outcomes) => (outcomes.table(), outcomes.rows.to_vec()),
            None => (trained.data.clone(), training.train.clone()),
        };
        let data = lab.dataset(&source)?;
        stored
            .as_ref()
            .map_or(Ok(()), |outcomes| outcomes.check_against(&data))?;

        let names = training.data.column_names();
        let features = classifier
            .columns
            .iter()
            .filter(|(_, role, _)| *role == Role::Feature);
        let given = features.map(|(name, ..)| names.find(name).map(Feature::whole));
        let given = given.collect::<Result<Vec<_>>>()?;
        let positive = classifier
            .classes
            .iter()
            .position(|class| Some(class) == classifier.positive.as_ref());
        Ok(Self {
            used: used_columns(classifier.model.as_mut(), &given, &training.data),
            classes: match positive {
                Some(positive) if classifier.classes.len() <= 2 => vec![positive],
                _ => (0..classifier.classes.len()).collect(),
            },
            classifier,
            training,
            given,
            split,
            source,
            data,
            rows,
            stored,
        })
    }

    /// Row by row, the predicted number or the probability of each explained class. No seeded draw decides these.
    pub fn predict(&self, columns: &[Column], rows: &[u32]) -> Result<Vec<f64>> {
        let answers = self.classifier.model.predict(columns, rows)?;
        Ok(match self.classes.len() {
            0 => answers.numbers,
            1 => answers.scores,
            _ if answers.probabilities.is_empty() => {
                return Err(Error::failed(
                    "this model keeps no probability for each class; fit it again, and explain that run",
                ));
            }
            width => answers.probabilities.renumbered(width, |class| class).cells,
        })
    }

    /// The class that each of these rows is given. A tie is drawn by a row's place among all, so the stored class counts.
    pub fn predicted_classes(&self, rows: &[u32]) -> Result<Vec<u32>> {
        let Some(stored) = &self.stored else {
            let model = &self.classifier.model;
            return Ok(match self.classifier.one_per_group {
                true => model.predict(&self.data.columns, rows)?.classes,
                false => {
                    self.classifier
                        .decide(&self.data, &self.data.columns, rows)?
                        .classes
                }
            });
        };
        let class = |row| {
            stored
                .answers
                .classes
                .get(self.rows.binary_search(row).ok()?)
        };
        Ok(rows.iter().filter_map(class).copied().collect())
    }

    pub fn stacker(&self) -> Result<Stacker<'_>> {
        let TrainingData { data, train, .. } = &self.training;
        let inputs = Vec::from_iter(
            self.used
                .iter()
                .map(|&feature| Input::of(feature, data, train)),
        );
        let sides = [side(&inputs, data)?, side(&inputs, &self.data)?];
        Ok(Stacker { inputs, sides })
    }
}

/// Puts explained rows below training rows, in small dense columns that have the training table's types and spellings.
pub struct Stacker<'a> {
    inputs: Vec<Input>,
    sides: [Side<'a>; 2],
}

/// Each used column in one table.
type Side<'a> = Vec<(&'a Column, Bound<'a>)>;

fn side<'a>(inputs: &[Input], data: &'a Dataset) -> Result<Side<'a>> {
    let (bound, names) = (inputs::bind(inputs, &data.columns)?, data.column_names());
    let with_column =
        |(input, bound): (&Input, _)| Ok((&data.columns[names.find(&input.column)?], bound));
    inputs.iter().zip(bound).map(with_column).collect()
}

impl Stacker<'_> {
    pub fn stack(&self, training_rows: &[u32], explained_rows: &[u32]) -> Vec<Column> {
        let stack = |(at, input): (usize, &Input)| {
            let mut builder = ColumnBuilder::like(self.sides[0][at].0);
            for (side, rows) in self.sides.iter().zip([training_rows, explained_rows]) {
                let (column, bound) = &side[at];
                for code in rows.iter().map(|&row| column.code(row as usize)) {
                    match bound.level_of(code) {
                        _ if input.kind == InputKind::Number => {
                            builder.push_number(bound.number_of(code))
                        }
                        MISSING => builder.push_missing(),
                        UNSEEN => builder.push_level(&column.value(code).to_string()),
                        level => builder.push_level(&input.levels()[level as usize - 1]),
                    }
                }
            }
            builder.finish()
        };
        self.inputs.iter().enumerate().map(stack).collect()
    }
}
