//! Finds a project in the other git worktrees of its repository.
//!
//! Hooks need this before every call, so it reads git's own files instead of running git.

use std::fs;
use std::path::{Path, PathBuf};

use skillspec_parser::files;
use skillspec_parser::git::repository_of;

/// The folder in which work from `cwd` is done: the project `root`, or the same folder in the
/// worktree that holds `cwd`.
pub(crate) fn at(root: &Path, cwd: &Path) -> PathBuf {
    let top = repository_of(cwd).filter(|top| Some(*top) != repository_of(root));
    let is_there = |other: &PathBuf| {
        top.is_some_and(|top| other.starts_with(top) && repository_of(other) == Some(top))
    };
    let found = top.and_then(|_| others(root).into_iter().find(is_there));
    found.unwrap_or_else(|| root.to_owned())
}

/// The folder `root` in each other worktree of its repository.
pub(crate) fn others(root: &Path) -> Vec<PathBuf> {
    let Some(top) = repository_of(root) else { return Vec::new() };
    // In a linked worktree, `.git` is a file that names `MAIN/.git/worktrees/NAME`.
    let own = top.join(".git");
    let linked = named_in(&own).and_then(|folder| {
        Some(folder.parent().filter(|p| p.ends_with("worktrees"))?.parent()?.to_owned())
    });
    let shared = linked.unwrap_or(own);
    let entries = fs::read_dir(shared.join("worktrees")).into_iter().flatten().flatten();
    let git_paths = entries.filter_map(|entry| named_in(&entry.path().join("gitdir")));
    let git_paths = git_paths.chain(shared.ends_with(".git").then_some(shared));
    let tops = git_paths.filter_map(|path| path.parent().map(Path::to_owned));
    let inside = root.strip_prefix(top).unwrap_or(root);
    tops.filter(|other| other != top).map(|other| files::normalize(&other.join(inside))).collect()
}

/// The path that one of git's one-line files holds.
fn named_in(file: &Path) -> Option<PathBuf> {
    let text = String::from_utf8(files::read(file, 1 << 16).ok()?).ok()?;
    Some(files::normalize(&file.parent()?.join(text.trim().trim_start_matches("gitdir: "))))
}
