//! The crate's error type, which keeps SQLite's and tantivy's types private.

use std::io;
use std::path::{Path, PathBuf};

/// Why an index or the usage store could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing is stored at the location, and no roots were given to build from.
    #[error("there is no index at {}", path.display())]
    NoIndex {
        /// Where the index was looked for.
        path: PathBuf,
    },
    /// The location holds something else, or an index whose roots are lost.
    #[error("{} is not an index that this version can read or rebuild", path.display())]
    NotAnIndex {
        /// Where the index was looked for.
        path: PathBuf,
    },
    /// The usage store has a later format, and is left untouched.
    #[error("{} was written by a newer version of skillspec", path.display())]
    Newer {
        /// The store's file.
        path: PathBuf,
    },
    /// A file or folder could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// What was being written.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// The storage engine failed, or the stored data is damaged.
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
