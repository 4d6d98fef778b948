//! The usage store's tables and version.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

use crate::Error;
use crate::error::Stored;
use crate::places::make_folder;

const VERSION: i32 = 1;

const TABLES: &str = "
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS events (
        skill TEXT NOT NULL, kind TEXT NOT NULL, session TEXT, project TEXT NOT NULL,
        at INTEGER NOT NULL, source TEXT NOT NULL, model TEXT, domain TEXT,
        passed INTEGER NOT NULL, failed INTEGER NOT NULL, unproven INTEGER NOT NULL,
        UNIQUE (skill, kind, session));
    CREATE TABLE IF NOT EXISTS transcripts (path TEXT PRIMARY KEY, cursor TEXT NOT NULL);
    PRAGMA user_version = 1;
    COMMIT;";

/// The SQL that merges a second event for one skill and session into the first.
pub(super) const MERGE: &str = "ON CONFLICT DO UPDATE SET
    at = max(at, excluded.at), model = coalesce(excluded.model, model),
    domain = coalesce(excluded.domain, domain), passed = passed + excluded.passed,
    failed = failed + excluded.failed, unproven = unproven + excluded.unproven";

/// Opens a store, making it if need be. A damaged one is kept aside as `usage.damaged`.
pub(super) fn open(file: &Path) -> Result<Connection, Error> {
    make_folder(file.parent().unwrap_or(file)).map_err(Error::writing(file))?;
    let damaged = |error: &rusqlite::Error| {
        let code = error.sqlite_error_code();
        matches!(code, Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
    };
    let (db, version) = match connect(file) {
        Err(error) if damaged(&error) => {
            fs::rename(file, file.with_extension("damaged")).map_err(Error::writing(file))?;
            connect(file)
        }
        other => other,
    }
    .stored()?;
    if version > VERSION { Err(Error::Newer { path: file.to_owned() }) } else { Ok(db) }
}

fn connect(file: &Path) -> rusqlite::Result<(Connection, i32)> {
    let db = Connection::open(file)?;
    db.busy_timeout(Duration::from_secs(2))?;
    // A prompt hook cannot wait for the disk. The journal still makes a killed write harmless.
    db.execute_batch("PRAGMA synchronous = OFF")?;
    let version = db.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    if version == 0 {
        db.execute_batch(TABLES)?;
    }
    Ok((db, version))
}

/// Fails unless the store takes writes, which SQLite finds out only by trying.
pub(super) fn writable(db: Connection) -> Result<Connection, Error> {
    db.execute_batch("BEGIN IMMEDIATE; PRAGMA user_version = 1; ROLLBACK").stored()?;
    Ok(db)
}

pub(super) fn in_memory() -> Result<Connection, Error> {
    let db = Connection::open_in_memory().stored()?;
    db.execute_batch(TABLES).stored()?;
    Ok(db)
}

/// Adds the contents of the store in `file` to `db`.
pub(super) fn absorb(db: &Connection, file: &Path) -> Result<(), Error> {
    db.execute("ATTACH ? AS other", [file.to_string_lossy()]).stored()?;
    let copy = format!(
        "INSERT INTO main.events SELECT * FROM other.events WHERE true {MERGE};
         INSERT OR IGNORE INTO main.transcripts SELECT * FROM other.transcripts"
    );
    let result = match db.query_row("PRAGMA other.user_version", [], |row| row.get(0)).stored() {
        Ok(VERSION) => db.execute_batch(&copy).stored(),
        Ok(0) => Ok(()),
        Ok(_) => Err(Error::Newer { path: file.to_owned() }),
        Err(error) => Err(error),
    };
    db.execute_batch("DETACH other").stored().and(result)
}
