//! The `skillspec` binary: arguments, environment and output around the library crates.

#[macro_use]
mod output;

mod admit;
mod audit;
mod author;
mod budget;
mod cli;
mod contract;
mod discover;
mod enforce;
mod env;
mod error;
mod escape;
mod github;
mod library;
mod run;
mod sarif;
mod schema;
mod settings;
mod snippet;
mod target;
mod usage;

use std::process::ExitCode;

use crate::error::CliError;

/// How a command that ran has ended. A command that could not run returns a [`CliError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Done,
    /// The thing checked failed.
    Failed,
    Unproven,
    /// An exit code that a client's hook protocol asks for.
    Protocol(u8),
}

impl Status {
    fn passed_if(passed: bool) -> Self {
        if passed { Self::Done } else { Self::Failed }
    }
}

fn main() -> ExitCode {
    if let Some(code) = enforce::fast_path() {
        return code;
    }
    let result = cli::run().and_then(|status| output::finish().map(|()| status));
    let status = result.unwrap_or_else(|error: CliError| error.report());
    ExitCode::from(match status {
        Status::Done => 0,
        Status::Failed => 1,
        Status::Unproven => 3,
        Status::Protocol(code) => code,
    })
}
