//! The files that one skill ships.

use std::fs;
use std::path::{Path, PathBuf};

use super::Listing;
use super::problem::{WalkProblem, WalkProblemKind};
use super::traversal::{Visit, Walker};
use crate::files;

/// The contents of a skill's folder, at any depth. Folders such as `.git` and `node_modules` are
/// left out, and build output is not.
#[derive(Debug, Clone, Default)]
pub struct Bundle {
    /// Regular files, the entry file included, sorted by path.
    pub files: Vec<BundledFile>,
    /// Subfolders, spelled like the files' paths and sorted.
    pub folders: Vec<String>,
    /// The links, files and folders that could not be listed, sorted by path.
    pub problems: Vec<WalkProblem>,
}

/// One file of a [`Bundle`]. A link is described by the file that it leads to.
#[derive(Debug, Clone)]
pub struct BundledFile {
    /// Its path from the skill's folder, written with `/`.
    pub path: String,
    /// Its size.
    pub bytes: u64,
    /// Whether anyone may run it. See [`files::is_executable`].
    pub executable: bool,
}

impl Bundle {
    /// Lists a skill's folder. Links that leave `confine` are not followed.
    pub fn list(folder: &Path, confine: Option<&Path>) -> Self {
        Self::list_from(folder, None, confine)
    }

    /// Like [`Bundle::list`], for a caller that may have the folder's `listing` already.
    #[doc(hidden)]
    pub fn list_from(folder: &Path, listing: Option<Listing>, confine: Option<&Path>) -> Self {
        // Finding real paths takes many system calls, and most skills hold no link that needs them.
        let mut walker = Walker::default();
        walker.start_with(folder, folder.to_owned(), listing);
        Self::collect(folder, walker, false).unwrap_or_else(|| {
            let mut walker = Walker::default().confined_to(confine);
            walker.start(folder);
            Self::collect(folder, walker, true).unwrap_or_default()
        })
    }

    /// Runs a walk that starts at `folder`. Gives up at the first link unless it `follows_links`.
    fn collect(folder: &Path, mut walker: Walker, follows_links: bool) -> Option<Self> {
        let mut bundle = Self::default();
        walker.skips = |_| false;
        while let Some(mut candidate) = walker.next_candidate() {
            if candidate.is_link && !follows_links {
                return None;
            }
            let visit = walker.enter(&mut candidate);
            let inside = candidate.path.strip_prefix(folder).unwrap_or(&candidate.path);
            match visit {
                Visit::Folder(listing) => {
                    bundle.folders.extend((candidate.depth > 0).then(|| files::slashed(inside)));
                    for name in listing.files() {
                        bundle.add_file(candidate.path.join(name), &inside.join(name));
                    }
                    walker.descend(&candidate, &listing);
                }
                Visit::File => bundle.add_file(candidate.path.clone(), inside),
                other => bundle.problems.extend(other.problem(candidate.path)),
            }
        }
        bundle.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        bundle.folders.sort_unstable();
        bundle.problems.sort_by(|a, b| a.path.cmp(&b.path));
        Some(bundle)
    }

    /// Adds the file at `path`, which is `inside` from the skill's folder, unless it is a pipe or a device.
    fn add_file(&mut self, path: PathBuf, inside: &Path) {
        match fs::metadata(&path) {
            Ok(metadata) if metadata.is_file() => self.files.push(BundledFile {
                path: files::slashed(inside),
                bytes: metadata.len(),
                executable: files::is_executable(&metadata),
            }),
            Ok(_) => {}
            Err(error) => {
                let kind = WalkProblemKind::Unreadable(error.to_string());
                self.problems.push(WalkProblem { path, kind });
            }
        }
    }

    /// The file at `path`, which is written from the skill's folder with `/`.
    pub fn file(&self, path: &str) -> Option<&BundledFile> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|at| &self.files[at])
    }

    /// Whether the skill has this subfolder. `path` may end in `/`.
    pub fn has_folder(&self, path: &str) -> bool {
        self.folders
            .binary_search_by(|folder| folder.as_str().cmp(path.trim_end_matches('/')))
            .is_ok()
    }
}
