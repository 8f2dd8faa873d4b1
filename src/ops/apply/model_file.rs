//! What a model's file holds of its run: all that `apply` would read of the store, and nothing else.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::documents::{learnt_vectors, training_of};
use super::model::Model;
use super::new_table::{Schema, derived_columns, recipe_of};

use crate::engine::steps::Definition;
use crate::engine::{Lab, Spec, exposure, read_strictly};
use crate::error::{Error, Result};
use crate::ops::coref::resolve::mentions::SAVED_CONVENTIONS;
use crate::ops::coref::resolve::spec::{Resolve, SAVED_RESOLVER};
use crate::ops::coref::resolve::zeros::SAVED_PREDICTOR;
use crate::ops::tables::training::classifier::{Classifier, SAVED_CLASSIFIER};
use crate::store::{Blob, ModelFile, RunRecord};
use crate::table::Split;
use crate::table::new_rows::Spelling;

/// The part that has the encoder's name and the projection, with no document's vectors.
pub const VECTOR_SPACE: &str = "vector space";
/// The part that has the columns which the definitions read and make.
pub const OUTLINE: &str = "outline of derived columns";

/// It grows as a spec does: a new field has a default, and an unknown one is refused.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Header {
    pub subject: Subject,
    /// The hashes and splits whose labels it has seen.
    pub seen: Vec<(String, Split)>,
    pub holds_python: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    Table {
        schema: Schema,
        /// Of the columns that have another than the default.
        spellings: BTreeMap<String, Spelling>,
        definitions: Vec<Definition>,
    },
    Documents(Box<Resolve>),
}

impl Header {
    pub fn of(file: &ModelFile) -> Result<Self, String> {
        read_strictly(&file.header).map_err(|cause| {
            format!("cannot be read: {cause}. It was edited, or needs a newer coreflab")
        })
    }
}

type Parts = BTreeMap<String, Blob>;

/// The file of a run's model, and a note if that has to hold rows of the training table.
pub fn of_run(lab: &Lab, run: RunRecord) -> Result<(ModelFile, Option<String>)> {
    lab.audit(&run)?;
    lab.audited_ancestry(&run)?;
    let (model, mut parts) = (Model::Run(Box::new(run.clone())), Parts::new());
    for name in [
        SAVED_CLASSIFIER,
        SAVED_RESOLVER,
        SAVED_CONVENTIONS,
        SAVED_PREDICTOR,
    ] {
        parts.extend(
            lab.saved_blob(&run, name)?
                .map(|blob| (name.to_string(), blob)),
        );
    }
    let (subject, note) = match model.is_resolver()? {
        true => (for_documents(lab, &model, &mut parts)?, None),
        false => for_table(lab, &model, &run, &mut parts)?,
    };
    let header = Header {
        subject,
        seen: exposure::labels_seen(lab, &run)?.into_iter().collect(),
        holds_python: Spec::of(&run)?.estimator().is_some(),
    };
    let header = serde_json::to_string(&header).map_err(Error::failed)?;
    Ok((ModelFile { header, parts }, note))
}

fn for_documents(lab: &Lab, model: &Model, parts: &mut Parts) -> Result<Subject> {
    let training = training_of(lab, model)?;
    if training.pairs.table.is_some() {
        return Err(Error::failed(format!(
            "{model} links the pairs of a stored table, and learns from them again whenever it is applied, so it has \
             no model to write; train without --pairs, or hand on the run with `bundle`"
        )));
    }
    let space = learnt_vectors(lab, model, &training)?.and_then(|vectors| vectors.only(&[]));
    parts.extend(space.map(|space| (VECTOR_SPACE.to_string(), Blob::of(&space))));
    Ok(Subject::Documents(Box::new(training)))
}

fn for_table(
    lab: &Lab,
    model: &Model,
    run: &RunRecord,
    parts: &mut Parts,
) -> Result<(Subject, Option<String>)> {
    let classifier = Classifier::of(lab, run)?;
    let (mut spellings, mut definitions, mut notes) = (BTreeMap::new(), Vec::new(), Vec::new());
    if let Some(data) = &run.data {
        let data = lab.dataset(data)?;
        let all = data
            .columns
            .iter()
            .map(|column| (column.name.clone(), Spelling::of(column)));
        spellings.extend(all.filter(|(_, spelling)| *spelling != Spelling::default()));
    }
    if let Some(recipe) = recipe_of(lab, model)?
        && let derived = derived_columns(&recipe, classifier.trained_on())
        && !derived.is_empty()
    {
        let outline = recipe.outline(lab, &derived)?;
        if outline.len() > 0 {
            notes.push(format!(
                "the model reads earlier labels, so its file holds the label and the time of {} rows, and what else its lags read",
                outline.len()
            ));
        }
        parts.insert(OUTLINE.to_string(), Blob::of(&outline));
        definitions.extend(recipe.definitions().cloned());
    }
    if classifier.learner == "knn" {
        notes.push(
            "a knn model is its training rows, so its file holds their features and labels"
                .to_string(),
        );
    }
    let subject = Subject::Table {
        schema: Schema::of(lab, model, &classifier)?,
        spellings,
        definitions,
    };
    Ok((subject, (!notes.is_empty()).then(|| notes.join("; "))))
}
