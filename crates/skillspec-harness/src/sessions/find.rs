//! Finds transcripts, tells whose they are, and joins those of subagents to their sessions.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillspec_parser::{Source, files};
use walkdir::WalkDir;

use super::lines::Lines;
use super::{Session, Storage, opencode};
use crate::hooks::fields::Fields;
use crate::{Harness, Machine};

/// Where each client keeps its files of lines, inside its own folder.
const FOLDERS: [(Harness, &str); 5] = [
    (Harness::Claude, "projects"),
    (Harness::Codex, "sessions"),
    (Harness::Codex, "archived_sessions"),
    (Harness::Gemini, "tmp"),
    (Harness::Copilot, "session-state"),
];
/// How many lines of a file are searched for its session and folder.
const HEAD_LINES: usize = 200;

/// The sessions that were found, and the files that hold none.
#[derive(Debug, Default)]
pub struct Found {
    /// In order of their paths.
    pub sessions: Vec<Session>,
    /// The files that were meant to be read and cannot be.
    pub unreadable: Vec<Unreadable>,
}

/// A file that cannot be read as a transcript.
#[derive(Debug)]
pub struct Unreadable {
    /// The file.
    pub file: PathBuf,
    /// The line at fault, if one is.
    pub line: Option<usize>,
    /// Why.
    pub message: String,
}

/// What the start of a file of lines says.
struct Head {
    session: Session,
    is_subagent: bool,
}

/// The sessions of every client on this machine. With `project`, only those that began in or below
/// that folder.
pub fn on_machine(machine: &Machine, project: Option<&Path>) -> Found {
    let folders =
        FOLDERS.iter().filter_map(|(client, name)| Some(client.config_dir(machine)?.join(name)));
    let files: Vec<_> = folders.flat_map(|folder| transcripts_in(&folder, "jsonl")).collect();
    let mut found = Found {
        sessions: joined(files.par_iter().filter_map(|file| head(file).ok()?).collect()),
        ..Found::default()
    };
    if let Some(file) = opencode::database(machine) {
        found.add_whole_file(&file, true);
    }
    let is_inside = |folder: &PathBuf| project.is_none_or(|project| folder.starts_with(project));
    found.sessions.retain(|session| session.folder.as_ref().map_or(project.is_none(), is_inside));
    found
}

/// The sessions in `paths`, which are transcripts or folders of them, with the subagents beside them.
pub fn in_files(paths: &[PathBuf]) -> Found {
    let (mut found, mut heads) = (Found::default(), Vec::new());
    let inside = paths
        .iter()
        .filter(|path| path.is_dir())
        .flat_map(|folder| transcripts_in(folder, "jsonl json db"));
    let named: BTreeSet<_> = paths.iter().filter(|path| !path.is_dir()).cloned().collect();
    let files: BTreeSet<_> = inside.chain(named.iter().cloned()).collect();
    for (file, head) in files.par_iter().map(|file| (file, head(file))).collect::<Vec<_>>() {
        match head {
            Ok(Some(head)) => heads.push(head),
            Ok(None) => found.add_whole_file(file, named.contains(file)),
            Err(error) => found.fail(file, None, error.to_string()),
        }
    }
    let is_named = |head: &&Head| !head.is_subagent && named.contains(&head.session.transcript);
    let wanted: BTreeSet<_> =
        heads.iter().filter(is_named).map(|head| head.session.id.clone()).collect();
    let near: BTreeSet<_> =
        heads.iter().filter(is_named).filter_map(|head| subagents_folder(&head.session)).collect();
    let near = near
        .iter()
        .flat_map(|folder| transcripts_in(folder, "jsonl"))
        .filter(|file| !files.contains(file));
    let near = near.filter_map(|file| head(&file).ok()?);
    heads.extend(
        near.filter(|head| head.is_subagent && wanted.contains(&head.session.id))
            .collect::<Vec<_>>(),
    );
    found.sessions.extend(joined(heads));
    found.sessions.sort_by(|a, b| a.transcript.cmp(&b.transcript));
    found
}

impl Found {
    fn fail(&mut self, file: &Path, line: Option<usize>, message: String) {
        self.unreadable.push(Unreadable { file: file.to_owned(), line, message });
    }

    /// Adds the sessions of a file that has no rows. If it is no transcript at all, that is a fault
    /// only if it `is_named`.
    fn add_whole_file(&mut self, file: &Path, is_named: bool) {
        let mut start = Vec::new();
        let _ = File::open(file).and_then(|open| open.take(256).read_to_end(&mut start));
        if start.starts_with(b"SQLite format") {
            match opencode::in_database(file) {
                Ok(sessions) => self.sessions.extend(sessions),
                Err(error) if is_named => {
                    self.fail(file, None, format!("it is not a database of OpenCode's: {error}"))
                }
                Err(_) => {}
            }
            return;
        }
        let (source, is_utf16) = (Source::decode(start.clone()), start.starts_with(&[0xff, 0xfe]));
        if source
            .text()
            .trim_start_matches(|c: char| c == '{' || c.is_whitespace())
            .starts_with("\"info\"")
        {
            match opencode::in_export(file) {
                Ok(session) => self.sessions.push(session),
                Err((line, message)) => self.fail(file, line, message),
            }
        } else if is_named || file.extension().is_some_and(|end| end == "jsonl" && is_utf16) {
            let why = match source.text().trim() {
                "" => "it is empty",
                _ if is_utf16 => "it was saved as UTF-16, and clients write UTF-8",
                _ => {
                    "it is not a transcript of Claude Code, Codex, Gemini CLI, Copilot CLI or OpenCode"
                }
            };
            self.fail(file, Some(1), why.to_owned());
        }
    }
}

fn transcripts_in(
    folder: &Path,
    extensions: &'static str,
) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).max_depth(8).sort_by_file_name().into_iter().flatten();
    let is_wanted = move |path: &PathBuf| {
        path.extension().is_some_and(|end| extensions.split(' ').any(|it| end == it))
    };
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
        .filter(is_wanted)
}

/// Where the transcripts of a session's subagents may be.
fn subagents_folder(session: &Session) -> Option<PathBuf> {
    match session.client {
        Harness::Claude => Some(session.transcript.with_extension("")),
        Harness::Gemini => Some(session.transcript.with_file_name(&session.id)),
        Harness::Codex => session.transcript.parent().map(Path::to_owned),
        _ => None,
    }
}

/// Gives each main session its subagents. A subagent without one stands alone.
fn joined(heads: Vec<Head>) -> Vec<Session> {
    let (subagents, main): (Vec<_>, Vec<_>) = heads.into_iter().partition(|head| head.is_subagent);
    let mut sessions: Vec<_> = main.into_iter().map(|head| head.session).collect();
    let by_id: HashMap<_, _> =
        sessions.iter().enumerate().map(|(at, it)| (it.id.clone(), at)).collect();
    for Head { session: own, .. } in subagents {
        match by_id.get(&own.id).map(|at| &mut sessions[*at]) {
            Some(Session { storage: Storage::Lines(files), stamp, .. }) => {
                files.push(own.transcript);
                *stamp += own.stamp;
            }
            _ => sessions.push(own),
        }
    }
    sessions
}

/// `None` if the file is not a transcript with a row on each line.
fn head(file: &Path) -> io::Result<Option<Head>> {
    let (mut lines, stamp) = (Lines::open(file)?, file.metadata()?.len());
    let (mut found, mut project_hash) = (None::<Head>, None::<String>);
    while lines.number < HEAD_LINES
        && let Some((line, _)) = lines.next()?
    {
        let text = String::from_utf8_lossy(line);
        if let (Some(head), Some(hash)) = (&mut found, project_hash.as_deref()) {
            head.session.folder = hashed_folder(&text, hash);
        } else {
            let row = Fields::salvage(&text).0;
            (project_hash, found) = (row.text("projectHash"), of_row(&row, file, stamp).or(found));
        }
        if found.as_ref().is_some_and(|head| head.session.folder.is_some()) {
            break;
        }
    }
    Ok(found)
}

fn of_row(row: &Fields, file: &Path, stamp: u64) -> Option<Head> {
    let (client, id, folder, is_subagent) = if row.is("type", "session_meta") {
        let meta = row.object("payload");
        let is_subagent = meta.raw("parent_thread_id").is_some();
        (Harness::Codex, meta.text("session_id parent_thread_id id")?, meta.get("cwd"), is_subagent)
    } else if row.is("type", "session.start") {
        let data = row.object("data");
        (Harness::Copilot, data.text("sessionId")?, data.object("context").get("cwd"), false)
    } else if row.raw("projectHash").is_some() {
        let is_subagent = row.is("kind", "subagent");
        let parent = file
            .parent()?
            .file_name()
            .filter(|_| is_subagent)
            .map(|name| name.to_string_lossy().into_owned());
        let mut notes = file.ancestors().skip(2).take(2).map(|folder| folder.join(".project_root"));
        let folder =
            notes.find_map(|note| Some(Source::read(&note, 1 << 16).ok()?.text().trim().into()));
        (Harness::Gemini, parent.or(row.text("sessionId"))?, folder, is_subagent)
    } else {
        row.raw("type")?;
        let is_subagent = row.get("isSidechain") == Some(true) && row.raw("agentId").is_some();
        (Harness::Claude, row.text("sessionId")?, row.get("cwd"), is_subagent)
    };
    let (transcript, storage) = (file.to_owned(), Storage::Lines(Vec::new()));
    Some(Head { session: Session { client, id, folder, transcript, stamp, storage }, is_subagent })
}

/// Away from its own folder, a transcript of Gemini CLI has only a hash of its project's path. This
/// looks for that path among those in `line`.
fn hashed_folder(line: &str, hash: &str) -> Option<PathBuf> {
    let paths =
        line.split(['"', '`']).filter(|text| text.starts_with('/') && text.len() < 1_000).take(20);
    let mut folders = paths.flat_map(|path| Path::new(path).ancestors());
    folders
        .find(|folder| files::sha256(folder.as_os_str().as_encoded_bytes()) == hash)
        .map(Path::to_owned)
}
