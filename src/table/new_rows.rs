//! Reads a table for a trained model to predict, and writes it back with the predictions.

use std::path::Path;
use std::sync::Arc;

use super::read::{RawTable, ReadOptions, TextTable, Treatment};
use super::spelling::respelt;
use super::write::{AsTyped, ColumnTypes, CsvColumn, Sink, TableFormat, csv};
use super::{Column, ColumnBuilder, Dataset, LabelType, NameIndex, Role};
use crate::error::{Error, Result};

/// What a model remembers of the table that it learnt from.
#[derive(Debug, Clone, Copy)]
pub struct TrainedOn<'a> {
    /// The name and role of each column that matters, and whether it was numeric.
    pub columns: &'a [(String, Role, bool)],
    pub classes: &'a [String],
    pub positive: Option<&'a str>,
}

/// A file's rows as the test split of a dataset. If the file lacks the label, the dataset has an empty one.
pub struct NewRows {
    pub data: Arc<Dataset>,
    pub notes: Vec<String>,
    /// The file's own columns, cell for cell. They are also the first columns of `data`.
    as_typed: Vec<AsTyped>,
    /// What a typed file says of them.
    types: ColumnTypes,
}

/// What a training column tells of how to read its new values.
#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Spelling {
    /// Spaces around a level are kept only if it had such, so that a level is the same in every format.
    pub is_padded: bool,
    /// Of its dates. Years of two digits are read as those nearest to it.
    pub middle_year: Option<i32>,
}

impl Spelling {
    pub fn of(column: &Column) -> Self {
        Self {
            is_padded: column.levels().iter().any(|level| level.trim() != level),
            middle_year: column
                .is_date
                .then(|| super::dates::middle_year(column.numbers()))
                .flatten(),
        }
    }
}

impl NewRows {
    /// `stored` gives a column's spelling in training, if that is known.
    pub fn read(
        path: &Path,
        labels: Option<&Path>,
        reading: &ReadOptions,
        trained: TrainedOn,
        stored: impl Fn(&str) -> Option<Spelling>,
    ) -> Result<Self> {
        let mut table = RawTable::new(reading)?;
        table.expect_columns(trained.columns.iter().map(|(name, ..)| name.as_str()));
        let rows = table.read(path)?;
        let mut table = table.finish();
        let label = trained
            .columns
            .iter()
            .find(|(_, role, _)| *role == Role::Label);
        if let Some((file, (label, ..))) = labels.zip(label) {
            table.join_labels_as(file, label)?;
        }
        let names = table.column_names();
        let mut treatments = vec![Treatment::PassThrough; table.names().count()];
        let mut positions = Vec::new();
        for (name, role, numeric) in trained.columns {
            let position = names.position(name);
            if let Some(at) = position {
                treatments[at] = match role {
                    Role::Label | Role::Weight if *numeric => Treatment::Number,
                    _ if *numeric => Treatment::NumberOrDate,
                    Role::Label => Treatment::Class,
                    _ => Treatment::Level,
                };
            } else if *role == Role::Feature {
                names.find(name).map_err(|cause| {
                    Error::in_file(
                        path,
                        format!("the model needs '{name}', and there is {cause}"),
                    )
                })?;
            }
            positions.push(position);
        }
        for ((name, _, numeric), &position) in trained.columns.iter().zip(&positions) {
            if let Some(at) = position.filter(|&at| !numeric && table.has_padding(at))
                && let Some(known) = stored(name)
            {
                table.set_padding(at, known.is_padded);
            }
            if let Some(at) = position.filter(|&at| *numeric && table.has_short_years(at))
                && let Some(year) = stored(name).and_then(|known| known.middle_year)
            {
                table.read_years_near(at, year);
            }
        }
        let types = table.stored_types();
        let mut typing = table.type_columns(&treatments)?;
        let mut data = as_trained(
            std::mem::take(&mut typing.columns),
            &positions,
            rows,
            trained,
        );
        let weight_note = settle_roles(&mut data, &table, trained)?;
        let (data, as_typed) = (Arc::new(data), table.take_as_typed());
        let mut notes = table.into_notes(typing);
        notes.extend(weight_note);
        let named = data.columns.iter().zip(types);
        let types = named
            .filter_map(|(column, kind)| Some((column.name.clone(), kind?)))
            .collect();
        Ok(Self {
            types,
            data,
            notes,
            as_typed,
        })
    }

    /// Writes the file's columns, and then those of `predictions`.
    ///
    /// The first of those has the answers. Classes have the type `label`, unless the file gives its own another.
    pub fn write_with_predictions(
        &self,
        mut predictions: Vec<Column>,
        label: &LabelType,
        format: TableFormat,
        sink: Sink,
    ) -> Result<()> {
        let names = self.data.column_names();
        for column in &mut predictions {
            column.name = unused_name(&column.name, &names);
        }
        let rows = 0..self.data.len() as u32;
        if format == TableFormat::Csv {
            let given = self.data.columns.iter().zip(&self.as_typed);
            let given = given.map(|(column, cells)| CsvColumn::as_typed(column, cells));
            let columns = Vec::from_iter(given.chain(predictions.iter().map(CsvColumn::of)));
            return csv(&columns, rows, sink);
        }
        let given = &self.data.columns[..self.as_typed.len()];
        let mut types = self.types.clone();
        let labels = [self.data.label(), &predictions[0]].into_iter();
        for column in labels.filter(|column| !column.is_numeric()) {
            types.entry(column.name.clone()).or_insert(label.clone());
        }
        format.write(
            &Vec::from_iter(given.iter().chain(&predictions)),
            &types,
            rows,
            sink,
        )
    }
}

/// Weights and times matter only to scores, so rows that are just predicted need none. Tells if weights are absent.
fn settle_roles(
    data: &mut Dataset,
    table: &TextTable,
    trained: TrainedOn,
) -> Result<Option<String>> {
    let is_scored = data.label().codes.missing() < data.len();
    if let Some(at) = data.roles.first_with(Role::Time)
        && data.columns[at].codes.missing() > 0
    {
        data.roles.set(at, Role::Carried);
    }
    match data.roles.first_with(Role::Weight) {
        Some(at) if is_scored => table.check_weights(at, &data.columns[at])?,
        Some(at) => data.roles.set(at, Role::Carried),
        None => {
            let weight = trained
                .columns
                .iter()
                .find(|(_, role, _)| *role == Role::Weight);
            return Ok(weight.filter(|_| is_scored).map(|(name, ..)| {
                format!("the file lacks the weights '{name}', so each of its rows counts once")
            }));
        }
    }
    data.check_total_weights().map(|()| None)
}

fn unused_name(wanted: &str, names: &NameIndex) -> String {
    let mut name = wanted.to_string();
    while names.has_exactly(&name) {
        name.push('_');
    }
    name
}

/// Gives the columns the names and roles that they had in training. `positions` says where each of those now is.
fn as_trained(
    mut columns: Vec<Column>,
    positions: &[Option<usize>],
    rows: usize,
    trained: TrainedOn,
) -> Dataset {
    let mut roles = vec![Role::Carried; columns.len()];
    for ((name, role, numeric), &position) in trained.columns.iter().zip(positions) {
        match position {
            Some(at) => {
                columns[at].name = name.clone();
                roles[at] = *role;
                if *role == Role::Label && !numeric {
                    columns[at] = respelt(columns[at].clone(), trained.classes);
                }
            }
            None if *role == Role::Label => {
                let mut label = match numeric {
                    true => ColumnBuilder::numeric(name),
                    false => ColumnBuilder::categorical(name),
                };
                (0..rows).for_each(|_| label.push_missing());
                columns.push(label.finish());
                roles.push(Role::Label);
            }
            None => {}
        }
    }
    let columns = roles.into_iter().zip(columns).collect();
    let positive = trained.positive.map(str::to_string);
    Dataset::new(columns, [0, 0, rows], positive)
}
