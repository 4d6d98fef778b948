//! The pass over a tree that every search for skills, contracts and bundled files is built on.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::listing::Listing;
use super::problem::{MAX_WALK_DEPTH, WalkProblem, WalkProblemKind};
use crate::files::{Canonical, real_path};
use crate::skip;

/// Walks a tree, following links and entering each real folder once.
///
/// It passes over the folders of version control, caches and installed dependencies (such as
/// `.git`, `.venv` and `node_modules`), and over build output that is marked as such by a
/// `CACHEDIR.TAG` or `pyvenv.cfg` file. The root itself is always entered.
///
/// Set its options, then call [`Walker::skills`].
#[derive(Debug)]
pub struct Walker {
    /// The real path of the folder that links may not leave.
    boundary: Option<PathBuf>,
    /// Picks the folders to pass over, besides those that no walk enters.
    pub(super) skips: fn(&Path) -> bool,
    breadth_first: bool,
    pending: VecDeque<Candidate>,
    /// The real paths of the folders that were entered.
    entered: FxHashSet<OsString>,
}

/// A folder, or a link that may lead to one, of which nothing has been read yet.
#[doc(hidden)]
#[derive(Debug)]
pub struct Candidate {
    /// Its path below the root as that was given.
    pub path: PathBuf,
    /// How many levels it lies below the root.
    pub depth: usize,
    /// Its real path. For a link that has not been followed yet, that of the folder that holds it.
    real: PathBuf,
    pub(super) is_link: bool,
    /// Its entries, if they were read before its turn came.
    listing: Option<Listing>,
}

/// What a [`Candidate`] turned out to be.
#[doc(hidden)]
#[derive(Debug)]
pub enum Visit {
    /// A folder that had not been entered before.
    Folder(Listing),
    /// A link to a file.
    File,
    /// A folder that is generated, or that was entered by another path.
    Skipped,
    /// Something that the system refused to read.
    Unreadable(io::Error),
    /// A link that cannot be followed, or a folder that is too deep.
    Refused(WalkProblemKind),
}

impl Visit {
    /// The problem to report for the candidate at `path`, if there is one.
    pub(super) fn problem(self, path: PathBuf) -> Option<WalkProblem> {
        let kind = match self {
            Self::Unreadable(error) => WalkProblemKind::Unreadable(error.to_string()),
            Self::Refused(kind) => kind,
            _ => return None,
        };
        Some(WalkProblem { path, kind })
    }
}

impl Default for Walker {
    fn default() -> Self {
        let (boundary, breadth_first, pending, entered) = Default::default();
        Self { boundary, skips: skip::is_generated, breadth_first, pending, entered }
    }
}

impl Walker {
    /// Does not follow links that leave `folder`, as suits a repository that someone else made.
    /// With `None`, which is the default, links may lead anywhere.
    pub fn confined_to(self, folder: Option<&Path>) -> Self {
        Self { boundary: folder.map(real_path), ..self }
    }

    /// Reaches each folder by its shortest path, as a client does. By default links are followed
    /// last, so that a folder is reached by its real path if that lies below the root.
    pub fn breadth_first(self) -> Self {
        Self { breadth_first: true, ..self }
    }
}

/// The single steps, for a caller that acts between them. It calls `start`, then takes each
/// `next_candidate`, may `enter` it, and may `descend` into it. One walker can take several roots
/// in turn, and then enters a folder that they share only once.
#[doc(hidden)]
impl Walker {
    /// Makes `root` the next candidate.
    pub fn start(&mut self, root: &Path) {
        self.start_with(root, real_path(root), None);
    }

    pub(super) fn start_with(&mut self, root: &Path, real: PathBuf, listing: Option<Listing>) {
        self.pending.push_front(Candidate {
            path: root.to_owned(),
            depth: 0,
            real,
            is_link: false,
            listing,
        });
    }

    /// The next folder or link, or `None` when the walk is over.
    pub fn next_candidate(&mut self) -> Option<Candidate> {
        self.pending.pop_front()
    }

    /// Follows `candidate` if it is a link, and lists it if it is a folder to look into.
    pub fn enter(&mut self, candidate: &mut Candidate) -> Visit {
        if candidate.is_link {
            match self.follow(&candidate.path, &candidate.real) {
                Ok(real) if real.is_dir() => candidate.real = real,
                Ok(_) => return Visit::File,
                Err(failure) => return failure,
            }
        }
        if candidate.depth > MAX_WALK_DEPTH {
            return Visit::Refused(WalkProblemKind::TooDeep);
        }
        let is_skipped = candidate.depth > 0 && (self.skips)(&candidate.path);
        if is_skipped || !self.entered.insert(candidate.real.clone().into_os_string()) {
            return Visit::Skipped;
        }
        let listing = candidate.listing.take().map_or_else(|| Listing::read(&candidate.path), Ok);
        listing.map_or_else(Visit::Unreadable, Visit::Folder)
    }

    /// Makes candidates of the subfolders and links in a folder that was entered.
    pub fn descend(&mut self, folder: &Candidate, listing: &Listing) {
        let mut next_in_line = Vec::new();
        for (name, is_link) in listing.children() {
            let real = if is_link { folder.real.clone() } else { folder.real.join(name) };
            let child = Candidate {
                path: folder.path.join(name),
                depth: folder.depth + 1,
                real,
                is_link,
                listing: None,
            };
            if is_link || self.breadth_first {
                self.pending.push_back(child);
            } else {
                next_in_line.push(child);
            }
        }
        next_in_line.into_iter().rev().for_each(|child| self.pending.push_front(child));
    }

    /// Lists the next `count` candidates on all cores, if they are enough to pay for that.
    pub(super) fn read_ahead(&mut self, count: usize) {
        const WORTHWHILE: usize = 16;
        if count >= WORTHWHILE {
            let next = self.pending.par_iter_mut().take(count);
            let unread = next.filter(|it| !it.is_link && it.listing.is_none());
            unread.for_each(|it| it.listing = Listing::read(&it.path).ok());
        }
    }

    /// The path of the entry file of `folder`, if it is a skill. A link counts only if it can be
    /// followed to a file.
    pub(super) fn entry_file(&self, folder: &Candidate, listing: &Listing) -> Option<PathBuf> {
        listing.entry_files().into_iter().find_map(|(name, is_link)| {
            let path = folder.path.join(name);
            let leads_to_file = || self.follow(&path, &folder.real).is_ok_and(|to| !to.is_dir());
            (!is_link || leads_to_file()).then_some(path)
        })
    }

    /// The real path of `link`, which lies in the folder whose real path is `parent`.
    fn follow(&self, link: &Path, parent: &Path) -> Result<PathBuf, Visit> {
        let is_outside = |real: &Path| self.boundary.as_ref().is_some_and(|b| !real.starts_with(b));
        let kind = match link.canonical() {
            Ok(real) if is_outside(&real) => WalkProblemKind::LinkOutside,
            Ok(real) if parent.starts_with(&real) => WalkProblemKind::LinkCycle,
            Ok(real) => return Ok(real),
            Err(error) => match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                    WalkProblemKind::DanglingLink
                }
                io::ErrorKind::PermissionDenied => return Err(Visit::Unreadable(error)),
                _ => WalkProblemKind::LinkCycle,
            },
        };
        Err(Visit::Refused(kind))
    }
}
