//! Gives a contract's policy access to the file system, so that it can follow links and expand
//! wildcards.

use std::fs;
use std::path::{Path, PathBuf};

use skillspec_contract::boundary::{Files, Place};
use skillspec_parser::files::normalize;

/// The most entries of one folder that a wildcard is expanded against.
const MAX_NAMES: usize = 10_000;

#[derive(Debug)]
struct Disk;

impl Files for Disk {
    fn resolve(&self, path: &Path) -> PathBuf {
        // On Windows, `canonicalize` returns a `\\?\` path, which no pattern would match.
        let existing = path.ancestors().filter(|_| cfg!(unix)).find_map(|start| {
            let rest = path.strip_prefix(start).ok()?;
            // A write through a link whose target does not exist yet creates that target.
            let dangling = || Some(normalize(&start.parent()?.join(fs::read_link(start).ok()?)));
            let real = start.canonicalize().ok().or_else(dangling)?;
            Some(real.components().chain(rest.components()).collect())
        });
        existing.unwrap_or_else(|| path.to_owned())
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_NAMES);
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

pub(super) fn place(root: &Path, cwd: PathBuf, home: Option<PathBuf>) -> Place {
    Place { root: root.to_owned(), cwd, home, files: Some(&Disk) }
}
