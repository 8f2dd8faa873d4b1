//! Copies runs from store to store: `merge` and `bundle`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rusqlite::{Connection, params, params_from_iter};

use super::blobs::{PackedBlob, has_blob};
use super::contents::insert_source_paths;
use super::open::create_draft;
use super::results::{insert_rows, rows_of};
use super::seals::{is_left_out, seal_origin};
use super::tables::{
    ArtifactRow, EMITTED, FACTS, OutputDigestRow, ParamRow, RunDataRow, SavedModelRow,
};
use super::{DataRef, RunRecord, Status, Store, TableRow, Value, query};
use crate::error::{Error, Result};
use crate::files::write_new_file;
use crate::interrupt;

const COPIED_COLUMNS: &str = "uuid, position, kind, dataset, dataset_hash, command, seed, started_at, version, revision, spec";

/// What merging other stores has added.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Merged {
    /// How many runs each store brought.
    pub runs_added: Vec<usize>,
    /// What the user should know, such as a name that was taken.
    pub notes: Vec<String>,
}

/// Which data a bundle holds.
#[derive(Clone, Copy, PartialEq)]
pub enum BundledData {
    None,
    /// What its runs read. Of the ancestors of that, it has only the commands.
    Read,
    WithAncestors,
}

impl Store {
    /// Adds the runs and contents of all `sources`, or on any failure none.
    pub fn merge(&self, sources: &[impl AsRef<Path>]) -> Result<Merged> {
        self.write(|target| {
            let mut merged = Merged::default();
            for path in sources.iter().map(AsRef::as_ref) {
                let mut notes = Vec::new();
                let brought = match crate::files::is_same_file(path, self.path()) {
                    true => Ok(0),
                    false => Store::open_source(path)?.merge_into(target, &mut notes),
                };
                merged
                    .runs_added
                    .push(brought.map_err(|cause| Error::in_file(path, cause))?);
                let placed = |note| format!("{}: {note}", path.display());
                merged.notes.extend(notes.iter().map(placed));
            }
            Ok(merged)
        })
    }

    fn merge_into(&self, target: &Connection, notes: &mut Vec<String>) -> Result<usize> {
        // One snapshot, though its runs may still be going.
        self.connection().execute_batch("BEGIN")?;
        let transfer = Transfer {
            source: self,
            target,
            withheld: &BTreeSet::new(),
            is_private: true,
        };
        let runs = self.all_runs()?;
        let brought = transfer.copy_runs(&runs, notes)?;
        let mut contents = self.contents_read_by(&runs)?;
        contents.extend(
            self.versions()?
                .into_iter()
                .map(|version| version.data.hash),
        );
        transfer.copy_versions(&contents, notes)?;
        for hash in &contents {
            transfer.copy_facts(hash)?;
            transfer.copy_blob(hash)?;
        }
        Ok(brought)
    }

    /// These runs, their children and the runs that they read, at any depth.
    pub fn runs_needed_by(&self, ids: &[i64]) -> Result<Vec<RunRecord>> {
        let clauses = "id IN (WITH RECURSIVE needed(id) AS (
                           SELECT value FROM json_each(?)
                           UNION SELECT runs.id FROM runs JOIN needed ON parent_id = needed.id
                           UNION SELECT input_id FROM run_inputs JOIN needed ON run_id = needed.id
                       ) SELECT id FROM needed) ORDER BY id";
        self.runs_where(clauses, [format!("{ids:?}")])
    }

    fn contents_read_by(&self, runs: &[RunRecord]) -> Result<BTreeSet<String>> {
        let mut contents = BTreeSet::new();
        for run in runs {
            contents.extend(
                self.rows::<RunDataRow>(run.id)?
                    .into_iter()
                    .map(|data| data.hash),
            );
        }
        Ok(contents)
    }

    fn with_ancestors(&self, mut contents: BTreeSet<String>) -> Result<BTreeSet<String>> {
        let mut unvisited = Vec::from_iter(contents.clone());
        while let Some(hash) = unvisited.pop() {
            let versions = self.versions_where("hash = ?", [hash])?.into_iter();
            let sources = versions.filter_map(|version| version.origin.source_hash);
            unvisited.extend(sources.filter(|source| contents.insert(source.clone())));
        }
        Ok(contents)
    }

    /// Writes a new store with these runs and the contents that they `read`. The runs in `withheld` go without data.
    ///
    /// Gives the hash of each content that it should hold, and whether it does.
    pub fn bundle(
        &self,
        runs: &[RunRecord],
        withheld: &BTreeSet<i64>,
        read: BTreeSet<String>,
        data: BundledData,
        path: &Path,
    ) -> Result<BTreeMap<String, bool>> {
        let described = &read | &self.contents_read_by(runs)?;
        let lineage = self.with_ancestors(described.clone())?;
        let (described, contents) = match data {
            BundledData::None => (&lineage, &BTreeSet::new()),
            BundledData::Read => (&described, &read),
            BundledData::WithAncestors => (&lineage, &lineage),
        };
        write_new_file(path, |draft| {
            let mut bundle = create_draft(draft)?;
            let target = bundle.transaction()?;
            let transfer = Transfer {
                source: self,
                target: &target,
                withheld,
                is_private: false,
            };
            transfer.copy_runs(runs, &mut Vec::new())?;
            transfer.copy_versions(&lineage, &mut Vec::new())?;
            for hash in described {
                transfer.copy_facts(hash)?;
            }
            let mut held = BTreeMap::new();
            for hash in contents {
                transfer.copy_blob(hash)?;
                held.insert(hash.clone(), has_blob(&target, hash)?);
            }
            target.commit()?;
            Ok(held)
        })
    }
}

/// A finished benchmark's digest also rests on which of its children failed.
fn has_final_result(connection: &Connection, run: &RunRecord) -> Result<bool> {
    let sql = "SELECT 1 FROM runs WHERE id = ? AND status = 'done'";
    Ok(match run.status {
        Status::Failed => connection.prepare_cached(sql)?.exists([run.parent])?,
        status => status == Status::Done,
    })
}

struct Transfer<'a> {
    source: &'a Store,
    target: &'a Connection,
    /// The runs that go without all that could quote their data.
    withheld: &'a BTreeSet<i64>,
    /// Whether the target is the user's own, and so also gets replaced notes and the paths that files were read from.
    is_private: bool,
}

impl Transfer<'_> {
    /// Tells how many runs were new or fuller.
    fn copy_runs(&self, runs: &[RunRecord], notes: &mut Vec<String>) -> Result<usize> {
        let mut ids = BTreeMap::new();
        let mut brought = 0;
        // All are judged first, since copying a parent changes which of its children are final.
        let known = runs.iter().map(|run| self.as_good_in_target(run));
        for (run, known) in runs.iter().zip(known.collect::<Result<Vec<_>>>()?) {
            interrupt::check()?;
            let id = match known {
                Some(id) => id,
                None => {
                    brought += 1;
                    self.copy_run(run)?
                }
            };
            ids.insert(run.id, id);
        }
        for run in runs {
            let (id, parent) = (ids[&run.id], run.parent.and_then(|parent| ids.get(&parent)));
            let sql = "UPDATE runs SET parent_id = ifnull(parent_id, ?) WHERE id = ?";
            self.target
                .prepare_cached(sql)?
                .execute(params![parent, id])?;
            self.source
                .copy_tags_and_notes(run, self.target, id, self.is_private)?;
            notes.extend(self.source.copy_name(run.id, self.target, id)?);
            for (position, input) in (0i64..).zip(self.source.inputs(run.id)?) {
                let sql = "INSERT OR IGNORE INTO run_inputs VALUES (?, ?, ?)";
                self.target
                    .execute(sql, params![id, position, ids.get(&input.id)])?;
            }
        }
        Ok(brought)
    }

    /// The run's id in the target, if the target has it and would gain nothing from this copy.
    fn as_good_in_target(&self, run: &RunRecord) -> Result<Option<i64>> {
        let sql = "SELECT * FROM runs WHERE uuid = ?";
        let Some(known) = query(self.target, sql, [&run.uuid], RunRecord::read)?.pop() else {
            return Ok(None);
        };
        let is_final = has_final_result(&self.source.connection(), run)?;
        let is_final_here = has_final_result(self.target, &known)?;
        if known.spec != run.spec || (is_final && is_final_here && known.digest != run.digest) {
            return Err(Error::failed(format!(
                "its run {} is run {} here, but with other results, so nothing was merged; `reproduce` both",
                run.id, known.id
            )));
        }
        let is_lacking = match is_final_here {
            true => known.withheld && !run.withheld,
            false => known.status != Status::Running,
        };
        Ok((!(is_lacking && is_final)).then_some(known.id))
    }

    /// Writes the run over any copy that the target has, and gives its id there.
    fn copy_run(&self, run: &RunRecord) -> Result<i64> {
        let with_data = !self.withheld.contains(&run.id);
        let id = self.copy_own_row(run, with_data)?;
        let of_header = [ParamRow::TABLE, RunDataRow::TABLE, OutputDigestRow::TABLE];
        for table in EMITTED.iter().chain(&of_header) {
            let sql = format!("DELETE FROM {} WHERE run_id = ?", table.name);
            self.target.prepare_cached(&sql)?.execute([id])?;
            let source = self.source.connection();
            if with_data || !is_left_out(&source, run.id, table)? {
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
        if with_data {
            for model in self.source.rows::<SavedModelRow>(run.id)? {
                self.copy_blob(&model.hash)?;
            }
        } else if self.source.has_intact_origin(run.id)? {
            // The digest says that the run is now withheld. An edited run keeps its broken one.
            seal_origin(self.target, id)?;
        }
        Ok(id)
    }

    fn copy_own_row(&self, run: &RunRecord, with_data: bool) -> Result<i64> {
        let status = match run.status {
            Status::Running => Status::Interrupted,
            status => status,
        };
        let sql = format!("SELECT {COPIED_COLUMNS}, seconds, digest FROM runs WHERE id = ?");
        let mut values: Vec<Value> = self.source.select(&sql, [run.id])?.rows.concat();
        values.push(status.name().into());
        values.push(run.error.as_ref().filter(|_| with_data).into());
        values.push((run.withheld || !with_data).into());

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

    /// Copies the names of contents, and the steps that made them. A name that the target uses keeps its meaning there.
    fn copy_versions(&self, contents: &BTreeSet<String>, notes: &mut Vec<String>) -> Result<()> {
        for version in self.source.versions()? {
            if !contents.contains(&version.data.hash) {
                continue;
            }
            let (kind, DataRef { name, hash }) = (version.kind.name(), &version.data);
            if self.is_private {
                insert_source_paths(self.target, hash, &self.source.source_paths(hash)?)?;
            }
            let sql = "SELECT 1 FROM versions WHERE kind = ? AND name = ? AND hash = ? AND current";
            let is_current =
                |store: &Connection| store.prepare_cached(sql)?.exists([kind, name, hash]);
            if version.insert(self.target)?
                && !is_current(self.target)?
                && is_current(&self.source.connection())?
            {
                notes.push(format!(
                    "its {kind} '{name}' has another content than the one here, which keeps the name; its runs still reproduce"
                ));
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
        packed.clone().check()?;
        packed.insert(self.target)
    }
}
