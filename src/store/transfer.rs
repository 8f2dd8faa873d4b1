//! Copies runs from store to store: `merge` and `bundle`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rusqlite::{Connection, params, params_from_iter};

use super::blobs::{PackedBlob, has_blob};
use super::open::set_journal;
use super::results::{insert_rows, rows_of};
use super::seals::{is_left_out, seal_origin};
use super::tables::{
    ArtifactRow, EMITTED, FACTS, OutputDigestRow, ParamRow, RunDataRow, SavedModelRow,
};
use super::{RunRecord, Status, Store, TableRow, Value, query};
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
                let source = &Store::open_source(path)?;
                // One snapshot, though its runs may still be going.
                source.connection().execute_batch("BEGIN")?;
                let named = source
                    .versions()?
                    .into_iter()
                    .map(|version| version.data.hash);
                let with_data = true;
                let transfer = Transfer {
                    source,
                    target,
                    with_data,
                };
                let brought = transfer.copy(&source.all_runs()?, named.collect());
                brought.map_err(|cause| Error::in_file(path, cause))
            };
            sources
                .iter()
                .map(|path| merge_one(path.as_ref()))
                .collect()
        })
    }

    /// Writes a new store with these runs, their children and what they read. Tells how many runs that is.
    pub fn bundle(&self, ids: &[i64], path: &Path, with_data: bool) -> Result<usize> {
        let clauses = "id IN (WITH RECURSIVE needed(id) AS (
                           SELECT value FROM json_each(?)
                           UNION SELECT runs.id FROM runs JOIN needed ON parent_id = needed.id
                           UNION SELECT input_id FROM run_inputs JOIN needed ON run_id = needed.id
                       ) SELECT id FROM needed) ORDER BY id";
        let runs = self.runs_where(clauses, [format!("{ids:?}")])?;
        write_new_file(path, |draft| {
            let bundle = Store::open(draft)?;
            // A rollback journal leaves one file, which opens on read-only and network disks too.
            set_journal(&bundle.connection(), "DELETE")?;
            bundle.write(|target| {
                let source = self;
                Transfer {
                    source,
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
    /// Copies `runs` and `contents`, with the contents that those need. Tells how many runs were new or fuller.
    fn copy(&self, runs: &[RunRecord], mut contents: BTreeSet<String>) -> Result<usize> {
        let mut ids = BTreeMap::new();
        let mut brought = 0;
        for run in runs {
            interrupt::check()?;
            let id = match self.as_good_in_target(run)? {
                Some(id) => id,
                None => {
                    brought += 1;
                    self.copy_run(run)?
                }
            };
            ids.insert(run.id, id);
            let read = self.source.rows::<RunDataRow>(run.id)?;
            contents.extend(read.into_iter().map(|data| data.hash));
        }
        for run in runs {
            let (id, parent) = (ids[&run.id], run.parent.and_then(|parent| ids.get(&parent)));
            let sql = "UPDATE runs SET parent_id = ifnull(parent_id, ?), note = ifnull(note, ?) WHERE id = ?";
            self.target
                .prepare_cached(sql)?
                .execute(params![parent, run.note, id])?;
            self.source.copy_labels(run.id, self.target, id)?;
            for (position, input) in (0i64..).zip(self.source.inputs(run.id)?) {
                let sql = "INSERT OR IGNORE INTO run_inputs VALUES (?, ?, ?)";
                self.target
                    .execute(sql, params![id, position, ids.get(&input.id)])?;
            }
        }
        self.copy_contents(contents)?;
        Ok(brought)
    }

    /// The run's id in the target, if the target has it and would gain nothing from this copy.
    fn as_good_in_target(&self, run: &RunRecord) -> Result<Option<i64>> {
        let sql = "SELECT * FROM runs WHERE uuid = ?";
        let Some(known) = query(self.target, sql, [&run.uuid], RunRecord::read)?.pop() else {
            return Ok(None);
        };
        let both_done = known.status == Status::Done && run.status == Status::Done;
        if known.spec != run.spec || (both_done && known.digest != run.digest) {
            return Err(Error::failed(format!(
                "its run {} is run {} here, but with other results, so nothing was merged; `reproduce` both",
                run.id, known.id
            )));
        }
        let is_lacking = match known.status {
            Status::Running => false,
            Status::Done => known.withheld && !run.withheld,
            Status::Failed | Status::Interrupted => true,
        };
        let gains = is_lacking && run.status == Status::Done;
        Ok((!gains).then_some(known.id))
    }

    /// Writes the run over any copy that the target has, and gives its id there.
    fn copy_run(&self, run: &RunRecord) -> Result<i64> {
        let id = self.copy_own_row(run)?;
        let of_header = [ParamRow::TABLE, RunDataRow::TABLE, OutputDigestRow::TABLE];
        for table in EMITTED.iter().chain(&of_header) {
            let sql = format!("DELETE FROM {} WHERE run_id = ?", table.name);
            self.target.prepare_cached(&sql)?.execute([id])?;
            let source = self.source.connection();
            if self.with_data || !is_left_out(&source, run.id, table)? {
                insert_rows(
                    self.target,
                    table,
                    "run_id",
                    &id,
                    &rows_of(&source, run.id, table)?,
                )?;
            }
        }
        for artifact in self.source.rows::<ArtifactRow>(run.id)? {
            self.copy_blob(&artifact.hash)?;
        }
        if self.with_data {
            for model in self.source.rows::<SavedModelRow>(run.id)? {
                self.copy_blob(&model.hash)?;
            }
        } else if self.source.has_intact_origin(run.id)? {
            // The digest says that the run is now withheld. An edited run keeps its broken one.
            seal_origin(self.target, id)?;
        }
        Ok(id)
    }

    fn copy_own_row(&self, run: &RunRecord) -> Result<i64> {
        let status = match run.status {
            Status::Running => Status::Interrupted,
            status => status,
        };
        let sql = format!("SELECT {COPIED_COLUMNS}, seconds, digest FROM runs WHERE id = ?");
        let mut values: Vec<Value> = self.source.select(&sql, [run.id])?.rows.concat();
        values.push(status.name().into());
        values.push(run.error.as_ref().filter(|_| self.with_data).into());
        values.push((run.withheld || !self.with_data).into());

        let columns = format!("{COPIED_COLUMNS}, seconds, digest, status, error, withheld");
        let marks: Vec<String> = (1..=values.len()).map(|at| format!("?{at}")).collect();
        let marks = marks.join(", ");
        // An insert that meets a conflict would use up an id.
        let update =
            format!("UPDATE runs SET ({columns}) = ({marks}) WHERE uuid = ?1 RETURNING id");
        if let Some(id) = query(self.target, &update, params_from_iter(&values), |row| {
            row.get(0)
        })?
        .pop()
        {
            return Ok(id);
        }
        let insert = format!("INSERT INTO runs ({columns}) VALUES ({marks})");
        Ok(self
            .target
            .prepare_cached(&insert)?
            .insert(params_from_iter(&values))?)
    }

    /// Copies contents with their names and ancestors. A name that the target uses keeps its meaning there.
    fn copy_contents(&self, mut contents: BTreeSet<String>) -> Result<()> {
        let mut unvisited = Vec::from_iter(contents.clone());
        while let Some(hash) = unvisited.pop() {
            let versions = self.source.versions_where("hash = ?", [hash])?.into_iter();
            let sources = versions.filter_map(|version| version.origin.source_hash);
            unvisited.extend(sources.filter(|source| contents.insert(source.clone())));
        }
        for version in self.source.versions()? {
            if contents.contains(&version.data.hash) {
                version.insert(self.target)?;
            }
        }
        for hash in &contents {
            self.copy_facts(hash)?;
            if self.with_data {
                self.copy_blob(hash)?;
            }
        }
        Ok(())
    }

    /// What the target already says of a content stands, since the source may be wrong.
    fn copy_facts(&self, hash: &str) -> Result<()> {
        for table in FACTS {
            let sql = table.select_sql("hash");
            if !self.target.prepare_cached(&sql)?.exists([hash])? {
                let rows = self.source.select(&sql, [hash])?.rows;
                insert_rows(self.target, table, "hash", &hash, &rows)?;
            }
        }
        Ok(())
    }

    fn copy_blob(&self, hash: &str) -> Result<()> {
        if has_blob(self.target, hash)? {
            return Ok(());
        }
        let Some(packed) = PackedBlob::read(&self.source.connection(), hash)? else {
            return Ok(());
        };
        packed.unpack()?;
        packed.insert(self.target)
    }
}
