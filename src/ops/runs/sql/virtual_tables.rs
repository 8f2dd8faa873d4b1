//! The tables that exist only inside `sql`: predictions, contributions, chains and datasets' rows.

use std::sync::Arc;

use super::chains_table::ChainsTable;
use crate::engine::Lab;
use crate::engine::results::outcomes::{ARTIFACT_PREFIX, Outcomes};
use crate::error::Result;
use crate::ops::runs::predictions::rows::{Field, PredictionRows};
use crate::ops::tables::explain::contributions::ContributionsTable;
use crate::store::{
    Block, ContentKind, DataRef, Reader, SchemaEntry, ScoredSplit, Value, VirtualTable,
};
use crate::table::packed::Heading;
use crate::table::{Dataset, Split};

pub type Blocks = Box<dyn Iterator<Item = Result<Block>>>;

/// SQLite's limit, less `split` and `row`.
const WIDEST_TABLE: usize = 1998;

/// With a dataset's name, it names the table of its rows.
const DATASET_PREFIX: &str = "data_";

/// Stands in the schema for the columns of a dataset.
const OWN_COLUMNS: &str = "…";

type Named = (String, Arc<dyn VirtualTable>);

fn fixed_tables(lab: &Arc<Lab>) -> [Named; 6] {
    [
        ("predictions".into(), Arc::new(Predictions(Arc::clone(lab)))),
        (
            "probabilities".into(),
            Arc::new(Probabilities(Arc::clone(lab))),
        ),
        (
            "contributions".into(),
            Arc::new(ContributionsTable(Arc::clone(lab))),
        ),
        ("chains".into(), Arc::new(ChainsTable::of_mentions(lab))),
        ("entities".into(), Arc::new(ChainsTable::of_entities(lab))),
        ("dataset_rows".into(), Arc::new(Cells(Arc::clone(lab)))),
    ]
}

fn dataset_tables(lab: &Arc<Lab>) -> Result<Vec<Named>> {
    let table = |name: String| -> Named {
        (
            format!("{DATASET_PREFIX}{name}"),
            Arc::new(WholeDataset(Arc::clone(lab), name)),
        )
    };
    Ok(lab
        .store
        .names(ContentKind::Dataset)?
        .into_iter()
        .map(table)
        .collect())
}

pub fn reader(lab: &Arc<Lab>) -> Result<Reader> {
    let reader = lab.store.reader()?;
    for (name, table) in fixed_tables(lab).into_iter().chain(dataset_tables(lab)?) {
        reader.offer(&name, table)?;
    }
    Ok(reader)
}

pub fn schema(lab: &Arc<Lab>) -> Result<Vec<SchemaEntry>> {
    let entry = |name, columns| SchemaEntry {
        name,
        kind: "virtual".into(),
        columns,
    };
    let mut schema = lab.store.schema()?;
    for (name, table) in fixed_tables(lab) {
        schema.push(entry(name, table.columns()?));
    }
    // A dataset is not loaded only to list its columns.
    for (name, _) in dataset_tables(lab)? {
        schema.push(entry(name, names(&["split", "row", OWN_COLUMNS])));
    }
    Ok(schema)
}

/// The columns of the table with this name, or of all. A dataset's own columns come only with its table's name.
pub fn columns(lab: &Arc<Lab>, wanted: Option<&str>) -> Result<Vec<String>> {
    if let Some(dataset) = wanted.and_then(|table| table.strip_prefix(DATASET_PREFIX))
        && let Ok(own) = lab.store.column_names(dataset)
    {
        return Ok([names(&["split", "row"]), own].concat());
    }
    let tables = schema(lab)?
        .into_iter()
        .filter(|table| wanted.is_none_or(|wanted| wanted == table.name));
    Ok(tables
        .flat_map(|table| table.columns)
        .filter(|name| name != OWN_COLUMNS)
        .collect())
}

pub fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_string()).collect()
}

/// The runs that have an artifact, or the one among them that a query asks for.
pub fn wanted_runs(lab: &Lab, prefix: &str, wanted: Option<Value>) -> Result<Vec<i64>> {
    match wanted.and_then(|id| id.number()) {
        Some(id) => Ok(lab.store.run(id as i64).iter().map(|run| run.id).collect()),
        None => lab.store.runs_with_artifact(prefix),
    }
}

struct Predictions(Arc<Lab>);

impl VirtualTable for Predictions {
    fn columns(&self) -> Result<Vec<String>> {
        Ok(names(
            &[&["run_id", "split"], &Field::ALL.map(Field::name)[..]].concat(),
        ))
    }

    fn is_text(&self, column: usize) -> bool {
        column
            .checked_sub(2)
            .is_some_and(|at| Field::ALL[at].is_text())
    }

    fn scan(&self, run: Option<Value>) -> Result<Blocks> {
        prediction_blocks(&self.0, run, |id, split, listing| Block {
            rows: listing.rows.len(),
            cell: Box::new(move |at, column: usize| match column {
                0 => id.into(),
                1 => split.into(),
                _ => listing.value(at, Field::ALL[column - 2]),
            }),
        })
    }
}

/// One block for each split that a run has predicted.
fn prediction_blocks(
    lab: &Arc<Lab>,
    run: Option<Value>,
    block: fn(i64, ScoredSplit, PredictionRows) -> Block,
) -> Result<Blocks> {
    let lab = Arc::clone(lab);
    let runs = wanted_runs(&lab, ARTIFACT_PREFIX, run)?.into_iter();
    let parts = runs.flat_map(|id| ScoredSplit::BEST_FIRST.map(|split| (id, split)));
    let load = move |(id, split): (i64, ScoredSplit)| {
        let outcomes = Outcomes::load(&lab, &lab.store.run(id)?, split)?;
        outcomes
            .map(|outcomes| Ok(block(id, split, PredictionRows::new(&lab, outcomes)?)))
            .transpose()
    };
    Ok(Box::new(parts.map(load).filter_map(Result::transpose)))
}

/// A row for each class of each prediction.
struct Probabilities(Arc<Lab>);

impl VirtualTable for Probabilities {
    fn columns(&self) -> Result<Vec<String>> {
        Ok(names(&["run_id", "split", "row", "class", "probability"]))
    }

    fn is_text(&self, column: usize) -> bool {
        column == 3
    }

    fn scan(&self, run: Option<Value>) -> Result<Blocks> {
        prediction_blocks(&self.0, run, |id, split, listing| {
            let known = listing.outcomes.probabilities().into_iter();
            let classes =
                Vec::from_iter(known.map(|(class, probabilities)| (class.clone(), probabilities)));
            Block {
                rows: listing.rows.len() * classes.len(),
                cell: Box::new(move |at, column: usize| {
                    let (row, (class, probabilities)) =
                        (at / classes.len(), &classes[at % classes.len()]);
                    match column {
                        0 => id.into(),
                        1 => split.into(),
                        2 => listing.value(row, Field::Row),
                        3 => class.into(),
                        _ => probabilities[row].into(),
                    }
                }),
            }
        })
    }
}

fn dataset(lab: &Lab, name: &str) -> Result<Arc<Dataset>> {
    lab.dataset(&lab.store.find::<Dataset>(name)?)
}

/// Every dataset, one cell a row, which works at any width.
struct Cells(Arc<Lab>);

impl VirtualTable for Cells {
    fn columns(&self) -> Result<Vec<String>> {
        Ok(names(&["dataset", "split", "row", "name", "value"]))
    }

    fn scan(&self, wanted: Option<Value>) -> Result<Blocks> {
        let lab = Arc::clone(&self.0);
        let mut names = lab.store.names(ContentKind::Dataset)?;
        names.retain(|name| {
            wanted
                .as_ref()
                .is_none_or(|wanted| wanted.to_string().eq_ignore_ascii_case(name))
        });
        let block = move |(name, split): (String, Split)| {
            let data = dataset(&lab, &name)?;
            let (range, width) = (data.range(split), data.columns.len());
            let rows = range.len() * width;
            let cell = move |at: usize, column| match column {
                0 => (&name).into(),
                1 => split.name().into(),
                2 => (at / width + 1).into(),
                3 => (&data.columns[at % width].name).into(),
                _ => Value::of_row(&data.columns[at % width], range.start as usize + at / width),
            };
            Ok(Block {
                rows,
                cell: Box::new(cell),
            })
        };
        Ok(Box::new(
            names
                .into_iter()
                .flat_map(|name| Split::ALL.map(|split| (name.clone(), split)))
                .map(block),
        ))
    }
}

struct WholeDataset(Arc<Lab>, String);

impl WholeDataset {
    fn source(&self) -> Result<DataRef> {
        self.0.store.find::<Dataset>(&self.1)
    }

    fn headings(&self) -> Result<Arc<Vec<Heading>>> {
        self.0.headings(&self.source()?)
    }
}

impl VirtualTable for WholeDataset {
    fn columns(&self) -> Result<Vec<String>> {
        let headings = self.headings()?;
        if headings.len() > WIDEST_TABLE {
            return Err(crate::error::Error::failed(format!(
                "'{}' is too wide for one SQL table; use dataset_rows",
                self.1
            )));
        }
        Ok(names(&["split", "row"])
            .into_iter()
            .chain(headings.iter().map(|heading| heading.name.clone()))
            .collect())
    }

    fn is_text(&self, column: usize) -> bool {
        column >= 2
            && self
                .headings()
                .is_ok_and(|headings| !headings[column - 2].is_numeric)
    }

    fn scan(&self, first: Option<Value>) -> Result<Blocks> {
        self.scan_columns(first, &|_| true)
    }

    fn scan_columns(&self, _: Option<Value>, used: &dyn Fn(usize) -> bool) -> Result<Blocks> {
        let (source, headings) = (self.source()?, self.headings()?);
        let wanted = Vec::from_iter((0..headings.len()).filter(|at| used(at + 2)));
        // A join scans the table again for each row of another.
        let read = self.0.once(&format!("{} {wanted:?}", source.hash), || {
            let data = self.0.some_columns(&source, |at, _| used(at + 2))?;
            let names = data.column_names();
            let place = |heading: &Heading| names.position(&heading.name);
            Ok((
                Vec::from_iter(headings.iter().map(place)),
                Arc::clone(&data),
            ))
        })?;
        let block = move |split: Split| {
            let (read, range) = (Arc::clone(&read), read.1.range(split));
            let rows = range.len();
            let cell = move |at: usize, column: usize| match column {
                0 => split.name().into(),
                1 => (at + 1).into(),
                _ => {
                    let (places, data) = &*read;
                    places[column - 2]
                        .map(|place| Value::of_row(&data.columns[place], range.start as usize + at))
                        .into()
                }
            };
            Ok(Block {
                rows,
                cell: Box::new(cell),
            })
        };
        Ok(Box::new(Split::ALL.into_iter().map(block)))
    }
}
