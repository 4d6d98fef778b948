//! Keeping a contract that is about to be replaced.

use std::path::{Path, PathBuf};

use skillspec_parser::files;

use crate::Error;

/// Copies the contract `file` to `NAME.bak` beside it, or to `NAME.2.bak` and so on, and returns
/// the copy's path. No earlier copy is overwritten, and one with the same content is used again.
pub(crate) fn back_up(file: &Path) -> Result<PathBuf, Error> {
    let bytes = files::read(file, skillspec_contract::MAX_BYTES)?;
    let (mut path, mut number) = (file.with_added_extension("bak"), 1);
    while path.symlink_metadata().is_ok() {
        if files::read(&path, bytes.len() as u64).is_ok_and(|kept| kept == bytes) {
            return Ok(path);
        }
        number += 1;
        path = file.with_added_extension(format!("{number}.bak"));
    }
    match files::write_atomic(&path, &bytes) {
        Ok(()) => Ok(path),
        Err(source) => Err(Error::Write { path, source }),
    }
}
