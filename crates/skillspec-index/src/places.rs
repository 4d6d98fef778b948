//! Where state is kept: in the user's folder, or in the project when that cannot be written.

use std::path::{Path, PathBuf};
use std::{fs, io};

const PROJECT_STATE: &str = ".skillspec";

/// The two folders in which state can be kept.
#[derive(Debug, Clone)]
pub struct Places {
    /// The user's state folder. It may be missing or read-only.
    pub user: PathBuf,
    /// The root of the project.
    pub project: PathBuf,
}

impl Places {
    /// Without a `user` folder, everything is kept in the project's `.skillspec`.
    pub fn new(user: Option<PathBuf>, project: PathBuf) -> Self {
        Self { user: user.unwrap_or_else(|| project.join(PROJECT_STATE)), project }
    }

    /// `name` in each state folder, the preferred one first.
    pub(crate) fn each(&self, name: impl AsRef<Path>) -> Vec<PathBuf> {
        let mut paths = vec![self.user.join(&name), self.project.join(PROJECT_STATE).join(&name)];
        paths.dedup();
        paths
    }
}

/// Makes a folder and its parents. A new `.skillspec` folder among them gets a `.gitignore` that
/// hides it from git.
pub(crate) fn make_folder(folder: &Path) -> io::Result<()> {
    let new_state = folder.ancestors().find(|f| f.ends_with(PROJECT_STATE) && !f.exists());
    fs::create_dir_all(folder)?;
    new_state.map_or(Ok(()), |state| fs::write(state.join(".gitignore"), "*\n"))
}

/// The files in `folder` with `extension`, except the `kept` newest.
pub(crate) fn all_but_newest(
    kept: usize,
    folder: &Path,
    extension: &str,
) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        paths.filter(|p| p.extension().is_some_and(|e| e == extension)).collect();
    if files.len() > kept {
        files.sort_by_cached_key(|file| file.metadata().and_then(|found| found.modified()).ok());
    }
    files.into_iter().rev().skip(kept)
}
