//! Lets a command find out whether a hook is watching it. The answer comes from the calls that the
//! hook has seen, because a client may ignore a hook that its settings name.

use std::path::{Path, PathBuf};

use skillspec_harness::hooks::{self, Support};
use skillspec_harness::{Harness, Machine};

use super::session::{self, HookSessionState, PendingCall};
use crate::{HookObservation, Mode, open_runs};

/// How long after the hook saw a call its command may start. It can be held up by a permission
/// prompt, or by earlier commands in the same line.
const PENDING_MS: u64 = 60 * 60_000;

/// What is known about the hook, from the point of view of a running command.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Watch {
    /// The mode of the hook that saw the tool call which runs this command, if one did.
    pub mode: Option<Mode>,
    /// The id of the agent session. It comes from the shell's environment or, for clients that do
    /// not put it there, from the hook.
    pub session: Option<String>,
    /// If no hook saw the command: the mode of a hook that is installed and that the client should
    /// run.
    pub installed: Option<Mode>,
}

/// Finds out whether a hook saw the command that is now running in `project`. If one did, the
/// project is added to its session's state, so that the hook will find the runs there.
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
        // The client may run the hook in a folder from which this project cannot be found.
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

/// The session files that could belong to this shell: the one that its environment names, or else
/// those of all clients that name none.
fn candidates(user_dir: &Path, shell: Option<(Harness, &str)>) -> Vec<PathBuf> {
    if let Some((client, id)) = shell {
        return vec![session::path(user_dir, client, Some(id))];
    }
    let silent =
        |client: &Harness| Support::of(*client).is_some_and(|support| !support.names_session);
    session::all(user_dir, &hooks::CLIENTS.iter().copied().filter(silent).collect::<Vec<_>>())
        .collect()
}

/// Whether one of the two folders contains the other.
fn overlap(folder: &Path, project: &Path) -> bool {
    folder.is_absolute() && (folder.starts_with(project) || project.starts_with(folder))
}

/// When a hook last handled an event from `client` in `project`, in Unix milliseconds.
pub fn last_event(user_dir: &Path, client: Harness, project: &Path) -> Option<u64> {
    let clients = [client];
    let notes = session::all(user_dir, &clients).filter_map(|path| HookSessionState::read(&path));
    notes.filter(|session| session.folder.starts_with(project)).map(|session| session.last_ms).max()
}

/// Records in each open run of `project` that the hook has stopped watching it, and returns the ids
/// of those runs. Idle runs are left alone.
pub fn detach(project: &Path, user_dir: Option<&Path>, reason: &str, now_ms: u64) -> Vec<String> {
    let detached = open_runs(project).into_iter().filter(|open| {
        let observation = HookObservation::Detached { reason: reason.to_owned() };
        // A new row would reset the run's idle time, and so enforce it again.
        let awake = open.load().ok().filter(|run| !run.state().is_idle(now_ms));
        awake.is_some_and(|mut run| run.record_observation(observation, now_ms, user_dir).is_ok())
    });
    detached.map(|open| open.id).collect()
}
