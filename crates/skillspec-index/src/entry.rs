//! Where skills are looked for, and what the catalogue knows of each.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A folder with skills at any depth below it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Root {
    /// Absolute.
    pub path: PathBuf,
    /// The plugin whose name its skills carry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    /// A skill inside another is a skill too, and not that one's resource.
    #[serde(default)]
    pub nested: bool,
}

impl Root {
    pub fn new(path: PathBuf) -> Self {
        Self { path, plugin: None, nested: false }
    }
}

/// One skill, however many copies and links of it there are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Unique in its index: the listed name, after `folder/` if different skills share that.
    pub id: String,
    pub name: String,
    pub plugin: Option<String>,
    /// The `SKILL.md` of the copy under the earliest root.
    pub path: PathBuf,
    /// On one line.
    pub description: String,
    pub has_contract: bool,
    /// False if its author or its user made it manual-only or turned it off.
    pub routable: bool,
}

impl Entry {
    /// The name under which clients list it.
    pub fn listed_name(&self) -> String {
        listed_name(self.plugin.as_deref(), &self.name)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

pub(crate) fn listed_name(plugin: Option<&str>, name: &str) -> String {
    plugin.map_or_else(|| name.to_owned(), |plugin| format!("{plugin}:{name}"))
}
