//! Where skills are looked for, and what the catalogue knows of each.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A folder with skills at any depth below it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Root {
    /// The folder's absolute path.
    pub path: PathBuf,
    /// The plugin that the folder belongs to. Its name is put before each skill's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    /// Whether a skill inside another skill's folder is indexed as a skill of its own.
    #[serde(default)]
    pub nested: bool,
}

impl Root {
    /// A folder that belongs to no plugin, and whose skills are not nested.
    pub fn new(path: PathBuf) -> Self {
        Self { path, plugin: None, nested: false }
    }
}

/// One skill, however many copies and links of it there are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Unique in its index: the listed name, preceded by `folder/` if different skills share that
    /// name.
    pub id: String,
    /// The skill's name, without its plugin's.
    pub name: String,
    /// The plugin that it came with.
    pub plugin: Option<String>,
    /// The `SKILL.md` of the copy under the earliest root.
    pub path: PathBuf,
    /// The author's description, on one line.
    pub description: String,
    /// Whether a `skill.spec.yml` lies beside the entry file.
    pub has_contract: bool,
    /// False if its author or its user made it manual-only or turned it off.
    pub routable: bool,
}

impl Entry {
    /// The name under which clients list it.
    pub fn listed_name(&self) -> String {
        listed_name(self.plugin.as_deref(), &self.name)
    }

    /// The folder that holds the entry file.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

pub(crate) fn listed_name(plugin: Option<&str>, name: &str) -> String {
    plugin.map_or_else(|| name.to_owned(), |plugin| format!("{plugin}:{name}"))
}
