//! What users call their runs and say of them: names, tags and notes. None of it is a result.

use rusqlite::{Connection, params};

use super::{RunRecord, Store, query};
use crate::error::Result;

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

    /// Gives the new note and the old one. An addition is made under the write lock, so that none is lost to another.
    ///
    /// The old note is kept among the earlier ones, unless the new one repeats it. An empty note removes them all.
    pub fn set_note(
        &self,
        run: i64,
        text: &str,
        is_addition: bool,
    ) -> Result<(String, Option<String>)> {
        self.write(|connection| {
            let sql = "SELECT note FROM runs WHERE id = ?";
            let old: Option<String> = connection.query_row(sql, [run], |row| row.get(0))?;
            let note = match &old {
                Some(old) if is_addition => format!("{old}; {text}"),
                _ => text.to_string(),
            };
            let keep = "INSERT OR IGNORE INTO earlier_notes SELECT id, note FROM runs WHERE id = ?1 AND NOT instr(?2, note)";
            let forget = "DELETE FROM earlier_notes WHERE run_id = ?1 AND ?2 IN (note, '')";
            for sql in [keep, forget, "UPDATE runs SET note = nullif(?2, '') WHERE id = ?1"] {
                connection.execute(sql, params![run, note])?;
            }
            Ok((note, old))
        })
    }

    /// Gives another store's copy of a run the same tags and note. A note that it has there stays the present one.
    pub(super) fn copy_tags_and_notes(
        &self,
        run: &RunRecord,
        target: &Connection,
        copy: i64,
        with_earlier_notes: bool,
    ) -> Result<()> {
        for tag in self.tags_of(run.id)? {
            target.execute(
                "INSERT OR IGNORE INTO run_tags VALUES (?, ?)",
                params![copy, tag],
            )?;
        }
        let sql = "UPDATE runs SET note = ifnull(note, ?) WHERE id = ?";
        target
            .prepare_cached(sql)?
            .execute(params![run.note, copy])?;
        if with_earlier_notes {
            for note in self.earlier_notes(run.id)?.iter().chain(&run.note) {
                let sql = "INSERT OR IGNORE INTO earlier_notes SELECT id, ?2 FROM runs WHERE id = ?1 AND note IS NOT ?2";
                target.execute(sql, params![copy, note])?;
            }
        }
        Ok(())
    }

    /// Gives another store's copy of a run its name, with a number if that is taken. Tells if it is called otherwise there.
    pub(super) fn copy_name(
        &self,
        run: i64,
        target: &Connection,
        copy: i64,
    ) -> Result<Option<String>> {
        let Some(name) = self.name_of(run)? else {
            return Ok(None);
        };
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        for candidate in std::iter::once(name.clone()).chain(numbered) {
            let sql = "INSERT OR IGNORE INTO run_names VALUES (?, ?)";
            target.execute(sql, params![copy, candidate])?;
            let sql = "SELECT name FROM run_names WHERE run_id = ?";
            if let Some(given) = query(target, sql, [copy], |row| row.get::<_, String>(0))?.pop() {
                let clash = || format!("its @{name} is run {copy} here, under the name @{given}");
                return Ok((given != name).then(clash));
            }
        }
        Ok(None)
    }
}
