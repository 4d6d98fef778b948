//! Evidence and its grades, and the checks of files that produce or confirm it.

use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use skillspec_contract::keyword;
use skillspec_parser::files;
use skillspec_parser::glob::Glob;
use walkdir::WalkDir;

use crate::digest::{digest_file, finish_digest};

/// How far a piece of evidence can be trusted, weakest first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// The agent said so, in a note or by naming a file.
    Claimed,
    /// A hook saw the tool call.
    Observed,
    /// skillspec ran the check or looked at the files itself.
    Verified,
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&keyword(self))
    }
}

/// What a ledger row offers as proof.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Evidence {
    /// What `ref` is. skillspec writes `note`, `file`, `command`, `exists`, `existed`, `changed`,
    /// `call`, `prompt`, `choice` and `ledger`; an agent may use any word.
    #[serde(deserialize_with = "text_or_null")]
    pub kind: String,
    /// The note, the command, or a file's path from the project root.
    #[serde(rename = "ref", deserialize_with = "text_or_null")]
    pub reference: String,
    /// The hash of the file, of the files that a glob matched, or of a check's whole output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The exit code of a check or an observed call, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// How long a check ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// The path of a check's log, relative to the run directory. The file is named after its own
    /// hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// The hash of the record of the project's files just after a check ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree_sha256: Option<String>,
    /// The scripts that a check runs, if they have changed since the run began.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scripts_changed: Vec<String>,
}

/// Reads `null` as empty text. v0 writes it for a `kind` or `ref` that was not given.
fn text_or_null<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

impl Evidence {
    pub(crate) const FILE: &str = "file";
    pub(crate) const NOTE: &str = "note";

    /// Evidence with no hash or other details.
    pub fn new(kind: impl Into<String>, reference: impl Into<String>) -> Self {
        Self { kind: kind.into(), reference: reference.into(), ..Self::default() }
    }

    /// Whether [`Self::reference`] is the path of a file.
    pub fn is_file(&self) -> bool {
        self.kind == Self::FILE
    }
}

/// How recorded evidence compares with what is on disk now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// The file is unchanged, or the evidence is not a file.
    Intact,
    /// The file no longer has the recorded hash.
    Changed,
    /// The file is gone.
    Missing,
    /// The file cannot be compared, because the run was copied without it or v0 never hashed it.
    Unchecked,
}

/// The path of a check's log in the run directory. It is made from the log's hash, so an edit to
/// the log can be detected.
pub(crate) fn log_name(hash: &str) -> String {
    format!("checks/{}.log", hash.trim_start_matches("sha256:").get(..24).unwrap_or_default())
}

/// Decides whether the text that an agent gave as proof is a file or a note. It is a file if one
/// exists under one of `bases`, or if it looks like a path and is not a folder. A `file:` or
/// `note:` prefix overrides this.
pub(crate) fn interpret(text: &str, bases: [&Path; 2]) -> Evidence {
    let text = text.trim();
    if let Some((kind @ (Evidence::FILE | Evidence::NOTE), rest)) = text.split_once(':')
        && !rest.starts_with("//")
    {
        return Evidence::new(kind, rest.trim());
    }
    let paths = bases.map(|base| base.join(text));
    let is_file = paths.iter().any(|path| path.is_file())
        || (looks_like_a_path(text) && !paths.iter().any(|path| path.is_dir()));
    Evidence::new(if is_file { Evidence::FILE } else { Evidence::NOTE }, text)
}

fn looks_like_a_path(text: &str) -> bool {
    let extension = Path::new(text).extension().and_then(|extension| extension.to_str());
    let has_extension = extension.is_some_and(|extension| {
        extension.len() <= 5
            && extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
    });
    let rooted = ["/", "./", "../"].iter().any(|start| text.starts_with(start));
    (has_extension || rooted) && !text.contains(|c: char| c.is_whitespace() || ":@=".contains(c))
}

/// A summary of the files that a glob matches.
pub(crate) struct GlobContents {
    pub(crate) count: usize,
    /// One hash of all their names and contents.
    pub(crate) digest: String,
}

pub(crate) fn hash_glob(root: &Path, glob: &str) -> GlobContents {
    let (mut hasher, mut count) = (Sha256::new(), 0);
    for path in files_of(root, glob) {
        if let Ok(hash) = digest_file(&path) {
            let name = files::slashed(path.strip_prefix(root).unwrap_or(&path));
            hasher.update(format!("{name}\0{hash}\n"));
            count += 1;
        }
    }
    GlobContents { count, digest: finish_digest(hasher) }
}

/// What a glob matches, with everything inside the folders among that.
pub(crate) fn files_of(root: &Path, glob: &str) -> impl Iterator<Item = PathBuf> + use<> {
    matches(root, glob).into_iter().flat_map(|found| walk(&found, usize::MAX))
}

/// The files and folders under `root` that a glob matches. If a folder matches, its contents are
/// not listed separately.
pub(crate) fn matches(root: &Path, glob: &str) -> Vec<PathBuf> {
    let parts: Vec<&str> = glob.split('/').collect();
    let literal = parts.iter().take_while(|part| !part.contains(['*', '?', '[', '{'])).count();
    let (whole, rest) = (root.join(glob), parts[literal..].join("/"));
    if whole.exists() {
        return vec![whole];
    }
    let Ok(pattern) = Glob::path(&rest) else { return Vec::new() };
    let base = root.join(parts[..literal].join("/"));
    let depth = if rest.contains("**") { usize::MAX } else { parts.len() - literal };
    let mut found: Vec<PathBuf> = Vec::new();
    for path in walk(&base, depth).skip(1) {
        let covered = found.last().is_some_and(|folder| path.starts_with(folder));
        if !covered && path.strip_prefix(&base).is_ok_and(|inside| pattern.matches(inside)) {
            found.push(path);
        }
    }
    found
}

/// Walks a folder in sorted order. It skips `.git` and `.skillspec`, which change even when the
/// agent has done no work.
fn walk(from: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(from).max_depth(depth).sort_by_file_name().into_iter();
    let wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !skillspec_parser::skip::is_records(entry.file_name())
    };
    entries.filter_entry(wanted).filter_map(|entry| Some(entry.ok()?.into_path()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_are_told_from_files() {
        let folder = tempfile::tempdir().unwrap();
        xtask::write(&folder.path().join("my notes"), "x");
        let kind = |text| interpret(text, [folder.path(); 2]).kind;
        for text in ["my notes", "gone.txt", "out/report.json", "./gone", "file:gone"] {
            assert_eq!(kind(text), "file", "{text}");
        }
        for text in
            ["v1.4.0", "origin/main", "see gone.txt", "https://a.example/b.html", "note:a.js"]
        {
            assert_eq!(kind(text), "note", "{text}");
        }
    }

    #[test]
    fn a_glob_hash_sees_contents_and_names_but_not_git() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| xtask::write(&folder.path().join(name), text);
        let look = |glob| hash_glob(folder.path(), glob);
        write("src/a.rs", "a");
        write("src/deep/b.rs", "b");
        let counts =
            ["src", "src/**", "src/*.rs", "**/*.rs", "*.rs", "gone", "["].map(|g| look(g).count);
        assert_eq!(counts, [2, 2, 1, 2, 0, 0, 0]);
        let before = look("**").digest;
        write(".git/index", "x");
        write("src/a.rs", "a");
        assert_eq!(look("**").digest, before);
        write("src/a.rs", "A");
        assert_ne!(look("**").digest, before);
    }
}
