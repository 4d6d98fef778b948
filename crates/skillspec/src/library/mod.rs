//! The library commands.

use crate::env::Env;
use crate::error::CliError;
use crate::schema::Format;
use crate::{Status, usage};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Fit the installed skills into the listing, see how they are used, and put them back
    #[command(subcommand, after_help = "Examples:\n  skillspec library usage")]
    Library(Verb),
}

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    Usage(usage::Args),
}

pub(crate) fn run(Command::Library(verb): Command, env: &Env) -> Result<Status, CliError> {
    match verb {
        Verb::Usage(args) => usage::run(&args, env),
    }
}

pub(crate) fn schemas() -> Vec<Format> {
    Vec::new()
}
