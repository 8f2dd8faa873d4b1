//! What users call their runs and say of them: names, tags and notes. None of it is a result.

use rusqlite::{Connection, params};

use super::Store;
use crate::error::Result;

/// Each table, with its column of text.
const TABLES: [(&str, &str); 3] = [
    ("run_names", "name"),
    ("run_tags", "tag"),
    ("earlier_notes", "note"),
];

impl Store {
    pub fn name_of(&self, run: i64) -> Result<Option<String>> {
        Ok(self
            .column("SELECT name FROM run_names WHERE run_id = ?", [run])?
            .pop())
    }

    pub fn run_named(&self, name: &str) -> Result<Option<i64>> {
        Ok(self
            .column("SELECT run_id FROM run_names WHERE name = ?", [name])?
            .pop())
    }

    pub fn run_names(&self) -> Result<Vec<String>> {
        self.column("SELECT name FROM run_names ORDER BY 1", [])
    }

    /// Any other run loses the name. An empty name removes the run's own.
    pub fn set_name(&self, run: i64, name: &str) -> Result<()> {
        self.write(|connection| {
            connection.execute(
                "DELETE FROM run_names WHERE run_id = ? OR name = ?",
                params![run, name],
            )?;
            connection.execute(
                "INSERT INTO run_names SELECT ?1, ?2 WHERE ?2 != ''",
                params![run, name],
            )?;
            Ok(())
        })
    }

    pub fn tags_of(&self, run: i64) -> Result<Vec<String>> {
        self.column(
            "SELECT tag FROM run_tags WHERE run_id = ? ORDER BY 1",
            [run],
        )
    }

    pub fn all_tags(&self) -> Result<Vec<String>> {
        self.column("SELECT DISTINCT tag FROM run_tags ORDER BY 1", [])
    }

    pub fn set_tags(&self, run: i64, tags: &[String], are_wanted: bool) -> Result<()> {
        let sql = match are_wanted {
            true => "INSERT OR IGNORE INTO run_tags VALUES (?, ?)",
            false => "DELETE FROM run_tags WHERE run_id = ? AND tag = ?",
        };
        self.write(|connection| {
            for tag in tags {
                connection.execute(sql, params![run, tag])?;
            }
            Ok(())
        })
    }

    /// The oldest first.
    pub fn earlier_notes(&self, run: i64) -> Result<Vec<String>> {
        self.column(
            "SELECT note FROM earlier_notes WHERE run_id = ? ORDER BY rowid",
            [run],
        )
    }

    /// The old note is kept among the earlier ones, unless the new one repeats it. An empty note removes them all.
    pub fn set_note(&self, run: i64, note: &str) -> Result<()> {
        self.write(|connection| {
            let keep = "INSERT OR IGNORE INTO earlier_notes SELECT id, note FROM runs WHERE id = ?1 AND NOT instr(?2, note)";
            let forget = "DELETE FROM earlier_notes WHERE run_id = ?1 AND ?2 IN (note, '')";
            for sql in [keep, forget, "UPDATE runs SET note = nullif(?2, '') WHERE id = ?1"] {
                connection.execute(sql, params![run, note])?;
            }
            Ok(())
        })
    }

    /// Gives another store's copy of a run the same labels. A name that is taken there keeps its meaning.
    pub(super) fn copy_labels(&self, run: i64, target: &Connection, copy: i64) -> Result<()> {
        for (table, column) in TABLES {
            for text in self.column::<String>(
                &format!("SELECT {column} FROM {table} WHERE run_id = ?"),
                [run],
            )? {
                let sql = format!("INSERT OR IGNORE INTO {table} VALUES (?, ?)");
                target.execute(&sql, params![copy, text])?;
            }
        }
        Ok(())
    }
}
