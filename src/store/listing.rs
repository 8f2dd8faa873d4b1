//! The lists that `runs`, `datasets` and `schema` print.

use rusqlite::named_params;

use super::{Rows, RunRecord, Status, Store, query};
use crate::error::Result;
use crate::stats::Metric;

/// What a list of runs is sorted by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
#[expect(missing_docs)]
#[non_exhaustive]
pub enum RunOrder {
    #[default]
    Id,
    Date,
    Dataset,
    Kind,
    Status,
    /// Best first, and apart for each way of scoring chains
    Metric,
    Seconds,
    Note,
}

#[derive(Debug, Clone, Default)]
pub struct RunFilter {
    pub dataset: Option<String>,
    pub kind: Option<String>,
    pub status: Option<Status>,
    /// The metric whose estimate is shown; by default `f1`, `conll_f` or `rmse`.
    pub metric: Option<String>,
    pub at_least: Option<f64>,
    /// Dates as `YYYY-MM-DD`, or times as they are stored. Both are inclusive.
    pub since: Option<String>,
    pub until: Option<String>,
    pub note: Option<String>,
    pub learner: Option<String>,
    pub search: Option<String>,
    /// A run must have them all.
    pub tags: Vec<String>,
    pub parent: Option<i64>,
    pub with_children: bool,
    pub order: RunOrder,
    pub limit: Option<usize>,
}

/// What an estimate was measured on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// The test split.
    Test,
    /// The held-out rows of outer folds, in each of which everything was chosen afresh.
    Outer,
}

impl Basis {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Outer => "outer",
        }
    }

    fn of(is_outer: bool) -> Self {
        if is_outer { Self::Outer } else { Self::Test }
    }
}

/// A score on rows whose labels nothing behind the run has seen.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Such as `f1` or `conll_f`.
    pub metric: String,
    /// From 0 to 1 for most metrics. A loss, such as `rmse`, is better when lower.
    pub value: f64,
    /// What it was measured on.
    pub basis: Basis,
}

#[derive(Debug, Clone)]
pub struct ListedRun {
    pub run: RunRecord,
    /// Its estimate or, without one, its test score.
    pub score: Option<f64>,
    /// What the score is of.
    pub metric: Option<String>,
    /// `None` where the score is no estimate.
    pub basis: Option<Basis>,
    /// By which it has scored its chains, in words.
    pub rules: Option<String>,
    pub children: usize,
    pub selected_on_test: bool,
}

/// A table or view that SQL can read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SchemaEntry {
    /// As a query names it.
    pub name: String,
    /// `table`, `view` or `virtual`.
    pub kind: String,
    /// The names of its columns.
    pub columns: Vec<String>,
}

impl Store {
    /// In the order asked for, where the newest and the best come first.
    pub fn list_runs(&self, filter: &RunFilter) -> Result<Vec<ListedRun>> {
        let order = match filter.order {
            RunOrder::Id => "id DESC",
            RunOrder::Date => "started_at DESC, id DESC",
            RunOrder::Dataset => "dataset, id",
            RunOrder::Kind => "kind, id",
            RunOrder::Status => "status, id",
            RunOrder::Metric => "score IS NULL, rules, is_outer IS NULL, sign * score DESC, id",
            RunOrder::Seconds => "seconds DESC NULLS LAST, id",
            RunOrder::Note => "note NULLS LAST, id",
        };
        let family = match filter.with_children && filter.parent.is_none() {
            true => ":parent IS NULL",
            false => "parent_id IS :parent",
        };
        let metrics =
            "(ifnull(:metric, 'f1'), ifnull(:metric, 'conll_f'), ifnull(:metric, 'rmse'))";
        let losses = Metric::ALL.into_iter().filter(|metric| metric.is_loss());
        let losses = Vec::from_iter(losses.map(|metric| format!("'{}'", metric.name()))).join(", ");
        let estimate = format!(
            "FROM estimates WHERE run_id = runs.id AND metric IN {metrics} ORDER BY basis DESC"
        );
        let sql = format!(
            "SELECT *,
                    coalesce((SELECT value {estimate}),
                             (SELECT value FROM metrics WHERE run_id = id AND split = 'test' AND name IN {metrics}))
                        AS score,
                    (SELECT basis = 'outer' {estimate}) AS is_outer,
                    (SELECT name FROM metrics WHERE run_id = id AND name IN {metrics}) AS metric,
                    iif(EXISTS (SELECT 1 FROM metrics WHERE run_id = id AND name IN {metrics} AND name IN ({losses})),
                        -1, 1) AS sign,
                    (SELECT rules FROM scoring_rules WHERE run_id = runs.id) AS rules,
                    (SELECT count(*) FROM runs child WHERE child.parent_id = runs.id) AS children,
                    EXISTS (SELECT 1 FROM labels_seen WHERE run_id = id AND split = 'test') AS selected_on_test
             FROM runs
             WHERE {family}
               AND (:dataset IS NULL OR dataset = :dataset) AND (:kind IS NULL OR kind = lower(:kind))
               AND (:status IS NULL OR status = :status) AND (:least IS NULL OR sign * score >= sign * :least)
               AND (:since IS NULL OR started_at >= :since)
               AND (:until IS NULL OR substr(started_at, 1, length(:until)) <= :until)
               AND (:learner IS NULL OR lower(:learner) IN (
                        SELECT value FROM params WHERE run_id = id AND name = 'learner'
                        UNION SELECT value FROM tuned WHERE run_id = id AND name = 'learner'))
               AND (:search IS NULL OR lower(:search) = (SELECT value FROM params WHERE run_id = id AND name = 'search'))
               AND (:tags = '[]' OR NOT EXISTS (
                        SELECT 1 FROM json_each(:tags) wanted
                        WHERE NOT EXISTS (SELECT 1 FROM run_tags WHERE run_id = runs.id AND tag = wanted.value)))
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
            ":learner": filter.learner,
            ":search": filter.search,
            ":tags": serde_json::json!(filter.tags).to_string(),
            ":limit": filter.limit.map_or(-1, |limit| limit as i64),
        };
        query(&self.connection(), &sql, params, |row| {
            Ok(ListedRun {
                run: RunRecord::read(row)?,
                score: row.get("score")?,
                metric: row.get("metric")?,
                basis: row.get::<_, Option<bool>>("is_outer")?.map(Basis::of),
                rules: row.get("rules")?,
                children: row.get::<_, u32>("children")? as usize,
                selected_on_test: row.get("selected_on_test")?,
            })
        })
    }

    pub fn estimates(&self, run: i64) -> Result<Vec<Estimate>> {
        let sql = "SELECT metric, value, basis = 'outer' FROM estimates
                   WHERE run_id = ? AND value IS NOT NULL ORDER BY basis DESC, metric";
        query(&self.connection(), sql, [run], |row| {
            let (metric, value, is_outer) = row.try_into()?;
            let basis = Basis::of(is_outer);
            Ok(Estimate {
                metric,
                value,
                basis,
            })
        })
    }

    /// By which a run has scored its chains, in words.
    pub fn scoring_rules(&self, run: i64) -> Result<Option<String>> {
        let sql = "SELECT rules FROM scoring_rules WHERE run_id = ?";
        Ok(self.column(sql, [run])?.pop())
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

    pub fn list_vectors(&self) -> Result<Rows> {
        self.select(
            "SELECT name, documents, words, dimensions, model FROM vectors ORDER BY name",
            [],
        )
    }

    pub fn schema(&self) -> Result<Vec<SchemaEntry>> {
        let sql = "SELECT name, type FROM sqlite_schema
                   WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%' ORDER BY 1";
        let objects: Vec<(String, String)> =
            query(&self.connection(), sql, [], |row| row.try_into())?;
        let entry = |(name, kind): (String, String)| {
            let columns = self.column("SELECT name FROM pragma_table_info(?)", [&name])?;
            Ok(SchemaEntry {
                name,
                kind,
                columns,
            })
        };
        objects.into_iter().map(entry).collect()
    }
}
