//! The SQLite half of an index: the skills, their names and files, and what to watch.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, Params, params};
use serde::{Deserialize, Serialize};

use super::postings::SegmentFile;
use super::sketch::Sketch;
use super::watch::{self, Stamp, Tier, Watched};
use crate::error::Stored;
use crate::{Entry, Error, Root};
use skillspec_parser::text::fold;

/// Raise it with any change to the tables, the fields or the analysis of text: an index of
/// another version is rebuilt.
const VERSION: i32 = 1;

const TABLES: &str = "
    CREATE TABLE head (json TEXT, live BLOB);
    CREATE TABLE skills (doc INTEGER PRIMARY KEY, place, identity, stamp, sketch,
        id, name, plugin, path, description, has_contract, routable);
    CREATE TABLE names (name, doc, PRIMARY KEY (name, doc)) WITHOUT ROWID;
    CREATE TABLE files (path, stamp, identity, routable, doc);
    CREATE TABLE watched (chunk INTEGER PRIMARY KEY, paths BLOB);";

/// What the catalogue records about the index as a whole.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) roots: Vec<Root>,
    /// The stamp of the clients' settings files, which decide what may be suggested.
    pub(super) settings: Stamp,
    pub(super) parts: Vec<SegmentFile>,
    /// The number of chunks in each tier of watched paths.
    pub(super) chunks: [u32; 3],
}

/// A skill.
#[derive(Debug, Clone)]
pub(crate) struct SkillRow {
    /// Its number in the postings.
    pub(crate) doc: u32,
    /// Its place in the order of the roots.
    pub(crate) place: u32,
    pub(super) identity: String,
    /// The stamp of the entry file.
    pub(crate) stamp: Stamp,
    pub(crate) sketch: Sketch,
    pub(crate) entry: Entry,
}

/// One copy of a skill.
#[derive(Debug, Clone)]
pub(super) struct FileRow {
    pub(super) stamp: Stamp,
    pub(super) identity: String,
    pub(super) routable: bool,
}

pub(crate) struct Catalogue(Connection);

fn chunk_key(tier: Tier, chunk: u32) -> i64 {
    (tier as i64) << 32 | i64::from(chunk)
}

impl Catalogue {
    /// Opens a catalogue for reading. Also returns its header, and which documents are live.
    pub(super) fn open(file: &Path) -> Result<(Self, Header, Vec<u8>), Error> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(file, flags).stored()?;
        db.busy_timeout(std::time::Duration::ZERO).stored()?;
        // One transaction for the life of the connection saves locking for each statement.
        db.execute_batch("BEGIN").stored()?;
        if db.query_row("PRAGMA user_version", [], |row| row.get(0)) != Ok(VERSION) {
            return Err(Error::NotAnIndex { path: file.to_owned() });
        }
        let (json, live): (String, _) =
            db.query_row("SELECT json, live FROM head", [], |row| row.try_into()).stored()?;
        Ok((Self(db), serde_json::from_str(&json).stored()?, live))
    }

    /// A catalogue in memory, filled by `fill`.
    pub(super) fn create(fill: impl FnOnce(&Self) -> Result<(), Error>) -> Result<Self, Error> {
        let catalogue = Self(Connection::open_in_memory().stored()?);
        let start = format!("PRAGMA synchronous = OFF; PRAGMA user_version = {VERSION}; BEGIN;");
        catalogue.0.execute_batch(&(start + TABLES)).stored()?;
        fill(&catalogue)?;
        catalogue.0.execute_batch("COMMIT").stored()?;
        Ok(catalogue)
    }

    /// Writes a catalogue that [`Catalogue::create`] made to a new file.
    pub(super) fn write(&self, file: &Path, head: &Header, live: &[u8]) -> Result<(), Error> {
        self.run("DELETE FROM head", [])?;
        self.run("INSERT INTO head VALUES (?, ?)", (serde_json::to_string(head).stored()?, live))?;
        self.run("VACUUM INTO ?", [file.to_string_lossy()])
    }

    fn run(&self, sql: &str, values: impl Params) -> Result<(), Error> {
        self.0.prepare_cached(sql).and_then(|mut query| query.execute(values)).map(drop).stored()
    }

    pub(super) fn add_skill(&self, row: &SkillRow) -> Result<(), Error> {
        let SkillRow { doc, place, identity, stamp, sketch, entry } = row;
        let Entry { id, name, plugin, path, description, has_contract, routable } = entry;
        let (stamp, sketch, path) = (stamp.0, sketch.bytes(), path.to_string_lossy());
        #[rustfmt::skip]
        let values = params![doc, place, identity, stamp, sketch,
            id, name, plugin, path, description, has_contract, routable];
        self.run("INSERT INTO skills VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", values)
    }

    pub(super) fn add_name(&self, name: &str, doc: u32) -> Result<(), Error> {
        self.run("INSERT OR IGNORE INTO names VALUES (?, ?)", (fold(name), doc))
    }

    pub(super) fn add_file(&self, path: &Path, file: &FileRow, doc: u32) -> Result<(), Error> {
        let values = (path.to_string_lossy(), file.stamp.0, &file.identity, file.routable, doc);
        self.run("INSERT INTO files VALUES (?, ?, ?, ?, ?)", values)
    }

    /// Stores the paths to watch in one tier, and returns the number of chunks that they take.
    pub(super) fn add_watched(&self, tier: Tier, watched: &[Watched]) -> Result<u32, Error> {
        watch::chunks(watched).try_fold(0, |n, chunk| {
            self.run("INSERT INTO watched VALUES (?, ?)", (chunk_key(tier, n), chunk))?;
            Ok(n + 1)
        })
    }

    pub(super) fn watched(&self, tier: Tier, chunk: u32) -> Result<Vec<u8>, Error> {
        let mut query =
            self.0.prepare_cached("SELECT paths FROM watched WHERE chunk = ?").stored()?;
        query.query_row([chunk_key(tier, chunk)], |row| row.get(0)).stored()
    }

    pub(super) fn files(&self) -> Result<HashMap<PathBuf, FileRow>, Error> {
        let mut query =
            self.0.prepare("SELECT path, stamp, identity, routable FROM files").stored()?;
        let rows = query.query_map([], |row| {
            let (path, stamp, identity, routable): (String, _, _, _) = row.try_into()?;
            Ok((path.into(), FileRow { stamp: Stamp(stamp), identity, routable }))
        });
        rows.and_then(Iterator::collect).stored()
    }

    pub(crate) fn skills(&self) -> Result<Vec<SkillRow>, Error> {
        self.select("SELECT * FROM skills ORDER BY place", [])
    }

    /// The descriptions of the first `count` skills that may be suggested.
    pub(crate) fn descriptions(&self, count: u32) -> Result<Vec<String>, Error> {
        let sql = "SELECT description FROM skills WHERE routable LIMIT ?";
        let mut query = self.0.prepare_cached(sql).stored()?;
        query.query_map([count], |row| row.get(0)).and_then(Iterator::collect).stored()
    }

    pub(crate) fn skill(&self, doc: u32) -> Result<SkillRow, Error> {
        let row = self.select("SELECT * FROM skills WHERE doc = ?", [doc])?.pop();
        row.ok_or_else(|| Error::Storage("the postings name an unknown skill".into()))
    }

    /// The skill whose id is `name`, or else all the skills with that name. Case and accents make
    /// no difference.
    pub(crate) fn named(&self, name: &str) -> Result<Vec<SkillRow>, Error> {
        let sql = "SELECT skills.* FROM names JOIN skills USING (doc) WHERE names.name = ?";
        let folded = fold(name);
        let mut rows = self.select(sql, [&folded])?;
        if rows.iter().any(|row| fold(&row.entry.id) == folded) {
            rows.retain(|row| fold(&row.entry.id) == folded);
        }
        rows.sort_by_key(|row| row.place);
        Ok(rows)
    }

    pub(crate) fn skill_of_file(&self, path: &Path) -> Result<Option<SkillRow>, Error> {
        let sql = "SELECT skills.* FROM files JOIN skills USING (doc) WHERE files.path = ?";
        Ok(self.select(sql, [path.to_string_lossy()])?.pop())
    }

    fn select(&self, sql: &str, values: impl Params) -> Result<Vec<SkillRow>, Error> {
        let mut query = self.0.prepare_cached(sql).stored()?;
        let rows = query.query_map(values, |row| {
            Ok(SkillRow {
                doc: row.get(0)?,
                place: row.get(1)?,
                identity: row.get(2)?,
                stamp: Stamp(row.get(3)?),
                sketch: Sketch::from_bytes(row.get(4)?),
                entry: Entry {
                    id: row.get(5)?,
                    name: row.get(6)?,
                    plugin: row.get(7)?,
                    path: row.get::<_, String>(8)?.into(),
                    description: row.get(9)?,
                    has_contract: row.get(10)?,
                    routable: row.get(11)?,
                },
            })
        });
        rows.and_then(Iterator::collect).stored()
    }
}
