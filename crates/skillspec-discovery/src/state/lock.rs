//! The lock that admits one writer at a time. Its file is removed when nothing is compiled any
//! more.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};

use super::StateError;

/// How often to try again if another writer's clean-up removes the lock's folder while it is being
/// opened.
const ATTEMPTS: usize = 100;

pub(super) struct Lock {
    path: PathBuf,
    manifest: PathBuf,
    _file: File,
}

impl Lock {
    pub(super) fn beside(manifest: &Path) -> Result<Self, StateError> {
        let path = manifest.with_file_name("lock");
        let mut file = acquire(&path);
        for _ in 0..ATTEMPTS {
            if !file.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
                break;
            }
            file = acquire(&path);
        }
        let file = file.map_err(StateError::writing(&path))?;
        Ok(Self { path, manifest: manifest.to_owned(), _file: file })
    }
}

fn acquire(path: &Path) -> io::Result<File> {
    let mut folder = DirBuilder::new();
    // The manifest quotes parts of settings files, which can hold secrets.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    let file = File::options().create(true).append(true).open(path)?;
    file.lock()?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0 {
        return Err(io::ErrorKind::NotFound.into());
    }
    Ok(file)
}

impl Drop for Lock {
    fn drop(&mut self) {
        if !self.manifest.exists() {
            let _ = fs::remove_file(&self.path);
            // The library's folder and the state folder go only if they are empty.
            self.path.ancestors().skip(1).take(2).for_each(|folder| _ = fs::remove_dir(folder));
        }
    }
}
