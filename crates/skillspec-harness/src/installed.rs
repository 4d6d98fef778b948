//! One skill as a client finds it on disk.

use std::path::{Path, PathBuf};

use skillspec_parser::Skill;

use crate::{Loading, Scope, Visibility};

/// A skill in one of a client's roots.
#[derive(Debug)]
pub struct Installed {
    pub skill: Skill,
    /// The file as the client reaches it.
    pub path: PathBuf,
    /// The file with its links resolved.
    pub real: PathBuf,
    pub root: PathBuf,
    /// As it is listed and invoked: `name` or `plugin:name`.
    pub id: String,
    pub scope: Scope,
    pub plugin: Option<String>,
    /// A one-file command that the client lists among its skills.
    pub command: bool,
    pub loading: Loading,
    /// Another skill of the same name takes its place.
    pub shadowed: bool,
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

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}
