//! Verdicts on tool calls: a [`Policy`] and a [`Call`] give deny, ask or pass, with the rule behind it.
//!
//! A call is first taken apart into what it does (a [`Reach`]): the commands that it runs, the
//! files that it reads and writes, and the hosts that it contacts. Each of those is then
//! matched against the contract's `tools`. Nothing here reads the disk or the environment.

mod access;
mod arguments;
mod check;
mod command;
mod git;
mod host;
mod judge;
mod options;
mod path;
mod policy;
mod programs;
mod reach;
#[cfg(test)]
mod tests;
mod verdict;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use check::{PatternKind, check_pattern};
pub use policy::Policy;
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

/// Whether some command of the shell `line` is sure to match the `run` pattern.
pub(crate) fn run_pattern_matches(pattern: &str, line: &str) -> bool {
    let reach = Reach::of(None, &[Call::Run(line.to_owned())], &Place::default());
    let pattern = command::Pattern::new(pattern);
    pattern.is_some_and(|pattern| {
        reach.commands.iter().any(|run| pattern.matches(&run.call) == Match::Yes)
    })
}
