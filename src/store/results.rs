//! The rows that runs emit: how they are written, read back, digested and compared.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use rusqlite::{Connection, ToSql, params_from_iter};

use super::contents::Packed;
use super::tables::{DIGESTED, METRICS, Table};
use super::{Blob, Row, Rows, Store, Value};
use crate::error::Result;

/// What a run has emitted and not yet written.
#[derive(Default)]
pub struct Batch {
    pub rows: Vec<(&'static Table, Row)>,
    pub blobs: Vec<Blob>,
}

impl Batch {
    /// Compresses at once, and gives the work to do inside a transaction.
    pub(super) fn prepare(&self, run: i64) -> Result<impl FnOnce(&Connection) -> Result<()>> {
        let blobs: Vec<Packed> = self.blobs.iter().map(Blob::pack).collect::<Result<_>>()?;
        Ok(move |connection: &Connection| {
            blobs.iter().try_for_each(|blob| blob.insert(connection))?;
            for rows in self.rows.chunk_by(|a, b| a.0.name == b.0.name) {
                insert_rows(
                    connection,
                    rows[0].0,
                    "run_id",
                    &run,
                    rows.iter().map(|(_, row)| row),
                )?;
            }
            Ok(())
        })
    }
}

pub(super) fn insert_rows<'a>(
    connection: &Connection,
    table: &Table,
    owner_column: &str,
    owner: &dyn ToSql,
    rows: impl IntoIterator<Item = &'a Row>,
) -> Result<()> {
    let mut statement = connection.prepare_cached(&table.insert_sql(owner_column))?;
    for row in rows {
        statement.execute(params_from_iter(
            [owner]
                .into_iter()
                .chain(row.iter().map(|value| value as &dyn ToSql)),
        ))?;
    }
    Ok(())
}

impl Store {
    pub fn append(&self, run: i64, batch: &Batch) -> Result<()> {
        self.write(batch.prepare(run)?)
    }

    /// A run's rows in one table, in the order of their keys.
    pub fn rows(&self, run: i64, table: &Table) -> Result<Rows> {
        self.select(&table.select_sql("run_id"), [run])
    }

    pub fn metric(&self, run: i64, split: &str, name: &str) -> Result<Option<f64>> {
        let metrics = self.rows(run, METRICS)?;
        let found = metrics
            .records()
            .find(|metric| metric.text("split") == split && metric.text("name") == name);
        Ok(found.map(|metric| metric.number("value")))
    }

    /// The value stored under `name` in a table of names and values.
    pub fn named(&self, run: i64, table: &Table, name: &str) -> Result<Option<String>> {
        let rows = self.rows(run, table)?.rows;
        Ok(rows
            .iter()
            .find(|row| row[0].text() == Some(name))
            .map(|row| row[1].to_string()))
    }

    pub fn results(&self, run: i64) -> Result<Results> {
        let mut results = Results::default();
        for table in DIGESTED {
            self.rows(run, table)?
                .rows
                .into_iter()
                .for_each(|row| results.push(table, row));
        }
        Ok(results)
    }
}

/// All the digested rows of one run. A later row replaces an earlier one of the same key.
#[derive(Default)]
pub struct Results(BTreeMap<&'static str, Vec<Row>>);

fn order(a: &[Value], b: &[Value]) -> Ordering {
    a.iter()
        .zip(b)
        .map(|(a, b)| a.order(b))
        .find(|order| order.is_ne())
        .unwrap_or(Ordering::Equal)
}

impl Results {
    pub fn push(&mut self, table: &Table, row: Row) {
        debug_assert_eq!(row.len(), table.columns.len(), "{}", table.name);
        self.0.entry(table.name).or_default().push(row);
    }

    fn sorted(&self, table: &Table) -> Vec<&Row> {
        let keys = ..table.keys;
        let mut rows: Vec<&Row> = self.0.get(table.name).into_iter().flatten().rev().collect();
        rows.sort_by(|a, b| order(&a[keys], &b[keys]));
        rows.dedup_by(|a, b| order(&a[keys], &b[keys]).is_eq());
        rows
    }

    /// Empty tables leave no trace, so a new table changes no old digest.
    pub fn digest(&self, children: &[String]) -> String {
        let mut bytes = Vec::new();
        let mut put = |value: &Value| match (value.number(), value.text()) {
            (Some(number), _) => bytes.extend([1].into_iter().chain(number.to_le_bytes())),
            (_, Some(text)) => bytes.extend(
                [2].into_iter()
                    .chain((text.len() as u64).to_le_bytes())
                    .chain(text.bytes()),
            ),
            _ => bytes.push(0),
        };
        let mut tables: Vec<&Table> = DIGESTED
            .iter()
            .copied()
            .filter(|t| self.0.contains_key(t.name))
            .collect();
        tables.sort_by_key(|table| table.name);
        for table in tables {
            let rows = self.sorted(table);
            [table.name.into(), rows.len().into()]
                .iter()
                .chain(rows.into_iter().flatten())
                .for_each(&mut put);
        }
        children.iter().for_each(|digest| put(&digest.into()));
        blake3::hash(&bytes).to_string()
    }

    /// Where these stored rows first differ from `fresh` ones. With `withheld`, a table may be absent whole.
    pub fn first_difference(&self, fresh: &Self, withheld: bool) -> Option<String> {
        DIGESTED.iter().find_map(|table| {
            let (stored, fresh) = (self.sorted(table), fresh.sorted(table));
            if withheld && stored.is_empty() {
                return None;
            }
            let Some((old, new)) = stored
                .iter()
                .zip(&fresh)
                .find(|(old, new)| order(old, new).is_ne())
            else {
                let counts = format!(
                    "{} rows are stored in {}, and {} are made now",
                    stored.len(),
                    table.name,
                    fresh.len()
                );
                return (stored.len() != fresh.len()).then_some(counts);
            };
            let at = (0..old.len()).find(|&at| old[at].order(&new[at]).is_ne())?;
            let key: Vec<String> = (0..table.keys)
                .map(|at| format!("{} {}", table.columns[at], old[at]))
                .collect();
            let place = format!("{} ({})", table.name, key.join(", "));
            Some(format!(
                "in {place}, {} is stored as '{}' and is now '{}'",
                table.columns[at], old[at], new[at]
            ))
        })
    }
}
