//! One pass over a tree that follows links and enters each real folder once.
//!
//! Real folders go first and links wait, so a folder is met under its own name where it can be.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashSet;

use super::{MAX_WALK_DEPTH, WalkProblem, WalkProblemKind};
use crate::SKILL_FILE;

const NEVER_ENTERED: &[&str] =
    &[".git", ".hg", ".svn", ".skillspec", "node_modules", "__pycache__", ".venv", ".tox", ".next"];
/// Build output, unless it is a skill or a category of skills that has such a name.
const BUILD_OUTPUT: &[&str] = &["target", "dist", "build", "out", "venv"];

/// Something in a folder that is not a folder.
pub(super) struct Entry {
    pub(super) name: OsString,
}

struct Folder {
    path: PathBuf,
    real: PathBuf,
    depth: usize,
}

pub(super) struct Visitor {
    confine: Option<PathBuf>,
    /// Whether build output is entered too.
    pub(super) whole: bool,
    /// Real paths are dear, and matter only once there is a link.
    resolves: bool,
    /// A link was met, and passed over because this pass does not resolve them.
    pub(super) missed_link: bool,
    pub(super) problems: Vec<WalkProblem>,
}

impl Visitor {
    pub(super) fn new(confine: Option<&Path>) -> Self {
        let confine =
            confine.map(|root| fs::canonicalize(root).unwrap_or_else(|_| root.to_owned()));
        Self { confine, resolves: true, ..Self::without_links() }
    }

    /// A quicker pass, whose result holds unless it has `missed_link`.
    pub(super) fn without_links() -> Self {
        let problems = Vec::new();
        Self { confine: None, whole: false, resolves: false, missed_link: false, problems }
    }

    /// Calls `visit` with each folder and its files. If it returns false, the folder's subfolders
    /// and broken links are passed over.
    pub(super) fn run(&mut self, root: &Path, mut visit: impl FnMut(&Path, &[Entry]) -> bool) {
        let real = self.resolves.then(|| fs::canonicalize(root).ok()).flatten();
        let real = real.unwrap_or_else(|| root.to_owned());
        let mut plain = vec![Folder { path: root.to_owned(), real, depth: 0 }];
        let mut linked = VecDeque::new();
        let mut seen = FxHashSet::default();
        while let Some(folder) = plain.pop().or_else(|| linked.pop_front()) {
            if !seen.insert(folder.real.clone().into_os_string()) {
                continue;
            }
            if folder.depth > MAX_WALK_DEPTH {
                self.report(folder.path, WalkProblemKind::TooDeep);
                continue;
            }
            let before = (plain.len(), linked.len(), self.problems.len());
            match self.list(&folder, &mut plain, &mut linked) {
                Ok(files) if visit(&folder.path, &files) => plain[before.0..].reverse(),
                Ok(_) => {
                    plain.truncate(before.0);
                    linked.truncate(before.1);
                    self.problems.truncate(before.2);
                }
                Err(error) => {
                    self.report(folder.path, WalkProblemKind::Unreadable(error.to_string()))
                }
            }
        }
    }

    fn list(
        &mut self,
        folder: &Folder,
        plain: &mut Vec<Folder>,
        linked: &mut VecDeque<Folder>,
    ) -> io::Result<Vec<Entry>> {
        let typed = |entry: io::Result<fs::DirEntry>| {
            entry.and_then(|e| Ok((e.file_name(), e.file_type()?)))
        };
        let mut entries = fs::read_dir(&folder.path)?.map(typed).collect::<io::Result<Vec<_>>>()?;
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut files = Vec::new();
        for (name, kind) in entries {
            let below =
                |real| Folder { path: folder.path.join(&name), real, depth: folder.depth + 1 };
            if kind.is_file() || !(kind.is_dir() || kind.is_symlink()) {
                files.push(Entry { name });
            } else if self.is_skipped(&folder.path, &name) {
            } else if kind.is_dir() {
                plain.push(below(folder.real.join(&name)));
            } else if !self.resolves {
                self.missed_link = true;
            } else {
                match self.resolve(folder, &name) {
                    Ok(real) if real.is_dir() => linked.push_back(below(real)),
                    Ok(_) => files.push(Entry { name }),
                    Err(kind) => self.report(folder.path.join(name), kind),
                }
            }
        }
        Ok(files)
    }

    fn is_skipped(&self, parent: &Path, name: &OsStr) -> bool {
        let among = |names: &[&str]| names.iter().any(|skipped| name == *skipped);
        let is_skill = || parent.ends_with("skills") || parent.join(name).join(SKILL_FILE).exists();
        among(NEVER_ENTERED) || (!self.whole && among(BUILD_OUTPUT) && !is_skill())
    }

    fn resolve(&self, folder: &Folder, link: &OsStr) -> Result<PathBuf, WalkProblemKind> {
        match fs::canonicalize(folder.path.join(link)) {
            Ok(real) if self.confine.as_ref().is_some_and(|root| !real.starts_with(root)) => {
                Err(WalkProblemKind::LinkOutside)
            }
            Ok(real) if folder.real.starts_with(&real) => Err(WalkProblemKind::LinkCycle),
            Ok(real) => Ok(real),
            Err(error) => Err(match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                    WalkProblemKind::DanglingLink
                }
                io::ErrorKind::PermissionDenied => WalkProblemKind::Unreadable(error.to_string()),
                _ => WalkProblemKind::LinkCycle,
            }),
        }
    }

    fn report(&mut self, path: PathBuf, kind: WalkProblemKind) {
        self.problems.push(WalkProblem { path, kind });
    }
}
