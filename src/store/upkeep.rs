//! Deleting, compacting, backing up, and SQLite's own checks.

use std::path::Path;
use std::time::Duration;

use super::open::{PATIENCE, copy_to, wait_for_locks};
use super::schema::MERGE_ADVICE;
use super::{Rows, Store, query};
use crate::error::{Error, Result};
use crate::files::{with_suffix, write_new_file};

/// Writers are held up for as long as a checkpoint waits for readers.
const PATIENCE_WITH_READERS: Duration = Duration::from_secs(3);

/// The bytes on disk, with the write-ahead log.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Compacted {
    /// Before compacting.
    pub bytes_before: i64,
    /// After it.
    pub bytes: i64,
    /// Whether another program's transaction has kept the files from shrinking.
    pub was_blocked: bool,
}

impl Store {
    /// Deletes runs with their children, and tells how many those were. Refuses if another run needs one of them.
    pub fn delete_runs(&self, ids: &[i64]) -> Result<usize> {
        self.write(|connection| {
            let sql = "WITH RECURSIVE family(id) AS (
                           SELECT value FROM json_each(?)
                           UNION SELECT runs.id FROM runs JOIN family ON parent_id = family.id
                       ) SELECT json_group_array(id) FROM family";
            let doomed: String = connection.query_row(sql, [format!("{ids:?}")], |row| row.get(0))?;
            let sql = "WITH doomed(id) AS (SELECT value FROM json_each(?))
                       SELECT id, 'is still running; stop it first' FROM runs WHERE id IN doomed AND status = 'running'
                       UNION ALL
                       SELECT id, format('is part of run %d; delete that instead', parent_id) FROM runs
                       WHERE id IN doomed AND parent_id IS NOT NULL AND parent_id NOT IN doomed
                       UNION ALL
                       SELECT input_id, format('is needed by run %d; delete that too, or first', run_id) FROM run_inputs
                       WHERE input_id IN doomed AND run_id NOT IN doomed
                       LIMIT 1";
            let obstacles: Vec<(i64, String)> = query(connection, sql, [&doomed], |row| row.try_into())?;
            if let Some((id, cause)) = obstacles.first() {
                return Err(Error::failed(format!("nothing was deleted: run {id} {cause}")));
            }
            let sql = "DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))";
            Ok(connection.execute(sql, [&doomed])?)
        })
    }

    /// Drops the contents that nothing needs, and gives the free space back.
    pub fn compact(&self) -> Result<Compacted> {
        let bytes_before = self.bytes_on_disk();
        let sql = "CREATE TEMP TABLE needed AS
                   WITH RECURSIVE ancestors(hash) AS (
                       SELECT hash FROM versions WHERE current
                       UNION SELECT hash FROM run_data
                       UNION SELECT source_hash FROM versions JOIN ancestors USING (hash) WHERE source_hash IS NOT NULL
                   )
                   SELECT hash FROM ancestors UNION SELECT hash FROM artifacts UNION SELECT hash FROM saved_models;
                   DELETE FROM blobs WHERE hash NOT IN needed;
                   DELETE FROM versions WHERE hash NOT IN needed;
                   DELETE FROM dataset_facts WHERE hash NOT IN needed;
                   DELETE FROM column_facts WHERE hash NOT IN needed;
                   DELETE FROM corpus_facts WHERE hash NOT IN needed;
                   DELETE FROM vector_facts WHERE hash NOT IN needed;
                   DELETE FROM source_paths WHERE hash NOT IN needed;
                   DELETE FROM encoder_parts;
                   DROP TABLE needed";
        self.write(|connection| Ok(connection.execute_batch(sql)?))?;
        let mut connection = self.connection();
        connection.execute_batch("VACUUM")?;
        wait_for_locks(&mut connection, PATIENCE_WITH_READERS)?;
        let was_blocked =
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        wait_for_locks(&mut connection, PATIENCE)?;
        Ok(Compacted {
            bytes_before,
            bytes: self.bytes_on_disk(),
            was_blocked: was_blocked?,
        })
    }

    fn bytes_on_disk(&self) -> i64 {
        let files = ["", "-wal"].map(|suffix| with_suffix(self.path(), suffix).metadata());
        files.iter().flatten().map(|file| file.len() as i64).sum()
    }

    /// A consistent copy in one file, safe to take while runs go on.
    pub fn backup(&self, path: &Path) -> Result<()> {
        write_new_file(path, |draft| copy_to(&self.connection(), draft))
    }

    /// The bytes of the store, and how many of them are free.
    pub fn size(&self) -> Result<(i64, i64)> {
        let sql = "SELECT page_count * page_size, freelist_count * page_size
                   FROM pragma_page_count, pragma_page_size, pragma_freelist_count";
        Ok(self.connection().query_row(sql, [], |row| row.try_into())?)
    }

    pub fn space_by_table(&self) -> Result<Rows> {
        let sql = "SELECT ifnull(tbl_name, d.name) AS \"table\", sum(pgsize) AS bytes
                   FROM dbstat d LEFT JOIN sqlite_schema s USING (name)
                   WHERE aggregate = 1 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 8";
        self.select(sql, [])
    }

    pub fn damaged_pages(&self) -> Result<Vec<String>> {
        let sql = "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok' LIMIT 20";
        self.column(sql, [])
    }

    pub fn broken_references(&self) -> Result<Vec<String>> {
        let sql = "SELECT format('%s refers to a row of %s that is not here', \"table\", parent)
                   FROM pragma_foreign_key_check
                   UNION
                   SELECT format('run %d lacks the content %.12s', run_id, hash)
                   FROM runs JOIN (
                       SELECT run_id, hash, 0 AS is_always_kept FROM run_data
                       UNION SELECT run_id, hash, 1 FROM artifacts
                       UNION SELECT run_id, hash, 1 FROM saved_models
                   ) ON id = run_id
                   WHERE (is_always_kept OR NOT withheld) AND hash NOT IN (SELECT hash FROM blobs)";
        self.column(sql, [])
    }

    /// The views that someone redefined, and the triggers that someone added. Neither has any effect here.
    pub fn schema_faults(&self) -> Vec<String> {
        let faults = self.alterations.faults.iter();
        faults
            .map(|fault| format!("{fault}; {MERGE_ADVICE}"))
            .collect()
    }
}
