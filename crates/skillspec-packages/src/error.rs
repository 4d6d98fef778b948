//! Why a source or a lock file could not be used.

use std::io;
use std::path::{Path, PathBuf};

use skillspec_harness::loader;
use skillspec_parser::files::ReadError;
use skillspec_parser::git::GitError;

/// Why a source or a lock file could not be used. `nearest` is a similar name that does exist, and
/// no URL in an error holds credentials.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum Error {
    #[error("`{text}` does not exist")]
    NotFound { text: String, nearest: Option<String> },
    #[error("cannot clone the repository {url}: {reason}")]
    CloneFailed { url: String, reason: String },
    #[error("{repository} has no ref `{reference}`")]
    NoRemoteRef { repository: String, reference: String, nearest: Option<String> },
    #[error("{url} has no path `{}` at `{reference}`", path.display())]
    NoPath { url: String, path: PathBuf, reference: String, nearest: Option<String> },
    #[error("the repository has no ref `{0}`")]
    NoLocalRef(String),
    #[error("cannot compare {} with `{reference}`: {reason}", folder.display())]
    NotComparable { folder: PathBuf, reference: String, reason: String },
    #[error("SKILLSPEC_GIT_TIMEOUT is `{0}`")]
    BadTimeLimit(String),
    #[error("cannot write {}", std::env::temp_dir().display())]
    TempFolder(#[source] io::Error),
    #[error(transparent)]
    Git(#[from] GitError),

    #[error("{place}: {message}")]
    InvalidLock { place: String, message: String },
    #[error("{place}: git left a merge conflict here")]
    ConflictInLock { place: String },
    #[error("{} has the format `{found}`, and this version reads `{}`", path.display(), crate::lock::FORMAT)]
    NewerLock { path: PathBuf, found: String },
    #[error("there is no home folder")]
    NoHome,
    #[error("the home folder is not a project")]
    HomeIsNoProject,
    #[error("{} leads out of the project", .0.display())]
    OutsideProject(PathBuf),
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Folder(#[from] loader::Error),
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }
}

/// The name in the same folder that is most like that of `path`.
pub(crate) fn similar_neighbour(path: &Path) -> Option<String> {
    let entries = path.parent()?.read_dir().ok()?.flatten();
    let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    skillspec_parser::nearest(path.file_name()?.to_str()?, names.iter().map(String::as_str))
        .map(str::to_owned)
}
