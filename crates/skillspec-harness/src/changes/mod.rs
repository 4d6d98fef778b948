//! Changes to a client's files that can be undone, even after others have edited those files.
//!
//! Nothing here writes to the disk. It only computes the bytes that a file should have.

mod applied_edit;
mod authored;
mod beside;
pub(crate) mod block;
mod manifest;
mod record;
mod recovery;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use skillspec_parser::files::ReadError;

pub use self::authored::as_authored;
pub use self::beside::recorded_file;
pub use self::beside::restore_file;
pub use self::manifest::{Manifest, Selection};
pub use self::record::Record;
use crate::settings::SettingsError;
use crate::{Harness, disk};

const DESCRIPTION: &str = "description";

/// The bytes of a file, or `None` if there is no file.
type Content = Option<Vec<u8>>;

/// Why a change could not be made or undone.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages show what the fields hold")]
pub enum ChangeError {
    /// A file could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A settings file is malformed, or has the wrong kind of value at a key.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The edit is for a Markdown file's frontmatter, and the file has none.
    #[error("{} has no frontmatter to edit", .0.display())]
    NoFrontmatter(PathBuf),
    /// The file to create already exists with other content.
    #[error("{} exists already", .0.display())]
    Exists(PathBuf),
    /// The manifest or a restore file is malformed or in another version.
    #[error("{}: {message}", path.display())]
    Manifest { path: PathBuf, message: String },
}

/// The `library compile` run that an edit belongs to.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    /// The client that the library was compiled for.
    pub harness: Harness,
    /// The project, if the edit applies only there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
}

/// What is done to a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs, reason = "each variant's comment names its fields")]
pub enum Edit {
    /// Sets `entries` in the table of a settings file that the path `keys` leads to.
    Entries {
        keys: Vec<String>,
        entries: Map<String, Value>,
        /// A string that is found where a table is expected is shorthand for `{"*": string}`, and
        /// is expanded.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        wildcard: bool,
    },
    /// Adds `items` to the list of a settings file that the path `keys` leads to, unless it has
    /// them.
    Items { keys: Vec<String>, items: Vec<Value> },
    /// Replaces the top-level `key` of a YAML file, or of a Markdown file's frontmatter, with the
    /// lines in `text`.
    Block { key: String, text: String },
    /// Creates the file with `text` as its content.
    Create { text: String },
}

/// An edit and its file.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// The file, which need not exist yet.
    pub path: PathBuf,
    /// What to do to it.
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
    /// Merges `other` into this edit if both add to the same table or list. Otherwise it returns
    /// `other`.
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
