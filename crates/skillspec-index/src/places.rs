//! Where state is kept: in the user's folder, or in the project when that cannot be written.

use std::path::{Path, PathBuf};
use std::{fs, io};

const PROJECT_STATE: &str = ".skillspec";

#[derive(Debug, Clone)]
pub struct Places {
    /// The user's state folder. It may be missing or read-only.
    pub user: PathBuf,
    /// The root of the project.
    pub project: PathBuf,
}

impl Places {
    /// The places of a user who may have no home folder.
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

/// Makes a folder. A `.skillspec` folder that this creates ignores itself in git.
pub(crate) fn make_folder(folder: &Path) -> io::Result<()> {
    let new_state = folder.ancestors().find(|f| f.ends_with(PROJECT_STATE) && !f.exists());
    fs::create_dir_all(folder)?;
    new_state.map_or(Ok(()), |state| fs::write(state.join(".gitignore"), "*\n"))
}
