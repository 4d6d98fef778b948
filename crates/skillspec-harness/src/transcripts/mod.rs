//! Finds skill activations in the transcripts that the clients already keep.
//!
//! Only the skill's name, the time, the session, the model and the working directory are extracted,
//! and never any of the conversation.

mod claude;
mod codex;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use walkdir::WalkDir;

use crate::{Harness, Machine};

/// A longer row holds an image or a dump, and is skipped.
const MAX_ROW_BYTES: u64 = 8 << 20;
const MAX_NAME_BYTES: usize = 200;

/// How one client writes its transcripts.
#[derive(Debug)]
struct TranscriptFormat {
    harness: Harness,
    /// Where the transcripts are, inside the client's own folder.
    folder: &'static str,
    /// A row is parsed only if it contains one of these strings.
    marks: &'static [&'static str],
    /// Notes the row's context in the cursor, and returns the skills that it activates.
    skills: fn(&Value, &mut Cursor) -> Vec<String>,
    compaction_mark: &'static str,
    is_compaction: fn(&Value) -> bool,
}

const FORMATS: [&TranscriptFormat; 2] = [&claude::FORMAT, &codex::FORMAT];

/// One transcript file of one session.
#[derive(Debug, Clone)]
pub struct Transcript {
    /// The file, which holds one JSON object on each line.
    pub path: PathBuf,
    format: &'static TranscriptFormat,
}

/// How far a transcript has been read, and what its rows so far have said of the session.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    offset: u64,
    session: Option<String>,
    folder: Option<PathBuf>,
    model: Option<String>,
}

/// One use of a skill by an agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Activation {
    /// `name` or `plugin:name`.
    pub skill: String,
    /// When it happened, in Unix seconds.
    pub at: i64,
    /// The session's id, or the transcript's file name if it gives none.
    pub session: String,
    /// The session's working directory.
    pub folder: Option<PathBuf>,
    /// The model that was in use.
    pub model: Option<String>,
}

/// Every transcript on this machine, those of subagents included.
pub fn find(machine: &Machine) -> Vec<Transcript> {
    FORMATS.into_iter().flat_map(|format| format.transcripts(machine)).collect()
}

/// Whether the transcript of `session` shows a compaction at or after `since`, in Unix milliseconds.
pub fn compacted_since(machine: &Machine, harness: Harness, session: &str, since: i64) -> bool {
    let Some(format) = FORMATS.into_iter().find(|format| format.harness == harness) else {
        return false;
    };
    let suffix = format!("{session}.jsonl");
    let mut files = format.transcripts(machine);
    let Some(file) = files.find(|t| t.path.to_string_lossy().ends_with(&suffix)) else {
        return false;
    };
    let mut compacted = false;
    let read = rows(&file.path, 0, &[format.compaction_mark], |row| {
        compacted |= (format.is_compaction)(row) && time(row).is_some_and(|at| at >= since);
    });
    read.is_ok() && compacted
}

/// The skill that an agent activates by reading `path`: its folder's name, after the plugin's
/// if it lies in a client's plugin cache.
pub fn skill_at(path: &str) -> Option<String> {
    let parts: Vec<&str> = path.split(['/', '\\']).collect();
    let [above @ .., name, "SKILL.md"] = &parts[..] else { return None };
    let plugin = above.windows(4).find(|w| w[..2] == ["plugins", "cache"]).map(|w| w[3]);
    let skill = plugin.map_or_else(|| (*name).to_owned(), |plugin| format!("{plugin}:{name}"));
    (above.contains(&"skills") && is_name(&skill)).then_some(skill)
}

impl TranscriptFormat {
    fn transcripts(&'static self, machine: &Machine) -> impl Iterator<Item = Transcript> + use<> {
        let config = self.harness.config_dir(machine);
        config
            .into_iter()
            .flat_map(move |config| WalkDir::new(config.join(self.folder)).max_depth(6))
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .filter(|entry| entry.path().extension().is_some_and(|e| e == "jsonl"))
            .map(move |entry| Transcript { path: entry.into_path(), format: self })
    }
}

impl Transcript {
    /// Returns the activations after `cursor`, only the latest for each skill and session, and
    /// moves the cursor past the last complete row. A file that has shrunk is read from its start.
    pub fn read(&self, cursor: &mut Cursor) -> io::Result<Vec<Activation>> {
        let length = self.path.metadata()?.len();
        if length < cursor.offset {
            *cursor = Cursor::default();
        }
        let mut found: Vec<Activation> = Vec::new();
        if length == cursor.offset {
            return Ok(found);
        }
        cursor.offset = rows(&self.path, cursor.offset, self.format.marks, |row| {
            let skills = (self.format.skills)(row, cursor);
            let Some(at) = time(row) else { return };
            for skill in skills.into_iter().filter(|skill| is_name(skill)) {
                let Cursor { session, folder, model, .. } = cursor.clone();
                let session = session.unwrap_or_else(|| self.stem());
                found.retain(|earlier| earlier.skill != skill || earlier.session != session);
                found.push(Activation { skill, at: at / 1000, session, folder, model });
            }
        })?;
        Ok(found)
    }

    fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Visits the JSON rows from `offset` on that hold one of `marks`, and returns where the last
/// whole row ends. A row that the client is still writing waits for the next call.
fn rows(
    path: &Path,
    mut offset: u64,
    marks: &[&str],
    mut visit: impl FnMut(&Value),
) -> io::Result<u64> {
    let marks: Vec<Finder<'_>> = marks.iter().map(Finder::new).collect();
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
    reader.seek(SeekFrom::Start(offset))?;
    let mut line = Vec::new();
    loop {
        line.clear();
        let length = reader.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut line)? as u64;
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let wanted = marks.iter().any(|mark| mark.find(text).is_some());
        let row = wanted.then(|| serde_json::from_slice::<Value>(text).ok()).flatten();
        if row.is_none() && !line.ends_with(b"\n") && length < MAX_ROW_BYTES {
            return Ok(offset);
        }
        offset += length;
        row.inspect(&mut visit);
    }
}

/// Unix milliseconds.
fn time(row: &Value) -> Option<i64> {
    Some(row["timestamp"].as_str()?.parse::<jiff::Timestamp>().ok()?.as_millisecond())
}

/// Whether `text` looks like a skill's name. This keeps conversation text out of the usage record.
fn is_name(text: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || "-_.:".contains(c);
    text.len() <= MAX_NAME_BYTES
        && text.contains(char::is_alphanumeric)
        && text.chars().all(allowed)
}

pub(crate) fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// Stores `value` in `slot` if it is a string, and otherwise keeps the earlier value.
fn remember<T: for<'a> From<&'a str>>(slot: &mut Option<T>, value: &Value) {
    if let Some(text) = value.as_str() {
        *slot = Some(text.into());
    }
}
