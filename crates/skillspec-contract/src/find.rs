//! Finds the contracts below a folder.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use skillspec_parser::MAX_WALK_DEPTH;
use skillspec_parser::files::ReadError;
use walkdir::{DirEntry, WalkDir};

use crate::load::FILE_NAME;

/// Folders that hold copies or other people's files.
const SKIPPED: [&str; 3] = [".git", ".skillspec", "node_modules"];

/// Every `skill.spec.yml` at or below the folder `root`, in name order, and an error for each
/// folder that cannot be listed. Links are followed, and each real folder is entered once.
pub fn find_contracts(root: &Path) -> Vec<Result<PathBuf, ReadError>> {
    let mut entered = FxHashSet::default();
    let is_new = move |entry: &DirEntry| {
        let is_skipped = entry.depth() > 0 && SKIPPED.iter().any(|name| entry.file_name() == *name);
        !entry.file_type().is_dir()
            || (!is_skipped && entered.insert(fs::canonicalize(entry.path()).ok()))
    };
    let walk = WalkDir::new(root).follow_links(true).max_depth(MAX_WALK_DEPTH).sort_by_file_name();
    let found = walk.into_iter().filter_entry(is_new).filter_map(|entry| match entry {
        Ok(entry) => (entry.file_name() == FILE_NAME).then(|| Ok(entry.into_path())),
        Err(error) => {
            // A link to nothing, or back to a parent, hides no contract.
            let path =
                error.path().filter(|path| path.is_dir() || path.ends_with(FILE_NAME))?.to_owned();
            Some(Err(ReadError::Io { path, cause: error.into_io_error()? }))
        }
    });
    found.collect()
}
