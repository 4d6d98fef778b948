//! Which skills an agent session has in its context.
//!
//! A session is a log of JSON lines. A sandboxed `load` may be able to write only in the
//! project while the hook writes in the home, so both logs are read and merged by time.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_parser::files;

use crate::Places;
use crate::places::make_folder;

const VERSION: u32 = 1;
const MAX_LOG_BYTES: u64 = 16 << 20;
/// The logs of this many sessions are kept.
const MAX_LOGS: usize = 200;

/// Something that changes what an agent has in its context.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Note {
    /// A skill's instructions entered the context.
    Loaded(Loaded),
    /// This agent is about to run `load`. The hook records that, because `load` cannot tell from
    /// its shell which agent runs it.
    Caller,
    /// The user sent a prompt, which lifts every `disallowed-tools` restriction.
    Prompt,
    /// The agent's context was compacted, so its skills no longer count as loaded.
    Compacted,
}

/// A skill that was given to an agent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loaded {
    /// Its id in the index.
    pub skill: String,
    /// The hash of the file that `load` printed; `None` if the client itself activated it.
    pub printed: Option<String>,
    /// Its `disallowed-tools`.
    pub disallowed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct LogLine {
    version: u32,
    at_ms: u64,
    agent: Option<String>,
    #[serde(flatten)]
    note: Note,
}

/// A skill in the context of one agent.
#[derive(Debug, Clone)]
pub struct Active {
    /// The subagent's id, or `None` for the main agent.
    pub agent: Option<String>,
    /// When the skill was loaded, in Unix milliseconds.
    pub at_ms: u64,
    /// Which skill it is, and how it was loaded.
    pub loaded: Loaded,
}

/// The skills that one session's agents have loaded. The default is a session without an id, which
/// saves nothing.
#[derive(Debug, Default)]
pub struct Session {
    logs: Vec<PathBuf>,
    active: Vec<Active>,
    /// The skills whose `disallowed-tools` are in force, which outlasts a compaction.
    restricting: Vec<Active>,
    caller: Option<String>,
}

impl Session {
    /// Reads the logs of the session `id`. Incomplete lines and lines of another version are
    /// skipped.
    pub fn read(places: &Places, id: &str) -> Self {
        let logs = places.each(format!("sessions/{}.jsonl", &files::sha256(id.as_bytes())[..32]));
        let mut lines: Vec<LogLine> = Vec::new();
        for bytes in logs.iter().filter_map(|log| files::read(log, MAX_LOG_BYTES).ok()) {
            let rows = bytes.split(|byte| *byte == b'\n');
            lines.extend(rows.filter_map(|row| serde_json::from_slice::<LogLine>(row).ok()));
        }
        lines.retain(|line| line.version == VERSION);
        lines.sort_by_key(|line| line.at_ms);
        let mut session = Self { logs, active: Vec::new(), restricting: Vec::new(), caller: None };
        lines.into_iter().for_each(|line| session.apply(line));
        session
    }

    /// The skills in the context of `agent`, oldest first.
    pub fn active(&self, agent: Option<&str>) -> impl DoubleEndedIterator<Item = &Active> {
        self.active.iter().filter(move |active| active.agent.as_deref() == agent)
    }

    /// The loaded skills whose `disallowed-tools` apply to `agent`. Those of the main agent apply
    /// to every agent.
    pub fn restricting(&self, agent: Option<&str>) -> impl Iterator<Item = &Loaded> {
        let binds = move |by: &&Active| by.agent.is_none() || by.agent.as_deref() == agent;
        self.restricting.iter().filter(binds).map(|active| &active.loaded)
    }

    /// The agent that last announced a `load`.
    pub fn caller(&self) -> Option<&str> {
        self.caller.as_deref()
    }

    /// Adds a note, unless it would change nothing.
    pub fn note(&mut self, agent: Option<&str>, at_ms: u64, note: Note) -> io::Result<()> {
        let changes = match &note {
            Note::Loaded(_) => true,
            Note::Caller => self.caller() != agent,
            Note::Prompt => !self.restricting.is_empty() || self.caller.is_some(),
            Note::Compacted => self.active(agent).next().is_some(),
        };
        if !changes {
            return Ok(());
        }
        let line = LogLine { version: VERSION, at_ms, agent: agent.map(str::to_owned), note };
        // The leading line feed separates this from any incomplete line that a killed writer left.
        let text = format!("\n{}\n", serde_json::to_string(&line)?);
        self.apply(line);
        let mut attempts = self.logs.iter().map(|log| append(log, &text));
        let first = attempts.next().unwrap_or(Ok(()));
        first.or_else(|error| attempts.find(Result::is_ok).unwrap_or(Err(error)))
    }

    fn apply(&mut self, LogLine { at_ms, agent, note, .. }: LogLine) {
        match note {
            Note::Loaded(loaded) => {
                let active = Active { agent, at_ms, loaded };
                self.restricting
                    .extend((!active.loaded.disallowed.is_empty()).then(|| active.clone()));
                self.active.push(active);
            }
            Note::Caller => self.caller = agent,
            Note::Prompt => (self.restricting, self.caller) = (Vec::new(), None),
            Note::Compacted => self.active.retain(|active| active.agent != agent),
        }
    }
}

fn append(log: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = log.parent().filter(|_| !log.exists()) {
        make_folder(folder)?;
        crate::places::all_but_newest(MAX_LOGS, folder, "jsonl")
            .for_each(|old| drop(fs::remove_file(old)));
    }
    OpenOptions::new().create(true).append(true).open(log)?.write_all(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loaded(skill: &str) -> Note {
        Note::Loaded(Loaded { skill: skill.into(), printed: None, disallowed: vec!["Bash".into()] })
    }

    #[test]
    fn the_logs_of_home_and_project_merge_by_time() {
        let folder = tempfile::tempdir().unwrap();
        let both = Places { user: folder.path().join("home"), project: folder.path().join("app") };
        let sandboxed = Places::new(None, both.project.clone());
        let note =
            |places, agent, at, note| Session::read(places, "../s").note(agent, at, note).unwrap();
        note(&sandboxed, None, 1, loaded("old"));
        note(&both, Some("sub"), 2, loaded("theirs"));
        note(&both, None, 3, Note::Compacted);
        note(&sandboxed, None, 4, loaded("new"));

        let session = Session::read(&both, "../s");
        let skills = |agent| session.active(agent).map(|a| &*a.loaded.skill).collect::<Vec<_>>();
        assert_eq!((skills(None), skills(Some("sub"))), (vec!["new"], vec!["theirs"]));
        assert_eq!([None, Some("sub")].map(|agent| session.restricting(agent).count()), [2, 3]);
        note(&both, None, 5, Note::Prompt);
        assert_eq!(Session::read(&both, "../s").restricting(None).count(), 0);
    }

    #[test]
    fn a_session_with_nothing_loaded_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let mut session = Session::read(&Places::new(None, folder.path().to_owned()), "s");
        for note in [Note::Prompt, Note::Compacted, Note::Caller] {
            session.note(None, 1, note).unwrap();
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
