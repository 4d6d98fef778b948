//! Where a contract's file is, and how large it may be.

use std::path::{Path, PathBuf};

/// The name of a skill's contract.
pub const FILE_NAME: &str = "skill.spec.yml";
/// The name of the guard contract at a project's root.
#[doc(hidden)]
pub const PROJECT_FILE_NAME: &str = "AGENTS.spec.yml";
/// The size of the largest contract, parent or fragment that is read.
pub const MAX_BYTES: u64 = 8 << 20;

/// The contract's file, given that file or the folder that holds it.
pub fn contract_path(file_or_folder: &Path) -> PathBuf {
    if file_or_folder.is_dir() { file_or_folder.join(FILE_NAME) } else { file_or_folder.to_owned() }
}

/// The folder that holds `file`, or `.` if its path names none.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
