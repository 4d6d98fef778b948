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

    /// The user's state folder, which may not exist yet or be read-only.
    pub fn state_dir(&self) -> Option<PathBuf> {
        self.folder("SKILLSPEC_HOME", ".skillspec")
    }

    /// The folder that the variable `name` holds, else `default` under the home folder.
    pub(crate) fn folder(&self, name: &str, default: &str) -> Option<PathBuf> {
        let named =
            self.var(name).map(|folder| skillspec_parser::files::normalize(&self.cwd.join(folder)));
        named.or_else(|| self.in_home(default))
    }

    pub(crate) fn in_home(&self, path: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(path))
    }

    /// The working directory and its parents up to the repository's root, nearest first.
    /// The home folder is left out: what lies there is the user's, not a project's.
    pub(crate) fn project_folders(&self) -> Vec<&Path> {
        if !self.cwd.is_absolute() {
            return Vec::new();
        }
        let top = self.repository().unwrap_or(&self.cwd);
        let inside = self.cwd.ancestors().take_while(|folder| folder.starts_with(top));
        inside.take_while(|folder| Some(*folder) != self.home.as_deref()).collect()
    }

    /// The outermost of the project's folders.
    pub fn project(&self) -> Option<&Path> {
        self.project_folders().last().copied()
    }
}
