//! The library commands: fit the installed skills into the listing, and put them back.

mod compile;
mod files;
mod plan;
mod restore;
mod status;

use crate::env::Env;
use crate::error::CliError;
use crate::{Status, usage};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Fit the installed skills into the listing, see their use, and put them back
    #[command(
        subcommand,
        after_help = "Examples:\n  skillspec library compile\n  skillspec library compile --apply\n  skillspec library restore"
    )]
    Library(Verb),
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    Compile(compile::Args),
    Status(status::Args),
    Restore(restore::Args),
    Usage(usage::Args),
}

pub(crate) fn run(Command::Library(verb): Command, env: &Env) -> Result<Status, CliError> {
    match verb {
        Verb::Compile(args) => compile::run(&args, env),
        Verb::Status(args) => status::run(&args, env),
        Verb::Restore(args) => restore::run(&args, env),
        Verb::Usage(args) => usage::run(&args, env),
    }
}

documents! {
    compile::Report = "skillspec.library-compile/v1",
    skillspec_engine::library::LibraryStatus = "skillspec.library-status/v1",
    restore::Report = "skillspec.library-restore/v1",
}
