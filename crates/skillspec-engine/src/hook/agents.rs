//! What the hook remembers about each agent, main or sub, that a client's events do not tell.
//!
//! An agent has one small file in the user folder. Losing it damages no run.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use skillspec_harness::Harness;
use skillspec_harness::hooks::Event;
use skillspec_parser::files;
use skillspec_runtime::enforce;

use crate::Workspace;

const SCHEMA: &str = "skillspec.hook-agent/v1";
const MAX_BYTES: u64 = 1 << 16;
/// How many of an agent's latest events are remembered. Parallel calls interleave theirs.
const MAX_EVENTS: usize = 16;
/// How long a file is kept after its last change.
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct AgentRecord {
    schema: String,
    pub(super) client: Harness,
    /// The session of the main agent.
    pub(super) session: String,
    /// `None` for the main agent.
    pub(super) agent: Option<String>,
    /// The project in which it last loaded a skill.
    pub(super) project: Option<PathBuf>,
    /// The identities of its latest events, if its client sends copies.
    events: Vec<String>,
}

/// Gives the event of a subagent the session of the main agent, however many agents lie between
/// them, and remembers that for the subagent's own subagents.
pub(super) fn join_main_session(workspace: &Workspace, event: &mut Event) {
    let parent = event.session.as_deref().and_then(|id| read(&path(workspace, event.client, id)?));
    if let Some(parent) = parent {
        event.session = Some(parent.session);
    }
    update(workspace, event, |_| false);
}

/// Remembers the event with this `identity`, and says whether it has come before.
pub(super) fn is_repeat(workspace: &Workspace, event: &Event, identity: String) -> bool {
    let mut repeat = false;
    update(workspace, event, |record| {
        repeat = record.events.contains(&identity);
        record.events.truncate(MAX_EVENTS - 1);
        record.events.insert(0, identity);
        !repeat
    });
    repeat
}

/// Remembers that the agent has loaded a skill in the workspace's project.
pub(super) fn note_project(workspace: &Workspace, event: &Event) {
    let project = Some(workspace.machine.project_root().to_owned());
    update(workspace, event, |record| {
        std::mem::replace(&mut record.project, project) != record.project
    });
}

/// Every agent that is remembered, in no order.
pub(super) fn all(workspace: &Workspace) -> impl Iterator<Item = AgentRecord> {
    folder(workspace)
        .into_iter()
        .flat_map(|folder| files_in(&folder))
        .filter_map(|file| read(&file))
}

/// Writes the record of the event's agent if it is new, or if `change` says that it has changed it.
fn update(workspace: &Workspace, event: &Event, change: impl FnOnce(&mut AgentRecord) -> bool) {
    let Some(session) = event.session.as_deref() else { return };
    let Some(file) = path(workspace, event.client, event.agent.as_deref().unwrap_or(session))
    else {
        return;
    };
    let stored = read(&file);
    let is_new = stored.is_none();
    let mut record = stored.unwrap_or_else(|| AgentRecord {
        schema: SCHEMA.to_owned(),
        client: event.client,
        session: session.to_owned(),
        agent: event.agent.clone(),
        project: None,
        events: Vec::new(),
    });
    if is_new {
        file.parent()
            .into_iter()
            .flat_map(files_in)
            .filter(|file| is_stale(file))
            .for_each(|old| drop(fs::remove_file(old)));
    }
    if (change(&mut record) || is_new)
        && let Ok(bytes) = serde_json::to_vec(&record)
    {
        let _ = files::write_derived(&file, &bytes);
    }
}

fn folder(workspace: &Workspace) -> Option<PathBuf> {
    Some(workspace.machine.state_dir()?.join(enforce::STATE).join("agents"))
}

fn path(workspace: &Workspace, client: Harness, id: &str) -> Option<PathBuf> {
    Some(folder(workspace)?.join(format!("{client}-{}", &files::sha256(id.as_bytes())[..24])))
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_stale(file: &Path) -> bool {
    let age =
        file.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
    age.is_some_and(|age| age > KEPT_FOR)
}

fn read(file: &Path) -> Option<AgentRecord> {
    let record: AgentRecord = serde_json::from_slice(&files::read(file, MAX_BYTES).ok()?).ok()?;
    (record.schema == SCHEMA).then_some(record)
}
