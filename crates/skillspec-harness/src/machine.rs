//! The environment as a value, so that no library reads it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Default)]
pub struct Machine {
    pub home: Option<PathBuf>,
    /// Absolute.
    pub cwd: PathBuf,
    pub vars: BTreeMap<String, String>,
}

impl Machine {
    /// A variable that is set and not empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The repository that holds the working directory, if there is one.
    pub fn repository(&self) -> Option<&Path> {
        self.cwd.ancestors().find(|folder| folder.join(".git").exists())
    }

    /// The agent session whose shell this is. It equals the `session_id` of that client's hooks.
    pub fn session(&self) -> Option<(crate::Harness, &str)> {
        [
            (crate::Harness::Codex, "CODEX_SESSION_ID"),
            (crate::Harness::Claude, "CLAUDE_CODE_SESSION_ID"),
        ]
        .into_iter()
        .find_map(|(client, name)| Some((client, self.var(name)?)))
    }
}
