//! Shows data that lies in blobs as read-only SQL tables.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::sync::Arc;

use rusqlite::vtab::{
    Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor,
};
use rusqlite::{Connection, ffi};

use super::Value;
use crate::error::{Error, Result};

/// A stretch of rows, whose cells are made only when SQL asks for them.
pub struct Block {
    pub rows: usize,
    /// By row and column.
    pub cell: Box<dyn Fn(usize, usize) -> Value>,
}

pub trait VirtualTable: Send + Sync {
    fn columns(&self) -> Result<Vec<String>>;

    /// Text columns are declared so, which makes `gold = 1` find the label `'1'`.
    fn is_text(&self, _column: usize) -> bool {
        false
    }

    /// `first` is the value that the query wants in the first column. SQL checks each row again, so it is only a hint.
    fn scan(&self, first: Option<Value>) -> Result<Box<dyn Iterator<Item = Result<Block>>>>;

    /// The same for a query that reads only the columns that are `used`. The cells of the others may be anything.
    fn scan_columns(
        &self,
        first: Option<Value>,
        _used: &dyn Fn(usize) -> bool,
    ) -> Result<Box<dyn Iterator<Item = Result<Block>>>> {
        self.scan(first)
    }
}

pub(super) fn register(
    connection: &Connection,
    name: &str,
    table: Arc<dyn VirtualTable>,
) -> Result<()> {
    const MODULE: Module<Adapter> = Module::eponymous_only_module();
    Ok(connection.create_module(name, &MODULE, Some(table))?)
}

fn module_error(cause: impl ToString) -> rusqlite::Error {
    rusqlite::Error::ModuleError(cause.to_string())
}

#[repr(C)]
struct Adapter {
    base: ffi::sqlite3_vtab,
    table: Arc<dyn VirtualTable>,
}

// SAFETY: the struct is `repr(C)` and starts with SQLite's own, as the trait requires.
unsafe impl<'vtab> VTab<'vtab> for Adapter {
    type Aux = Arc<dyn VirtualTable>;
    type Cursor = Cursor;

    fn connect(
        _: &mut VTabConnection,
        table: Option<&Self::Aux>,
        _: &[u8],
        _: &[u8],
        _: &[u8],
        _: &[&[u8]],
    ) -> rusqlite::Result<(Cow<'static, CStr>, Self)> {
        let table = Arc::clone(table.ok_or_else(|| module_error("no table was registered"))?);
        // SQL ignores letter case in names, so a second `Word` becomes `Word_`.
        let mut taken = std::collections::BTreeSet::new();
        let declared = |(at, mut name): (usize, String)| {
            while !taken.insert(name.to_ascii_lowercase()) {
                name.push('_');
            }
            format!(
                "\"{}\" {}",
                name.replace('"', "\"\""),
                if table.is_text(at) { "TEXT" } else { "" }
            )
        };
        let columns: Vec<String> = table
            .columns()
            .map_err(module_error)?
            .into_iter()
            .enumerate()
            .map(declared)
            .collect();
        let declaration = CString::new(format!("CREATE TABLE x ({})", columns.join(", ")))
            .map_err(module_error)?;
        Ok((
            declaration.into(),
            Self {
                base: ffi::sqlite3_vtab::default(),
                table,
            },
        ))
    }

    fn best_index(&self, info: &mut IndexInfo) -> rusqlite::Result<bool> {
        let equals = IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ;
        let hint = info
            .constraints()
            .position(|c| c.is_usable() && c.column() == 0 && c.operator() == equals);
        if let Some(at) = hint {
            info.constraint_usage(at).set_argv_index(1);
        }
        info.set_idx_str(&info.col_used().to_string());
        info.set_estimated_cost(if hint.is_some() { 1e4 } else { 1e8 });
        Ok(true)
    }

    fn open(&'vtab mut self) -> rusqlite::Result<Cursor> {
        let (table, blocks) = (Arc::clone(&self.table), Box::new(std::iter::empty()));
        Ok(Cursor {
            base: ffi::sqlite3_vtab_cursor::default(),
            table,
            blocks,
            block: None,
            row: 0,
            rowid: 0,
        })
    }
}

#[repr(C)]
struct Cursor {
    base: ffi::sqlite3_vtab_cursor,
    table: Arc<dyn VirtualTable>,
    blocks: Box<dyn Iterator<Item = Result<Block>>>,
    block: Option<Block>,
    row: usize,
    rowid: i64,
}

impl Cursor {
    fn next_block(&mut self) -> Result<(), Error> {
        self.block = self
            .blocks
            .find(|block| !block.as_ref().is_ok_and(|block| block.rows == 0))
            .transpose()?;
        self.row = 0;
        Ok(())
    }
}

// SAFETY: as for `Adapter`.
unsafe impl VTabCursor for Cursor {
    fn filter(
        &mut self,
        _: c_int,
        used: Option<&str>,
        arguments: &Filters<'_>,
    ) -> rusqlite::Result<()> {
        let first = (!arguments.is_empty())
            .then(|| arguments.get(0))
            .transpose()?;
        // The last bit stands for all further columns.
        let used = used.and_then(|mask| mask.parse().ok()).unwrap_or(u64::MAX);
        let is_used = |column: usize| (used >> column.min(63)) & 1 == 1;
        self.blocks = self
            .table
            .scan_columns(first, &is_used)
            .map_err(module_error)?;
        self.rowid = 0;
        self.next_block().map_err(module_error)
    }

    fn next(&mut self) -> rusqlite::Result<()> {
        self.row += 1;
        self.rowid += 1;
        if self
            .block
            .as_ref()
            .is_some_and(|block| self.row == block.rows)
        {
            self.next_block().map_err(module_error)?;
        }
        Ok(())
    }

    fn eof(&self) -> bool {
        self.block.is_none()
    }

    fn column(&self, context: &mut Context, column: c_int) -> rusqlite::Result<()> {
        context.set_result(
            self.block
                .as_ref()
                .map_or(Value::Null, |block| (block.cell)(self.row, column as usize)),
        )
    }

    fn rowid(&self) -> rusqlite::Result<i64> {
        Ok(self.rowid)
    }
}
