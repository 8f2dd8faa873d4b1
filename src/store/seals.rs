//! The digests that are taken of a run when it ends, and the check of its rows against them.

use rusqlite::Connection;

use super::outputs::Digester;
use super::results::{insert_for_run, outputs_of};
use super::row_type::Quotes;
use super::tables::{EMITTED, OutputDigestRow};
use super::{Output, Outputs, RunRecord, SqlTable, Store, query, select};
use crate::error::Result;

/// The name of the digest that covers a run's own row, and the names of its other outputs.
const ORIGIN: &str = "origin";

/// It covers the other outputs' names, so that none can vanish together with its digest.
fn origin_digest(connection: &Connection, run: i64) -> Result<OutputDigestRow> {
    let sql = "SELECT uuid, command, seed, started_at, seconds, version, revision, spec, withheld,
                      (SELECT group_concat(output, ',' ORDER BY output) FROM output_digests
                       WHERE run_id = id AND output != ?)
               FROM runs WHERE id = ?";
    let mut digester = Digester::default();
    for value in select(connection, sql, (ORIGIN, run))?
        .rows
        .iter()
        .flatten()
    {
        digester.add(value);
    }
    Ok(OutputDigestRow {
        output: ORIGIN.to_string(),
        digest: Some(digester.finish()),
    })
}

pub(super) fn seal_origin(connection: &Connection, run: i64) -> Result<()> {
    insert_for_run(connection, run, [origin_digest(connection, run)?])
}

pub(super) fn seal(connection: &Connection, run: i64, outputs: &Outputs) -> Result<()> {
    insert_for_run(connection, run, outputs.digests())?;
    seal_origin(connection, run)
}

/// Whether a bundle without data leaves out this table of this run.
pub(super) fn is_left_out(connection: &Connection, run: i64, table: &SqlTable) -> Result<bool> {
    let sql = "SELECT 1 FROM params WHERE run_id = ? AND name = 'one-hot' AND value = 'true'";
    Ok(match table.quotes {
        Quotes::Nothing => false,
        Quotes::Features => connection.prepare_cached(sql)?.exists([run])?,
        Quotes::Data => true,
    })
}

/// Takes the digests that format 1 did not keep.
pub(super) fn seal_runs_of_format_1(connection: &Connection) -> Result<()> {
    const TABLES_OF_FORMAT_1: &str = include_str!("../../migrations/0001_store.sql");
    let existed =
        |table: &SqlTable| TABLES_OF_FORMAT_1.contains(&format!("CREATE TABLE {} (", table.name));
    let sql = "SELECT id, withheld FROM runs WHERE status = 'done'";
    let runs: Vec<(i64, bool)> = query(connection, sql, [], |row| row.try_into())?;
    for (run, withheld) in runs {
        for table in EMITTED.iter().filter(|table| withheld && existed(table)) {
            if is_left_out(connection, run, table)? {
                let output = table.name.to_string();
                insert_for_run(
                    connection,
                    run,
                    [OutputDigestRow {
                        output,
                        digest: None,
                    }],
                )?;
            }
        }
        seal(connection, run, &outputs_of(connection, run)?)?;
    }
    Ok(())
}

impl Store {
    /// Whether this output of this run is absent because its bundle was made without data.
    pub fn is_withheld(&self, run: &RunRecord, output: &str) -> Result<bool> {
        match Output::table_of(output) {
            Some(table) if run.withheld => is_left_out(&self.connection(), run.id, table),
            _ => Ok(false),
        }
    }

    pub(super) fn has_intact_origin(&self, run: i64) -> Result<bool> {
        let origin = origin_digest(&self.connection(), run)?;
        Ok(self.rows::<OutputDigestRow>(run)?.contains(&origin))
    }

    /// How a finished run's `stored` outputs depart from the digests that were taken of them, if they do.
    pub fn broken_seal(&self, run: &RunRecord, stored: &Outputs) -> Result<Option<String>> {
        let seals = self.rows::<OutputDigestRow>(run.id)?;
        if let Some(changed) = stored.digests().find(|digest| !seals.contains(digest)) {
            return Ok(Some(format!(
                "its {} changed after it ended",
                changed.output
            )));
        }
        for OutputDigestRow { output, .. } in &seals {
            let is_absent = output != ORIGIN && stored.get(output).is_none();
            if is_absent && !self.is_withheld(run, output)? {
                return Ok(Some(format!("it has lost its {output}")));
            }
        }
        if !self.has_intact_origin(run.id)? {
            let fault =
                "its command, spec, times, version or list of outputs changed after it ended";
            return Ok(Some(fault.to_string()));
        }
        let children = self.children(run.id)?.into_iter();
        let children: Vec<String> = children.filter_map(|child| child.digest).collect();
        let is_whole = run.withheld || Some(stored.run_digest(&children)) == run.digest;
        Ok((!is_whole).then(|| "its rows and children do not match its digest".to_string()))
    }
}
