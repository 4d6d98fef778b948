//! Why a source could not be read.

use std::io;
use std::path::{Path, PathBuf};

use skillspec_parser::git::GitError;

/// Why a source could not be read. `nearest` is a similar name that does exist, and no URL in
/// an error holds credentials.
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
}

/// The name in the same folder that is most like that of `path`.
pub(crate) fn similar_neighbour(path: &Path) -> Option<String> {
    let entries = path.parent()?.read_dir().ok()?.flatten();
    let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    skillspec_parser::nearest(path.file_name()?.to_str()?, names.iter().map(String::as_str))
        .map(str::to_owned)
}
