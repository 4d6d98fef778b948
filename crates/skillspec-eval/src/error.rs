//! Why evals could not be run.

use std::io;
use std::path::{Path, PathBuf};

use skillspec_harness::Harness;
use skillspec_harness::headless::AskError;
use skillspec_parser::files::ReadError;

/// Why evals could not be run at all. A fault in one file or one run is part of the report instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum Error {
    #[error("{} is not a folder, a SKILL.md or an eval file of a skill", .0.display())]
    NotATarget(PathBuf),
    #[error("found no eval case in {0}")]
    NoCases(String),
    #[error("no case is named `{name}`")]
    UnknownCase { name: String, nearest: Option<String> },
    #[error("{}:{line}: this is not a baseline of `eval`: {reason}", file.display())]
    Baseline { file: PathBuf, line: usize, reason: String },
    #[error("there is no baseline {}", .0.display())]
    NoBaseline(PathBuf),
    #[error("{} does not report what a run costs", .0.label())]
    NoCost(Harness),
    #[error("there is no `skillspec` program for the client's hook to run")]
    NoProgram,
    #[error("another `eval` is writing to {}", .0.display())]
    Busy(PathBuf),
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Client(#[from] AskError),
    #[error(transparent)]
    Index(#[from] skillspec_index::Error),
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |source| Self::Write { path, source }
    }
}

/// An error and its causes, on one line.
pub(crate) fn in_words(error: impl std::error::Error) -> String {
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    skillspec_parser::text::join(chain.map(ToString::to_string), ": ")
}
