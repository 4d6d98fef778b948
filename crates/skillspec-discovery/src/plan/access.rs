//! Whether a skill's own files may be changed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use skillspec_parser::git::{self, Git};
use skillspec_parser::signed::is_signed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Editable,
    /// Git tracks it, and the user has not allowed edits to such skills.
    Tracked,
    ReadOnly,
    /// It is signed, or lies inside a signed skill, so any new or changed file breaks the signature.
    Signed,
}

/// The access to each entry file, whose links must be resolved. Git is run once for each
/// repository.
pub(super) fn of<'a>(files: impl Iterator<Item = &'a Path>, edit_tracked: bool) -> Vec<Access> {
    let mut is_repository = HashMap::new();
    let mut tracked = HashMap::new();
    let mut signed = HashMap::new();
    let access = |file: &'a Path| {
        if file.ancestors().skip(1).any(|f| *signed.entry(f).or_insert_with(|| is_signed(f))) {
            return Access::Signed;
        }
        let mut folders = file.ancestors().skip(1).filter(|_| !edit_tracked);
        let repository =
            folders.find(|f| *is_repository.entry(*f).or_insert_with(|| f.join(".git").exists()));
        let is_tracked = repository.is_some_and(|repository| {
            let known = tracked.entry(repository).or_insert_with(|| tracked_files(repository));
            // If git cannot say, the file may well be tracked.
            known.as_ref().is_none_or(|files| files.contains(file))
        });
        match file.parent() {
            _ if is_tracked => Access::Tracked,
            Some(folder) if is_writable(folder) => Access::Editable,
            _ => Access::ReadOnly,
        }
    };
    files.map(access).collect()
}

fn tracked_files(repository: &Path) -> Option<HashSet<PathBuf>> {
    let git = Git::new(repository, git::DEFAULT_LIMIT);
    let paths = git.run(&["ls-files", "-z", "--", "*.md"]).ok()?.ok()?;
    Some(paths.split_terminator('\0').map(|path| repository.join(path)).collect())
}

fn is_writable(folder: &Path) -> bool {
    #[cfg(unix)]
    return rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok();
    #[cfg(not(unix))]
    return folder.metadata().is_ok_and(|found| !found.permissions().readonly());
}
