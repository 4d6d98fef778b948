//! The names in one folder.

use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::io;
use std::path::Path;

use crate::{SKILL_FILE, skip};

/// The entries of a folder in name order, without the subfolders that no walk enters.
#[doc(hidden)]
#[derive(Debug, Clone)]
pub struct Listing(Vec<(OsString, FileType)>);

impl Listing {
    /// Lists `folder`, without looking at where its links lead.
    pub fn read(folder: &Path) -> io::Result<Self> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            if kind.is_file() || !skip::is_never_entered(&name) {
                entries.push((name, kind));
            }
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(Self(entries))
    }

    /// The subfolders, and the links, which may lead to one. A link comes with `true`.
    pub fn children(&self) -> impl Iterator<Item = (&OsStr, bool)> {
        let children = self.0.iter().filter(|(_, kind)| kind.is_dir() || kind.is_symlink());
        children.map(|(name, kind)| (&**name, kind.is_symlink()))
    }

    /// The entries that are neither folders nor links.
    pub(super) fn files(&self) -> impl Iterator<Item = &OsStr> {
        let files = self.0.iter().filter(|(_, kind)| !kind.is_dir() && !kind.is_symlink());
        files.map(|(name, _)| &**name)
    }

    /// Whether a file or a link has this name.
    pub fn has_file(&self, wanted: &str) -> bool {
        self.0.iter().any(|(name, kind)| name == wanted && !kind.is_dir())
    }

    /// The files and links named `SKILL.md` in any letter case. The exact spelling comes first,
    /// and a link comes with `true`.
    pub fn entry_files(&self) -> Vec<(&OsStr, bool)> {
        let named = self.0.iter().filter(|(name, _)| name.eq_ignore_ascii_case(SKILL_FILE));
        let files = named.filter(|(_, kind)| !kind.is_dir());
        let mut files: Vec<_> = files.map(|(name, kind)| (&**name, kind.is_symlink())).collect();
        files.sort_by_key(|(name, _)| *name != SKILL_FILE);
        files
    }
}
