//! Errors as the user sees them: what happened, and what to do about it.

use std::fmt::Display;

use skillspec_parser::files::ReadError;

use crate::output::style::{BAD, BOLD};
use crate::{Status, escape};

#[derive(Debug)]
pub(crate) struct CliError {
    error: anyhow::Error,
    hint: String,
    check_failed: bool,
}

impl CliError {
    /// The command could not run: exit code 2.
    pub(crate) fn new(error: impl Display, hint: impl Into<String>) -> Self {
        Self {
            error: anyhow::Error::msg(error.to_string()),
            hint: hint.into(),
            check_failed: false,
        }
    }

    /// The command ran and refused, or the thing checked failed: exit code 1.
    pub(crate) fn failed(error: impl Display, hint: impl Into<String>) -> Self {
        Self { check_failed: true, ..Self::new(error, hint) }
    }

    /// A file or folder could not be written.
    pub(crate) fn write(path: &std::path::Path, cause: impl Display) -> Self {
        let hint = "check that the folder is writable and the disk has room";
        Self::new(format!("cannot write {}: {cause}", path.display()), hint)
    }

    /// Says what was being done, before the cause.
    pub(crate) fn context(self, doing: impl Display) -> Self {
        Self { error: self.error.context(doing.to_string()), ..self }
    }

    pub(crate) fn report(&self) -> Status {
        notice!("{BAD}error{BAD:#}: {}", escape::terminal(&self.to_string()));
        notice!("{BOLD}hint{BOLD:#}: {}", escape::terminal(&self.hint));
        if self.check_failed { Status::Failed } else { Status::Protocol(2) }
    }
}

impl Display for CliError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#}", self.error)
    }
}

impl From<ReadError> for CliError {
    fn from(error: ReadError) -> Self {
        let hint = match &error {
            ReadError::TooLarge { .. } => "split the file, or check that it is the one you meant",
            ReadError::NotAFile { .. } => "name a file, not a folder, pipe or device",
            _ if error.is_not_found() => "check the path; it is relative to the working directory",
            ReadError::Io { .. } => "check the file's permissions",
        };
        Self::new(error, hint)
    }
}
