//! The discover commands: from a prompt to a skill in the agent's context.

mod catalog;
mod index;
mod load;
mod mcp;
mod route;
mod source;

use std::ffi::OsString;

use clap::{Args, FromArgMatches};

use crate::Status;
use crate::env::Env;
use crate::error::CliError;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    Index(index::Args),
    Route(route::Args),
    Load(load::Args),
    Catalog(catalog::Args),
    Mcp(mcp::Args),
}

/// Parses `route …` without listing every other command first, as it runs for each prompt.
/// Anything else, and any mistake, is left to the whole parser.
pub(crate) fn parse_route(args: &[OsString]) -> Option<Command> {
    args.first().filter(|word| *word == "route")?;
    let parser = route::Args::augment_args(clap::Command::new("route"));
    let matches = parser.try_get_matches_from(args).ok()?;
    route::Args::from_arg_matches(&matches).ok().map(Command::Route)
}

pub(crate) fn run(command: Command, env: &Env) -> Result<Status, CliError> {
    match command {
        Command::Index(args) => index::run(&args, env),
        Command::Route(args) => route::run(&args, env),
        Command::Load(args) => load::run(&args, env),
        Command::Catalog(args) => catalog::run(&args, env),
        Command::Mcp(args) => mcp::run(&args, env),
    }
}

documents! {
    index::Report = "skillspec.index/v1",
    route::Report = "skillspec.route/v1",
    skillspec_engine::load::LoadedSkill = "skillspec.load/v1",
    catalog::Report = "skillspec.catalog/v1",
}
