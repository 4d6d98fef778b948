//! From the text that names a source to files on the local disk.

use std::path::{Path, PathBuf};

use skillspec_harness::Machine;
use skillspec_parser::cleanup::TempFolder;
use skillspec_parser::{files, git};

use crate::address::Address;
use crate::error::similar_neighbour;
use crate::{Error, clone};

/// A source on the local disk. A clone is removed when this is dropped.
#[derive(Debug)]
#[non_exhaustive]
pub struct Source {
    /// The folder or file that was asked for, as an absolute path.
    pub path: PathBuf,
    /// The top of the repository that holds it or, outside one, its folder.
    pub root: PathBuf,
    /// The source as it was written, without any credentials.
    pub written: String,
    /// The repository that was cloned, spelled the same however it was named.
    pub repository: Option<String>,
    /// The commit that was cloned.
    pub commit: Option<String>,
    temp_folder: Option<TempFolder>,
}

impl Source {
    /// Whether the files are a temporary clone, and not the user's own.
    pub fn is_clone(&self) -> bool {
        self.temp_folder.is_some()
    }
}

/// Finds or clones `text`: a path, a git URL (`URL#REF:PATH`), the address of a repository's web
/// page, or `owner/repo`. A path that exists always wins.
///
/// `on_clone` is told what is about to be cloned, and its result is dropped when that is done.
pub fn fetch<T>(
    text: &str,
    machine: &Machine,
    on_clone: impl FnOnce(&str) -> T,
) -> Result<Source, Error> {
    let path = files::normalize(&machine.cwd.join(text));
    if path.symlink_metadata().is_ok() {
        return Ok(local(text, path));
    }
    // `skills/depoly` is a mistyped local path, not a repository, when `skills` is a folder.
    let starts_locally =
        text.split_once('/').is_some_and(|(top, _)| machine.cwd.join(top).is_dir());
    let Some(address) = Address::parse(text).filter(|_| !starts_locally) else {
        return Err(Error::NotFound { text: text.to_owned(), nearest: similar_neighbour(&path) });
    };
    let _cloning = on_clone(&address.written);
    let temp_folder = TempFolder::new().map_err(Error::TempFolder)?;
    let root = temp_folder.path().canonicalize().map_err(Error::TempFolder)?.join(address.name());
    let (path, commit) = clone::shallow(&address, &root, machine)?;
    Ok(Source {
        path,
        root,
        repository: Some(address.repository()),
        written: address.written,
        commit: Some(commit),
        temp_folder: Some(temp_folder),
    })
}

fn local(text: &str, path: PathBuf) -> Source {
    let folder: &Path = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
    let (root, written) =
        (git::repository_of(folder).unwrap_or(folder).to_owned(), text.to_owned());
    Source { path, root, written, repository: None, commit: None, temp_folder: None }
}
