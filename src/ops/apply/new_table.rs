//! Reads the table that `apply` is given, and computes the derived columns that it lacks.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::model::Model;
use super::model_file::{OUTLINE, Subject};
use crate::engine::Lab;
use crate::engine::steps::{Recipe, Step};
use crate::error::{Error, Result};
use crate::ops::tables::training::classifier::{Classifier, SAVED_CLASSIFIER};
use crate::store::tables::ColumnFactsRow;
use crate::table::new_rows::{NewRows, Spelling, TrainedOn};
use crate::table::read::{DateOrder, ReadOptions};
use crate::table::{LabelType, Role};

/// What a model's training table tells of how to read new rows, and how to write their answers.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Schema {
    date_order: Option<DateOrder>,
    /// Of each feature, as `columns` lists it.
    kinds: BTreeMap<String, String>,
    pub label: LabelType,
}

fn no_classifier(model: &Model) -> Error {
    Error::failed(format!("{model} is not for tables"))
}

impl Schema {
    pub fn of(lab: &Lab, model: &Model, classifier: &Classifier) -> Result<Self> {
        let run = match model {
            Model::Run(run) => run,
            Model::File { header, .. } => {
                return match &header.subject {
                    Subject::Table { schema, .. } => Ok(schema.clone()),
                    Subject::Documents(_) => Err(no_classifier(model)),
                };
            }
        };
        let mut schema = Self {
            date_order: None,
            kinds: BTreeMap::new(),
            label: lab.model_label_type(run, &classifier.classes),
        };
        if let Some(data) = &run.data {
            if let Some(Step::Import { date_order, .. }) =
                lab.lineage(data)?.first().map(|made| &made.step)
            {
                schema.date_order = *date_order;
            }
            let facts = lab.store.facts::<ColumnFactsRow>(&data.hash)?.into_iter();
            schema
                .kinds
                .extend(facts.map(|fact| (fact.name, fact.kind)));
        }
        Ok(schema)
    }
}

pub fn classifier_of(lab: &Lab, model: &Model) -> Result<Classifier> {
    if let Some(run) = model.run() {
        return Classifier::of(lab, run);
    }
    let record = model.saved(lab, SAVED_CLASSIFIER)?;
    Classifier::of_record(record.ok_or_else(|| no_classifier(model))?)
}

/// The steps that made the columns of the training table.
pub fn recipe_of(lab: &Lab, model: &Model) -> Result<Option<Recipe>> {
    match model {
        Model::Run(run) => {
            let recipe = run.data.as_ref().map(|data| Recipe::of(lab, data));
            Ok(recipe.transpose()?.map(Recipe::without_subsets))
        }
        Model::File {
            header, content, ..
        } => Ok(match (&header.subject, content.part(OUTLINE)?) {
            (Subject::Table { definitions, .. }, Some(outline)) => {
                Some(Recipe::outlined(definitions, outline))
            }
            _ => None,
        }),
    }
}

pub fn derived_columns(recipe: &Recipe, trained: TrainedOn) -> Vec<String> {
    let names = trained.columns.iter().map(|(name, ..)| name.clone());
    names.filter(|name| recipe.defines(name)).collect()
}

fn spelling_of(lab: &Lab, model: &Model, name: &str) -> Option<Spelling> {
    match model {
        Model::Run(run) => {
            let data = lab.some_columns(run.data.as_ref()?, |_, heading| heading.name == name);
            data.ok()?.column(name).ok().map(Spelling::of)
        }
        Model::File { header, .. } => match &header.subject {
            Subject::Table { spellings, .. } => {
                Some(spellings.get(name).copied().unwrap_or_default())
            }
            Subject::Documents(_) => None,
        },
    }
}

pub fn read_new_rows(
    lab: &Lab,
    path: &Path,
    labels: Option<&Path>,
    reading: &ReadOptions,
    model: &Model,
    classifier: &Classifier,
    Schema {
        date_order, kinds, ..
    }: &Schema,
) -> Result<NewRows> {
    let mut reading = reading.clone();
    reading.dates = reading.dates.or(*date_order);
    let rows = read_and_complete(lab, path, labels, &reading, model, classifier)?;
    for column in rows
        .data
        .features()
        .iter()
        .map(|feature| feature.source(&rows.data))
    {
        if let Some(kind) = kinds
            .get(&column.name)
            .filter(|kind| column.distinct() > 0 && column.is_date != (**kind == "date"))
        {
            let (name, example) = (&column.name, column.text(1));
            let cause = format!(
                "'{name}' was a {kind} column in training, and here holds values such as {example}"
            );
            return Err(Error::in_file(path, cause));
        }
    }
    Ok(rows)
}

fn read_and_complete(
    lab: &Lab,
    path: &Path,
    labels: Option<&Path>,
    reading: &ReadOptions,
    model: &Model,
    classifier: &Classifier,
) -> Result<NewRows> {
    let trained = classifier.trained_on();
    let stored = |name: &str| spelling_of(lab, model, name);
    let Some(recipe) = recipe_of(lab, model)? else {
        return NewRows::read(path, labels, reading, trained, stored);
    };
    let derived = derived_columns(&recipe, trained);
    if derived.is_empty() {
        return NewRows::read(path, labels, reading, trained, stored);
    }

    // A carried column is read with the type that it had in training, and may be absent.
    let mut columns = trained.columns.to_vec();
    columns.retain(|(name, ..)| !derived.contains(name));
    for column in &recipe.result(lab)?.columns {
        let name = &column.name;
        let is_wanted = derived.contains(name) || recipe.may_read(name);
        if is_wanted && columns.iter().all(|(listed, ..)| listed != name) {
            columns.push((name.clone(), Role::Carried, column.is_numeric()));
        }
    }
    let columns = &columns;
    let mut rows = NewRows::read(
        path,
        labels,
        reading,
        TrainedOn { columns, ..trained },
        stored,
    )?;

    let completion = recipe.complete(lab, Arc::make_mut(&mut rows.data))?;
    let complete = completion.require(&rows.data, &derived, "this file has neither");
    complete.map_err(|cause| Error::in_file(path, cause))?;
    rows.notes.extend(completion.note(&derived));
    Ok(rows)
}
