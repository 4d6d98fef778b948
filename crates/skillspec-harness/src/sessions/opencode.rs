//! OpenCode's sessions, from its database or from `opencode export`. Both hold the same parts.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};
use skillspec_parser::{Source, files};

use super::{Activated, Call, Ending, Record, Session, Step, Storage};
use crate::hooks::fields::Fields;
use crate::hooks::{Action, Outcome};
use crate::transcripts::between;
use crate::{Harness, Machine};

/// An export is one JSON document, and is read whole.
const MAX_EXPORT_BYTES: u64 = 32 << 20;

/// The parts of a session and of its subagents, each with whether the user wrote its message.
const PARTS: &str = "
    WITH RECURSIVE family(id) AS (
        VALUES (?1) UNION SELECT session.id FROM session JOIN family ON session.parent_id = family.id)
    SELECT part.rowid, part.time_created, part.session_id = ?1 AND json_extract(message.data, '$.role') = 'user'
    FROM part JOIN message ON message.id = part.message_id
    WHERE part.session_id IN family ORDER BY part.time_created, part.id";

pub(super) fn database(machine: &Machine) -> Option<PathBuf> {
    Some(machine.folder("XDG_DATA_HOME", ".local/share")?.join("opencode/opencode.db"))
        .filter(|file| file.is_file())
}

/// Opens the database so that no file is made beside it.
fn open(file: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    // Only a database that is in use has a write-ahead log, which must be read too.
    if Path::new(&format!("{}-wal", file.display())).exists() {
        return Connection::open_with_flags(file, flags);
    }
    let path = files::slashed(file).replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    Connection::open_with_flags(format!("file:{path}?immutable=1"), flags)
}

/// The main sessions in a database.
pub(super) fn in_database(file: &Path) -> rusqlite::Result<Vec<Session>> {
    let database = open(file)?;
    let mut select = database
        .prepare("SELECT id, directory, time_updated FROM session WHERE parent_id IS NULL")?;
    let sessions = select.query_map([], |row| {
        Ok(Session {
            client: Harness::OpenCode,
            id: row.get(0)?,
            folder: Some(row.get::<_, String>(1)?.into()),
            transcript: file.to_owned(),
            stamp: row.get::<_, i64>(2)?.unsigned_abs(),
            storage: Storage::OpenCodeDatabase,
        })
    });
    sessions?.collect()
}

pub(super) fn read_database(session: &Session, visit: &mut dyn FnMut(Record)) {
    let file = &session.transcript;
    let mut read = || {
        let database = open(file)?;
        // Sorting the parts with their texts would take as much memory as they fill.
        let (mut select, mut text) =
            (database.prepare(PARTS)?, database.prepare("SELECT data FROM part WHERE rowid = ?")?);
        let mut rows = select.query([&session.id])?;
        while let Some(row) = rows.next()? {
            let data: String = text.query_row([row.get::<_, i64>(0)?], |row| row.get(0))?;
            let (at_ms, is_users) = (row.get(1)?, row.get::<_, Option<bool>>(2)?);
            let found = match Fields::salvage(&data) {
                (part, None) => steps(&part, is_users == Some(true), session),
                _ => vec![Step::Gap("a part of the session is not a JSON object".to_owned())],
            };
            found.into_iter().for_each(|step| visit(Record { file, line: None, at_ms, step }));
        }
        Ok::<_, rusqlite::Error>(())
    };
    if let Err(error) = read() {
        visit(Record { file, line: None, at_ms: 0, step: Step::Gap(error.to_string()) });
    }
}

/// The session in an export, or the line and the reason why the file is none.
pub(super) fn in_export(file: &Path) -> Result<Session, (Option<usize>, String)> {
    let source = Source::read(file, MAX_EXPORT_BYTES).map_err(|error| (None, error.to_string()))?;
    let (export, fault) = Fields::salvage(source.text());
    if let Some(fault) = fault {
        let why = if fault.is_eof() { "the export is cut off" } else { "the export is not JSON" };
        return Err((Some(fault.line()), why.to_owned()));
    }
    let info = export.object("info");
    Ok(Session {
        client: Harness::OpenCode,
        id: info
            .text("id")
            .filter(|_| export.raw("messages").is_some())
            .ok_or((None, "it names no session".to_owned()))?,
        folder: info.get("directory"),
        transcript: file.to_owned(),
        stamp: 0,
        storage: Storage::OpenCodeExport,
    })
}

pub(super) fn read_export(session: &Session, visit: &mut dyn FnMut(Record)) {
    let file = &session.transcript;
    let source = match Source::read(file, MAX_EXPORT_BYTES) {
        Ok(source) => source,
        Err(error) => {
            return visit(Record {
                file,
                line: None,
                at_ms: 0,
                step: Step::Gap(error.to_string()),
            });
        }
    };
    for message in Fields::salvage(source.text()).0.objects("messages") {
        let info = message.object("info");
        let at_ms = info.object("time").get("created").unwrap_or(0);
        for part in message.objects("parts") {
            let mut found = steps(&part, info.is("role", "user"), session);
            if part.is("tool", "task") {
                found.push(Step::Gap("an export leaves out what its subagents did".to_owned()));
            }
            found.into_iter().for_each(|step| visit(Record { file, line: None, at_ms, step }));
        }
    }
}

fn steps(part: &Fields, is_users: bool, session: &Session) -> Vec<Step> {
    if is_users && part.is("type", "text") && part.get("synthetic") != Some(true) {
        let text = part.text("text").unwrap_or_default();
        // `/name` puts the skill's text in place of the prompt.
        return match activated(None, &text, None) {
            Some(skill) => vec![Step::Prompt("/".to_owned()), skill],
            None => vec![Step::Prompt(text.trim().trim_matches('"').to_owned())],
        };
    }
    let state = part.object("state");
    let tool = part.text("tool").zip(state.raw("input"));
    let call = tool.and_then(|(name, input)| {
        Call::new(Harness::OpenCode, &name, input, session.folder.clone())
    });
    let Some(call) = call else { return Vec::new() };
    let (ending, skill) = match (state.get("status"), &call.call.actions[..]) {
        (Some("error"), _) => (Ending::Refused, None),
        (Some("completed"), [Action::Shell(_)]) => (
            Ending::Ran(Outcome::recorded(
                state.object("metadata").get("exit"),
                state.raw("output").unwrap_or_default(),
            )),
            None,
        ),
        (Some("completed"), [Action::Skill(name)]) => {
            let skill = activated(
                Some(name),
                &state.text("output").unwrap_or_default(),
                state.object("metadata").get("dir"),
            );
            (Ending::Ran(Outcome::recorded(Some(0), "")), skill)
        }
        (Some("completed"), _) => (Ending::Ran(Outcome::recorded(Some(0), "")), None),
        _ => (Ending::Unknown, None),
    };
    [call.ended(ending)].into_iter().chain(skill).collect()
}

/// The skill in `text`, which ends in a line that names its folder.
fn activated(name: Option<&str>, text: &str, folder: Option<PathBuf>) -> Option<Step> {
    const FOLDER: &str = "Base directory for this skill: ";
    let folder = folder.or_else(|| {
        between(text, FOLDER, "\n").map(|path| path.trim_start_matches("file://").into())
    })?;
    let name = name.or_else(|| folder.file_name()?.to_str())?.to_owned();
    let body = text.split(FOLDER).next().unwrap_or_default();
    let body = body
        .split_once("# Skill: ")
        .and_then(|(_, rest)| rest.split_once('\n'))
        .map_or(body, |(_, rest)| rest);
    Some(Step::Skill(Activated { name, folder: Some(folder), text: Some(body.trim().to_owned()) }))
}
