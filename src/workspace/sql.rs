//! `sql` and `schema`: users' own queries, which may read anything and change nothing.

use std::sync::Arc;

use super::{Workspace, virtual_tables};
use crate::error::Result;
pub use crate::store::is_whole_statement;
use crate::store::{Reader, Rows, SchemaEntry, Value};

impl Workspace {
    /// Runs one query that reads. It sees the store's public tables, and also predictions, chains and datasets' rows.
    pub fn sql(&self, query: &str) -> Result<Rows> {
        self.perform(|workspace| workspace.query(query, &[], usize::MAX))
    }

    /// Reads no more than `limit` rows, so that a query without an end still gives an answer.
    pub(crate) fn query(
        &self,
        sql: &str,
        arguments: &[(String, Value)],
        limit: usize,
    ) -> Result<Rows> {
        self.reader()?.query(sql, arguments, limit)
    }

    /// The names of a query's `:parameters`. It fails if the query does not compile.
    pub(crate) fn parameters(&self, sql: &str) -> Result<Vec<String>> {
        self.reader()?.parameters(sql)
    }

    /// The stored tables and views, and then the virtual tables.
    pub(crate) fn schema(&self) -> Result<Vec<SchemaEntry>> {
        virtual_tables::schema(&Arc::new(self.lab.fresh()))
    }

    /// Virtual tables outlive any borrow, so they get a lab of their own.
    fn reader(&self) -> Result<Reader> {
        virtual_tables::reader(&Arc::new(self.lab.fresh()))
    }
}
