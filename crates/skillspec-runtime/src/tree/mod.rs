//! The project's files at one moment.
//!
//! A run records a [`Tree`] when it starts, around each check and whenever it leaves a phase, and
//! compares them to learn what changed. In a git repository a tree lists only the files that differ
//! from the commit that the run started on, so its size does not depend on the project's.

mod folder;
pub(crate) mod git;
pub(crate) mod rows;
pub(crate) mod worktree;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_parser::glob::{Glob, expand_braces};
use skillspec_parser::{files, skip};

use crate::digest::digest;

/// The folder of a run directory that holds its trees.
pub(crate) const FOLDER: &str = "trees";
const SCHEMA: &str = "skillspec.tree/v1";
const MAX_BYTES: u64 = 64 << 20;

/// For each path from the project root, an id of its content, or `None` if it has been deleted.
pub(crate) type Files = BTreeMap<String, Option<String>>;

/// The project's files at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tree {
    schema: String,
    /// The commit that `files` is the difference from. Outside git there is none, and `files` has
    /// every file.
    pub(crate) base: Option<String>,
    pub(crate) files: Files,
}

impl Tree {
    fn new(base: Option<String>, files: Files) -> Self {
        Self { schema: SCHEMA.to_owned(), base, files }
    }

    /// The first tree of a run, if git keeps track of the folder `root`.
    pub(crate) fn first_with_git(root: &Path) -> Option<Result<Self, String>> {
        git::tracks(root).then(|| Self::with_git(root, None))
    }

    /// The first tree of a run outside git.
    pub(crate) fn first_without_git(root: &Path) -> Result<Self, String> {
        Ok(Self::new(None, folder::files(root)?))
    }

    /// The files that are in `root` now, in a form that can be compared with this tree.
    pub(crate) fn next(&self, root: &Path) -> Result<Self, String> {
        match &self.base {
            Some(base) => Self::with_git(root, Some(base)),
            None => Self::first_without_git(root),
        }
    }

    /// The files that the worktree `root` began with: those of the last commit that it shares with
    /// this tree's base.
    pub(crate) fn start_of_worktree(&self, root: &Path) -> Result<Self, String> {
        let base = self.base.as_deref().ok_or("the run was started outside git")?;
        Ok(Self::new(self.base.clone(), git::at_merge_base(root, base)?))
    }

    fn with_git(root: &Path, base: Option<&str>) -> Result<Self, String> {
        git::differences(root, base).map(|(base, files)| Self::new(Some(base), files))
    }

    /// The paths whose content is not what it was in `earlier`, sorted.
    pub(crate) fn changed_since(&self, earlier: &Self) -> Vec<String> {
        let paths: BTreeSet<_> = self.files.keys().chain(earlier.files.keys()).collect();
        let differs = |path: &&String| self.files.get(*path) != earlier.files.get(*path);
        paths.into_iter().filter(differs).cloned().collect()
    }

    /// Those of `globs` whose files this tree records. The others lead out of the project, or name
    /// only what git ignores.
    pub(crate) fn covered_globs<'a>(
        &self,
        root: &Path,
        globs: impl Iterator<Item = &'a str>,
    ) -> BTreeSet<String> {
        let is_inside = |glob: &&str| !glob.starts_with(['/', '~']) && !glob.contains("..");
        let examples: Vec<_> =
            globs.filter(is_inside).map(|glob| (glob, examples_of(glob))).collect();
        let all: Vec<&str> =
            examples.iter().flat_map(|(_, paths)| paths).map(String::as_str).collect();
        let ignored = if self.base.is_some() {
            git::ignored(root, &all)
        } else {
            folder::skipped(root, &all)
        };
        let is_seen = |path: &String| !ignored.contains(path) && !is_own_record(path);
        let covered = examples.iter().filter(|(_, paths)| paths.iter().all(is_seen));
        covered.map(|(glob, _)| (*glob).to_owned()).collect()
    }

    /// Saves the tree in a run directory, and returns the hash that it is named after.
    pub(crate) fn store(&self, run_dir: &Path) -> Result<String, String> {
        let bytes = serde_json::to_vec(self).map_err(|error| error.to_string())?;
        let hash = digest(&bytes);
        let path = path_of(run_dir, &hash);
        if !path.exists() {
            files::write_atomic(&path, &bytes)
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        }
        Ok(hash)
    }

    /// The stored tree with this hash. It is an error if its file is missing or was edited.
    pub(crate) fn load(run_dir: &Path, hash: &str) -> Result<Self, String> {
        let bytes = files::read(&path_of(run_dir, hash), MAX_BYTES).ok();
        let tree = bytes
            .filter(|bytes| digest(bytes) == hash)
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        tree.filter(|tree: &Self| tree.schema == SCHEMA)
            .ok_or_else(|| format!("a record in {FOLDER}/ was edited or lost"))
    }
}

fn path_of(run_dir: &Path, hash: &str) -> PathBuf {
    let hex = hash.rsplit(':').next().unwrap_or_default().chars().filter(char::is_ascii_hexdigit);
    run_dir.join(FOLDER).join(hex.take(24).collect::<String>() + ".json")
}

/// Whether `path` is in a run directory, or in a folder of version control or of skillspec's. Those
/// change without anyone working on the project.
pub(crate) fn is_own_record(path: &str) -> bool {
    let is_run = |name: &str| {
        let numbers = name.trim_start_matches(files::STAGING_PREFIX).strip_prefix("run-");
        let numbers = numbers.and_then(|numbers| numbers.split_once('-'));
        numbers.is_some_and(|(ms, pid)| ms.parse::<u64>().is_ok() && pid.parse::<u32>().is_ok())
    };
    path.rsplit('/').skip(1).any(|folder| skip::is_records(folder.as_ref()) || is_run(folder))
}

/// Those of `paths` that `glob` matches, or that lie in a folder that it matches. Like any
/// requirement's glob, it may also be a plain path that holds a `[` or a `*`.
pub(crate) fn matching<'a>(glob: &'a str, paths: &'a [String]) -> impl Iterator<Item = &'a String> {
    let pattern = Glob::try_from(glob.to_owned()).ok();
    let plain = Path::new(glob.trim_start_matches("./"));
    paths.iter().filter(move |path| {
        Path::new(path).starts_with(plain) || pattern.as_ref().is_some_and(|p| p.covers(path))
    })
}

/// Those of `paths` that one of `globs` matches. Without globs, all but Markdown.
pub(crate) fn watched<'a>(globs: &'a [String], paths: &'a [String]) -> BTreeSet<&'a String> {
    let is_markdown = |path: &&String| {
        let end = Path::new(path).extension().unwrap_or_default();
        end.eq_ignore_ascii_case("md") || end.eq_ignore_ascii_case("markdown")
    };
    match globs {
        [] => paths.iter().filter(|path| !is_markdown(path)).collect(),
        _ => globs.iter().flat_map(|glob| matching(glob, paths)).collect(),
    }
}

/// Paths that `glob` matches, as a file and as a folder.
fn examples_of(glob: &str) -> Vec<String> {
    let alternatives = expand_braces(glob.trim_start_matches("./").trim_end_matches('/'));
    let paths = alternatives
        .into_iter()
        .flatten()
        .map(|one| one.replace("**", "x").replace(['*', '?'], "x"));
    paths.flat_map(|path| [format!("{path}/x"), path]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn run_directories_are_told_from_the_projects_own_files() {
        let own = [".skillspec/open/run-1-2", "a/.git/index", "artifacts/run-17-4/execution.jsonl"];
        assert!(own.into_iter().all(is_own_record));
        assert!(
            !["run-tests.sh", "run-1-2", "run-a-b/x", ".gitignore"].into_iter().any(is_own_record)
        );
    }

    #[test]
    fn a_glob_matches_files_folders_and_plain_paths() {
        let paths = ["app/[id]/page.js", "test/a.js", "tests.md"].map(str::to_owned);
        let count = |glob| matching(glob, &paths).count();
        assert_eq!(
            ["test", "./test/", "test/**", "app/[id]", "**/*.js", "*.js"].map(count),
            [1, 1, 1, 1, 2, 0]
        );
    }
}
