//! The discover commands: from a prompt to a skill in the agent's context.

mod catalog;
mod hook;
mod index;
mod load;
mod mcp;
mod route;
mod source;

pub(crate) use hook::{HookReply, on_hook};

use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::schema::Format;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Index(index::Args),
    Route(route::Args),
    Load(load::Args),
    Catalog(catalog::Args),
    Mcp(mcp::Args),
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

pub(crate) fn schemas() -> Vec<Format> {
    vec![
        Format::of::<index::Report>(),
        Format::of::<route::Report>(),
        Format::of::<load::Report>(),
        Format::of::<catalog::Report>(),
    ]
}
