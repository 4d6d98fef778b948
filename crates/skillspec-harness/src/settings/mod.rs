//! Reads and edits a client's settings file, JSONC or TOML, keeping the rest as its owner wrote it.
//!
//! A place in a file is a list of keys. Where a key meets a list, it is read as an index.

mod encoding;
mod json;
#[cfg(test)]
mod tests;
mod toml;

use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use skillspec_parser::files::{self, ReadError};

use self::encoding::Encoding;

/// Why a settings file could not be read or changed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages show what the fields hold")]
pub enum SettingsError {
    /// The file could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The file could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    /// The file is not valid JSONC or TOML.
    #[error("{}:{line}:{column}: {message}", path.display())]
    Syntax { path: PathBuf, line: usize, column: usize, message: String },
    /// A key holds something other than the table or list that an edit needs.
    #[error("{}: `{key}` is not {expected}", path.display())]
    Shape { path: PathBuf, key: String, expected: &'static str },
}

/// A syntax error: line, column and message.
type SyntaxError = (usize, usize, String);

/// The first `depth` keys lead to something that is not `expected`.
struct Mismatch {
    depth: usize,
    expected: &'static str,
}

impl Mismatch {
    fn table(depth: usize) -> Self {
        Self { depth, expected: "a table" }
    }

    fn list(depth: usize) -> Self {
        Self { depth, expected: "a list" }
    }
}

/// The edits that each syntax implements.
trait Document {
    fn get(&self, keys: &[&str]) -> Option<Value>;
    fn set(&mut self, keys: &[&str], value: &Value) -> Result<(), Mismatch>;
    fn push(&mut self, keys: &[&str], item: &Value) -> Result<(), Mismatch>;
    fn remove(&mut self, keys: &[&str]) -> bool;
    fn text(&self) -> String;

    fn append(&mut self, keys: &[&str], items: &[Value]) -> Result<(), Mismatch> {
        items.iter().try_for_each(|item| self.push(keys, item))
    }

    /// Removes entries of the table at `keys`, or items of the list by their ascending indices.
    fn remove_all(&mut self, keys: &[&str], names: &[String]) {
        names.iter().rev().for_each(|name| _ = self.remove(&[keys, &[name.as_str()]].concat()));
    }

    /// Adds keys that the table at `keys` does not have.
    fn extend(&mut self, keys: &[&str], entries: &Map<String, Value>) -> Result<(), Mismatch> {
        entries
            .iter()
            .try_for_each(|(key, value)| self.set(&[keys, &[key.as_str()]].concat(), value))
    }
}

/// An open settings file. Comments, key order, indentation, encoding and line ends survive edits.
pub struct Settings {
    path: PathBuf,
    encoding: Encoding,
    document: Box<dyn Document>,
    original: Vec<u8>,
    /// The document's text before any edit.
    unedited: String,
}

/// Reads a settings file as a value. A missing or blank file is an empty table.
pub fn read(path: &Path) -> Result<Value, SettingsError> {
    value_of(path, &read_bytes(path)?)
}

/// The value of a settings file with these bytes, without the cost of an editable tree.
pub(crate) fn value_of(path: &Path, bytes: &[u8]) -> Result<Value, SettingsError> {
    let (text, _) = Encoding::decode(bytes).map_err(|error| syntax(path, error))?;
    if is_toml(path) { toml::value(&text) } else { json::value(&text) }
        .map_err(|error| syntax(path, error))
}

impl Settings {
    /// Opens the file, as TOML if its name ends in `.toml`. A missing or blank file is an empty table.
    pub fn open(path: &Path) -> Result<Self, SettingsError> {
        Self::parse(path, &read_bytes(path)?)
    }

    /// Opens `bytes` as the content of `path`.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, SettingsError> {
        let (text, encoding) = Encoding::decode(bytes).map_err(|error| syntax(path, error))?;
        let document: Box<dyn Document> = if is_toml(path) {
            Box::new(toml::Toml::parse(&text).map_err(|error| syntax(path, error))?)
        } else {
            Box::new(json::Json::parse(&text).map_err(|error| syntax(path, error))?)
        };
        let unedited = document.text();
        Ok(Self { path: path.to_owned(), encoding, document, original: bytes.to_vec(), unedited })
    }

    /// The whole file as a value.
    pub fn value(&self) -> Value {
        self.get(&[]).unwrap_or_else(|| Value::Object(Default::default()))
    }

    /// The value at `keys`.
    pub fn get(&self, keys: &[&str]) -> Option<Value> {
        self.document.get(keys)
    }

    /// Sets the value at `keys`, making the tables above it.
    pub fn set(&mut self, keys: &[&str], value: &Value) -> Result<(), SettingsError> {
        self.document.set(keys, value).map_err(|mismatch| self.shape(keys, mismatch))
    }

    /// Adds keys that the table at `keys` does not have yet, in time linear in their number.
    pub(crate) fn extend(
        &mut self,
        keys: &[&str],
        entries: &Map<String, Value>,
    ) -> Result<(), SettingsError> {
        self.document.extend(keys, entries).map_err(|mismatch| self.shape(keys, mismatch))
    }

    /// Appends to the list at `keys`, making it and the tables above it.
    pub fn push(&mut self, keys: &[&str], item: &Value) -> Result<(), SettingsError> {
        self.document.push(keys, item).map_err(|mismatch| self.shape(keys, mismatch))
    }

    /// [`push`](Self::push) for many items, in time linear in their number.
    pub(crate) fn append(&mut self, keys: &[&str], items: &[Value]) -> Result<(), SettingsError> {
        self.document.append(keys, items).map_err(|mismatch| self.shape(keys, mismatch))
    }

    /// Removes these entries of the table at `keys`.
    pub(crate) fn remove_all(&mut self, keys: &[&str], names: &[String]) {
        self.document.remove_all(keys, names);
    }

    /// Removes the value at `keys`; false if there was none.
    pub fn remove(&mut self, keys: &[&str]) -> bool {
        self.document.remove(keys)
    }

    /// Keeps the items of the list at `keys` that pass `keep`; returns the number removed.
    pub fn retain(&mut self, keys: &[&str], mut keep: impl FnMut(&Value) -> bool) -> usize {
        let Some(Value::Array(items)) = self.get(keys) else { return 0 };
        let removed = (0..items.len()).filter(|&at| !keep(&items[at]));
        let removed: Vec<String> = removed.map(|at| at.to_string()).collect();
        self.remove_all(keys, &removed);
        removed.len()
    }

    /// Removes the list or table at `keys` if it is empty, then each parent that this empties.
    pub fn prune(&mut self, keys: &[&str]) {
        self.prune_below(keys, 0);
    }

    /// Like [`prune`](Self::prune), but never removes the first `kept` keys of the path.
    pub(crate) fn prune_below(&mut self, keys: &[&str], kept: usize) {
        for depth in (kept + 1..=keys.len()).rev() {
            match self.get(&keys[..depth]) {
                None => {}
                Some(Value::Array(items)) if items.is_empty() => _ = self.remove(&keys[..depth]),
                Some(Value::Object(table)) if table.is_empty() => _ = self.remove(&keys[..depth]),
                Some(_) => return,
            }
        }
    }

    /// The text of the file as edited.
    pub fn text(&self) -> String {
        self.document.text()
    }

    /// The bytes of the file as edited, in its own encoding.
    pub fn bytes(&self) -> Vec<u8> {
        let text = self.text();
        if text == self.unedited { self.original.clone() } else { self.encoding.encode(&text) }
    }

    /// Whether the edits changed the text.
    pub(crate) fn is_changed(&self) -> bool {
        self.text() != self.unedited
    }

    /// Writes a changed file atomically: through a link, keeping its mode, making its folder.
    pub fn save(&self) -> Result<(), SettingsError> {
        if !self.is_changed() {
            return Ok(());
        }
        files::write_atomic(&self.path, &self.bytes())
            .map_err(|cause| SettingsError::Write { path: self.path.clone(), cause })
    }

    fn shape(&self, keys: &[&str], mismatch: Mismatch) -> SettingsError {
        let key = keys[..mismatch.depth].join(".");
        SettingsError::Shape { path: self.path.clone(), key, expected: mismatch.expected }
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn syntax(path: &Path, (line, column, message): SyntaxError) -> SettingsError {
    SettingsError::Syntax { path: path.to_owned(), line, column, message }
}

/// A syntax error at a byte offset of `text`.
fn syntax_at(text: &str, offset: usize, message: impl Into<String>) -> SyntaxError {
    let before = &text[..text.floor_char_boundary(offset)];
    let last_line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() + 1, last_line.chars().count() + 1, message.into())
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, SettingsError> {
    Ok(crate::disk::read_if_present(path)?.unwrap_or_default())
}
/// A setting that is one string or a list of them.
pub(crate) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().into_iter().collect(),
    }
}
