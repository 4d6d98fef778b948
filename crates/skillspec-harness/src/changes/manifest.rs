//! The manifest, which records every file that `library compile` changed and how to restore it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_parser::files::sha256;

use super::applied_edit::AppliedEdit;
use super::{ChangeError, Content, Edit, Owner, content};
use crate::{Harness, Machine};

const SCHEMA: &str = "skillspec.manifest/v1";

/// A subset of the edits in a manifest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Selection {
    /// Every edit.
    All,
    /// The edits for one client, in every project.
    Client(Harness),
    /// The edits for one client that apply to the user as a whole, or to the given project.
    Here(Owner),
}

impl Selection {
    /// Whether the edits of `owner` are in this subset.
    pub fn includes(&self, owner: &Owner) -> bool {
        match self {
            Self::All => true,
            Self::Client(harness) => owner.harness == *harness,
            Self::Here(here) => {
                owner.harness == here.harness
                    && (owner.project.is_none() || owner.project == here.project)
            }
        }
    }
}

/// The edits that were made to one file, or were about to be, with the data to undo them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The hash of the file before the edits, or `None` if there was no file.
    before: Option<String>,
    /// The hash of the file after them.
    after: String,
    /// The old file can be rebuilt from the new: its first `head` bytes, then `middle`, then its
    /// last `tail` bytes.
    head: usize,
    middle: Bytes,
    tail: usize,
    steps: Vec<AppliedEdit>,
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
        Ok((Self { before, after, head, middle, tail, steps }, new))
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
        let edits = || self.edits().map(|(owner, edit)| (owner.clone(), edit.clone())).collect();
        self.wrote(bytes)
            || Self::make(path, Some(bytes), edits()).is_ok_and(|(_, again)| again == bytes)
    }

    /// The exact bytes that `written` replaced; `None` if the record is damaged.
    fn original(&self, written: &[u8]) -> Option<Content> {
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

/// All changes that have been made and not undone. It is saved before any of them is written.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    schema: String,
    /// Files were being written when this was saved, so each may have either its old or its new
    /// content.
    pub pending: bool,
    /// The records of each file, by its path with links resolved. A file has more than one record,
    /// oldest first, only while the manifest is pending.
    pub files: BTreeMap<PathBuf, Vec<Record>>,
    /// The folders that were created for those files.
    pub folders: BTreeSet<PathBuf>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            schema: SCHEMA.to_owned(),
            pending: false,
            files: BTreeMap::new(),
            folders: BTreeSet::new(),
        }
    }
}

impl Manifest {
    /// Where the manifest is kept; `None` without a home folder.
    pub fn path(machine: &Machine) -> Option<PathBuf> {
        Some(machine.state_dir()?.join("library/manifest.json"))
    }

    /// The machine's manifest; an empty one if nothing was compiled.
    pub fn read(machine: &Machine) -> Result<Self, ChangeError> {
        let Some(path) = Self::path(machine) else { return Ok(Self::default()) };
        content(&path)?.map_or_else(|| Ok(Self::default()), |bytes| Self::parse(&path, &bytes))
    }

    /// Parses a stored manifest, and refuses one in another version. `path` is used in errors.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, ChangeError> {
        #[derive(Deserialize)]
        struct Header {
            schema: String,
        }
        let invalid = |message: String| ChangeError::Manifest { path: path.to_owned(), message };
        match serde_json::from_slice::<Self>(bytes) {
            Ok(manifest) if manifest.schema == SCHEMA => Ok(manifest),
            parsed => Err(invalid(match (serde_json::from_slice::<Header>(bytes), parsed) {
                (Ok(Header { schema }), _) if schema != SCHEMA => {
                    format!("this version reads `{SCHEMA}`, not `{schema}`")
                }
                (_, parsed) => parsed.err().map(|error| error.to_string()).unwrap_or_default(),
            })),
        }
    }

    /// The edits that are currently applied to one file, in order.
    pub fn edits(&self, path: &Path) -> impl Iterator<Item = (&Owner, &Edit)> {
        self.files.get(path).and_then(|records| records.last()).into_iter().flat_map(Record::edits)
    }

    /// Whether any selected edit was made to the file, or was about to be.
    pub fn concerns(&self, path: &Path, selection: &Selection) -> bool {
        let mut edits = self.files.get(path).into_iter().flatten().flat_map(Record::edits);
        edits.any(|(owner, _)| selection.includes(owner))
    }

    /// The content of a file with every edit undone, or `None` if the file should not exist.
    ///
    /// If the file is as it was written, this is exactly the original. If someone has changed it
    /// since, the edits that remain are reversed one by one, and the other changes are kept.
    pub fn undo(&self, path: &Path, current: Option<&[u8]>) -> Result<Content, ChangeError> {
        let (Some(records), Some(current)) = (self.files.get(path), current) else {
            return Ok(current.map(<[u8]>::to_vec));
        };
        let hash = sha256(current);
        let mut wrote_it = records.iter().rev().filter(|record| record.after == hash);
        if let Some(original) = wrote_it.find_map(|record| record.original(current)) {
            return Ok(original);
        }
        let mut content = Some(current.to_vec());
        if records.iter().any(|record| record.before.as_ref() == Some(&hash)) {
            return Ok(content);
        }
        for step in records.iter().flat_map(|record| &record.steps).rev() {
            content = content.map(|bytes| step.reverse(path, bytes)).transpose()?.flatten();
        }
        let created = records.iter().any(|record| record.before.is_none());
        let is_blank = |bytes: &Vec<u8>| {
            bytes.iter().all(|byte| byte.is_ascii_whitespace() || b"{}".contains(byte))
        };
        Ok(content.filter(|bytes| !(created && is_blank(bytes))))
    }

    /// The content of a file with the selected edits undone. `None` if it has none of them.
    pub(crate) fn content_without(
        &self,
        path: &Path,
        selection: &Selection,
    ) -> Result<Option<Content>, ChangeError> {
        if !self.concerns(path, selection) {
            return Ok(None);
        }
        let original = self.undo(path, content(path)?.as_deref())?;
        let others = self.edits(path).filter(|(owner, _)| !selection.includes(owner));
        let others: Vec<_> = others.map(|(owner, edit)| (owner.clone(), edit.clone())).collect();
        Ok(Some(if others.is_empty() {
            original
        } else {
            Some(Record::make(path, original.as_deref(), others)?.1)
        }))
    }

    /// The files in which the YAML key `wanted` was replaced.
    pub(crate) fn files_setting<'a>(&'a self, wanted: &'a str) -> impl Iterator<Item = &'a Path> {
        let sets = move |(_, edit): (&Owner, &Edit)| matches!(edit, Edit::Block { key, .. } if key == wanted);
        self.files.keys().map(PathBuf::as_path).filter(move |path| self.edits(path).any(sets))
    }
}
