//! Deleting, compacting, backing up and examining.

use std::path::Path;

use rusqlite::Connection;

use super::open::set_journal;
use super::{Rows, Status, Store, select};
use crate::error::{Error, Result};
use crate::files::write_new_file;
use crate::interrupt;

impl Store {
    /// Deletes runs with their children, and tells how many those were. Refuses if another run needs one of them.
    pub fn delete_runs(&self, ids: &[i64]) -> Result<usize> {
        self.write(|connection| {
            let sql = "WITH RECURSIVE family(id) AS (
                           SELECT value FROM json_each(?) UNION SELECT runs.id FROM runs JOIN family ON parent_id = family.id
                       ) SELECT id FROM family";
            let doomed = format!("{:?}", select(connection, sql, [format!("{ids:?}")])?.integers("id"));
            let sql = "WITH doomed(id) AS (SELECT value FROM json_each(?))
                       SELECT id, 'is still running; stop it first' AS cause FROM runs WHERE id IN doomed AND status = 'running'
                       UNION ALL SELECT id, format('is part of run %d; delete that instead', parent_id)
                       FROM runs WHERE id IN doomed AND parent_id IS NOT NULL AND parent_id NOT IN doomed
                       UNION ALL SELECT input_id, format('is needed by run %d; delete that too, or first', run_id)
                       FROM run_inputs WHERE input_id IN doomed AND run_id NOT IN doomed LIMIT 1";
            if let Some(obstacle) = select(connection, sql, [&doomed])?.first() {
                let (id, cause) = (obstacle.integer("id"), obstacle.text("cause"));
                return Err(Error::failed(format!("nothing was deleted: run {id} {cause}")));
            }
            Ok(connection.execute("DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))", [&doomed])?)
        })
    }

    /// Takes the name off a dataset or corpus. Its content stays for as long as a run needs it.
    pub fn forget(&self, name: &str) -> Result<()> {
        match self.write(|connection| {
            Ok(connection.execute(
                "UPDATE versions SET current = 0 WHERE name = ? AND current",
                [name],
            )?)
        })? {
            0 => Err(Error::unknown(
                "dataset or corpus",
                name,
                [self.names("dataset")?, self.names("corpus")?].concat(),
            )),
            _ => Ok(()),
        }
    }

    /// Drops the contents that nothing needs, and gives the free space back.
    pub fn compact(&self) -> Result<()> {
        self.write(|connection| {
            Ok(connection.execute_batch(
                "CREATE TEMP TABLE needed AS WITH RECURSIVE ancestors(hash) AS (
                     SELECT hash FROM versions WHERE current UNION SELECT hash FROM run_data
                     UNION SELECT source_hash FROM versions JOIN ancestors USING (hash) WHERE source_hash IS NOT NULL
                 ) SELECT hash FROM ancestors UNION SELECT hash FROM artifacts UNION SELECT hash FROM saved_models;
                 DELETE FROM blobs WHERE hash NOT IN needed;
                 DELETE FROM versions WHERE hash NOT IN needed;
                 DELETE FROM dataset_facts WHERE hash NOT IN needed;
                 DELETE FROM column_facts WHERE hash NOT IN needed;
                 DELETE FROM corpus_facts WHERE hash NOT IN needed;
                 DROP TABLE needed",
            )?)
        })?;
        Ok(self
            .connection()
            .execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")?)
    }

    /// A consistent copy in one file, safe to take while runs go on.
    pub fn backup(&self, path: &Path) -> Result<()> {
        write_new_file(path, |draft| {
            let name = std::path::absolute(draft).map_err(Error::failed)?;
            self.connection()
                .execute("VACUUM INTO ?", [name.to_string_lossy()])?;
            set_journal(&Connection::open(name)?, "DELETE")
        })
    }

    /// The bytes of the store, and how many of them are free.
    pub fn size(&self) -> Result<(i64, i64)> {
        let sql = "SELECT page_count * page_size, freelist_count * page_size
                   FROM pragma_page_count, pragma_page_size, pragma_freelist_count";
        Ok(self.connection().query_row(sql, [], |row| row.try_into())?)
    }

    pub fn space_by_table(&self) -> Result<Rows> {
        let sql = "SELECT ifnull(tbl_name, d.name) AS \"table\", sum(pgsize) AS bytes
                   FROM dbstat d LEFT JOIN sqlite_schema s USING (name) WHERE aggregate = 1
                   GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 8";
        self.select(sql, [])
    }

    /// Each check's name, with the faults that it found.
    pub fn examine(&self) -> Result<Vec<(&'static str, Vec<String>)>> {
        let mut pages = self
            .select("PRAGMA integrity_check(20)", [])?
            .texts("integrity_check");
        pages.retain(|line| line != "ok");
        let sql =
            "SELECT format('%s refers to a run that is not here', \"table\") AS fault FROM pragma_foreign_key_check
                   UNION SELECT format('run %d lacks the content %.12s', run_id, hash) FROM runs JOIN
                   (SELECT run_id, hash FROM run_data UNION SELECT run_id, hash FROM artifacts) ON id = run_id
                   WHERE NOT withheld AND hash NOT IN (SELECT hash FROM blobs)";
        let references = self.select(sql, [])?.texts("fault");
        let mut blobs = Vec::new();
        for hash in self.select("SELECT hash FROM blobs", [])?.texts("hash") {
            interrupt::check()?;
            blobs.extend(self.blob(&hash).err().map(|fault| fault.to_string()));
        }
        let mut digests = Vec::new();
        for run in self.runs_where("status = ? AND NOT withheld", [Status::Done.name()])? {
            interrupt::check()?;
            let children: Vec<String> = self
                .children(run.id)?
                .into_iter()
                .filter_map(|child| child.digest)
                .collect();
            if Some(self.results(run.id)?.digest(&children)) != run.digest {
                digests.push(format!(
                    "the rows of run {} do not match its digest; see `reproduce {0}`",
                    run.id
                ));
            }
        }
        Ok(vec![
            ("pages", pages),
            ("references", references),
            ("content hashes", blobs),
            ("run digests", digests),
        ])
    }
}
