//! Finds runs: by what a user types, and by how they are related.

use rusqlite::Params;

use super::{DataRef, RunRecord, Store, query};
use crate::error::{Error, Result};

/// A string of digits this long or longer is read as the start of a UUID first.
const UUID_LIKE: usize = 8;

const IS_CHOOSING: &str =
    "kind IN ('select', 'discover', 'rank', 'reduct') AND status = 'done' AND NOT withheld
                           AND dataset_hash IS NOT NULL";

impl Store {
    /// `clauses` follows the word WHERE.
    pub(super) fn runs_where(&self, clauses: &str, params: impl Params) -> Result<Vec<RunRecord>> {
        let sql = format!("SELECT * FROM runs WHERE {clauses}");
        query(&self.connection(), &sql, params, RunRecord::read)
    }

    pub fn run(&self, id: i64) -> Result<RunRecord> {
        let found = self.runs_where("id = ?", [id])?.pop();
        found.ok_or_else(|| no_run(&id.to_string()))
    }

    pub fn run_with_uuid(&self, uuid: &str) -> Result<Option<RunRecord>> {
        Ok(self.runs_where("uuid = ?", [uuid])?.pop())
    }

    /// By id; by the start of a UUID; `last`, the latest run that is not another's child; `last~2`, the one two
    /// before that; `@name`; or `RUN/3`, a run's third child.
    pub fn find_run(&self, reference: &str) -> Result<RunRecord> {
        if let Some(name) = reference.trim().strip_prefix('@') {
            return self.find_named_run(name);
        }
        let reference = reference.trim().to_lowercase();
        let mut path = reference.split('/');
        let mut run = self.find_top_run(path.next().unwrap_or_default())?;
        for position in path {
            let mut children = self.children(run.id)?.into_iter();
            let child = children.find(|child| position.parse() == Ok(child.position + 1));
            run = child.ok_or_else(|| no_run(&reference))?;
        }
        Ok(run)
    }

    /// A name may itself hold a slash, so the longest one wins.
    fn find_named_run(&self, path: &str) -> Result<RunRecord> {
        let ends = path.rmatch_indices('/').map(|(end, _)| end);
        for end in [path.len()].into_iter().chain(ends) {
            if let Some(id) = self.run_named(&path[..end])? {
                return self.find_run(&format!("{id}{}", &path[end..]));
            }
        }
        Err(Error::unknown("run", path, self.run_names()?))
    }

    /// The finished runs of all benchmarks, which another benchmark need not compute again.
    pub fn benchmarked_runs(&self) -> Result<Vec<RunRecord>> {
        let clauses = "status = 'done' AND NOT withheld AND parent_id IN (SELECT id FROM runs WHERE kind = 'benchmark')";
        self.runs_where(clauses, [])
    }

    fn find_top_run(&self, reference: &str) -> Result<RunRecord> {
        let latest = |back: u32| {
            self.runs_where(
                "parent_id IS NULL ORDER BY id DESC LIMIT 1 OFFSET ?",
                [back],
            )
        };
        if reference == "last" {
            let none = || Error::failed("this store has no runs yet; try `demo`, or check --db");
            return latest(0)?.pop().ok_or_else(none);
        }
        if let Some(Ok(back)) = reference.strip_prefix("last~").map(str::parse) {
            return latest(back)?.pop().ok_or_else(|| no_run(reference));
        }
        // A mistyped id must not turn into some other run whose UUID starts with the same digits.
        if let Ok(id) = reference.parse::<i64>()
            && reference.len() < UUID_LIKE
            && !reference.starts_with('0')
        {
            return self.run(id);
        }
        let clauses = "uuid >= ?1 AND uuid < ?1 || '~' AND ?1 != '' LIMIT 2";
        match self.runs_where(clauses, [reference])?.as_slice() {
            [] => self.run(reference.parse().map_err(|_| no_run(reference))?),
            [found] => Ok(found.clone()),
            _ => Err(Error::failed(format!(
                "several runs have a UUID that starts '{reference}'; give more of it"
            ))),
        }
    }

    pub fn children(&self, id: i64) -> Result<Vec<RunRecord>> {
        self.runs_where("parent_id = ? ORDER BY position", [id])
    }

    /// The runs that this one reads, in the order of its spec.
    pub fn inputs(&self, id: i64) -> Result<Vec<RunRecord>> {
        let sql = "SELECT input_id FROM run_inputs WHERE run_id = ? ORDER BY position";
        let inputs = self.column(sql, [id])?.into_iter();
        inputs.map(|input| self.run(input)).collect()
    }

    /// The tables that some finished run has chosen or ranked features of.
    pub fn tables_chosen_from(&self) -> Result<Vec<DataRef>> {
        let sql =
            format!("SELECT min(dataset), dataset_hash FROM runs WHERE {IS_CHOOSING} GROUP BY 2");
        query(&self.connection(), &sql, [], |row| {
            let (name, hash) = row.try_into()?;
            Ok(DataRef { name, hash })
        })
    }

    /// Those runs, for the table with this hash.
    pub fn choosing_runs(&self, hash: &str) -> Result<Vec<RunRecord>> {
        self.runs_where(
            &format!("{IS_CHOOSING} AND dataset_hash = ? ORDER BY id"),
            [hash],
        )
    }

    pub fn all_runs(&self) -> Result<Vec<RunRecord>> {
        self.runs_where("1 ORDER BY id", [])
    }

    /// The finished runs that no finished parent covers.
    pub fn finished_roots(&self) -> Result<Vec<RunRecord>> {
        let clauses = "status = 'done' AND NOT EXISTS (
                           SELECT 1 FROM runs parent WHERE parent.id = runs.parent_id AND parent.status = 'done'
                       ) ORDER BY id";
        self.runs_where(clauses, [])
    }

    pub fn unfinished_parents(&self) -> Result<Vec<RunRecord>> {
        let clauses = "status = 'interrupted' AND id IN (SELECT parent_id FROM runs)
                       OR status = 'failed' AND id IN (SELECT parent_id FROM runs WHERE status = 'interrupted')
                       ORDER BY id";
        self.runs_where(clauses, [])
    }

    /// The ids of the runs that have an artifact whose name starts so.
    pub fn runs_with_artifact(&self, prefix: &str) -> Result<Vec<i64>> {
        let sql = "SELECT DISTINCT run_id FROM artifacts WHERE instr(name, ?) = 1 ORDER BY 1";
        self.column(sql, [prefix])
    }
}

fn no_run(reference: &str) -> Error {
    Error::failed(format!(
        "no run '{reference}' in this store; give an id from `runs`, `last`, or the start of a UUID"
    ))
}
