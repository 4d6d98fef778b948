//! Gives a contract's policy access to the file system, so that it can follow links, expand
//! wildcards, and tell what a push or a search would reach.

mod search;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use skillspec_contract::boundary::{Files, Guarded, Place, Printed, Search};
use skillspec_parser::Source;
use skillspec_parser::files::{Canonical, normalize};
use skillspec_parser::git::Git;

/// The most entries of one folder that a wildcard is expanded against.
const MAX_NAMES: usize = 10_000;
/// The largest file whose text is compared with what a call writes to it.
const MAX_TEXT: u64 = 16 << 20;
/// How long git may take to answer one question.
const GIT_LIMIT: Duration = Duration::from_secs(2);

#[derive(Debug)]
struct Disk;

impl Files for Disk {
    fn resolve(&self, path: &Path) -> PathBuf {
        let existing = path.ancestors().find_map(|start| {
            let rest = path.strip_prefix(start).ok()?;
            // A write through a link whose target does not exist yet creates that target.
            let dangling = || Some(normalize(&start.parent()?.join(fs::read_link(start).ok()?)));
            let real = start.canonical().ok().or_else(dangling)?;
            Some(real.components().chain(rest.components()).collect())
        });
        existing.unwrap_or_else(|| path.to_owned())
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_NAMES);
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    /// Looks up the nearest existing name on the path in the other case.
    fn ignores_case(&self, path: &Path) -> bool {
        let answer = path.ancestors().find_map(|existing| {
            let name = existing.file_name()?.to_str()?;
            let other = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
            let other = other.into_iter().find(|other| other != name)?;
            let file = fs::symlink_metadata(existing).ok()?;
            let other = fs::symlink_metadata(existing.with_file_name(other));
            Some(other.is_ok_and(|other| is_same_file(&file, &other)))
        });
        answer.unwrap_or(false)
    }

    fn text(&self, path: &Path) -> String {
        Source::read(path, MAX_TEXT).map(Source::into_text).unwrap_or_default()
    }

    fn ask_git(&self, folder: &Path, args: &[&str]) -> Option<String> {
        Git::new(folder, GIT_LIMIT).run(args).ok()?.ok()
    }

    fn printed(&self, search: &Search, guarded: &Guarded) -> Printed {
        search::printed(search, guarded)
    }
}

#[cfg(unix)]
fn is_same_file(one: &fs::Metadata, other: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
fn is_same_file(one: &fs::Metadata, other: &fs::Metadata) -> bool {
    (one.len(), one.created().ok()) == (other.len(), other.created().ok())
}

pub(super) fn place(root: &Path, cwd: PathBuf, home: Option<PathBuf>) -> Place {
    Place { root: root.to_owned(), cwd, home, files: Some(&Disk) }
}
