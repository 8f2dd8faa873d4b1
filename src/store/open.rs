//! Opens, creates and upgrades a store.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::Store;
use crate::error::{Error, Result};
use crate::files::{ProtectedStore, with_suffix};

/// "Cref" in ASCII.
const APPLICATION_ID: i64 = 0x4372_6566;
/// A store's `user_version` counts those that it has had. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("../../migrations/0001_store.sql")];
const PATIENCE: Duration = Duration::from_secs(60);

impl Store {
    /// Creates the store if the file is new. A foreign or newer file is refused untouched.
    pub fn open(path: &Path) -> Result<Self> {
        let connection = connect(path, MIGRATIONS).map_err(|cause| Error::in_file(path, cause))?;
        let store = Self {
            connection: Mutex::new(connection),
            owner: Mutex::new(None),
            files: ProtectedStore::new(path),
        };
        store.mark_abandoned_runs()?;
        store.remove_leftovers();
        Ok(store)
    }

    pub fn open_existing(path: &Path) -> Result<Self> {
        match path.metadata() {
            Ok(file) if file.len() > 0 => Self::open(path),
            Ok(_) => Err(Error::in_file(path, "is empty, not a coreflab store")),
            Err(cause) => Err(Error::in_file(path, format!("cannot be read: {cause}"))),
        }
    }
}

/// A store in a folder that cannot be written has no room for WAL's side files, so it is opened as immutable.
pub(super) fn open_connection(path: &Path, flags: OpenFlags) -> Result<Connection> {
    // An absolute path is never mistaken for `:memory:` or a URI.
    let path = &std::path::absolute(path).map_err(Error::failed)?;
    let mut connection =
        Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(PATIENCE)?;
    let refusal = connection
        .query_row("PRAGMA schema_version", [], |_| Ok(()))
        .err();
    match refusal
        .as_ref()
        .and_then(rusqlite::Error::sqlite_error_code)
    {
        Some(ErrorCode::NotADatabase) => return Err(foreign()),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)
            if !with_suffix(path, "-wal").exists() =>
        {
            let escaped: String = path
                .as_os_str()
                .as_encoded_bytes()
                .iter()
                .map(|b| format!("%{b:02x}"))
                .collect();
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            connection = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?;
        }
        _ => {}
    }
    Ok(connection)
}

fn foreign() -> Error {
    Error::failed("is not a coreflab store, and was left untouched; name another file with --db")
}

fn connect(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let mut connection = open_connection(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
    )?;
    // Even closing must not write to a file that turns out not to be ours.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let found = format_version(&connection, migrations.len())?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    connection.set_prepared_statement_cache_capacity(128);
    let journal = match std::env::var("COREFLAB_JOURNAL")
        .map(|mode| mode.to_lowercase())
        .as_deref()
    {
        Ok("rollback") => Some("DELETE"),
        Ok("wal") => Some("WAL"),
        Ok("") | Err(_) => (found == 0).then_some("WAL"),
        Ok(other) => {
            return Err(Error::usage(format!(
                "COREFLAB_JOURNAL is wal or rollback, not '{other}'"
            )));
        }
    };
    if let Some(mode) = journal {
        set_journal(&connection, mode)?;
    }
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")?;
    if found < migrations.len() {
        migrate(&mut connection, path, migrations)?;
    }
    Ok(connection)
}

fn format_version(connection: &Connection, newest: usize) -> Result<usize> {
    // One statement, so that another process's first migration is seen whole or not at all.
    let sql = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
               FROM pragma_application_id, pragma_user_version";
    let (id, version, objects): (i64, i64, i64) =
        connection.query_row(sql, [], |row| row.try_into())?;
    match (id, usize::try_from(version)) {
        (0, Ok(0)) if objects == 0 => Ok(0),
        (APPLICATION_ID, Ok(version)) if version <= newest => Ok(version),
        (APPLICATION_ID, Ok(version)) => Err(Error::failed(format!(
            "was written by a newer coreflab (format {version}; this one reads up to {newest}), \
             and was left untouched; upgrade coreflab"
        ))),
        _ => Err(foreign()),
    }
}

/// SQLite does not wait for the lock that a change of journal needs.
pub(super) fn set_journal(connection: &Connection, mode: &str) -> Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", mode) {
            Err(cause)
                if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && started.elapsed() < PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            outcome => return Ok(outcome?),
        }
    }
}

fn migrate(connection: &mut Connection, path: &Path, migrations: &[&str]) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read again under the write lock: another process may have come first.
    let found = format_version(&transaction, migrations.len())?;
    if (1..migrations.len()).contains(&found) {
        let reader = open_connection(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        reader.backup(
            "main",
            with_suffix(path, &format!(".format-{found}.bak")),
            None::<fn(rusqlite::backup::Progress)>,
        )?;
    }
    for migration in &migrations[found..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", migrations.len() as i64)?;
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_migration_backs_up_first_and_a_failed_one_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("old.db");
        let first = "CREATE TABLE kept (x); INSERT INTO kept VALUES (7)";
        connect(&path, &[first]).unwrap();
        assert!(connect(&path, &[first, "DELETE FROM kept; nonsense"]).is_err());
        let upgraded = connect(&path, &[first, "UPDATE kept SET x = x + 1"]).unwrap();
        let backup = connect(&with_suffix(&path, ".format-1.bak"), &[first]).unwrap();
        let kept = |store: &Connection| {
            store
                .query_row("SELECT x FROM kept", [], |row| row.get::<_, i64>(0))
                .unwrap()
        };
        assert_eq!((kept(&backup), kept(&upgraded)), (7, 8));
    }
}
