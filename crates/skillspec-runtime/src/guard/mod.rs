//! What is particular to guard runs: what they are for, what the agent owes, and how a check is
//! recognised among its calls.

mod checks;
mod owed;
mod result;
mod same_command;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_harness::hooks::PROJECT_GUARD;

pub(crate) use self::checks::{ShellLine, Sighting};
pub(crate) use self::result::CheckResult;
use crate::tree::rows::Moment;
use crate::{Context, Error, Run, State, Step};

/// A guard run is ended once it has had no row for this long. No client reliably tells that a
/// session is over.
const KEPT_OPEN_MS: u64 = 7 * 24 * 3_600_000;

/// What a guard run is for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Guard {
    /// The project's instructions.
    Project,
    /// The skill in this folder.
    Skill(PathBuf),
}

impl Guard {
    pub(crate) fn skill(&self) -> Option<&Path> {
        match self {
            Self::Project => None,
            Self::Skill(folder) => Some(folder),
        }
    }
}

impl State {
    pub(crate) fn guard(&self) -> Option<&Guard> {
        self.origin().guard.as_ref()
    }

    /// Whether a hook opened the run, and advances it.
    #[doc(hidden)]
    pub fn is_guard(&self) -> bool {
        self.guard().is_some()
    }

    /// Whether this is a guard run whose session is taken to be over.
    pub(crate) fn has_expired(&self, now_ms: u64) -> bool {
        self.is_guard() && self.idle_ms(now_ms) > KEPT_OPEN_MS
    }
}

/// If `dir` holds a guard run whose agent is in the middle of a turn, records the project's files,
/// so that a verdict is about them as they are now. A hook records them only when it has to.
pub fn catch_up(dir: &Path, context: &Context) -> Result<(), Error> {
    let is_behind = |run: &Run| {
        let state = run.state();
        state.is_guard()
            && state.is_open()
            && state.faults().is_empty()
            && !state.files.agent_stopped
    };
    let found = Run::peek(dir, context).ok().filter(|run| is_behind(run) && run.is_in_place());
    let Some(run) = found else { return Ok(()) };
    let context = Context { cwd: run.latest_root(), ..context.clone() };
    let mut step = Step::of_guard(dir, &context)?;
    step.record_files_at(Moment::Step)?;
    step.close_met_phases()?;
    step.save().map(drop)
}

impl Run {
    /// What a guard run is called in messages: the name of its skill's folder, or of the project's
    /// contract.
    #[doc(hidden)]
    pub fn guard_name(&self) -> String {
        let skill = self.state().guard().and_then(Guard::skill).and_then(Path::file_name);
        skill.map_or(PROJECT_GUARD.into(), |name| name.to_string_lossy().into_owned())
    }
}
