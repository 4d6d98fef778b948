//! What can go wrong, without SQLite's or tantivy's types.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there is no index at {}", path.display())]
    NoIndex { path: PathBuf },
    #[error("{} is not an index that this version can read or rebuild", path.display())]
    NotAnIndex { path: PathBuf },
    #[error("{} was written by a newer version of skillspec", path.display())]
    Newer { path: PathBuf },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("stored data cannot be used: {0}")]
    Storage(String),
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }
}

/// Turns the error of a storage engine into an [`Error`].
pub(crate) trait Stored<T> {
    fn stored(self) -> Result<T, Error>;
}

impl<T, E: std::error::Error> Stored<T> for Result<T, E> {
    fn stored(self) -> Result<T, Error> {
        self.map_err(|error| Error::Storage(error.to_string()))
    }
}
