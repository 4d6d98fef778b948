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

/// Opens a store, making it if need be, and runs `work` on it. If that shows the store to be damaged,
/// it is kept aside and `work` runs on a new one.
pub(super) fn open(
    file: &Path,
    work: impl Fn(&Connection) -> rusqlite::Result<()>,
) -> Result<Connection, Error> {
    make_folder(file.parent().unwrap_or(file)).map_err(Error::writing(file))?;
    let attempt = || {
        let (db, version) = connect(file)?;
        if version > VERSION { Ok(None) } else { work(&db).map(|()| Some(db)) }
    };
    match attempt() {
        Err(error) if is_damage(&error) => {
            set_aside(file)?;
            attempt()
        }
        other => other,
    }
    .stored()?
    .ok_or_else(|| Error::Newer { path: file.to_owned() })
}

/// A busy, full or read-only store is not damaged. One that lacks a table, which SQLite reports
/// without a code of its own, or that holds a value of the wrong type, is.
fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    matches!(error.sqlite_error_code(), None | Some(NotADatabase | DatabaseCorrupt | Unknown))
}

/// Renames a store to `usage.damaged`, or to `usage.2.damaged` and so on if that is taken.
fn set_aside(file: &Path) -> Result<(), Error> {
    let (mut kept, mut n) = (file.with_extension("damaged"), 1);
    while kept.exists() {
        n += 1;
        kept = file.with_extension(format!("{n}.damaged"));
    }
    fs::rename(file, kept).map_err(Error::writing(file))
}

/// Reads all of the store, because SQLite notices damage only in the pages that a query touches.
pub(super) fn check(db: &Connection) -> rusqlite::Result<()> {
    type Text = Option<String>;
    type Event = (String, String, Text, String, i64, String, Text, Text, u32, u32, u32);
    let verdict: String = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        let code = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
        return Err(rusqlite::Error::SqliteFailure(code, Some(verdict)));
    }
    let events = "SELECT skill, kind, session, project, at, source, model, domain,
        passed, failed, unproven FROM events";
    db.prepare(events)?
        .query_map([], |row| Event::try_from(row))?
        .try_for_each(|row| row.map(drop))?;
    let mut cursors = db.prepare("SELECT path, cursor FROM transcripts")?;
    cursors
        .query_map([], |row| <(String, String)>::try_from(row))?
        .try_for_each(|row| row.map(drop))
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
        Ok(VERSION) => {
            let sound = Connection::open(file).and_then(|other| check(&other));
            sound.and_then(|()| db.execute_batch(&copy)).stored()
        }
        Ok(0) => Ok(()),
        Ok(_) => Err(Error::Newer { path: file.to_owned() }),
        Err(error) => Err(error),
    };
    db.execute_batch("DETACH other").stored().and(result)
}
