//! The manifest, which records every file that `library compile` changed and how to restore it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skillspec_parser::files::sha256;

use super::{ChangeError, Content, Edit, Owner, Record, content};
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
    /// The records that were taken out of `files` because the skill was replaced whole.
    #[serde(skip)]
    pub(super) replaced: BTreeMap<PathBuf, Vec<Record>>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            schema: SCHEMA.to_owned(),
            pending: false,
            files: BTreeMap::new(),
            folders: BTreeSet::new(),
            replaced: BTreeMap::new(),
        }
    }
}

impl Manifest {
    /// Where the manifest is kept; `None` without a home folder.
    pub fn path(machine: &Machine) -> Option<PathBuf> {
        Some(machine.state_dir()?.join("library/manifest.json"))
    }

    /// The machine's manifest, with the records that lie beside the user's and this project's
    /// files. It is empty if nothing was compiled.
    pub fn read(machine: &Machine) -> Result<Self, ChangeError> {
        let mut manifest = Self::stored(machine)?;
        let mut errors = manifest.recover_known(machine);
        errors.extend(manifest.recover_unknown(machine));
        errors.into_iter().next().map_or(Ok(manifest), Err)
    }

    /// The manifest as it was last saved, whatever has become of its files since.
    #[doc(hidden)]
    pub fn stored(machine: &Machine) -> Result<Self, ChangeError> {
        let Some(path) = Self::path(machine) else { return Ok(Self::default()) };
        content(&path)?.map_or_else(|| Ok(Self::default()), |bytes| Self::parse(&path, &bytes))
    }

    /// Parses a stored manifest, and refuses one in another version. `path` is used in errors.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, ChangeError> {
        parse_versioned(path, bytes, SCHEMA, |manifest: &Self| &manifest.schema)
    }

    /// The files with a selected edit that a new version of their skill has replaced.
    #[doc(hidden)]
    pub fn replaced(&self, selection: &Selection) -> Vec<PathBuf> {
        let selected = |record: &Record| record.edits().any(|(owner, _)| selection.includes(owner));
        let files = self.replaced.iter().filter(|(_, records)| records.iter().any(selected));
        files.map(|(path, _)| path.clone()).collect()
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
        // A key that was removed had been folded into the short description. Once that is replaced,
        // the key's text is out of date too.
        let is_rewritten = records.iter().any(|record| record.descriptions().next().is_some())
            && !records.iter().any(|record| record.keeps_description(path, current));
        for step in records.iter().flat_map(|record| &record.steps).rev() {
            if is_rewritten && matches!(&step.edit, Edit::Block { text, .. } if text.is_empty()) {
                continue;
            }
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

/// Parses a stored file, and refuses one whose `schema` is not the `wanted` one.
pub(super) fn parse_versioned<T: DeserializeOwned>(
    path: &Path,
    bytes: &[u8],
    wanted: &str,
    schema_of: impl Fn(&T) -> &String,
) -> Result<T, ChangeError> {
    #[derive(Deserialize)]
    struct Header {
        schema: String,
    }
    let invalid = |message: String| ChangeError::Manifest { path: path.to_owned(), message };
    match serde_json::from_slice::<T>(bytes) {
        Ok(stored) if schema_of(&stored) == wanted => Ok(stored),
        parsed => Err(invalid(match (serde_json::from_slice::<Header>(bytes), parsed) {
            (Ok(Header { schema }), _) if schema != wanted => {
                format!("this version reads `{wanted}`, not `{schema}`")
            }
            (_, parsed) => parsed.err().map(|error| error.to_string()).unwrap_or_default(),
        })),
    }
}
