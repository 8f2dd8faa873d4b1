//! The finished parts of an encoder's job, which are kept until the whole is stored.

use rusqlite::params;

use super::{NewVersion, Store};
use crate::error::Result;

impl Store {
    pub fn encoder_part(&self, job: &str, part: usize) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM encoder_parts WHERE job = ? AND part = ?";
        Ok(self.column(sql, params![job, part as i64])?.pop())
    }

    pub fn keep_encoder_parts(&self, job: &str, parts: &[(usize, Vec<u8>)]) -> Result<()> {
        self.write(|connection| {
            for (part, bytes) in parts {
                let sql = "INSERT OR REPLACE INTO encoder_parts VALUES (?, ?, ?)";
                connection.execute(sql, params![job, *part as i64, bytes])?;
            }
            Ok(())
        })
    }

    pub fn drop_encoder_parts(&self, job: &str) -> Result<()> {
        let sql = "DELETE FROM encoder_parts WHERE job = ?";
        self.write(|connection| Ok(connection.execute(sql, [job]).map(drop)?))
    }

    /// Stores the result of a job in place of its parts, so that it takes their pages and the file does not grow twice.
    pub fn put_encoded(&self, job: &str, new: &NewVersion) -> Result<()> {
        self.write(|connection| {
            connection.execute("DELETE FROM encoder_parts WHERE job = ?", [job])?;
            new.insert(connection)
        })
    }
}
