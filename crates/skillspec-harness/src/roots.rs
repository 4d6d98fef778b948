//! The folders in which a client looks for skills.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_parser::files;

use crate::{Harness, Machine, View};

/// Where a skill or a setting comes from.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The current project.
    Project,
    /// The user's home folder, so it applies in every project.
    User,
    /// An installed plugin.
    Plugin,
}

/// A folder of skills. It need not exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root {
    /// The folder that holds the skills' own folders.
    pub path: PathBuf,
    /// Whether it belongs to the project, the user or a plugin.
    pub scope: Scope,
    /// The name of the plugin that provides it.
    pub plugin: Option<String>,
}

impl Root {
    pub(crate) fn user(path: PathBuf) -> Self {
        Self { path, scope: Scope::User, plugin: None }
    }

    pub(crate) fn plugin(path: PathBuf, name: &str) -> Self {
        Self { path, scope: Scope::Plugin, plugin: Some(name.to_owned()) }
    }

    /// A folder that the client's settings name. A relative one belongs to the project.
    pub(crate) fn named(machine: &Machine, path: &str) -> Self {
        let scope = if Path::new(path).has_root() { Scope::User } else { Scope::Project };
        Self { path: files::normalize(&machine.cwd.join(path)), scope, plugin: None }
    }

    /// Each of `paths` in the home folder.
    pub(crate) fn in_home(machine: &Machine, paths: &[&str]) -> Vec<Self> {
        paths.iter().filter_map(|path| machine.in_home(path)).map(Self::user).collect()
    }

    /// Each of `paths` in each of the project's folders, nearest first.
    pub(crate) fn in_project(view: &View, paths: &[&str]) -> Vec<Self> {
        let folders = view.project_folders().iter();
        let paths = folders.flat_map(|folder| paths.iter().map(|path| folder.join(path)));
        paths.map(|path| Self { path, scope: Scope::Project, plugin: None }).collect()
    }
}

impl Harness {
    /// Whether the client's own folder exists, for the user or in the project.
    pub fn is_present(self, machine: &Machine) -> bool {
        let own = self.client().facts().project_marker;
        self.config_dir(machine).is_some_and(|folder| folder.is_dir())
            || machine.project_folders().iter().any(|folder| folder.join(own).is_dir())
    }

    /// Whether the client also lists a skill that lies inside another skill's folder.
    pub fn lists_nested_skills(self) -> bool {
        self.client().facts().depth > 1 && self.client().facts().searches_skill_folders
    }

    /// The outermost folder in which this client reads a project's skills when it is started here.
    #[doc(hidden)]
    pub fn project(self, machine: &Machine) -> Option<&Path> {
        let project = machine.project()?;
        Some(if self.client().facts().reads_parent_folders { project } else { &machine.cwd })
    }

    /// The folder of the user's settings for this client.
    pub fn config_dir(self, machine: &Machine) -> Option<PathBuf> {
        self.client().config_dir(machine)
    }

    /// Where a skill is installed for the user.
    pub fn user_root(self, machine: &Machine) -> Option<PathBuf> {
        self.client().user_root(machine)
    }

    /// Where a skill is installed in `project`.
    pub fn project_root(self, project: &Path) -> PathBuf {
        project.join(self.client().facts().project_root)
    }

    /// Whether a folder of this name, in a repository of skills, holds the builds for this client:
    /// its own folder in a project, such as `.claude`, or its name, as in `dist/claude-code`.
    #[doc(hidden)]
    pub fn is_meant_by(self, folder: &str) -> bool {
        let own = self.client().facts().project_marker.split('/').next();
        let plain = folder.trim_start_matches('.');
        own == Some(folder)
            || plain
                .strip_prefix(self.id())
                .is_some_and(|rest| matches!(rest, "" | "-code" | "-cli"))
    }

    /// The root of `scope` that the fewest other clients read.
    pub fn own_root(self, machine: &Machine, scope: Scope) -> Option<PathBuf> {
        match scope {
            Scope::Project => {
                let own = self.project(machine)?.join(self.client().facts().project_marker);
                Some(if own.ends_with("skills") { own } else { own.join("skills") })
            }
            Scope::User | Scope::Plugin => Some(self.config_dir(machine)?.join("skills")),
        }
    }

    /// Every root that the client reads, enabled plugins included. Where two skills have one
    /// name, the earlier root wins. No skill is opened.
    pub fn roots(self, machine: &Machine) -> Vec<Root> {
        self.client().roots(&View::new(machine))
    }

    /// The [`Self::roots`] of each of `clients`, without those of the plugins that lie in a
    /// `.claude/skills`. Finding these takes time for each skill, so it is left to a caller that walks
    /// the roots anyway.
    #[doc(hidden)]
    pub fn outer_roots(clients: &[Self], machine: &Machine) -> Vec<(Self, Root)> {
        let mut view = View::new(machine);
        view.is_shallow = true;
        let of =
            |&client: &Self| client.client().roots(&view).into_iter().map(move |it| (client, it));
        clients.iter().flat_map(of).collect()
    }

    /// Whether the plugin `name` is installed and enabled.
    #[doc(hidden)]
    pub fn has_plugin(self, name: &str, machine: &Machine) -> bool {
        self.client().has_plugin(name, &View::new(machine))
    }

    /// The files that decide which roots are read and which skills are visible.
    pub fn settings_files(self, machine: &Machine) -> Vec<PathBuf> {
        self.client().settings_files(machine)
    }
}
