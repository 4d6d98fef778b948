//! Finds the open runs that concern an event's session.
//!
//! A project may hold thousands of runs that were never finished. Once a session has sorted them,
//! it loads only its own, until the list of open runs changes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_harness::hooks;

use super::session::HookSessionState;
use super::{Hook, load};
use crate::{Error, OpenRun, Run, registry};

/// With fewer open runs than this, all are loaded at each event.
const MANY: usize = 8;

/// The open runs that apply to the event's session.
#[derive(Default)]
pub(super) struct ActiveRuns {
    /// The runs to enforce.
    pub(super) runs: Vec<Run>,
    /// Runs that cannot be read. They may belong to this session, so they block its calls.
    pub(super) unreadable: Vec<(OpenRun, Error)>,
    /// The session's own runs that have passed their idle limit, and are no longer enforced.
    pub(super) idle: Vec<Run>,
    /// The ids of the runs that are being enforced on other sessions only. It may be empty after the
    /// session's first event.
    pub(super) of_other_sessions: Vec<String>,
    /// The guard runs of other sessions that are long over.
    pub(super) expired: Vec<OpenRun>,
}

impl ActiveRuns {
    /// The id of one run that may restrict the session, if there is any.
    pub(super) fn first_id(&self) -> Option<&str> {
        let unreadable = self.unreadable.first().map(|(open, _)| open.id.as_str());
        self.runs.first().map(Run::id).or(unreadable)
    }
}

/// Which of a project's many open runs concern one session.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Sorted {
    root: PathBuf,
    /// When the project's list of open runs had last changed.
    stamp: u64,
    ids: Vec<String>,
}

impl Hook<'_> {
    pub(super) fn active_runs(&self, session: &mut HookSessionState) -> ActiveRuns {
        let (mut found, mut seen) = (ActiveRuns::default(), std::collections::HashSet::new());
        let earlier = std::mem::take(&mut session.sorted);
        for root in self.roots(&session.projects) {
            let Some(stamp) = registry::last_change(&root) else { continue };
            let known =
                earlier.iter().find(|known| known.root == root && Some(known.stamp) == stamp);
            let open = registry::open_runs_in(&root, known.map(|known| &known.ids[..]));
            let is_worth_keeping = known.is_some() || open.len() >= MANY;
            let concerned = open
                .into_iter()
                .filter(|open| !seen.insert(open.id.clone()) || self.sort(open, &mut found));
            let ids = concerned.map(|open| open.id).collect();
            session.sorted.extend(stamp.filter(|_| is_worth_keeping).map(|stamp| Sorted {
                root,
                stamp,
                ids,
            }));
        }
        found
    }

    /// The id of any run that is open in one of the session's folders.
    pub(super) fn any_open_run(&self) -> Option<String> {
        self.roots(&[])
            .iter()
            .find_map(|root| Some(registry::open_runs_in(root, None).into_iter().next()?.id))
    }

    /// Every folder at or above one that is associated with the session. The working directory
    /// alone is not enough, because the agent may have left the project.
    fn roots(&self, projects: &[PathBuf]) -> indexmap::IndexSet<PathBuf> {
        let cwd = self.cwd();
        let folders = [
            Some(&*cwd),
            self.event.workspace.as_deref(),
            hooks::project_folder(self.machine),
            Some(&self.machine.cwd),
        ];
        let folders = folders.into_iter().flatten().chain(projects.iter().map(PathBuf::as_path));
        folders.flat_map(Path::ancestors).map(Path::to_owned).collect()
    }

    /// Adds a run to the list of `found` that it belongs in. Returns whether it concerns the session.
    fn sort(&self, open: &OpenRun, found: &mut ActiveRuns) -> bool {
        // A copy of the project brings a copy of its runs. Writing to that would make the original
        // look cut short, so the original is used, and only by its own sessions.
        let loaded = load(open).and_then(|run| match run.original() {
            Some(_) if run.state().applies_to(None) => Ok(None),
            Some(dir) => load(&OpenRun { dir: dir.to_owned(), ..open.clone() }).map(Some),
            None => Ok(Some(run)),
        });
        let run = match loaded {
            Ok(Some(run)) if run.state().is_open() => run,
            Ok(_) => return false,
            Err(error) => {
                found.unreadable.push((open.clone(), error));
                return true;
            }
        };
        let (state, session) = (run.state(), self.event.session.as_deref());
        // An event without a session id is treated as part of every run.
        match (session.is_none() || state.applies_to(session), state.is_idle(self.now_ms)) {
            (true, false) => found.runs.push(run),
            (true, true) if !state.applies_to(None) => found.idle.push(run),
            (false, _) if state.is_guard() => {
                found.expired.extend(state.has_expired(self.now_ms).then(|| open.clone()));
                return false;
            }
            (false, false) => {
                found.of_other_sessions.push(open.id.clone());
                return false;
            }
            _ => return false,
        }
        true
    }
}
