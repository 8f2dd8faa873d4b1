//! The life of a run's row: begun, ended, reopened.

use rusqlite::params;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};

use super::blobs::{PackedBlob, has_blob};
use super::results::insert_for_run;
use super::tables::{EMITTED, ParamRow, RunDataRow, StepRow};
use super::{Batch, DataRef, Outputs, Store, now, seals};
use crate::error::{Error, Result};

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[expect(missing_docs)]
pub enum Status {
    Running,
    Done,
    Failed,
    Interrupted,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Interrupted => "interrupted",
        }
    }
}

impl FromSql for Status {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        clap::ValueEnum::from_str(value.as_str()?, false).map_err(|_| FromSqlError::InvalidType)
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
    /// Whether it came in a bundle without data.
    pub withheld: bool,
    /// JSON.
    pub spec: String,
}

impl RunRecord {
    pub(super) fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let name = row.get::<_, Option<String>>("dataset")?.unwrap_or_default();
        let hash: Option<String> = row.get("dataset_hash")?;
        Ok(Self {
            id: row.get("id")?,
            uuid: row.get("uuid")?,
            parent: row.get("parent_id")?,
            position: row.get::<_, Option<u32>>("position")?.unwrap_or(0) as usize,
            kind: row.get("kind")?,
            data: hash.map(|hash| DataRef { name, hash }),
            command: row.get("command")?,
            seed: row.get::<_, String>("seed")?.parse().unwrap_or_default(),
            status: row.get("status")?,
            started_at: row.get("started_at")?,
            seconds: row.get("seconds")?,
            version: row.get("version")?,
            digest: row.get("digest")?,
            note: row.get("note")?,
            revision: row.get("revision")?,
            error: row.get("error")?,
            withheld: row.get("withheld")?,
            spec: row.get("spec")?,
        })
    }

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

/// What is stored of a run before it has results. All of it follows from its spec and seed.
pub struct RunHeader {
    pub kind: &'static str,
    pub command: String,
    pub seed: u64,
    pub revision: String,
    pub spec: String,
    pub params: Vec<ParamRow>,
    /// The contents that it reads; the first is its dataset.
    pub data: Vec<DataRef>,
    /// The UUIDs of the runs that it reads.
    pub inputs: Vec<String>,
}

pub enum Ending {
    Done { digest: String, outputs: Outputs },
    Failed { error: String },
    Interrupted,
}

impl Store {
    /// Records a run as running. If its UUID is here already, nothing is recorded and `None` is the answer.
    ///
    /// `parent` is the parent's id and this run's position. `files` are the contents that only this run refers to;
    /// they come in the same transaction, so that `compact` never finds them unclaimed.
    pub fn begin_run(
        &self,
        uuid: &str,
        parent: Option<(i64, usize)>,
        header: &RunHeader,
        files: &[PackedBlob],
    ) -> Result<Option<RunRecord>> {
        let owner = self.owner_token()?;
        let (parent, position) = parent.map(|(id, position)| (id, position as i64)).unzip();
        let (dataset, hash) = header
            .data
            .first()
            .map(|data| (&data.name, &data.hash))
            .unzip();
        let id = self.write(|connection| {
            let sql = "SELECT 1 FROM runs WHERE uuid = ?";
            if connection.prepare_cached(sql)?.exists([uuid])? {
                return Ok(None);
            }
            for file in files {
                file.insert(connection)?;
            }
            for data in &header.data {
                if !has_blob(connection, &data.hash)? {
                    let name = &data.name;
                    let fault = format!("'{name}' has just been replaced or dropped; run the command again");
                    return Err(Error::failed(fault));
                }
            }
            let sql = "INSERT INTO runs (uuid, parent_id, position, kind, dataset, dataset_hash, command, seed,
                                         status, started_at, version, revision, owner, pid, spec)
                       VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'running', ?, ?, ?, ?, ?, ?)";
            let id = connection.prepare_cached(sql)?.insert(params![
                uuid,
                parent,
                position,
                header.kind,
                dataset,
                hash,
                header.command,
                header.seed.to_string(),
                now(),
                env!("CARGO_PKG_VERSION"),
                header.revision,
                owner,
                std::process::id(),
                header.spec
            ])?;
            insert_for_run(connection, id, header.params.clone())?;
            let hashes = header.data.iter().map(|data| data.hash.clone());
            insert_for_run(connection, id, hashes.map(|hash| RunDataRow { hash }))?;
            for (position, input) in (0i64..).zip(&header.inputs) {
                let sql = "INSERT INTO run_inputs SELECT ?, ?, id FROM runs WHERE uuid = ?";
                if connection.execute(sql, params![id, position, input])? == 0 {
                    return Err(Error::failed(format!("run {input} has just been deleted")));
                }
            }
            Ok(Some(id))
        })?;
        id.map(|id| self.run(id)).transpose()
    }

    /// Takes over an unfinished run under today's revisions, keeping its steps. Tells whether it was free to take.
    pub fn reopen_run(&self, id: i64, revision: &str) -> Result<bool> {
        let owner = self.owner_token()?;
        self.write(|connection| {
            let sql =
                "UPDATE runs SET status = 'running', error = NULL, owner = ?, pid = ?, revision = ?
                       WHERE id = ? AND status IN ('interrupted', 'failed')";
            if connection.execute(sql, params![owner, std::process::id(), revision, id])? == 0 {
                return Ok(false);
            }
            for table in EMITTED.iter().filter(|table| !table.holds::<StepRow>()) {
                let sql = format!("DELETE FROM {} WHERE run_id = ?", table.name);
                connection.execute(&sql, [id])?;
            }
            Ok(true)
        })
    }

    /// Makes a failed run an interrupted one, which no parent takes as final. It keeps its error.
    pub fn mark_for_retry(&self, id: i64) -> Result<()> {
        let sql = "UPDATE runs SET status = 'interrupted' WHERE id = ? AND status = 'failed'";
        self.write(|connection| Ok(connection.execute(sql, [id]).map(drop)?))
    }

    /// Writes a run's last rows and its ending together.
    pub fn end_run(&self, id: i64, last: &Batch, ending: &Ending, seconds: f64) -> Result<()> {
        let (status, digest, error) = match ending {
            Ending::Done { digest, .. } => (Status::Done, Some(digest), None),
            Ending::Failed { error } => (Status::Failed, None, Some(error)),
            Ending::Interrupted => (Status::Interrupted, None, None),
        };
        let append = last.prepare(id)?;
        self.write(|connection| {
            append(connection)?;
            let sql = "UPDATE runs SET status = ?, digest = ?, error = ?, seconds = ifnull(seconds, 0) + ?
                       WHERE id = ?";
            let values = params![status.name(), digest, error, seconds, id];
            connection.prepare_cached(sql)?.execute(values)?;
            match ending {
                Ending::Done { outputs, .. } => seals::seal(connection, id, outputs),
                _ => Ok(()),
            }
        })
    }
}
