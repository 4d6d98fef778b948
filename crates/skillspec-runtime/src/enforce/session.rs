//! What the hook remembers about one agent session between events.
//!
//! Each session has one file in the user folder, where a sandboxed agent cannot write. The file
//! holds no evidence, so losing it does not damage a run.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use skillspec_harness::Harness;
use skillspec_parser::files;

use super::active::Sorted;
use super::guard::GuardSession;
use crate::Mode;

const SCHEMA: &str = "skillspec.hook-session/v1";
const MAX_BYTES: u64 = 1 << 20;
/// How many of the latest pending calls, and of the latest projects, are kept.
const MAX_ENTRIES: usize = 32;
/// How long a session's file is kept after its last event.
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct HookSessionState {
    schema: String,
    /// The client's id for the session.
    #[serde(rename = "session")]
    pub(super) id: Option<String>,
    /// The project folder, or else the working directory, of the session's last event.
    pub(super) folder: PathBuf,
    /// The time of that event.
    pub(super) last_ms: u64,
    /// Calls that the hook let through, and whose result the client has not yet reported.
    pub(super) pending: Vec<PendingCall>,
    /// Projects in which the session has run skillspec's commands.
    pub(super) projects: Vec<PathBuf>,
    /// The directories of the runs that were enforced at the last event.
    pub(super) runs: Vec<PathBuf>,
    /// The conversation was compacted or a new cycle began, and the agent has not been shown its gate since.
    pub(super) owed_gate: bool,
    /// In this turn, the agent was told to ask the user for an approval, so it may stop.
    pub(super) sent_to_user: bool,
    /// When the session last ran a call that a run could forbid.
    pub(super) acted_ms: u64,
    /// The ids of the idle runs that the agent has been told of.
    pub(super) told_idle: Vec<String>,
    /// For each project with many open runs, those that concern this session.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) sorted: Vec<Sorted>,
    #[serde(skip_serializing_if = "GuardSession::is_empty")]
    pub(super) guards: GuardSession,
    /// Stays locked until this value is dropped, so that parallel hooks take turns.
    #[serde(skip)]
    file: Option<File>,
}

/// A tool call that has been allowed and has not yet finished.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct PendingCall {
    /// The client's id for the call, or else its hash.
    pub(super) call: String,
    pub(super) at_ms: u64,
    pub(super) mode: Mode,
    /// It is a shell call that may still be running, and so may be the one that runs skillspec.
    pub(super) shell: bool,
    /// Its command line starts or resumes a run.
    pub(super) starts: bool,
    /// The forbids that the call breaks, as pairs of run id and forbid. Observe mode lets such a
    /// call through, and so may the user when a guard asks.
    pub(super) breaks: Vec<(String, String)>,
    /// The folder that a shell call starts in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) cwd: Option<PathBuf>,
}

fn folder(user_dir: &Path) -> PathBuf {
    user_dir.join(super::STATE).join("sessions")
}

pub(super) fn path(user_dir: &Path, client: Harness, session: Option<&str>) -> PathBuf {
    folder(user_dir)
        .join(format!("{client}-{}", &files::sha256(session.unwrap_or_default().as_bytes())[..24]))
}

/// The files of all sessions of `clients`.
pub(super) fn all(user_dir: &Path, clients: &[Harness]) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder(user_dir)).into_iter().flatten().flatten();
    let wanted = |name: &str| clients.iter().any(|client| name.starts_with(client.id()));
    entries
        .filter(move |entry| entry.file_name().to_str().is_some_and(wanted))
        .map(|entry| entry.path())
}

/// Removes the files of `client`'s other sessions that are older than [`KEPT_FOR`].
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
    /// Opens and locks a session's file, creating it if need be. If that fails, the state is empty
    /// and saving it does nothing.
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

    /// Opens and locks an existing file.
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

    /// Overwrites the file in place. Replacing it would make some file systems flush it, which
    /// takes longer than everything else that a hook does.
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
