//! Hashes every file of a project that git does not keep track of.

use std::collections::BTreeSet;
use std::path::Path;

use skillspec_parser::text::number;
use skillspec_parser::{files, skip};
use walkdir::{DirEntry, WalkDir};

use super::{Files, is_own_record};
use crate::digest::{digest, digest_file};

const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 512 << 20;

/// The files below `root`, without caches, installed dependencies and marked build output.
pub(super) fn files(root: &Path) -> Result<Files, String> {
    let is_wanted = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_type().is_dir() || !is_skipped(entry.path())
    };
    let (mut found, mut bytes) = (Vec::new(), 0);
    for entry in WalkDir::new(root).into_iter().filter_entry(is_wanted).flatten() {
        let name = files::slashed(entry.path().strip_prefix(root).unwrap_or(entry.path()));
        if (entry.file_type().is_file() || entry.path_is_symlink())
            && entry.depth() > 0
            && !is_own_record(&name)
        {
            bytes += entry.metadata().map_or(0, |found| found.len());
            found.push((name, entry));
        }
        if found.len() > MAX_FILES || bytes > MAX_BYTES {
            let (files, size) = (number(MAX_FILES), MAX_BYTES >> 20);
            return Err(format!(
                "the project is not in git, and has over {files} files or {size} MiB"
            ));
        }
    }
    let id = |entry: &DirEntry| match std::fs::read_link(entry.path()) {
        Ok(target) => digest(target.as_os_str().as_encoded_bytes()),
        Err(_) => digest_file(entry.path()).unwrap_or_else(|_| "unreadable".to_owned()),
    };
    Ok(found.into_iter().map(|(name, entry)| (name, Some(id(&entry)))).collect())
}

/// Those of `paths` that lie in a folder which [`files`] leaves out.
pub(super) fn skipped(root: &Path, paths: &[&str]) -> BTreeSet<String> {
    let is_left_out = |path: &&&str| {
        let mut folders = Path::new(path).ancestors().skip(1).filter(|f| f.file_name().is_some());
        folders.any(|folder| is_skipped(&root.join(folder)))
    };
    paths.iter().filter(is_left_out).map(|path| (*path).to_owned()).collect()
}

fn is_skipped(folder: &Path) -> bool {
    folder.file_name().is_some_and(skip::is_never_entered) || skip::is_generated(folder)
}
