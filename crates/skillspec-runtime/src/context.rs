//! Where, when and in which agent session a command runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_parser::files;

/// What a hook does about a forbidden call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// It blocks the call.
    Enforce,
    /// It lets the call run, and records that it would have blocked it.
    Observe,
}

/// The environment of one command. The caller supplies it, so that this crate reads neither the
/// clock nor the process's environment.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Context {
    /// The working directory, as an absolute path.
    pub cwd: PathBuf,
    /// The project root. A new run resolves its globs and runs its checks there.
    pub project: PathBuf,
    /// The user folder, if there is one. An agent's commands only read it.
    pub user_dir: Option<PathBuf>,
    /// The ids of the agent sessions that the command runs in. Empty in an ordinary terminal.
    pub sessions: Vec<String>,
    /// The mode of the hook that saw the tool call which runs this command, if one did.
    pub watch: Option<Mode>,
    /// The mode of the project's hook, if one is installed but did not see this command. It changes
    /// only the wording of the gate, never a grade.
    pub installed: Option<Mode>,
    /// The current time in Unix milliseconds.
    pub now_ms: u64,
    /// Hooks stop enforcing a new run after this long without a ledger row. 0 means never.
    pub idle_minutes: u32,
    /// The values that the project sets for contracts' parameters.
    pub params: BTreeMap<String, String>,
}

impl Context {
    /// The context of an ordinary terminal, with `cwd` as the project root and an idle limit of two
    /// hours.
    pub fn new(cwd: impl Into<PathBuf>, now_ms: u64) -> Self {
        let cwd = cwd.into();
        Self {
            project: cwd.clone(),
            cwd,
            user_dir: None,
            sessions: Vec::new(),
            watch: None,
            installed: None,
            now_ms,
            idle_minutes: 120,
            params: BTreeMap::new(),
        }
    }

    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        files::normalize(&self.cwd.join(path))
    }

    /// Formats a path for use in a command: relative if it is inside the working directory.
    pub fn show(&self, path: &Path) -> String {
        files::slashed(path.strip_prefix(&self.cwd).unwrap_or(path))
    }
}
