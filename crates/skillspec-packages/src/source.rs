//! From the text that names a source to files on the local disk.

use std::path::{Path, PathBuf};

use skillspec_harness::Machine;
use skillspec_parser::cleanup::TempFolder;
use skillspec_parser::files::Canonical;
use skillspec_parser::{files, git};

use crate::Error;
use crate::address::{Address, RefAndPath, redact};
use crate::clone::{self, Checkout};
use crate::error::similar_neighbour;
use crate::git::git_in;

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
    /// The branch, tag or commit that was asked for, unless it is the default branch.
    pub reference: Option<String>,
    pub(crate) address: Option<Address>,
    temp_folder: Option<TempFolder>,
}

impl Source {
    /// Whether the files are a temporary clone, and not the user's own.
    pub fn is_clone(&self) -> bool {
        self.temp_folder.is_some()
    }

    /// The URL that was cloned, without any credentials.
    pub fn url(&self) -> Option<String> {
        self.address.as_ref().map(|address| redact(&address.url))
    }

    /// The folder from which the paths of its skills are written: the top of a clone, or else the
    /// folder that was asked for.
    pub fn top(&self) -> &Path {
        if self.is_clone() { &self.root } else { folder_of(&self.path) }
    }

    /// Whether `url` names the repository that was cloned.
    pub fn is_from(&self, url: &str) -> bool {
        self.is_clone() && Address::of(url, "").map(|it| it.repository()) == self.repository
    }

    /// A second clone of the whole repository, at `commit`. It is made from this one if that has the
    /// commit. `None` if this is not a clone.
    pub fn at(&self, commit: &str, machine: &Machine) -> Result<Option<Self>, Error> {
        let Some(own) = &self.address else { return Ok(None) };
        let is_here = git_in(&self.root, machine)?
            .run(&["cat-file", "-e", "--end-of-options", commit])?
            .is_ok();
        let url = if is_here {
            format!("file://{}", files::slashed(&self.root))
        } else {
            own.url.clone()
        };
        let inside = RefAndPath::Split { reference: commit.to_owned(), path: String::new() };
        let other = cloned(Address { url, inside, ..own.clone() }, machine)?;
        let (repository, reference) = (self.repository.clone(), self.reference.clone());
        Ok(Some(Self { repository, reference, address: Some(own.clone()), ..other }))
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
        return Ok(local(text, path, machine));
    }
    // `skills/depoly` is a mistyped local path, not a repository, when `skills` is a folder.
    let starts_locally =
        text.split_once('/').is_some_and(|(top, _)| machine.cwd.join(top).is_dir());
    let Some(address) = Address::parse(text).filter(|_| !starts_locally) else {
        return Err(Error::NotFound { text: text.to_owned(), nearest: similar_neighbour(&path) });
    };
    let _cloning = on_clone(&address.written);
    cloned(address, machine)
}

/// Clones the repository at `url`, which is never taken for a local path. `reference` is a branch,
/// a tag or a commit; without one, the default branch is cloned. `on_clone` is as for [`fetch`].
pub fn fetch_repository<T>(
    url: &str,
    reference: Option<&str>,
    machine: &Machine,
    on_clone: impl FnOnce(&str) -> T,
) -> Result<Source, Error> {
    let unknown =
        || Error::CloneFailed { url: redact(url), reason: "it is not a git URL".to_owned() };
    let address = Address::of(url, reference.unwrap_or_default()).ok_or_else(unknown)?;
    let _cloning = on_clone(&address.written);
    cloned(address, machine)
}

fn cloned(address: Address, machine: &Machine) -> Result<Source, Error> {
    let temp_folder = TempFolder::new().map_err(Error::TempFolder)?;
    let root = temp_folder.path().canonical().map_err(Error::TempFolder)?.join(address.name());
    let Checkout { path, reference, commit } = clone::shallow(&address, &root, machine)?;
    Ok(Source {
        path,
        root,
        repository: Some(address.repository()),
        written: address.written.clone(),
        commit: Some(commit),
        reference,
        address: Some(address),
        temp_folder: Some(temp_folder),
    })
}

fn local(text: &str, path: PathBuf, machine: &Machine) -> Source {
    // A home folder that is kept in git does not make a download a part of that repository.
    let is_below_home =
        |top: &&Path| machine.home.as_ref().is_none_or(|home| !home.starts_with(top));
    let folder = folder_of(&path);
    let root = git::repository_of(folder).filter(is_below_home).unwrap_or(folder).to_owned();
    let (repository, commit, reference, address, temp_folder) = Default::default();
    Source {
        path,
        root,
        written: text.to_owned(),
        repository,
        commit,
        reference,
        address,
        temp_folder,
    }
}

fn folder_of(path: &Path) -> &Path {
    if path.is_dir() { path } else { path.parent().unwrap_or(path) }
}
