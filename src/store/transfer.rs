//! Copies runs from store to store: `merge` and `bundle`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rusqlite::{Connection, params, params_from_iter};

use super::contents::Packed;
use super::open::set_journal;
use super::results::insert_rows;
use super::tables::{
    self, ARTIFACTS, FACTS, PARAMS, QUOTING_DATA, QUOTING_LEVELS, RUN_DATA, SAVED_MODELS,
};
use super::{RunRecord, Status, Store, select};
use crate::error::{Error, Result};
use crate::files::write_new_file;
use crate::interrupt;

const COPIED_COLUMNS: &str = "uuid, position, kind, dataset, dataset_hash, command, seed, started_at, version, revision, spec";

impl Store {
    /// Adds the runs and contents of all `sources`, or on any failure none. Tells how many runs each brought.
    pub fn merge(&self, sources: &[impl AsRef<Path>]) -> Result<Vec<usize>> {
        self.write(|target| {
            let merge_one = |path: &Path| {
                if crate::files::is_same_file(path, self.path()) {
                    return Ok(0);
                }
                let source = Store::open_existing(path)?;
                // One snapshot, though its runs may still be going.
                source.connection().execute_batch("BEGIN")?;
                let runs = source.runs_where("1 ORDER BY id", [])?;
                let named = source
                    .select("SELECT hash FROM versions", [])?
                    .texts("hash");
                let transfer = Transfer {
                    source: &source,
                    target,
                    with_data: true,
                };
                transfer
                    .copy(&runs, named.into_iter().collect())
                    .map_err(|cause| Error::in_file(path, cause))
            };
            sources
                .iter()
                .map(|path| merge_one(path.as_ref()))
                .collect()
        })
    }

    /// Writes a new store with these runs, their children and what they read. Tells how many runs that is.
    pub fn bundle(&self, ids: &[i64], path: &Path, with_data: bool) -> Result<usize> {
        let sql = "id IN (WITH RECURSIVE needed(id) AS (
                       SELECT value FROM json_each(?)
                       UNION SELECT runs.id FROM runs JOIN needed ON parent_id = needed.id
                       UNION SELECT input_id FROM run_inputs JOIN needed ON run_id = needed.id
                   ) SELECT id FROM needed) ORDER BY id";
        let runs = self.runs_where(sql, [format!("{ids:?}")])?;
        write_new_file(path, |draft| {
            let bundle = Store::open(draft)?;
            // A rollback journal leaves one file, which opens on read-only and network disks too.
            set_journal(&bundle.connection(), "DELETE")?;
            bundle.write(|target| {
                Transfer {
                    source: self,
                    target,
                    with_data,
                }
                .copy(&runs, BTreeSet::new())
            })
        })
    }
}

struct Transfer<'a> {
    source: &'a Store,
    target: &'a Connection,
    with_data: bool,
}

impl Transfer<'_> {
    fn copy(&self, runs: &[RunRecord], mut contents: BTreeSet<String>) -> Result<usize> {
        let mut ids = BTreeMap::new();
        let mut brought = 0;
        for run in runs {
            interrupt::check()?;
            let (id, fresh) = self.place(run)?;
            ids.insert(run.id, id);
            if fresh {
                self.copy_results(run, id)?;
                brought += 1;
            }
            contents.extend(self.source.rows(run.id, RUN_DATA)?.texts("hash"));
        }
        for run in runs {
            let parent = run.parent.and_then(|parent| ids.get(&parent));
            let sql = "UPDATE runs SET parent_id = ifnull(parent_id, ?), note = ifnull(note, ?) WHERE id = ?";
            self.target
                .prepare_cached(sql)?
                .execute(params![parent, run.note, ids[&run.id]])?;
            for (position, input) in (0i64..).zip(self.source.inputs(run.id)?) {
                let sql = "INSERT OR IGNORE INTO run_inputs VALUES (?, ?, ?)";
                self.target
                    .execute(sql, params![ids[&run.id], position, ids.get(&input.id)])?;
            }
        }
        self.copy_contents(contents)?;
        Ok(brought)
    }

    /// The run's id in the target, and whether the source's results are to be written there.
    fn place(&self, run: &RunRecord) -> Result<(i64, bool)> {
        let known = select(
            self.target,
            "SELECT * FROM runs WHERE uuid = ?",
            [&run.uuid],
        )?;
        let Some(known) = known.first().map(RunRecord::from) else {
            let row = self.source.select(
                &format!("SELECT {COPIED_COLUMNS} FROM runs WHERE id = ?"),
                [run.id],
            )?;
            let marks = "?, ".repeat(row.columns.len());
            let sql = format!(
                "INSERT INTO runs ({COPIED_COLUMNS}, status) VALUES ({marks}'interrupted')"
            );
            return Ok((
                self.target
                    .prepare_cached(&sql)?
                    .insert(params_from_iter(&row.rows[0]))?,
                true,
            ));
        };
        if known.status == Status::Done && run.status == Status::Done && known.digest != run.digest
        {
            return Err(Error::failed(format!(
                "its run {} is run {} here, but with other results, so nothing was merged; `reproduce` both",
                run.id, known.id
            )));
        }
        let is_fuller = match known.status {
            Status::Running => false,
            Status::Done => known.withheld && !run.withheld,
            Status::Failed | Status::Interrupted => true,
        };
        Ok((known.id, is_fuller && run.status == Status::Done))
    }

    fn copy_results(&self, run: &RunRecord, id: i64) -> Result<()> {
        let status = if run.status == Status::Running {
            Status::Interrupted
        } else {
            run.status
        };
        let error = run.error.as_ref().filter(|_| self.with_data);
        self.target
            .prepare_cached(
                "UPDATE runs SET status = ?, seconds = ?, digest = ?, error = ?, withheld = ? WHERE id = ?",
            )?
            .execute(params![status.name(), run.seconds, run.digest, error, run.withheld || !self.with_data, id])?;
        let one_hot = self
            .source
            .named(run.id, PARAMS, "one-hot")?
            .is_some_and(|value| value == "true");
        for table in tables::emitted().chain([PARAMS, RUN_DATA]) {
            self.target
                .prepare_cached(&format!("DELETE FROM {} WHERE run_id = ?", table.name))?
                .execute([id])?;
            if !self.with_data
                && (table.is_among(QUOTING_DATA) || one_hot && table.is_among(QUOTING_LEVELS))
            {
                continue;
            }
            let rows = self.source.rows(run.id, table)?;
            insert_rows(self.target, table, "run_id", &id, &rows.rows)?;
            if table.is_among(&[ARTIFACTS, SAVED_MODELS]) {
                rows.texts("hash")
                    .iter()
                    .try_for_each(|hash| self.copy_blob(hash))?;
            }
        }
        Ok(())
    }

    /// Copies contents with their names and ancestors. A name that the target uses keeps its meaning there.
    fn copy_contents(&self, mut contents: BTreeSet<String>) -> Result<()> {
        let versions = self.source.select(
            "SELECT * FROM versions ORDER BY current DESC, rowid DESC",
            [],
        )?;
        loop {
            let needed = versions
                .records()
                .filter(|version| contents.contains(version.text("hash")));
            let mut sources = needed.filter_map(|version| version.optional("source_hash"));
            let Some(source) = sources.find(|source| !contents.contains(source)) else {
                break;
            };
            drop(sources);
            contents.insert(source);
        }
        for version in versions
            .records()
            .filter(|version| contents.contains(version.text("hash")))
        {
            let sql = "INSERT OR IGNORE INTO versions (kind, name, hash, created_at, command, source_hash, current)
                       VALUES (?1, ?2, ?3, ?4, ?5, ?6,
                               NOT EXISTS (SELECT 1 FROM versions WHERE kind = ?1 AND name = ?2 AND current))";
            let values = [
                "kind",
                "name",
                "hash",
                "created_at",
                "command",
                "source_hash",
            ]
            .map(|name| version.get(name));
            self.target.execute(sql, values)?;
        }
        for hash in &contents {
            for table in FACTS {
                insert_rows(
                    self.target,
                    table,
                    "hash",
                    hash,
                    &self.source.facts(table, hash)?.rows,
                )?;
            }
            if self.with_data {
                self.copy_blob(hash)?;
            }
        }
        Ok(())
    }

    fn copy_blob(&self, hash: &str) -> Result<()> {
        if self
            .target
            .prepare_cached("SELECT 1 FROM blobs WHERE hash = ?")?
            .exists([hash])?
        {
            return Ok(());
        }
        let Some(packed) = Packed::read(&self.source.connection(), hash)? else {
            return Ok(());
        };
        packed.unpack()?;
        packed.insert(self.target)
    }
}
