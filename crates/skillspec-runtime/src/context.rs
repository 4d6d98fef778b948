//! Who is asking, from where, and when.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_parser::files;

/// What a hook does about a forbidden call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Enforce,
    Observe,
}

/// The surroundings of one command.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Context {
    /// Absolute.
    pub cwd: PathBuf,
    /// Where a new run takes its globs from and runs its checks.
    pub project: PathBuf,
    /// The user's state folder. Steps only read it.
    pub user_dir: Option<PathBuf>,
    /// The agent sessions whose shell this is; none in a plain terminal.
    pub sessions: Vec<String>,
    /// Set if a hook saw this command coming.
    pub watch: Option<Mode>,
    /// Set if the project has a hook that did not see this command. It grades nothing.
    pub installed: Option<Mode>,
    pub now_ms: u64,
    /// How long a new run may go without a row before its policy is lifted.
    pub idle_minutes: u32,
}

impl Context {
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
        }
    }

    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        files::normalize(&self.cwd.join(path))
    }

    /// A path that can be typed in the working directory.
    pub fn show(&self, path: &Path) -> String {
        files::slashed(path.strip_prefix(&self.cwd).unwrap_or(path))
    }
}
