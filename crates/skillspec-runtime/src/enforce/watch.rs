//! Whether a hook is really there: what it has seen, as opposed to what settings say.

use std::path::{Path, PathBuf};

use skillspec_harness::hooks::{self, Support};
use skillspec_harness::{Harness, Machine};

use super::session::{self, HookSessionState, PendingCall};
use crate::{HookObservation, Mode, open_runs};

/// How long a call may wait, for a permission prompt or for the commands before it in its line.
const PENDING_MS: u64 = 60 * 60_000;

/// What watches the command that is now running.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Watch {
    /// Set if a hook saw this very command coming.
    pub mode: Option<Mode>,
    /// The agent session: from the shell's environment or, for clients that put none there, from the hook.
    pub session: Option<String>,
    /// Otherwise, set if the project has a hook that its client should run.
    pub installed: Option<Mode>,
}

pub fn watch(machine: &Machine, user_dir: Option<&Path>, project: &Path, now_ms: u64) -> Watch {
    let shell = machine.session();
    let mut watch = Watch { session: shell.map(|(_, id)| id.to_owned()), ..Watch::default() };
    let running =
        |call: &&PendingCall| call.shell && now_ms.saturating_sub(call.at_ms) < PENDING_MS;
    for path in user_dir.map(|user_dir| candidates(user_dir, shell)).unwrap_or_default() {
        let could_be_ours =
            |session: &HookSessionState| shell.is_some() || overlap(&session.folder, project);
        let Some(session) = HookSessionState::read(&path).filter(could_be_ours) else { continue };
        let Some(call) = session.pending.iter().rfind(running) else { continue };
        watch.mode = Some(call.mode);
        watch.session = watch.session.or(session.id.clone().filter(|_| call.starts));
        // The hook may not be able to find this project from where the client runs it.
        if !session.projects.iter().any(|known| known == project)
            && let Ok(mut session) = HookSessionState::reopen(&path)
        {
            session.projects.push(project.to_owned());
            session.save();
        }
        return watch;
    }
    let clients =
        hooks::CLIENTS.iter().filter(|client| shell.is_none_or(|(own, _)| own == **client));
    let installed = clients
        .filter_map(|client| hooks::installations(Support::of(*client)?, machine, project).ok());
    let working = installed.flatten().filter(|found| found.obstacles.is_empty());
    let only_observes = working.map(|found| found.handler.observe).min();
    watch.installed = only_observes.map(|only| if only { Mode::Observe } else { Mode::Enforce });
    watch
}

/// The notes that could be about the session of this shell.
fn candidates(user_dir: &Path, shell: Option<(Harness, &str)>) -> Vec<PathBuf> {
    if let Some((client, id)) = shell {
        return vec![session::path(user_dir, client, Some(id))];
    }
    let silent =
        |client: &Harness| Support::of(*client).is_some_and(|support| !support.names_session);
    session::all(user_dir, &hooks::CLIENTS.iter().copied().filter(silent).collect::<Vec<_>>())
        .collect()
}

fn overlap(folder: &Path, project: &Path) -> bool {
    folder.is_absolute() && (folder.starts_with(project) || project.starts_with(folder))
}

/// When the latest event from `client` in `project` was handled.
pub fn last_event(user_dir: &Path, client: Harness, project: &Path) -> Option<u64> {
    let clients = [client];
    let notes = session::all(user_dir, &clients).filter_map(|path| HookSessionState::read(&path));
    notes.filter(|session| session.folder.starts_with(project)).map(|session| session.last_ms).max()
}

/// Records in each open run of `project` that its hook no longer vouches for it. Returns their ids.
pub fn detach(project: &Path, user_dir: Option<&Path>, reason: &str, now_ms: u64) -> Vec<String> {
    let detached = open_runs(project).into_iter().filter(|open| {
        let observation = HookObservation::Detached { reason: reason.to_owned() };
        // A row would wake an idle run.
        let awake = open.load().ok().filter(|run| !run.state().is_idle(now_ms));
        awake.is_some_and(|mut run| run.record_observation(observation, now_ms, user_dir).is_ok())
    });
    detached.map(|open| open.id).collect()
}
