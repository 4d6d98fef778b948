//! The question that the disk is asked about a search: which guarded file would it print?

use std::path::{Path, PathBuf};

use super::path;

/// Which files a search opens, and which of their lines it prints.
#[doc(hidden)]
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Search {
    /// The working directory, from which globs with a `/` lead.
    pub cwd: PathBuf,
    /// The folders that it searches.
    pub folders: Vec<PathBuf>,
    /// For `git grep`, the pathspecs of the tracked files that it searches.
    pub tracked: Option<Vec<String>>,
    /// Whether it passes over names that start with a dot.
    pub skips_hidden: bool,
    /// Whether it passes over what git ignores.
    pub skips_git_ignored: bool,
    /// The names of the other ignore files that it obeys.
    pub ignore_files: Vec<&'static str>,
    /// Globs as ripgrep takes them: the last that matches wins, and `!` leaves files out.
    pub globs: Vec<String>,
    /// File types as ripgrep names them, each with whether it is wanted or left out.
    pub types: Vec<(String, bool)>,
    /// How many levels it goes down.
    pub max_depth: Option<usize>,
    /// A regular expression for the lines that it prints. `None` if that is computed.
    pub lines: Option<String>,
    /// Whether another program picks its files, by tests that are not known here.
    pub(super) is_guess: bool,
}

/// The files that a [`Search`] must not print.
#[doc(hidden)]
#[derive(Debug, Clone)]
pub struct Guarded {
    pub(super) patterns: Vec<path::Pattern>,
    pub(super) except: Vec<path::Pattern>,
    pub(super) ignores_case: bool,
}

impl Guarded {
    /// Whether the file at `path` is one of them.
    pub fn holds(&self, path: &Path) -> bool {
        let names = |pattern: &path::Pattern| pattern.names(path, self.ignores_case);
        self.patterns.iter().any(names) && !self.except.iter().any(names)
    }

    /// Whether one of them could lie below `folder`.
    pub fn may_lie_below(&self, folder: &Path) -> bool {
        self.patterns.iter().any(|pattern| pattern.leads_through(folder, self.ignores_case))
    }

    /// The patterns up to their first wildcard. Each of the files lies at or below one of these.
    pub fn starts(&self) -> impl Iterator<Item = PathBuf> {
        self.patterns.iter().flat_map(path::Pattern::starts)
    }
}

/// What a [`Search`] would print of some [`Guarded`] files.
#[doc(hidden)]
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Printed {
    /// None of their lines.
    Nothing,
    /// Lines of this file.
    Surely(PathBuf),
    /// Perhaps lines of this file, or of a file in this folder.
    Perhaps(PathBuf),
}
