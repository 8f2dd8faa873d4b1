//! Adds the columns of a file to a dataset, matching their rows by key.

use std::path::PathBuf;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::read::{RawTable, ReadOptions, Treatment};
use super::spelling::respelt;
use super::{Cell, Column, ColumnBuilder, Dataset, NameIndex, Role};
use crate::error::{Error, Result};

/// Which file to join, and by which columns.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct JoinOptions {
    pub file: PathBuf,
    pub keys: Vec<String>,
    pub reading: ReadOptions,
}

/// Adds as features the file's columns that the dataset lacks. Gives what to tell the user.
pub fn join(data: &mut Dataset, options: &JoinOptions) -> Result<Vec<String>> {
    let mut table = RawTable::new(&options.reading)?;
    let rows = table.read(&options.file)?;
    let table = table.finish();
    let (own_names, other_names) = (data.column_names(), table.column_names());
    let positions = |names: &NameIndex| -> Result<Vec<usize>> {
        options.keys.iter().map(|key| names.find(key)).collect()
    };
    let own_keys = positions(&own_names)?;
    let other_keys = positions(&other_names)
        .map_err(|cause| Error::failed(format!("in the joined file, {cause}")))?;
    if own_keys.iter().any(|&at| data.roles[at] == Role::Label) {
        return Err(Error::failed(
            "the label cannot be a key, since a feature must not see it",
        ));
    }
    let treatment = |name: &str| match own_names.has(name) {
        true => Treatment::PassThrough,
        false => Treatment::FeatureOrId,
    };
    let mut treatments: Vec<Treatment> = table.names().map(treatment).collect();
    for (&in_table, &other) in own_keys.iter().zip(&other_keys) {
        treatments[other] = match data.columns[in_table].is_numeric() {
            true if data.columns[in_table].is_date => Treatment::NumberOrDate,
            true => Treatment::NumericKey,
            false => Treatment::Level,
        };
    }
    let (mut other, mut notes) = table.into_columns(&treatments)?;
    for (&in_table, &at) in own_keys.iter().zip(&other_keys) {
        other[at] = respelt(other[at].clone(), data.columns[in_table].levels());
    }
    let own_key = Key::new(&data.columns, &own_keys, data.len());
    let other_key = Key::new(&other, &other_keys, rows);
    let matches = matching_rows(&own_key, &other_key)?;
    notes.extend(unmatched_rows(&own_key, &matches)?);
    notes.extend(unused_rows(&other_key, &matches));

    let is_new = |column: &&Column| !own_names.has(&column.name);
    let new: Vec<&Column> = other.iter().filter(is_new).collect();
    check_new_names(&new)?;
    let skipped = other.len().saturating_sub(new.len() + options.keys.len());
    if skipped > 0 {
        notes.push(format!(
            "{skipped} columns that the dataset already has were not joined"
        ));
    }
    for column in new {
        data.columns.push(gathered(column, &matches));
        data.roles.push(Role::Feature);
    }
    Ok(notes)
}

/// The key columns of one side.
struct Key<'a> {
    columns: Vec<&'a Column>,
    rows: usize,
}

impl<'a> Key<'a> {
    fn new(columns: &'a [Column], positions: &[usize], rows: usize) -> Self {
        let columns = positions.iter().map(|&at| &columns[at]).collect();
        Self { columns, rows }
    }

    fn of(&self, row: usize) -> Vec<String> {
        Vec::from_iter(
            self.columns
                .iter()
                .map(|column| column.text(column.code(row))),
        )
    }

    fn shown(&self, row: usize) -> String {
        format!("({})", self.of(row).join(", "))
    }
}

/// For each of the dataset's rows, the file's row that has its key.
fn matching_rows(table_key: &Key, other: &Key) -> Result<Vec<Option<usize>>> {
    let mut rows_by_key = HashMap::default();
    for row in 0..other.rows {
        if let Some(first) = rows_by_key.insert(other.of(row), row) {
            return Err(Error::failed(format!(
                "the key {} is repeated, in rows {} and {} of the joined file; keep one, or add a --key column",
                other.shown(row),
                first + 1,
                row + 1
            )));
        }
    }
    let matching = |row| rows_by_key.get(&table_key.of(row)).copied();
    Ok((0..table_key.rows).map(matching).collect())
}

fn unmatched_rows(table_key: &Key, matches: &[Option<usize>]) -> Result<Option<String>> {
    let Some(first) = matches.iter().position(Option::is_none) else {
        return Ok(None);
    };
    let (example, rows) = (table_key.shown(first), table_key.rows);
    let unmatched = matches.iter().filter(|row| row.is_none()).count();
    if unmatched == rows {
        return Err(Error::failed(format!(
            "no key of the dataset, such as {example}, is in the joined file; start from `export`, \
             or import the key with --ignore, which keeps its digits"
        )));
    }
    Ok(Some(format!(
        "{unmatched} of {rows} rows are unmatched and get missing values; the first has the key {example}"
    )))
}

fn unused_rows(other: &Key, matches: &[Option<usize>]) -> Option<String> {
    let mut used = vec![false; other.rows];
    matches.iter().flatten().for_each(|&row| used[row] = true);
    let example = other.shown(used.iter().position(|used| !used)?);
    let unused = used.iter().filter(|used| !**used).count();
    Some(format!(
        "{unused} rows of the joined file match no row; the first has the key {example}"
    ))
}

/// SQL ignores letter case, so it could not tell `Score` from `score`.
fn check_new_names(new: &[&Column]) -> Result<()> {
    if new.is_empty() {
        return Err(Error::failed(
            "the joined file has no column that the dataset lacks; give new columns new names",
        ));
    }
    let mut seen = foldhash::HashSet::default();
    let mut names = new.iter().map(|column| &column.name);
    match names.find(|name| !seen.insert(name.to_ascii_lowercase())) {
        Some(name) => Err(Error::failed(format!(
            "there is already a column '{name}'; give the new one another name"
        ))),
        None => Ok(()),
    }
}

fn gathered(column: &Column, matches: &[Option<usize>]) -> Column {
    let mut builder = ColumnBuilder::like(column);
    for row in matches {
        match row.map_or(Cell::Missing, |row| column.cell(row)) {
            Cell::Missing => builder.push_missing(),
            Cell::Number(number) => builder.push_number(number),
            Cell::Level(level) => builder.push_level(level),
        }
    }
    builder.finish()
}
