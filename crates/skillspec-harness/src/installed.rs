//! One skill as a client finds it on disk.

use std::path::{Path, PathBuf};

use skillspec_parser::Skill;

use crate::{Loading, Scope, Visibility};

/// A skill in one of a client's roots.
#[derive(Debug)]
pub struct Installed {
    /// The parsed file.
    pub skill: Skill,
    /// The path at which the client finds the file.
    pub path: PathBuf,
    /// The file with its links resolved.
    pub real: PathBuf,
    /// The root that it was found in.
    pub root: PathBuf,
    /// The name under which it is listed and invoked: `name` or `plugin:name`.
    pub id: String,
    /// The scope of its root.
    pub scope: Scope,
    /// The name of the plugin that provides it.
    pub plugin: Option<String>,
    /// It is a single-file command, which the client lists among its skills.
    pub command: bool,
    /// Whether the client can load it, and what it reads as the name and description.
    pub loading: Loading,
    /// Another skill of the same name takes its place.
    pub shadowed: bool,
    /// The more restrictive of what its author and the user's settings ask for.
    pub visibility: Visibility,
    /// The user's settings name this skill and turn it on.
    pub pinned: bool,
    /// The client lists it, but the user's settings forbid activating it.
    pub refused: bool,
}

impl Installed {
    /// Whether the client offers it to the model when a session starts.
    pub fn is_listed(&self) -> bool {
        self.loading.loads() && !self.shadowed && self.visibility.is_listed()
    }

    /// The folder that holds [`Self::path`].
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The name that the skill declares, with its plugin's prefix. A client may report this name.
    pub fn declared_id(&self) -> String {
        self.with_plugin(self.skill.name())
    }

    /// The name of the skill's folder, with its plugin's prefix. A client may report this name too.
    pub fn folder_id(&self) -> String {
        self.with_plugin(self.skill.folder_name())
    }

    fn with_plugin(&self, name: &str) -> String {
        self.plugin.as_ref().map_or_else(|| name.to_owned(), |plugin| format!("{plugin}:{name}"))
    }
}
