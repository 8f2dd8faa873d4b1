//! The life of a run's row: begun, ended, reopened, found.

use rusqlite::{Params, params};

use super::results::insert_rows;
use super::tables::{self, PARAMS, RUN_DATA, STEPS};
use super::{Batch, DataRef, Record, Row, Store, now, row};
use crate::error::{Error, Result};

/// A string of digits this long or longer is read as the start of a UUID first.
const UUID_LIKE: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Status {
    Running,
    Done,
    Failed,
    Interrupted,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["running", "done", "failed", "interrupted"][self as usize]
    }
}

#[derive(Debug, Clone)]
pub struct RunRecord {
    pub id: i64,
    pub uuid: String,
    pub parent: Option<i64>,
    pub position: usize,
    pub kind: String,
    pub data: Option<DataRef>,
    pub command: String,
    pub seed: u64,
    pub status: Status,
    pub started_at: String,
    pub seconds: Option<f64>,
    pub version: String,
    pub digest: Option<String>,
    pub note: Option<String>,
    pub revision: String,
    pub error: Option<String>,
    pub withheld: bool,
    /// JSON.
    pub spec: String,
}

impl From<Record<'_>> for RunRecord {
    fn from(run: Record) -> Self {
        let text = |column| run.text(column).to_string();
        let statuses = [Status::Running, Status::Done, Status::Failed];
        Self {
            id: run.integer("id"),
            uuid: text("uuid"),
            parent: run.get("parent_id").number().map(|id| id as i64),
            position: run.integer("position") as usize,
            kind: text("kind"),
            data: run.optional("dataset_hash").map(|hash| DataRef {
                name: text("dataset"),
                hash,
            }),
            command: text("command"),
            seed: run.text("seed").parse().unwrap_or_default(),
            status: statuses
                .into_iter()
                .find(|s| s.name() == run.text("status"))
                .unwrap_or(Status::Interrupted),
            started_at: text("started_at"),
            seconds: run.get("seconds").number(),
            version: text("version"),
            digest: run.optional("digest"),
            note: run.optional("note"),
            revision: text("revision"),
            error: run.optional("error"),
            withheld: run.integer("withheld") != 0,
            spec: text("spec"),
        }
    }
}

impl RunRecord {
    /// The same run, or an error that says how to finish it.
    pub fn finished(self) -> Result<Self> {
        let id = self.id;
        Err(Error::failed(match self.status {
            Status::Done => return Ok(self),
            Status::Running => format!("run {id} is still running; wait for it to end"),
            Status::Failed => format!("run {id} failed: {}", self.error.unwrap_or_default()),
            Status::Interrupted => {
                format!("run {id} is not finished; finish it with `resume {id}`")
            }
        }))
    }
}

pub struct NewRun {
    pub uuid: String,
    /// The parent's id, and this run's position among its children.
    pub parent: Option<(i64, usize)>,
    pub kind: &'static str,
    pub command: String,
    pub seed: u64,
    pub revision: String,
    pub spec: String,
    pub params: Vec<(String, String)>,
    /// The contents that it reads; the first is its dataset.
    pub data: Vec<DataRef>,
    /// The UUIDs of the runs that it reads.
    pub inputs: Vec<String>,
}

pub enum Ending {
    Done { digest: String },
    Failed { error: String },
    Interrupted,
}

impl Store {
    /// Records a run as running. If its UUID is here already, nothing is recorded and `None` is the answer.
    pub fn begin_run(&self, new: &NewRun) -> Result<Option<RunRecord>> {
        let owner = self.owner_token()?;
        let (parent, position) = new
            .parent
            .map(|(id, position)| (id, position as i64))
            .unzip();
        let (dataset, hash) = new
            .data
            .first()
            .map(|data| (&data.name, &data.hash))
            .unzip();
        let id = self.write(|connection| {
            if connection.prepare_cached("SELECT 1 FROM runs WHERE uuid = ?")?.exists([&new.uuid])? {
                return Ok(None);
            }
            let sql = "INSERT INTO runs (uuid, parent_id, position, kind, dataset, dataset_hash, command, seed, status,
                                         started_at, version, revision, owner, pid, spec)
                       VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'running', ?, ?, ?, ?, ?, ?)";
            let id = connection.prepare_cached(sql)?.insert(params![
                new.uuid,
                parent,
                position,
                new.kind,
                dataset,
                hash,
                new.command,
                new.seed.to_string(),
                now(),
                env!("CARGO_PKG_VERSION"),
                new.revision,
                owner,
                std::process::id(),
                new.spec
            ])?;
            let params: Vec<Row> = new.params.iter().map(|(name, value)| row![name, value]).collect();
            insert_rows(connection, PARAMS, "run_id", &id, &params)?;
            let data: Vec<Row> = new.data.iter().map(|data| row![&data.hash]).collect();
            insert_rows(connection, RUN_DATA, "run_id", &id, &data)?;
            for (position, uuid) in (0i64..).zip(&new.inputs) {
                let sql = "INSERT INTO run_inputs SELECT ?, ?, id FROM runs WHERE uuid = ?";
                connection.execute(sql, params![id, position, uuid])?;
            }
            Ok(Some(id))
        })?;
        id.map(|id| self.run(id)).transpose()
    }

    /// Takes over an unfinished run, keeping its steps. Tells whether it was free to take.
    pub fn reopen_run(&self, id: i64) -> Result<bool> {
        let owner = self.owner_token()?;
        self.write(|connection| {
            let sql = "UPDATE runs SET status = 'running', error = NULL, owner = ?, pid = ?
                       WHERE id = ? AND status IN ('interrupted', 'failed')";
            let taken = connection.execute(sql, params![owner, std::process::id(), id])? == 1;
            for table in tables::emitted().filter(|table| taken && table.name != STEPS.name) {
                connection.execute(
                    &format!("DELETE FROM {} WHERE run_id = ?", table.name),
                    [id],
                )?;
            }
            Ok(taken)
        })
    }

    /// Writes a run's last rows and its ending together.
    pub fn end_run(&self, id: i64, last: &Batch, ending: &Ending, seconds: f64) -> Result<()> {
        let (status, digest, error) = match ending {
            Ending::Done { digest } => (Status::Done, Some(digest), None),
            Ending::Failed { error } => (Status::Failed, None, Some(error)),
            Ending::Interrupted => (Status::Interrupted, None, None),
        };
        let append = last.prepare(id)?;
        self.write(|connection| {
            append(connection)?;
            let sql =
                "UPDATE runs SET status = ?, digest = ?, error = ?, seconds = ifnull(seconds, 0) + ? WHERE id = ?";
            connection.prepare_cached(sql)?.execute(params![status.name(), digest, error, seconds, id])?;
            Ok(())
        })
    }

    /// An empty note removes the old one.
    pub fn set_note(&self, id: i64, note: &str) -> Result<()> {
        let sql = "UPDATE runs SET note = nullif(?, '') WHERE id = ?";
        self.write(|connection| Ok(connection.execute(sql, params![note, id]).map(drop)?))
    }

    pub(super) fn runs_where(
        &self,
        condition: &str,
        params: impl Params,
    ) -> Result<Vec<RunRecord>> {
        Ok(self
            .select(&format!("SELECT * FROM runs WHERE {condition}"), params)?
            .records()
            .map(Into::into)
            .collect())
    }

    pub fn run(&self, id: i64) -> Result<RunRecord> {
        self.runs_where("id = ?", [id])?
            .pop()
            .ok_or_else(|| no_run(&id.to_string()))
    }

    pub fn run_with_uuid(&self, uuid: &str) -> Result<Option<RunRecord>> {
        Ok(self.runs_where("uuid = ?", [uuid])?.pop())
    }

    /// By id; by the start of a UUID; `last`, the latest run that is not another's child; `last~2`, the one two
    /// before that; or `RUN/3`, a run's third child.
    pub fn find_run(&self, reference: &str) -> Result<RunRecord> {
        let reference = reference.trim().to_lowercase();
        if let Some((parent, position)) =
            reference.rsplit_once('/').filter(|_| reference.len() < 100)
        {
            let mut children = self.children(self.find_run(parent)?.id)?.into_iter();
            return children
                .find(|child| position.parse() == Ok(child.position + 1))
                .ok_or_else(|| no_run(&reference));
        }
        if reference == "last" {
            let none = |_| Error::failed("this store has no runs yet; try `demo`, or check --db");
            return self.find_run("last~0").map_err(none);
        }
        if let Some(Ok(back)) = reference.strip_prefix("last~").map(str::parse::<u32>) {
            let found = self
                .runs_where(
                    "parent_id IS NULL ORDER BY id DESC LIMIT 1 OFFSET ?",
                    [back],
                )?
                .pop();
            return found.ok_or_else(|| no_run(&reference));
        }
        // A mistyped id must not turn into some other run whose UUID starts with the same digits.
        if let Ok(id) = reference.parse::<i64>()
            && reference.len() < UUID_LIKE
            && !reference.starts_with('0')
        {
            return self.run(id);
        }
        let mut found = self.runs_where(
            "uuid >= ?1 AND uuid < ?1 || '~' AND ?1 != '' LIMIT 2",
            [&reference],
        )?;
        if found.len() > 1 {
            return Err(Error::failed(format!(
                "several runs have a UUID that starts '{reference}'; give more of it"
            )));
        }
        found.pop().map_or_else(
            || self.run(reference.parse().map_err(|_| no_run(&reference))?),
            Ok,
        )
    }

    pub fn children(&self, id: i64) -> Result<Vec<RunRecord>> {
        self.runs_where("parent_id = ? ORDER BY position", [id])
    }

    /// The runs that this one reads, in the order of its spec.
    pub fn inputs(&self, id: i64) -> Result<Vec<RunRecord>> {
        let inputs = self.select(
            "SELECT input_id FROM run_inputs WHERE run_id = ? ORDER BY position",
            [id],
        )?;
        inputs
            .integers("input_id")
            .into_iter()
            .map(|input| self.run(input))
            .collect()
    }

    /// The finished runs that no finished parent covers.
    pub fn finished_roots(&self) -> Result<Vec<RunRecord>> {
        let covered =
            "SELECT 1 FROM runs parent WHERE parent.id = runs.parent_id AND parent.status = 'done'";
        self.runs_where(
            &format!("status = 'done' AND NOT EXISTS ({covered}) ORDER BY id"),
            [],
        )
    }

    pub fn unfinished_parents(&self) -> Result<Vec<RunRecord>> {
        self.runs_where(
            "status = 'interrupted' AND id IN (SELECT parent_id FROM runs) ORDER BY id",
            [],
        )
    }

    /// The ids of the runs that have an artifact whose name starts so.
    pub fn runs_with_artifact(&self, prefix: &str) -> Result<Vec<i64>> {
        let sql = "SELECT DISTINCT run_id FROM artifacts WHERE instr(name, ?) = 1 ORDER BY 1";
        Ok(self.select(sql, [prefix])?.integers("run_id"))
    }
}

fn no_run(reference: &str) -> Error {
    Error::failed(format!(
        "no run '{reference}' in this store; give an id from `runs`, `last`, or the start of a UUID"
    ))
}
