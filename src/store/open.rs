//! Opens, creates and upgrades a store.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::tables::MIGRATIONS;
use super::{Store, schema, seals};
use crate::error::{Error, Result};
use crate::files::{ProtectedStore, with_suffix, write_new_file};
use crate::interrupt;

/// "Cref" in ASCII.
const APPLICATION_ID: i64 = 0x4372_6566;
pub(super) const PATIENCE: Duration = Duration::from_secs(60);
/// Long enough for an interrupted run to save its steps between other processes' commits.
const PATIENCE_WHEN_CANCELLED: Duration = Duration::from_millis(500);
const CACHED_STATEMENTS: usize = 192;
/// Each page costs several system calls, which at the default size take longer than parsing a table does.
const PAGE_BYTES: i64 = 16 << 10;
const COPY_NAME: &str = "upgraded.db";

/// Whether an old store may be upgraded where it lies.
#[derive(PartialEq)]
enum Upgrade {
    InPlace,
    InCopy,
}

impl Store {
    /// Creates the store if the file is new. A foreign or newer file is refused untouched.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, Upgrade::InPlace)
    }

    /// Opens another store to read from. It keeps its format, so its owner's coreflab still opens it.
    pub(super) fn open_source(path: &Path) -> Result<Self> {
        match path.metadata() {
            Ok(file) if file.len() > 0 => Self::open_with(path, Upgrade::InCopy),
            Ok(_) => Err(Error::in_file(path, "is empty, not a coreflab store")),
            Err(cause) => Err(Error::in_file(path, format!("cannot be read: {cause}"))),
        }
    }

    fn open_with(path: &Path, upgrade: Upgrade) -> Result<Self> {
        let store = Self::connected(path, upgrade).map_err(|cause| Error::in_file(path, cause))?;
        store.mark_abandoned_runs()?;
        store.remove_leftovers();
        Ok(store)
    }

    fn connected(path: &Path, upgrade: Upgrade) -> Result<Self> {
        let (mut connection, found) = connect(path, MIGRATIONS.len())?;
        let (mut copy, mut upgrade_backup) = (None, None);
        if found < MIGRATIONS.len() {
            let is_in_place = upgrade == Upgrade::InPlace || found == 0;
            if is_in_place && !connection.is_readonly("main")? {
                upgrade_backup = migrate(&mut connection, Some(path), MIGRATIONS)?;
            } else {
                let folder = tempfile::tempdir().map_err(Error::failed)?;
                connection = upgraded_copy(&connection, &folder.path().join(COPY_NAME))?;
                copy = Some(folder);
            }
        }
        let alterations = schema::examine(&connection, MIGRATIONS)?;
        alterations.mask(&connection)?;
        Ok(Self {
            connection: Mutex::new(connection),
            owner: Mutex::new(None),
            alterations,
            upgraded_copy: copy,
            upgrade_backup,
            files: ProtectedStore::new(path),
        })
    }

    /// A second connection, which cannot write.
    pub(super) fn connect_for_reading(&self) -> Result<Connection> {
        let copy = self.upgraded_copy.as_ref();
        let copy = copy.map(|folder| folder.path().join(COPY_NAME));
        let path = copy.as_deref().unwrap_or(self.path());
        let connection = open_connection(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        self.alterations.mask(&connection)?;
        Ok(connection)
    }
}

/// WAL needs side files. Where they cannot be made or cannot grow, a closed store is opened as immutable.
fn open_connection(path: &Path, flags: OpenFlags) -> Result<Connection> {
    // An absolute path is never mistaken for `:memory:` or a URI.
    let path = &std::path::absolute(path).map_err(Error::failed)?;
    let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
    let mut connection = Connection::open_with_flags(path, flags)?;
    wait_for_locks(&mut connection, PATIENCE)?;
    let first_read = connection.query_row("PRAGMA schema_version", [], |_| Ok(()));
    let has_unsaved_log = || {
        with_suffix(path, "-wal")
            .metadata()
            .is_ok_and(|log| log.len() > 0)
    };
    match first_read.err().and_then(|cause| cause.sqlite_error_code()) {
        Some(ErrorCode::NotADatabase) => return Err(foreign()),
        Some(
            ErrorCode::ReadOnly
            | ErrorCode::CannotOpen
            | ErrorCode::DiskFull
            | ErrorCode::SystemIoFailure,
        ) if !has_unsaved_log() => {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            connection = Connection::open_with_flags(uri(path, "immutable=1")?, flags)?;
        }
        _ => {}
    }
    // A store may come from anyone, and no code that lies in it may run.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    Ok(connection)
}

/// Every byte is escaped, since a folder's name need not be UTF-8.
fn uri(path: &Path, parameter: &str) -> Result<String> {
    let path = std::path::absolute(path).map_err(Error::failed)?;
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    Ok(format!("file:{escaped}?{parameter}"))
}

/// As SQLite's busy timeout, but cancelling the operation ends the wait.
pub(super) fn wait_for_locks(connection: &mut Connection, patience: Duration) -> Result<()> {
    let mut started = Instant::now();
    let retry = move |attempts: i32| {
        if attempts == 0 {
            started = Instant::now();
        }
        std::thread::sleep(Duration::from_millis(attempts.clamp(1, 25) as u64));
        match interrupt::raised() {
            true => started.elapsed() < PATIENCE_WHEN_CANCELLED,
            false => started.elapsed() < patience,
        }
    };
    Ok(connection.busy_handler(Some(retry))?)
}

/// A draft has no other user. It needs no locks, and so can be written on a file system that has none.
const NO_LOCKS: &str = "nolock=1";

/// An empty store in a draft. Its rollback journal leaves one file, which opens on read-only and network disks too.
pub(super) fn create_draft(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open(uri(path, NO_LOCKS)?)?;
    connection.execute_batch("PRAGMA foreign_keys = ON")?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    migrate(&mut connection, None, MIGRATIONS)?;
    Ok(connection)
}

fn foreign() -> Error {
    Error::failed("is not a coreflab store, and was left untouched; name another file with --db")
}

/// Gives the connection and the format that the file has, which is 0 for a new one.
fn connect(path: &Path, newest: usize) -> Result<(Connection, usize)> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
    let connection = open_connection(path, flags)?;
    // Even closing must not write to a file that turns out not to be ours.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let found = format_version(&connection, newest)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);

    if found == 0 {
        connection.pragma_update(None, "page_size", PAGE_BYTES)?;
    }
    let wanted = std::env::var("COREFLAB_JOURNAL").unwrap_or_default();
    match wanted.to_lowercase().as_str() {
        "rollback" => set_journal(&connection, "DELETE")?,
        "wal" => set_journal(&connection, "WAL")?,
        "" if found == 0 => set_journal(&connection, "WAL")?,
        "" => {}
        other => {
            let fault = format!("COREFLAB_JOURNAL is wal or rollback, not '{other}'");
            return Err(Error::usage(fault));
        }
    }
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")?;
    Ok((connection, found))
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
fn set_journal(connection: &Connection, mode: &str) -> Result<()> {
    let started = Instant::now();
    loop {
        let outcome = connection.pragma_update(None, "journal_mode", mode);
        let code = outcome
            .as_ref()
            .err()
            .and_then(rusqlite::Error::sqlite_error_code);
        if code != Some(ErrorCode::DatabaseBusy) || started.elapsed() > PATIENCE {
            return Ok(outcome?);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Writes a consistent copy to a draft. SQLite gives it a rollback journal.
pub(super) fn copy_to(connection: &Connection, path: &Path) -> Result<()> {
    connection.execute("VACUUM INTO ?", [uri(path, NO_LOCKS)?])?;
    Ok(())
}

/// An old store that cannot or must not be written is read through an upgraded copy.
fn upgraded_copy(original: &Connection, path: &Path) -> Result<Connection> {
    copy_to(original, path)?;
    let mut copy = open_connection(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    migrate(&mut copy, None, MIGRATIONS)?;
    // What was written to the copy would be lost.
    open_connection(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
}

/// An old store at `original` is first copied to a file beside it. That is the answer, and stays only if all went well.
fn migrate(
    connection: &mut Connection,
    original: Option<&Path>,
    migrations: &[&str],
) -> Result<Option<PathBuf>> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read again under the write lock: another process may have come first.
    let found = format_version(&transaction, migrations.len())?;
    schema::examine(&transaction, &migrations[..found])?;
    let upgrade = || {
        for migration in &migrations[found..] {
            transaction.execute_batch(migration)?;
        }
        if found == 1 && migrations == MIGRATIONS {
            seals::seal_runs_of_format_1(&transaction)?;
        }
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        Ok(transaction.pragma_update(None, "user_version", migrations.len() as i64)?)
    };
    let Some(path) = original.filter(|_| (1..migrations.len()).contains(&found)) else {
        upgrade()?;
        transaction.commit()?;
        return Ok(None);
    };
    let backup = free_backup_name(path, found);
    // The copy stays a draft until just before the commit, so a failed or killed upgrade leaves none.
    write_new_file(&backup, |draft| {
        copy_to(
            &open_connection(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?,
            draft,
        )?;
        upgrade()
    })?;
    let committed = transaction.commit();
    if committed.is_err() && format_version(connection, migrations.len()) == Ok(found) {
        let _ = std::fs::remove_file(&backup);
    }
    committed?;
    Ok(Some(backup))
}

/// An earlier backup may be of another store that had this name, so it is never replaced.
fn free_backup_name(path: &Path, format: usize) -> PathBuf {
    let name = |attempt: usize| match attempt {
        1 => with_suffix(path, &format!(".format-{format}.bak")),
        _ => with_suffix(path, &format!(".format-{format}.{attempt}.bak")),
    };
    let free = (1..)
        .map(name)
        .find(|name| name.symlink_metadata().is_err());
    free.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opened(path: &Path, migrations: &[&str]) -> Result<Connection> {
        let (mut connection, _) = connect(path, migrations.len())?;
        migrate(&mut connection, Some(path), migrations)?;
        Ok(connection)
    }

    #[test]
    fn a_migration_backs_up_first_and_a_failed_one_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("old.db");
        let first = "CREATE TABLE kept (x); INSERT INTO kept VALUES (7)";
        opened(&path, &[first]).unwrap();
        assert!(opened(&path, &[first, "DELETE FROM kept; nonsense"]).is_err());
        assert!(!with_suffix(&path, ".format-1.bak").exists());
        let upgraded = opened(&path, &[first, "UPDATE kept SET x = x + 1"]).unwrap();
        let backup = opened(&with_suffix(&path, ".format-1.bak"), &[first]).unwrap();
        let kept = |store: &Connection| {
            let value = store.query_row("SELECT x FROM kept", [], |row| row.get::<_, i64>(0));
            value.unwrap()
        };
        assert_eq!((kept(&backup), kept(&upgraded)), (7, 8));
    }
}
