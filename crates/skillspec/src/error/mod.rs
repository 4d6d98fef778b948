//! Errors as the user sees them: what happened, and what to do about it.

mod eval_hints;
mod hints;
mod run_hints;

use std::error::Error;
use std::fmt::Display;

use crate::output::style::{BAD, BOLD};
use crate::{Status, escape};

const WRITE_HINT: &str = "check that the folder is writable and the disk has room";

/// An error with all its causes, or a plain message.
type Cause = Box<dyn Error + Send + Sync>;

#[derive(Debug)]
pub(crate) struct CliError {
    error: anyhow::Error,
    hint: String,
    check_failed: bool,
}

impl CliError {
    /// The command could not run: exit code 2.
    pub(crate) fn new(error: impl Into<Cause>, hint: impl Into<String>) -> Self {
        Self {
            error: anyhow::Error::from_boxed(error.into()),
            hint: hint.into(),
            check_failed: false,
        }
    }

    /// The command ran and refused, or the thing checked failed: exit code 1.
    pub(crate) fn failed(error: impl Into<Cause>, hint: impl Into<String>) -> Self {
        Self { check_failed: true, ..Self::new(error, hint) }
    }

    /// A file or folder could not be written.
    pub(crate) fn write(path: &std::path::Path, cause: impl Into<Cause>) -> Self {
        Self::new(cause, WRITE_HINT).context(format!("cannot write {}", path.display()))
    }

    /// Says what was being done, before the cause.
    pub(crate) fn context(self, doing: impl Display) -> Self {
        Self { error: self.error.context(doing.to_string()), ..self }
    }

    pub(crate) fn report(&self) -> Status {
        notice!("{BAD}error{BAD:#}: {}", escape::terminal(&self.to_string()));
        notice!("{BOLD}hint{BOLD:#}: {}", escape::terminal(&self.hint));
        if self.check_failed { Status::Failed } else { Status::CouldNotRun }
    }
}

impl Display for CliError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#}", self.error)
    }
}

/// The hint for a name that does not exist.
pub(crate) fn did_you_mean(nearest: Option<&str>, otherwise: &str) -> String {
    nearest.map_or_else(|| otherwise.to_owned(), |name| format!("did you mean `{name}`?"))
}

#[test]
fn an_error_keeps_its_causes() {
    use skillspec_parser::git::GitError;
    let missing = GitError::from(std::io::Error::from(std::io::ErrorKind::NotFound));
    let error = CliError::new(missing, "").context("cannot fetch");
    assert_eq!(error.to_string(), "cannot fetch: cannot run git: entity not found");
    assert!(error.error.root_cause().is::<std::io::Error>());
}
