//! The edits to one file, with the data to undo them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skillspec_parser::files::sha256;

use super::applied_edit::AppliedEdit;
use super::block::Block;
use super::{ChangeError, Content, DESCRIPTION, Edit, Owner};
use crate::Harness;

/// The edits that were made to one file, or were about to be, with the data to undo them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The hash of the file before the edits, or `None` if there was no file.
    pub(super) before: Option<String>,
    /// The hash of the file after them.
    pub(super) after: String,
    /// The old file can be rebuilt from the new: its first `head` bytes, then `middle`, then its
    /// last `tail` bytes.
    head: usize,
    middle: Bytes,
    tail: usize,
    pub(super) steps: Vec<AppliedEdit>,
    /// Whether a copy is kept beside the file. Release 0.1.0 kept none.
    #[serde(default)]
    pub(super) beside: bool,
    /// The options of each client's compile, so that it can be repeated wherever the file goes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    options: BTreeMap<Harness, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Bytes {
    Text(String),
    Raw(Vec<u8>),
}

impl Record {
    /// Applies `edits` to the content `before`, in memory. Returns their record and the new
    /// content.
    pub fn make(
        path: &Path,
        before: Option<&[u8]>,
        edits: Vec<(Owner, Edit)>,
    ) -> Result<(Self, Vec<u8>), ChangeError> {
        let (mut content, mut steps) = (before.map(<[u8]>::to_vec), Vec::new());
        for (owner, edit) in edits {
            let (step, bytes) = AppliedEdit::make(owner, edit, path, content)?;
            steps.push(step);
            content = Some(bytes);
        }
        let (old, new) = (before.unwrap_or_default(), content.unwrap_or_default());
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let from_end = old[head..].iter().rev().zip(new[head..].iter().rev());
        let tail = from_end.take_while(|(a, b)| a == b).count();
        let middle = String::from_utf8(old[head..old.len() - tail].to_vec());
        let middle = middle.map_or_else(|error| Bytes::Raw(error.into_bytes()), Bytes::Text);
        let (before, after) = (before.map(sha256), sha256(&new));
        let options = BTreeMap::new();
        Ok((Self { before, after, head, middle, tail, steps, beside: false, options }, new))
    }

    /// Marks the record as one that has a copy beside its file, and stores the `options` of the
    /// compile of each edit in it.
    #[doc(hidden)]
    pub fn keep_beside(&mut self, options: impl Fn(&Owner) -> Option<Value>) {
        let owners = self.edits().map(|(owner, _)| owner);
        self.options = owners.filter_map(|owner| Some((owner.harness, options(owner)?))).collect();
        self.beside = true;
    }

    /// The options that [`Self::keep_beside`] stored for a client.
    #[doc(hidden)]
    pub fn options(&self, harness: Harness) -> Option<&Value> {
        self.options.get(&harness)
    }

    /// The same record, with every edit belonging to `project`.
    pub(super) fn owned_by(&self, project: Option<&Path>) -> Self {
        let mut record = self.clone();
        record.steps.iter_mut().for_each(|step| step.owner.project = project.map(Path::to_owned));
        record
    }

    /// The record as it is kept beside its file. It names no project. Nor does it quote a settings
    /// file, which can hold secrets and be ignored by git where the copy is not.
    pub(super) fn portable(&self) -> Self {
        let mut record = self.owned_by(None);
        let is_setting =
            |(_, edit): (_, &Edit)| matches!(edit, Edit::Entries { .. } | Edit::Items { .. });
        let is_punctuation =
            matches!(&self.middle, Bytes::Text(t) if !t.contains(char::is_alphanumeric));
        if self.edits().any(is_setting) && !is_punctuation {
            record.middle = Bytes::Text(String::new());
        }
        record
    }

    /// The edits in the order in which they were applied.
    pub fn edits(&self) -> impl Iterator<Item = (&Owner, &Edit)> {
        self.steps.iter().map(|step| (&step.owner, &step.edit))
    }

    /// Whether `bytes` are exactly what was written.
    pub fn wrote(&self, bytes: &[u8]) -> bool {
        self.after == sha256(bytes)
    }

    /// Whether a file with these bytes still has all of the edits, whatever else in it has changed.
    pub fn stands(&self, path: &Path, bytes: &[u8]) -> bool {
        self.wrote(bytes) || self.redo(path, Some(bytes)).is_some_and(|again| again == bytes)
    }

    /// The result of making the same edits to `content`, if they can be made.
    pub(super) fn redo(&self, path: &Path, content: Option<&[u8]>) -> Option<Vec<u8>> {
        let edits = self.edits().map(|(owner, edit)| (owner.clone(), edit.clone())).collect();
        Self::make(path, content, edits).ok().map(|(_, bytes)| bytes)
    }

    /// The `description` lines that were written.
    pub(super) fn descriptions(&self) -> impl Iterator<Item = &str> {
        self.edits().filter_map(|(_, edit)| match edit {
            Edit::Block { key, text } if key == DESCRIPTION => Some(text.as_str()),
            _ => None,
        })
    }

    /// Whether a file with these bytes has a description that was written.
    pub(super) fn keeps_description(&self, path: &Path, bytes: &[u8]) -> bool {
        let is_there = |text| {
            Block::locate(path, bytes.to_vec(), DESCRIPTION).is_some_and(|now| now.text() == text)
        };
        self.descriptions().any(is_there)
    }

    /// The exact bytes that `written` replaced; `None` if the record is damaged.
    pub(super) fn original(&self, written: &[u8]) -> Option<Content> {
        let Some(before) = &self.before else { return Some(None) };
        let middle = match &self.middle {
            Bytes::Text(text) => text.as_bytes(),
            Bytes::Raw(bytes) => bytes,
        };
        let tail = &written[written.len().checked_sub(self.tail)?..];
        let bytes = [written.get(..self.head)?, middle, tail].concat();
        (sha256(&bytes) == *before).then_some(Some(bytes))
    }
}
