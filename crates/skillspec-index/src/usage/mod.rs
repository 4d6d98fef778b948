//! Which skills were used, by which model and with what outcome. Prompt text is never kept.
//!
//! A skill counts once per agent session, however many of `load`, the hook, a run and the
//! client's transcript report it.

mod schema;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use rusqlite::{Connection, params};
use skillspec_harness::Machine;
use skillspec_harness::transcripts::{self, Cursor};
use skillspec_parser::files::slashed;

pub use summary::{Filter, SkillUse};

use crate::error::Stored;
use crate::{Error, Places};

const FILE: &str = "usage.sqlite";

/// What happened to a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An agent was given the skill's instructions.
    Loaded,
    /// The router named this one skill. If it is not loaded in that session, it is a miss.
    Suggested,
}

/// What reported an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The `skillspec load` command.
    Load,
    /// A hook that the client called.
    Hook,
    /// A run of the skill's contract.
    Run,
    /// The client's record of a past session.
    Transcript,
    /// The router.
    Route,
}

/// The verdict on a run of the skill's contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// The evidence shows that the contract was followed.
    Pass,
    /// The evidence shows that it was broken.
    Fail,
    /// The evidence shows neither.
    Unproven,
}

/// One use or suggestion of a skill.
#[derive(Debug, Clone)]
pub struct Event {
    /// As the client lists it: `name` or `plugin:name`.
    pub skill: String,
    /// Whether the skill was loaded or only suggested.
    pub kind: Kind,
    /// What reported it.
    pub source: Source,
    /// When it happened, in Unix seconds.
    pub at: i64,
    /// The client's id for the agent session. Events of one skill and kind in one session are
    /// merged.
    pub session: Option<String>,
    /// The model that the agent ran on.
    pub model: Option<String>,
    /// The domain of the facade that the skill is behind.
    pub domain: Option<String>,
    /// The verdict, if this event ends a run.
    pub outcome: Option<Outcome>,
}

impl Event {
    /// An event with no session, model, domain or outcome.
    pub fn new(skill: impl Into<String>, kind: Kind, source: Source, at: i64) -> Self {
        let skill = skill.into();
        Self { skill, kind, source, at, session: None, model: None, domain: None, outcome: None }
    }
}

/// Adds one event to the user's store, or to the project's when that cannot be written.
pub fn record(places: &Places, event: &Event) -> Result<(), Error> {
    let mut result = Ok(());
    for file in places.each(FILE) {
        result = schema::open(&file, |db| insert(db, &places.project, event)).map(drop);
        if result.is_ok() {
            break;
        }
    }
    result
}

/// The record of use on this machine.
pub struct Usage {
    db: Connection,
}

impl Usage {
    /// Opens the user's store, and moves into it any events that were kept in this project while
    /// the home folder was read-only. If the store cannot be written, this is the same as
    /// [`Usage::preview`].
    pub fn open(places: &Places) -> Result<Self, Error> {
        let files = places.each(FILE);
        let db = match schema::open(&files[0], schema::check).and_then(schema::writable) {
            Ok(db) => db,
            Err(newer @ Error::Newer { .. }) => return Err(newer),
            Err(_) => return Self::preview(places),
        };
        for spare in files[1..].iter().filter(|file| file.exists()) {
            // Moved aside first, so that its counts cannot be added twice.
            let taken = spare.with_extension("taken");
            if schema::open(spare, schema::check).is_ok() && fs::rename(spare, &taken).is_ok() {
                let _ = match schema::absorb(&db, &taken) {
                    Ok(()) => fs::remove_file(&taken),
                    Err(_) => fs::rename(&taken, spare),
                };
            }
        }
        Ok(Self { db })
    }

    /// Reads the stores into memory. Nothing on disk is created or changed.
    pub fn preview(places: &Places) -> Result<Self, Error> {
        let db = schema::in_memory()?;
        for file in places.each(FILE).iter().filter(|file| file.exists()) {
            // A damaged store counts as empty, as it does when it is opened for writing.
            if let Err(newer @ Error::Newer { .. }) = schema::absorb(&db, file) {
                return Err(newer);
            }
        }
        Ok(Self { db })
    }

    /// Adds one event that happened in `project`.
    pub fn record(&mut self, project: &Path, event: &Event) -> Result<(), Error> {
        insert(&self.db, project, event).stored()
    }

    /// Reads what the clients' transcripts have gained since the last call, and returns the
    /// number of activations in it.
    pub fn read_transcripts(&mut self, machine: &Machine) -> Result<usize, Error> {
        let cursors = self.cursors().stored()?;
        let read: Vec<_> = transcripts::find(machine)
            .into_par_iter()
            .filter_map(|transcript| {
                let key = slashed(&transcript.path);
                let known = cursors.get(&key).cloned().unwrap_or_default();
                let mut cursor = known.clone();
                let found = transcript.read(&mut cursor).ok()?;
                (cursor != known).then_some((key, cursor, found))
            })
            .collect();
        let batch = self.db.transaction().stored()?;
        let mut count = 0;
        for (key, cursor, found) in read {
            count += found.len();
            for used in found {
                let event = Event {
                    session: Some(used.session),
                    model: used.model,
                    ..Event::new(used.skill, Kind::Loaded, Source::Transcript, used.at)
                };
                insert(&batch, &used.folder.unwrap_or_default(), &event).stored()?;
            }
            let cursor = serde_json::to_string(&cursor).stored()?;
            batch.execute("REPLACE INTO transcripts VALUES (?, ?)", [key, cursor]).stored()?;
        }
        batch.commit().stored()?;
        Ok(count)
    }

    /// What [`Self::set_stamp`] has stored, by key.
    #[doc(hidden)]
    pub fn stamps(&self) -> Result<HashMap<String, u64>, Error> {
        let mut select = self.db.prepare("SELECT path, cursor FROM transcripts").stored()?;
        let rows =
            select.query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?))).stored()?;
        Ok(rows.flatten().filter_map(|(key, stamp)| Some((key, stamp.parse().ok()?))).collect())
    }

    /// Remembers how far something other than a transcript's activations has been read.
    #[doc(hidden)]
    pub fn set_stamp(&mut self, key: &str, stamp: u64) -> Result<(), Error> {
        self.db
            .execute("REPLACE INTO transcripts VALUES (?, ?)", [key, &stamp.to_string()])
            .map(drop)
            .stored()
    }

    fn cursors(&self) -> rusqlite::Result<HashMap<String, Cursor>> {
        let mut select = self.db.prepare("SELECT path, cursor FROM transcripts")?;
        let rows = select.query_map([], |row| {
            Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?).unwrap_or_default()))
        })?;
        rows.collect()
    }
}

fn insert(db: &Connection, project: &Path, event: &Event) -> rusqlite::Result<()> {
    let project = slashed(project);
    let [passed, failed, unproven] =
        [Outcome::Pass, Outcome::Fail, Outcome::Unproven].map(|o| event.outcome == Some(o));
    // Outside a session, a verdict belongs to the latest run that has none yet.
    if event.session.is_none() && event.outcome.is_some() {
        let close = "UPDATE events SET passed = ?, failed = ?, unproven = ? WHERE rowid = (
            SELECT rowid FROM events WHERE skill = ? AND project = ? AND source = 'run'
            AND session IS NULL AND passed + failed + unproven = 0 ORDER BY at DESC LIMIT 1)";
        let values = params![passed, failed, unproven, event.skill, project];
        if db.execute(close, values)? > 0 {
            return Ok(());
        }
    }
    let kind = match event.kind {
        Kind::Loaded => "loaded",
        Kind::Suggested => "suggested",
    };
    let source = match event.source {
        Source::Load => "load",
        Source::Hook => "hook",
        Source::Run => "run",
        Source::Transcript => "transcript",
        Source::Route => "route",
    };
    let Event { skill, session, at, model, domain, .. } = event;
    let sql = format!("INSERT INTO events VALUES (?,?,?,?,?,?,?,?,?,?,?) {}", schema::MERGE);
    let values =
        params![skill, kind, session, project, at, source, model, domain, passed, failed, unproven];
    db.prepare_cached(&sql).and_then(|mut add| add.execute(values)).map(drop)
}
