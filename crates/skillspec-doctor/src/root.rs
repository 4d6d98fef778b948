//! A target of an audit, and the paths that a report writes from it.

use std::path::{Path, PathBuf};

use skillspec_parser::files;

use crate::report::TargetReport;

/// One target of an audit, on the local disk.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Root {
    /// A folder, or one skill's entry file.
    pub path: PathBuf,
    /// The folder that the report's paths start from.
    pub folder: PathBuf,
    /// How the report names it.
    pub source: String,
    /// The commit that is checked out, if the target was cloned.
    pub commit: Option<String>,
    /// Whether the target is untrusted. Its comments then cannot hide the findings of trust rules.
    pub foreign: bool,
    /// Whether its skills are to be installed elsewhere. Each is then judged by itself, without
    /// regard to its place or its copies, and its comments can hide no finding at all.
    pub is_offer: bool,
    /// If set, only the skills that hold one of these absolute paths are reported.
    pub changed: Option<Vec<PathBuf>>,
}

impl Root {
    /// A trusted target at `path`, which may be relative to the current folder.
    pub fn new(path: &Path) -> Self {
        let source = files::slashed(path);
        let path = files::normalize(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
        let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path).to_owned();
        Self { path, folder, source, commit: None, foreign: false, is_offer: false, changed: None }
    }

    /// The absolute path of a file that the report names.
    pub fn join(&self, file: &str) -> PathBuf {
        files::normalize(&self.folder.join(file))
    }

    pub(crate) fn report(&self) -> TargetReport {
        TargetReport { source: self.source.clone(), commit: self.commit.clone() }
    }

    pub(crate) fn relative(&self, path: &Path) -> String {
        files::slashed(path.strip_prefix(&self.folder).unwrap_or(path))
    }

    /// The path of `file` relative to `base` if it lies below it, and otherwise as the report
    /// writes it.
    pub(crate) fn relative_to(&self, file: &str, base: Option<&Path>) -> String {
        let path = self.join(file);
        let inside = base.filter(|_| !self.foreign).and_then(|base| path.strip_prefix(base).ok());
        inside.map_or_else(|| file.to_owned(), files::slashed)
    }
}
