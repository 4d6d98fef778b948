//! Changes to a client's files that can be taken back, even after others have edited those files.
//!
//! Nothing here writes: it computes the bytes that a file should have.

mod applied_edit;
pub(crate) mod block;
mod manifest;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use skillspec_parser::files::ReadError;

pub use self::manifest::{Manifest, Record, Selection};
use crate::settings::SettingsError;
use crate::{Harness, disk};

/// The bytes of a file, or `None` if there is no file.
type Content = Option<Vec<u8>>;

/// Why a change could not be made or taken back.
#[derive(Debug, thiserror::Error)]
pub enum ChangeError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("{} has no frontmatter to edit", .0.display())]
    NoFrontmatter(PathBuf),
    #[error("{} exists already", .0.display())]
    Exists(PathBuf),
    #[error("{}: {message}", path.display())]
    Manifest { path: PathBuf, message: String },
}

/// The compile that made an edit.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub harness: Harness,
    /// Set for an edit that concerns only that project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
}

/// What is done to a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Edit {
    /// Sets entries in a table of a settings file.
    Entries {
        keys: Vec<String>,
        entries: Map<String, Value>,
        /// Text found in place of a table on the way is short for a table with that text under `*`.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        wildcard: bool,
    },
    /// Adds items to a list in a settings file, unless it has them.
    Items { keys: Vec<String>, items: Vec<Value> },
    /// Replaces a top-level key of a YAML file, or of a Markdown file's frontmatter, with these lines.
    Block { key: String, text: String },
    /// Creates the file.
    Create { text: String },
}

/// An edit and its file.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub path: PathBuf,
    pub edit: Edit,
}

impl Change {
    pub(crate) fn entry(path: PathBuf, keys: &[&str], key: &str, value: Value) -> Self {
        let entries = Map::from_iter([(key.to_owned(), value)]);
        Self { path, edit: Edit::Entries { keys: owned(keys), entries, wildcard: false } }
    }

    pub(crate) fn item(path: PathBuf, keys: &[&str], item: Value) -> Self {
        Self { path, edit: Edit::Items { keys: owned(keys), items: vec![item] } }
    }

    pub(crate) fn under_wildcard(mut self) -> Self {
        if let Edit::Entries { wildcard, .. } = &mut self.edit {
            *wildcard = true;
        }
        self
    }
}

impl Edit {
    /// Takes in `other` if both add to the same table or list; else gives it back.
    pub fn absorb(&mut self, other: Self) -> Option<Self> {
        match (self, other) {
            (
                Self::Entries { keys, entries, .. },
                Self::Entries { keys: theirs, entries: more, .. },
            ) if *keys == theirs => {
                entries.extend(more);
                None
            }
            (Self::Items { keys, items }, Self::Items { keys: theirs, items: more })
                if *keys == theirs =>
            {
                items.extend(more);
                None
            }
            (_, other) => Some(other),
        }
    }
}

/// The content of a file; `None` if there is none.
pub fn content(path: &Path) -> Result<Option<Vec<u8>>, ChangeError> {
    Ok(disk::read_if_present(path)?)
}

/// The name under which the manifest knows a file: its path with links resolved.
pub fn identity(path: &Path) -> PathBuf {
    disk::resolve(path)
}

fn owned(keys: &[&str]) -> Vec<String> {
    keys.iter().map(|&key| key.to_owned()).collect()
}
