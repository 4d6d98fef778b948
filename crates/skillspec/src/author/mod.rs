//! The author commands: from prose to a contract, to a loader, to a client.

mod compile;
mod import;
mod init;
mod install;

use skillspec_harness::loader::{self, PROSE_FILE};

pub(crate) use self::install::{Scope, backup_path};
use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::schema::Format;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make a small working skill, with a contract and tests
    Init(init::Args),
    /// Draft a contract from a skill's prose, or for each skill of a library
    ImportSkill(import::Args),
    /// Turn a contract into a skill that clients load, or into Markdown
    Compile(compile::Args),
    /// Put a skill where a client finds it
    #[command(
        subcommand,
        after_help = "Example:\n  skillspec install skill dist/release --harness claude"
    )]
    Install(install::Command),
}

pub(crate) fn run(command: Command, env: &Env) -> Result<Status, CliError> {
    match command {
        Command::Init(args) => init::run(&args),
        Command::ImportSkill(args) => import::run(&args),
        Command::Compile(args) => compile::run(&args),
        Command::Install(command) => install::run(&command, env),
    }
}

pub(crate) fn schemas() -> Vec<Format> {
    vec![
        Format::of::<init::Report>(),
        Format::of::<import::Report>(),
        Format::of::<compile::Report>(),
        Format::of::<install::Report>(),
        Format::of::<install::Targets>(),
    ]
}

impl From<loader::Error> for CliError {
    fn from(error: loader::Error) -> Self {
        use loader::Error;
        let hint = match error {
            Error::Read(error) => return error.into(),
            Error::Write { path, cause } => return Self::write(&path, cause),
            Error::TooLarge(_) => "give the skill a folder of its own".to_owned(),
            Error::TwoOriginals(_) => format!(
                "keep the text that the contract should read as {PROSE_FILE}, and move SKILL.md away"
            ),
            Error::ReadsLoader(_) => {
                format!("put the skill's prose in {PROSE_FILE}, and name that file instead")
            }
            Error::OutOfReach(_) => "move the file into the skill's folder".to_owned(),
            Error::BadName(_) => {
                "choose one with `--name`: lower-case letters, digits and hyphens".to_owned()
            }
            _ => "name another folder".to_owned(),
        };
        Self::new(error, hint)
    }
}

/// A path as reports spell it.
fn named(path: &std::path::Path) -> String {
    skillspec_parser::files::slashed(&skillspec_parser::files::normalize(path))
}

/// A path as one word of a command to type.
fn typed(path: &str) -> String {
    crate::escape::line(&crate::escape::shell(path)).into_owned()
}

/// Reports each error, and gives the status of the gravest.
fn report_all(errors: &[CliError]) -> Status {
    let gravest = |so_far, next| if matches!(so_far, Status::Protocol(_)) { so_far } else { next };
    errors.iter().map(CliError::report).fold(Status::Done, gravest)
}
