//! A skill's files, for an agent that cannot read the disk: confined reads and `skill://` URIs.

use std::io;
use std::path::{Path, PathBuf};

use base64::Engine;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use skillspec_harness::changes::recorded_file;
use skillspec_parser::files::{self, Canonical, ReadError};
use skillspec_parser::{Bundle, SKILL_FILE, skip};
use walkdir::{DirEntry, WalkDir};

use crate::Entry;

/// The largest file that is handed to an agent. The skills extension allows as much for a whole skill.
pub const MAX_BYTES: u64 = 16 << 20;

const SCHEME: &str = "skill://";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

/// Why a file of a skill was not read.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The path, or a link on it, leads out of the skill's folder, or into a part such as `.git` that
    /// does not belong to the skill.
    #[error("`{0}` is outside the skill's folder")]
    Outside(String),
    /// The file is missing, too large or unreadable.
    #[error(transparent)]
    Read(#[from] ReadError),
}

/// Reads `path`, taken from the skill's folder. Neither `..` nor a link leads out of it.
pub fn read(skill: &Entry, path: &str) -> Result<Vec<u8>, FileError> {
    // The entry file may be a link, or be spelled in another case, and is still the skill.
    if path == SKILL_FILE {
        return Ok(files::read(&skill.path, MAX_BYTES)?);
    }
    let real = |path: PathBuf| path.canonical().map_err(|cause| ReadError::Io { path, cause });
    let outside = || FileError::Outside(path.to_owned());
    let wanted = files::normalize(&skill.folder().join(path));
    // This is checked before the disk is touched, so that the error does not reveal which files
    // exist outside.
    if !belongs(&wanted, skill.folder()) {
        return Err(outside());
    }
    let wanted = real(wanted)?;
    if !belongs(&wanted, &real(skill.folder().to_owned())?) {
        return Err(outside());
    }
    Ok(files::read(&wanted, MAX_BYTES)?)
}

/// Whether `path` is in `folder`, and is no cache, and no record of version control or skillspec.
fn belongs(path: &Path, folder: &Path) -> bool {
    let is_own =
        |inside: &Path| !inside.iter().any(|n| skip::is_disposable(&n.to_ascii_lowercase()));
    path.strip_prefix(folder).is_ok_and(is_own) && recorded_file(path).is_none()
}

/// Every path that [`read`] takes, other than the entry file's. An error stands for a folder that
/// could not be listed.
#[doc(hidden)]
pub fn others(skill: &Entry) -> impl Iterator<Item = io::Result<String>> {
    let (folder, real) = (skill.folder(), files::real_path(skill.folder()));
    let is_served = move |found: &DirEntry| {
        belongs(found.path(), folder)
            && (!found.path_is_symlink() || belongs(&files::real_path(found.path()), &real))
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    walk.into_iter().filter_entry(is_served).filter_map(move |found| match found {
        Ok(found) if found.file_type().is_file() && found.path() != skill.path => {
            Some(Ok(files::slashed(found.path().strip_prefix(folder).ok()?)))
        }
        // A link that dangles or loops is no file.
        Err(error) if !error.path().is_some_and(Path::is_symlink) => Some(Err(error.into())),
        _ => None,
    })
}

/// The paths to suggest to an agent for [`read`]: those of the skill's own files, without the entry
/// file and installed dependencies.
pub fn bundled(skill: &Entry) -> Vec<String> {
    let files = Bundle::list(skill.folder(), Some(skill.folder())).files.into_iter();
    let files = files.filter(|file| file.bytes <= MAX_BYTES).map(|file| file.path);
    let is_record = |path: &String| recorded_file(path.as_ref()).is_some();
    files.filter(|path| !path.eq_ignore_ascii_case(SKILL_FILE) && !is_record(path)).collect()
}

/// A file's bytes in a form that JSON can carry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    /// The file is valid UTF-8.
    Text(String),
    /// Any other file, in standard Base64.
    Base64(String),
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        let encode = |bytes| Self::Base64(base64::engine::general_purpose::STANDARD.encode(bytes));
        String::from_utf8(bytes).map_or_else(|error| encode(error.into_bytes()), Self::Text)
    }
}

/// The skill's part of a URI. It ends with the skill's name, as the skills extension demands.
fn prefix(skill: &Entry) -> String {
    let folder = skill.id.strip_suffix(&skill.listed_name()).unwrap_or(&skill.id);
    let parts = folder.split(['/', '\\']).chain(skill.plugin.as_deref()).chain([&*skill.name]);
    parts.filter(|part| !part.is_empty()).flat_map(|part| [part, "/"]).collect()
}

/// The URI of the file `path` of a skill.
pub fn uri(skill: &Entry, path: &str) -> String {
    format!("{SCHEME}{}", utf8_percent_encode(&(prefix(skill) + path), ESCAPED))
}

/// The inverse of [`uri`]: the skill and the path that a URI names.
pub fn locate<'a>(skills: &'a [Entry], uri: &str) -> Option<(&'a Entry, String)> {
    let decoded = percent_decode_str(uri.strip_prefix(SCHEME)?).decode_utf8().ok()?;
    let inside = |skill| Some((skill, decoded.strip_prefix(&prefix(skill))?.to_owned()));
    let found = skills.iter().filter_map(inside).min_by_key(|(_, path)| path.len());
    found.filter(|(_, path)| Path::new(path).is_relative())
}
