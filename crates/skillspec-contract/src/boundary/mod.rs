//! Verdicts on tool calls: a [`Policy`] and a [`Call`] give deny, ask or pass, with the rule behind it.
//!
//! A call is first taken apart into what it does (a [`Reach`]): the commands that it runs, the
//! files that it reads and writes, and the hosts that it contacts. Each of those is then
//! matched against the contract's `tools`. Nothing here reads the environment, and the disk is
//! seen only through [`Files`].

mod access;
mod arguments;
mod check;
mod command;
mod edits;
mod git;
mod harmless;
mod host;
mod judge;
mod matcher;
mod opaque;
mod options;
mod own_commands;
mod path;
mod policy;
mod printed;
mod programs;
mod push;
mod reach;
mod repository;
mod run_pattern;
mod search;
mod spellings;
mod staging;
#[cfg(test)]
mod tests;
mod unenforced;
mod verdict;

use std::borrow::Cow;
use std::fmt::Debug;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use check::{PatternKind, check_pattern};
pub use policy::Policy;
#[doc(hidden)]
pub use printed::{Guarded, Printed, Search};
pub use reach::Reach;
pub use verdict::{Cause, Effect, Ground, Verdict};

/// A tool call, in terms that hold for every client.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "tool", content = "input", rename_all = "lowercase")]
pub enum Call {
    /// A shell line.
    Run(String),
    /// A path.
    Read(String),
    /// A path.
    Write(String),
    /// A URL, or nothing for a web search.
    Fetch(String),
    /// Any other tool, by its name.
    #[serde(rename = "call")]
    Tool(String),
}

/// Where a call happens. The default is an imaginary project with no files.
#[derive(Debug, Clone)]
pub struct Place {
    /// Path patterns start here.
    pub root: PathBuf,
    /// Relative paths in calls start here.
    pub cwd: PathBuf,
    /// What `~` and `$HOME` stand for. Without it, a pattern that starts with `~` matches nothing.
    pub home: Option<PathBuf>,
    /// With it, links are followed and `cat certs/*` stands for the files that are there.
    pub files: Option<&'static dyn Files>,
}

impl Default for Place {
    fn default() -> Self {
        let root = PathBuf::from("/home/user/project");
        Self { cwd: root.clone(), root, home: Some("/home/user".into()), files: None }
    }
}

/// A view of the disk.
pub trait Files: Debug + Sync {
    /// The path with its links followed, as far as it exists.
    fn resolve(&self, path: &Path) -> PathBuf;
    /// The names in a folder.
    fn list(&self, folder: &Path) -> Vec<String>;

    /// Whether there is a file or a folder at `path`.
    #[doc(hidden)]
    fn exists(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str());
        path.parent()
            .zip(name)
            .is_some_and(|(folder, name)| self.list(folder).iter().any(|it| it == name))
    }

    /// Whether the file system that `path` lies on takes `A` and `a` for the same name.
    #[doc(hidden)]
    fn ignores_case(&self, _path: &Path) -> bool {
        false
    }

    /// The text of a file. Empty if there is none.
    #[doc(hidden)]
    fn text(&self, _path: &Path) -> String {
        String::new()
    }

    /// What git prints for a command that only reads, run in `folder`. `None` if it fails.
    #[doc(hidden)]
    fn ask_git(&self, _folder: &Path, _args: &[&str]) -> Option<String> {
        None
    }

    /// What `search` would print of the `guarded` files.
    #[doc(hidden)]
    fn printed(&self, _search: &Search, _guarded: &Guarded) -> Printed {
        Printed::Nothing
    }
}

/// Whether a pattern matches, given that parts of a call may be computed at run time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    No,
    Maybe,
    Yes,
}

impl Match {
    fn when(matched: bool) -> Self {
        if matched { Self::Yes } else { Self::No }
    }

    fn best(matches: impl IntoIterator<Item = Self>) -> Self {
        matches.into_iter().max().unwrap_or(Self::No)
    }
}

/// `name` in lower case if its case is to be ignored.
fn folded(name: &str, ignores_case: bool) -> Cow<'_, str> {
    if ignores_case { name.to_lowercase().into() } else { name.into() }
}
