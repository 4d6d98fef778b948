//! The author commands.

use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::schema::Format;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(command: Command, _env: &Env) -> Result<Status, CliError> {
    match command {}
}

pub(crate) fn schemas() -> Vec<Format> {
    Vec::new()
}
