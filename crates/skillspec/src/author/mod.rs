//! The author commands: from prose to a contract, to a loader, to a client.

mod compile;
mod import;
mod init;
mod install;

use rayon::prelude::*;
use skillspec_engine::escape::path_name as named;

use crate::Status;
use crate::env::Env;
use crate::error::CliError;

#[derive(clap::Subcommand)]
#[command(defer = true)]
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
        Command::Compile(args) => compile::run(&args, env),
        Command::Install(command) => install::run(&command, env),
    }
}

documents! {
    init::Report = "skillspec.init/v1",
    import::Report = "skillspec.import/v1",
    compile::Report = "skillspec.compile/v1",
    install::Report = "skillspec.install/v1",
    install::Targets = "skillspec.install-targets/v1",
}

/// A path as one word of a command to type.
fn typed(path: &str) -> String {
    crate::escape::line(&crate::escape::shell(path)).into_owned()
}

/// Reports each error, and gives the status of the most serious one.
fn report_all(errors: &[CliError]) -> Status {
    let worse = |so_far, next| if so_far == Status::CouldNotRun { so_far } else { next };
    errors.iter().map(CliError::report).fold(Status::Done, worse)
}

/// Does `work` on every item in parallel, with a progress bar. The results keep the items' order.
fn in_parallel<T: Sync, R: Send>(doing: &str, all: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let bar = crate::output::progress(doing, Some(all.len()));
    all.par_iter().map(&work).inspect(|_| bar.inc(1)).collect()
}
