//! Reads the table that `apply` is given, and computes the derived columns that it lacks.

use std::path::Path;
use std::sync::Arc;

use crate::engine::steps::{Recipe, Step};
use crate::error::{Error, Result};
use crate::ops::tables::training::classifier::Classifier;
use crate::ops::workspace::Workspace;
use crate::store::RunRecord;
use crate::store::tables::ColumnFactsRow;
use crate::table::Role;
use crate::table::new_rows::{NewRows, TrainedOn};
use crate::table::read::ReadOptions;

pub fn read_new_rows(
    workspace: &Workspace,
    path: &Path,
    labels: Option<&Path>,
    reading: &ReadOptions,
    model: &RunRecord,
    classifier: &Classifier,
) -> Result<NewRows> {
    let Some(data) = &model.data else {
        return read_and_complete(workspace, path, labels, reading, model, classifier);
    };
    let mut reading = reading.clone();
    if let Some(Step::Import { date_order, .. }) =
        workspace.lab.lineage(data)?.first().map(|made| &made.step)
    {
        reading.dates = reading.dates.or(*date_order);
    }
    let rows = read_and_complete(workspace, path, labels, &reading, model, classifier)?;
    let facts = workspace.store().facts::<ColumnFactsRow>(&data.hash)?;
    let kinds = foldhash::HashMap::from_iter(facts.iter().map(|fact| (&fact.name, &fact.kind)));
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
    workspace: &Workspace,
    path: &Path,
    labels: Option<&Path>,
    reading: &ReadOptions,
    model: &RunRecord,
    classifier: &Classifier,
) -> Result<NewRows> {
    let trained = classifier.trained_on();
    let stored = |name: &str| {
        let data = workspace
            .lab
            .some_columns(model.data.as_ref()?, |_, heading| heading.name == name)
            .ok()?;
        data.column(name).ok().cloned()
    };
    let Some(data) = &model.data else {
        return NewRows::read(path, labels, reading, trained, stored);
    };
    let recipe = Recipe::of(&workspace.lab, data)?.without_subsets();
    let names = trained.columns.iter().map(|(name, ..)| name.clone());
    let derived: Vec<String> = names.filter(|name| recipe.defines(name)).collect();
    if derived.is_empty() {
        return NewRows::read(path, labels, reading, trained, stored);
    }

    // A carried column is read with the type that it had in training, and may be absent.
    let mut columns = trained.columns.to_vec();
    columns.retain(|(name, ..)| !derived.contains(name));
    for column in &recipe.result(&workspace.lab)?.columns {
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

    let completion = recipe.complete(&workspace.lab, Arc::make_mut(&mut rows.data))?;
    let complete = completion.require(&rows.data, &derived, "this file has neither");
    complete.map_err(|cause| Error::in_file(path, cause))?;
    rows.notes.extend(completion.note(&derived));
    Ok(rows)
}
