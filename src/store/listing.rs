//! The lists that `runs`, `datasets` and `schema` print.

use rusqlite::named_params;

use super::{Rows, Status, Store};
use crate::error::Result;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RunOrder {
    #[default]
    Id,
    Date,
    Dataset,
    Kind,
    Status,
    /// Best first
    Metric,
    Seconds,
    Note,
}

#[derive(Debug, Clone, Default)]
pub struct RunFilter {
    pub dataset: Option<String>,
    pub kind: Option<String>,
    pub status: Option<Status>,
    /// The test metric to show; by default `f1` or `conll_f`.
    pub metric: Option<String>,
    pub at_least: Option<f64>,
    /// Dates as `YYYY-MM-DD`, both inclusive.
    pub since: Option<String>,
    pub until: Option<String>,
    pub note: Option<String>,
    pub parent: Option<i64>,
    pub with_children: bool,
    pub order: RunOrder,
    pub limit: Option<usize>,
}

impl Store {
    /// In the order asked for, where the newest and the best come first.
    pub fn list_runs(&self, filter: &RunFilter) -> Result<Rows> {
        let order = match filter.order {
            RunOrder::Id => "id DESC",
            RunOrder::Date => "started_at DESC, id DESC",
            RunOrder::Dataset => "dataset, id",
            RunOrder::Kind => "kind, id",
            RunOrder::Status => "status, id",
            RunOrder::Metric => "score DESC NULLS LAST, id",
            RunOrder::Seconds => "seconds DESC NULLS LAST, id",
            RunOrder::Note => "note NULLS LAST, id",
        };
        let family = if filter.with_children && filter.parent.is_none() {
            ":parent IS NULL"
        } else {
            "parent_id IS :parent"
        };
        let sql = format!(
            "SELECT id, uuid, parent_id, kind, dataset, dataset_hash, command, seed, status, started_at, seconds,
                    version, digest, note,
                    (SELECT value FROM metrics WHERE run_id = id AND split = 'test'
                     AND name IN (ifnull(:metric, 'f1'), ifnull(:metric, 'conll_f'))) AS score,
                    (SELECT count(*) FROM runs child WHERE child.parent_id = runs.id) AS children,
                    EXISTS (SELECT 1 FROM params WHERE run_id = id AND name = 'on' AND value = 'test'
                            AND kind != 'resolve') AS selected_on_test
             FROM runs
             WHERE {family} AND (:dataset IS NULL OR dataset = :dataset) AND (:kind IS NULL OR kind = lower(:kind))
               AND (:status IS NULL OR status = :status) AND (:least IS NULL OR score >= :least)
               AND (:since IS NULL OR started_at >= :since) AND (:until IS NULL OR substr(started_at, 1, 10) <= :until)
               AND (:note IS NULL OR instr(lower(note), lower(:note)))
             ORDER BY {order} LIMIT :limit"
        );
        let params = named_params! {
            ":parent": filter.parent,
            ":metric": filter.metric,
            ":dataset": filter.dataset,
            ":kind": filter.kind,
            ":status": filter.status.map(Status::name),
            ":least": filter.at_least,
            ":since": filter.since,
            ":until": filter.until,
            ":note": filter.note,
            ":limit": filter.limit.map_or(-1, |limit| limit as i64),
        };
        self.select(&sql, params)
    }

    pub fn list_datasets(&self) -> Result<Rows> {
        self.select("SELECT * FROM datasets ORDER BY name", [])
    }

    pub fn list_corpora(&self) -> Result<Rows> {
        self.select(
            "SELECT * FROM corpora ORDER BY name, split != 'train', split",
            [],
        )
    }

    /// Each table and view, with its columns joined by commas.
    pub fn schema(&self) -> Result<Rows> {
        let sql = "SELECT s.name, s.type, (SELECT group_concat(name, ', ') FROM pragma_table_info(s.name)) AS columns
                   FROM sqlite_schema s WHERE s.type IN ('table', 'view') AND s.name NOT LIKE 'sqlite%' ORDER BY 1";
        self.select(sql, [])
    }
}
