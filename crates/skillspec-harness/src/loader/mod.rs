//! Compiles a contract to a skill folder that a client can load, and installs such folders.
//!
//! | file | what it is |
//! |---|---|
//! | `SKILL.md` | the loader: the skill's frontmatter, and how to start the guide |
//! | `skill.spec.yml` | the contract |
//! | [`PROSE_FILE`] | the original `SKILL.md`, at the same depth so that its links hold |
//! | [`RENDERING_FILE`] | the contract as prose, for a machine without `skillspec` |

mod body;
mod compile;
mod digests;
mod folder;
mod frontmatter;
mod install;
mod original;
mod sidecar;
mod stale;
mod stamp;

use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::files::{Canonical, ReadError};

pub use self::compile::{Compiled, compile};
pub use self::digests::{Digest, Digests};
pub use self::folder::{Action, Content, FileChange, Folder};
pub use self::install::{
    BACKUPS, Installation, backup_path, copy_exactly, installed_name, is_folder_name,
};
pub use self::stale::{Stale, stale_loader};
pub use self::stamp::{is_loader, target_of};
use crate::Harness;

/// The original `SKILL.md` of a compiled skill.
pub const PROSE_FILE: &str = skillspec_contract::author::drift::PROSE_FILE;
/// The contract of a compiled skill, as Markdown.
pub const RENDERING_FILE: &str = "SKILL.contract.md";

skillspec_parser::labelled_enum! {
    /// What a contract is compiled to.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Target {
        /// A loader that uses Claude Code's folder variable and `allowed-tools`.
        Claude = "claude",
        /// A loader in plain words, which suits every client, with Codex's `agents/openai.yaml`.
        Codex = "codex",
        /// The whole contract as prose, with no guide to run.
        Markdown = "markdown",
    }

    /// The name on the command line and in JSON.
    pub const fn id;
}

impl Target {
    /// The client that the output is first meant for.
    pub fn client(self) -> Harness {
        if self == Self::Codex { Harness::Codex } else { Harness::Claude }
    }

    /// Whether the output works in `client`. Only Claude Code fills in its folder variable.
    pub fn works_in(self, client: Harness) -> bool {
        self != Self::Claude || client == Harness::Claude
    }
}

impl FromStr for Target {
    type Err = crate::UnknownHarness;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        match id {
            "claude" | "claude-skill" => Ok(Self::Claude),
            "codex" | "codex-skill" => Ok(Self::Codex),
            "markdown" => Ok(Self::Markdown),
            other => Err(crate::UnknownHarness(other.to_owned())),
        }
    }
}

/// Why a skill folder could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what the fields hold")]
pub enum Error {
    /// One of the skill's files could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A file of the output could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    /// The folder exceeds [`Folder::MAX_FILES`] or [`Folder::MAX_BYTES`], or is nested too deeply.
    #[error("{} holds more than {} files or {} MiB", .0.display(), Folder::MAX_FILES, Folder::MAX_BYTES >> 20)]
    TooLarge(PathBuf),
    /// The folder has two candidates for the skill's original prose.
    #[error("{} has two different texts, SKILL.md and {PROSE_FILE}", .0.display())]
    TwoOriginals(PathBuf),
    /// The contract refers to `SKILL.md`, which compiling would replace with the loader.
    #[error("{} reads the SKILL.md that the loader takes the place of", .0.display())]
    ReadsLoader(PathBuf),
    /// The contract refers to a file that is unsafe to copy into a skill, because it could be
    /// private.
    #[error("the contract names `{0}`, which is hidden or far from the skill, and is not copied")]
    OutOfReach(String),
    /// The name is not a single visible folder name.
    #[error("`{0}` cannot be the name of a skill's folder")]
    BadName(String),
    /// The skill is signed, and changing a file would break its signature.
    #[error("{} is signed, and this would break its signature", .0.display())]
    Signed(PathBuf),
    /// Installing would replace a folder that contains the source.
    #[error("{} lies inside {}, which it would replace", inner.display(), outer.display())]
    Nested { inner: PathBuf, outer: PathBuf },
}

impl Error {
    fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| ReadError::Io { path: path.to_owned(), cause }.into()
    }

    fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Write { path: path.to_owned(), cause }
    }
}

/// Whether two paths name one file or folder that exists.
pub fn is_same(a: &Path, b: &Path) -> bool {
    a.canonical().is_ok_and(|a| b.canonical().is_ok_and(|b| a == b))
}
