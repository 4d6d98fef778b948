//! The process's environment as a value, so that no library has to read the real one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skillspec_parser::{files, git};

use crate::{Harness, is_plugin};

const STATE_FOLDER: &str = ".skillspec";

/// The home folder, working directory and environment variables that an operation runs with.
#[derive(Debug, Clone, Default)]
pub struct Machine {
    /// The user's home folder, if there is one.
    pub home: Option<PathBuf>,
    /// The working directory, as an absolute path.
    pub cwd: PathBuf,
    /// The environment variables.
    pub vars: BTreeMap<String, String>,
}

impl Machine {
    /// A variable that is set and not empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The repository that holds the working directory, if there is one.
    pub fn repository(&self) -> Option<&Path> {
        git::repository_of(&self.cwd)
    }

    /// The project that holds the working directory: the nearest folder at or above it with a
    /// `.git` or a `.skillspec`, else the working directory itself. The search stops below the
    /// home folder, whose `.skillspec` is the user's.
    ///
    /// Runs, installed skills, hook settings and the record of use all take their root from here.
    pub fn project_root(&self) -> &Path {
        let is_root = |f: &&Path| f.join(STATE_FOLDER).is_dir() || f.join(".git").exists();
        let mut roots = self.folders_below_home().filter(is_root);
        let nearest = roots.next().unwrap_or(&self.cwd);
        if self.is_only_sandbox_root(nearest) {
            // A run needs a root that it can write to.
            return roots
                .next()
                .filter(|root| tempfile::tempfile_in(root).is_ok())
                .unwrap_or(nearest);
        }
        nearest
    }

    /// This user in the folder `cwd`, without this process's variables. It is for finding the project
    /// that another folder belongs to.
    #[doc(hidden)]
    pub fn in_folder(&self, cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), home: self.home.clone(), ..Self::default() }
    }

    /// Whether `folder` looks like a project only because Codex's sandbox has put an empty `.git`
    /// there, as it does in each folder that it lets a command write to.
    fn is_only_sandbox_root(&self, folder: &Path) -> bool {
        self.var("CODEX_SESSION_ID").is_some()
            && folder.join(".git").read_dir().is_ok_and(|mut entries| entries.next().is_none())
            && !folder.join(STATE_FOLDER).is_dir()
    }

    /// The working directory and its parents, nearest first, up to but without the home folder.
    fn folders_below_home(&self) -> impl Iterator<Item = &Path> {
        self.cwd.ancestors().take_while(|folder| Some(*folder) != self.home.as_deref())
    }

    /// The client and id of the agent session that this process runs in. The id equals the
    /// `session_id` in that client's hook events.
    pub fn session(&self) -> Option<(Harness, &str)> {
        let of = |client, variable| Some((client, self.var(variable)?));
        // The shell of a subagent of Copilot has an id that no hook is told, and that has no folder.
        let is_main_agent = |(client, id): &(Harness, &str)| {
            client.config_dir(self).is_some_and(|own| own.join("session-state").join(id).is_dir())
        };
        of(Harness::Codex, "CODEX_SESSION_ID")
            .or(of(Harness::Claude, "CLAUDE_CODE_SESSION_ID"))
            .or(of(Harness::OpenCode, "SKILLSPEC_OPENCODE_SESSION_ID"))
            .or_else(|| of(Harness::Copilot, "COPILOT_AGENT_SESSION_ID").filter(is_main_agent))
    }

    /// The user's state folder, which may not exist yet or be read-only.
    pub fn state_dir(&self) -> Option<PathBuf> {
        self.folder("SKILLSPEC_HOME", STATE_FOLDER)
    }

    /// The folder that the variable `name` holds, else `default` under the home folder.
    pub(crate) fn folder(&self, name: &str, default: &str) -> Option<PathBuf> {
        let named = self.var(name).map(|folder| files::normalize(&self.cwd.join(folder)));
        named.or_else(|| self.in_home(default))
    }

    pub(crate) fn in_home(&self, path: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(path))
    }

    /// The folders in which clients look for a project's skills and settings, nearest first: from
    /// the working directory up to the project root, and on to the top of its repository.
    pub(crate) fn project_folders(&self) -> Vec<&Path> {
        if !self.cwd.is_absolute() {
            return Vec::new();
        }
        let top = self.repository().unwrap_or_else(|| self.project_root());
        self.folders_below_home().take_while(|folder| folder.starts_with(top)).collect()
    }

    /// The outermost folder in which clients look for the project's skills and settings. It is
    /// [`Self::project_root`], unless that is a subfolder of a repository.
    pub fn project(&self) -> Option<&Path> {
        self.project_folders().last().copied()
    }

    /// The values of the `${CLAUDE_…}` variables for the skill in `folder`.
    pub fn skill_variables(&self, folder: &Path, in_plugin: bool) -> Vec<(&'static str, String)> {
        let plugin = in_plugin.then(|| {
            let with_manifest = folder.ancestors().take(6).find(|above| is_plugin(above));
            with_manifest.or(folder.ancestors().nth(2))
        });
        let mut variables = vec![
            ("CLAUDE_SKILL_DIR", files::slashed(folder)),
            ("CLAUDE_PLUGIN_ROOT", files::slashed(plugin.flatten().unwrap_or(folder))),
            ("CLAUDE_PROJECT_DIR", files::slashed(self.project_root())),
        ];
        variables.extend(self.session().map(|(_, id)| ("CLAUDE_SESSION_ID", id.to_owned())));
        variables
    }
}
