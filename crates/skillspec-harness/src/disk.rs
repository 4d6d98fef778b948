//! Small file system helpers that the other modules share.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use skillspec_parser::files::{self, Canonical, ReadError};

/// The largest settings file or manifest that is read.
const MAX_BYTES: u64 = 64 << 20;

/// Reads a file, or returns `None` if it does not exist.
pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, ReadError> {
    match files::read(path, MAX_BYTES) {
        Err(ReadError::Io { cause, .. }) if cause.kind() == ErrorKind::NotADirectory => Ok(None),
        Err(error) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}

/// `path` with the links resolved in as much of it as exists.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    path.canonical().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.to_owned(),
    })
}

/// The entries of `folder`, sorted by name without regard to case.
pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_by_cached_key(|path| (file_name(path).to_lowercase(), path.clone()));
    paths
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
