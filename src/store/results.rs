//! The rows that runs emit: how they are written and read back.

use rusqlite::{Connection, ToSql, params_from_iter};

use super::ScoredSplit;
use super::blobs::PackedBlob;
use super::tables::{EMITTED, MetricRow, ParamRow};
use super::{Blob, NewVersion, Outputs, Row, SqlTable, Store, TableRow, select};
use crate::error::Result;

/// What a run has emitted and not yet written.
#[derive(Default)]
pub struct Batch {
    pub rows: Vec<(&'static SqlTable, Row)>,
    pub blobs: Vec<Blob>,
    /// The datasets that the run made.
    pub versions: Vec<NewVersion>,
}

impl Batch {
    /// Compresses at once, and gives the work to do inside a transaction.
    pub(super) fn prepare(&self, run: i64) -> Result<impl FnOnce(&Connection) -> Result<()>> {
        let blobs: Vec<PackedBlob> = self.blobs.iter().map(Blob::pack).collect::<Result<_>>()?;
        Ok(move |connection: &Connection| {
            for blob in &blobs {
                blob.insert(connection)?;
            }
            for version in &self.versions {
                version.insert(connection)?;
            }
            for rows in self.rows.chunk_by(|a, b| a.0.name == b.0.name) {
                let values = rows.iter().map(|(_, row)| row);
                insert_rows(connection, rows[0].0, "run_id", &run, values)?;
            }
            Ok(())
        })
    }
}

pub(super) fn insert_rows<'a>(
    connection: &Connection,
    table: &SqlTable,
    owner_column: &str,
    owner: &dyn ToSql,
    rows: impl IntoIterator<Item = &'a Row>,
) -> Result<()> {
    let mut statement = connection.prepare_cached(&table.insert_sql(owner_column))?;
    for row in rows {
        let values = row.iter().map(|value| value as &dyn ToSql);
        statement.execute(params_from_iter([owner].into_iter().chain(values)))?;
    }
    Ok(())
}

pub(super) fn insert_for_run<R: TableRow>(
    connection: &Connection,
    run: i64,
    rows: impl IntoIterator<Item = R>,
) -> Result<()> {
    let rows: Vec<Row> = rows.into_iter().map(R::into_values).collect();
    insert_rows(connection, R::TABLE, "run_id", &run, &rows)
}

/// A run's rows in one table, in the order of their keys.
pub(super) fn rows_of(connection: &Connection, run: i64, table: &SqlTable) -> Result<Vec<Row>> {
    Ok(select(connection, &table.select_sql("run_id"), [run])?.rows)
}

pub(super) fn outputs_of(connection: &Connection, run: i64) -> Result<Outputs> {
    let mut emitted = Vec::new();
    for &table in EMITTED {
        let rows = rows_of(connection, run, table)?;
        emitted.extend(rows.into_iter().map(|row| (table, row)));
    }
    Ok(Outputs::of(emitted))
}

impl Store {
    pub fn append(&self, run: i64, batch: &Batch) -> Result<()> {
        self.write(batch.prepare(run)?)
    }

    /// A run's rows in one table, in the order of their keys.
    pub fn rows<R: TableRow>(&self, run: i64) -> Result<Vec<R>> {
        let rows = rows_of(&self.connection(), run, R::TABLE)?;
        Ok(rows.into_iter().map(R::from_values).collect())
    }

    /// For a table in which a run has one row at most.
    pub fn row<R: TableRow>(&self, run: i64) -> Result<Option<R>> {
        Ok(self.rows(run)?.into_iter().next())
    }

    pub fn metric(
        &self,
        run: i64,
        split: impl Into<ScoredSplit>,
        name: &str,
    ) -> Result<Option<f64>> {
        Ok(MetricRow::find(&self.rows(run)?, split.into(), name))
    }

    /// A run's setting, as it is typed.
    pub fn param(&self, run: i64, flag: &str) -> Result<Option<String>> {
        let mut params = self.rows::<ParamRow>(run)?.into_iter();
        Ok(params
            .find(|param| param.name == flag)
            .map(|param| param.value))
    }

    pub fn outputs(&self, run: i64) -> Result<Outputs> {
        outputs_of(&self.connection(), run)
    }
}

impl MetricRow {
    pub fn find(metrics: &[Self], split: ScoredSplit, name: &str) -> Option<f64> {
        let is_wanted = |metric: &&Self| metric.split == split.name() && metric.name == name;
        metrics.iter().find(is_wanted).map(|metric| metric.value)
    }
}
