//! What the handler remembers of one agent session between events. It lies in the user folder,
//! which a sandboxed agent can read and cannot write. Losing it loses no evidence.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use skillspec_harness::Harness;
use skillspec_parser::files;

use crate::Mode;

const SCHEMA: &str = "skillspec.hook-session/v1";
const MAX_BYTES: u64 = 1 << 20;
/// Of each list, only this many of the latest entries are kept.
const MAX_ENTRIES: usize = 32;
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct HookSessionState {
    schema: String,
    #[serde(rename = "session")]
    pub(super) id: Option<String>,
    /// Where and when its last event happened.
    pub(super) folder: PathBuf,
    pub(super) last_ms: u64,
    /// Calls that were let through and have not reported back.
    pub(super) pending: Vec<PendingCall>,
    /// Projects in which it has run skillspec's commands.
    pub(super) projects: Vec<PathBuf>,
    /// The runs that held for it at its last event.
    pub(super) runs: Vec<PathBuf>,
    /// It was compacted, and has yet to get its gate again.
    pub(super) owed_gate: bool,
    /// It was told to ask the user for an approval in this turn.
    pub(super) sent_to_user: bool,
    /// Locked until the session is dropped, so that parallel calls take turns.
    #[serde(skip)]
    file: Option<File>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct PendingCall {
    /// The client's id for the call, or else its hash.
    pub(super) call: String,
    pub(super) at_ms: u64,
    pub(super) mode: Mode,
    pub(super) shell: bool,
    /// Its line starts or resumes a run.
    pub(super) starts: bool,
    /// Each run, and the forbid of it, that the call breaks. Only observe mode lets one through.
    pub(super) breaks: Vec<(String, String)>,
}

fn folder(user_dir: &Path) -> PathBuf {
    user_dir.join(super::STATE).join("sessions")
}

pub(super) fn path(user_dir: &Path, client: Harness, session: Option<&str>) -> PathBuf {
    folder(user_dir)
        .join(format!("{client}-{}", &files::sha256(session.unwrap_or_default().as_bytes())[..24]))
}

/// The files of the notes on the sessions of `clients`.
pub(super) fn all(user_dir: &Path, clients: &[Harness]) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder(user_dir)).into_iter().flatten().flatten();
    let wanted = |name: &str| clients.iter().any(|client| name.starts_with(client.id()));
    entries
        .filter(move |entry| entry.file_name().to_str().is_some_and(wanted))
        .map(|entry| entry.path())
}

/// Removes the notes on `client`'s other sessions that have long been silent.
pub(super) fn remove_stale(user_dir: &Path, client: Harness, session: Option<&str>, now_ms: u64) {
    let own = path(user_dir, client, session);
    let now = std::time::UNIX_EPOCH + Duration::from_millis(now_ms);
    for path in all(user_dir, &[client]).filter(|path| *path != own) {
        let modified = path.metadata().and_then(|found| found.modified());
        let age = modified.ok().and_then(|at| now.duration_since(at).ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_file(path);
        }
    }
}

impl HookSessionState {
    /// Opens the session's session to change it. One that cannot be kept is empty, and saves nothing.
    pub(super) fn open(user_dir: Option<&Path>, client: Harness, session: Option<&str>) -> Self {
        let opened = user_dir.and_then(|user_dir| {
            let path = path(user_dir, client, session);
            let open =
                || File::options().read(true).write(true).create(true).truncate(false).open(&path);
            let file =
                open().or_else(|_| fs::create_dir_all(folder(user_dir)).and_then(|()| open()));
            file.and_then(Self::locked).ok()
        });
        Self { id: session.map(str::to_owned), ..opened.unwrap_or_default() }
    }

    /// Opens an existing session to change it.
    pub(super) fn reopen(path: &Path) -> io::Result<Self> {
        File::options().read(true).write(true).open(path).and_then(Self::locked)
    }

    pub(super) fn read(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        file.lock_shared().ok()?;
        Self::parse(&file)
    }

    fn locked(file: File) -> io::Result<Self> {
        file.lock()?;
        let session = Self::parse(&file).unwrap_or_default();
        Ok(Self { file: Some(file), ..session })
    }

    fn parse(file: &File) -> Option<Self> {
        let mut bytes = Vec::with_capacity(4096);
        file.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
        serde_json::from_slice(&bytes).ok().filter(|session: &Self| session.schema == SCHEMA)
    }

    /// Writes in place: replacing a file makes some file systems flush it, which costs more than the rest of a hook.
    pub(super) fn save(mut self) {
        SCHEMA.clone_into(&mut self.schema);
        self.pending.drain(..self.pending.len().saturating_sub(MAX_ENTRIES));
        self.projects.drain(..self.projects.len().saturating_sub(MAX_ENTRIES));
        if let (Some(mut file), Ok(bytes)) = (self.file.take(), serde_json::to_vec(&self)) {
            let _ = file
                .rewind()
                .and_then(|()| file.write_all(&bytes))
                .and_then(|()| file.set_len(bytes.len() as u64));
        }
    }
}

#[test]
fn a_stored_session_opens() {
    let session =
        HookSessionState::read(&xtask::repo().join("fixtures/stored/hook-session/v1.json"))
            .unwrap();
    assert_eq!(
        (session.id.as_deref(), session.pending[0].mode),
        (Some("session-1"), Mode::Enforce)
    );
}
