//! What a `TARGET` names: a local path, or a temporary shallow clone of a repository.

mod address;
mod clone;
pub(crate) mod git;
mod scratch;

use std::path::{Path, PathBuf};

use self::address::Address;
use self::scratch::Scratch;
use crate::env::Env;
use crate::error::CliError;

/// A target on the local disk. A clone is removed when this is dropped, and on Ctrl-C.
pub(crate) struct Target {
    path: PathBuf,
    root: PathBuf,
    source: String,
    repository: Option<String>,
    commit: Option<String>,
    scratch: Option<Scratch>,
}

impl Target {
    /// The folder or file that was asked for, as an absolute path.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The top of the repository that holds the target, or the target's folder outside one.
    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The target as it was written, without any credentials.
    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    /// The repository that was cloned, spelled the same however it was named.
    pub(crate) fn repository(&self) -> Option<&str> {
        self.repository.as_deref()
    }

    /// The commit that was cloned.
    pub(crate) fn commit(&self) -> Option<&str> {
        self.commit.as_deref()
    }

    pub(crate) fn is_clone(&self) -> bool {
        self.scratch.is_some()
    }
}

/// Finds or clones `text`. A path that exists always wins over `owner/repo`.
pub(crate) fn fetch(text: &str, env: &Env) -> Result<Target, CliError> {
    let path = env.absolute(Path::new(text));
    if path.symlink_metadata().is_ok() {
        return Ok(local(text, path));
    }
    // `skills/depoly` is a slip in a local path, not a repository, when `skills` is a folder.
    let starts_locally = text.split_once('/').is_some_and(|(top, _)| env.cwd().join(top).is_dir());
    match Address::parse(text) {
        Some(address) if !starts_locally => clone::shallow(&address, env),
        _ => Err(missing(text, &path)),
    }
}

fn local(text: &str, path: PathBuf) -> Target {
    let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
    let root = folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder);
    Target {
        root: root.to_owned(),
        path,
        source: text.to_owned(),
        repository: None,
        commit: None,
        scratch: None,
    }
}

fn missing(text: &str, path: &Path) -> CliError {
    let hint = match similar_neighbour(path) {
        Some(name) => format!("did you mean `{name}`?"),
        None => "name a folder, a SKILL.md, a git URL or owner/repo".to_owned(),
    };
    CliError::new(format!("`{text}` does not exist"), hint)
}

fn similar_neighbour(path: &Path) -> Option<String> {
    let entries = path.parent()?.read_dir().ok()?.flatten();
    let names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    skillspec_parser::nearest(path.file_name()?.to_str()?, names.iter().map(String::as_str))
        .map(str::to_owned)
}
