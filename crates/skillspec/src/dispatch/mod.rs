//! Parses the command line, and passes it to the module of its command.

mod help;
mod manual;
#[cfg(test)]
mod reference;
mod schema;
mod welcome;

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};

use crate::cli::replaced;
use crate::env::Env;
use crate::error::CliError;
use crate::{
    Status, admit, audit, author, budget, check, contract, discover, enforce, eval, guard, library,
    packages, run, uninstall,
};

#[derive(Parser)]
#[command(name = "skillspec", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Audit(audit::Command),
    #[command(flatten)]
    Budget(budget::Command),
    #[command(flatten)]
    Contract(contract::Command),
    Check(check::Args),
    Schema(schema::Args),
    #[command(flatten)]
    Author(author::Command),
    #[command(flatten)]
    Run(run::Command),
    #[command(flatten)]
    Guard(guard::Command),
    #[command(flatten)]
    Enforce(enforce::Command),
    #[command(flatten)]
    Eval(eval::Command),
    #[command(flatten)]
    Discover(discover::Command),
    #[command(flatten)]
    Library(library::Command),
    #[command(flatten)]
    Admit(admit::Command),
    #[command(flatten)]
    Packages(packages::Command),
    Uninstall(uninstall::Args),
    #[command(flatten)]
    Manual(manual::Command),
}

pub(crate) fn run() -> Result<Status, CliError> {
    let args: Vec<OsString> = std::env::args_os().collect();
    if args.len() < 2 {
        welcome::print(&Env::read()?);
        return Ok(Status::Done);
    }
    if help::asks_for_all(&args[1..]) {
        let _ = help::grouped(true).print_help();
        return Ok(Status::Done);
    }
    // Building the parser would cost more than the rest of this command.
    if args[1] == "--version" {
        outln!("skillspec {}", env!("CARGO_PKG_VERSION"));
        return Ok(Status::Done);
    }
    if let Some(command) = discover::parse_route(&args[1..]) {
        return discover::run(command, &Env::read()?);
    }
    replaced::check(&args[1..])?;
    let command = match Cli::try_parse_from(&args) {
        Ok(cli) => cli.command,
        Err(error) => return Ok(explain(error, &args)),
    };
    let env = &Env::read()?;
    match command {
        Command::Audit(command) => audit::run(command, env),
        Command::Budget(command) => budget::run(command, env),
        Command::Contract(command) => contract::run(command, env),
        Command::Check(args) => check::run(args, env),
        Command::Schema(args) => schema::run(&args),
        Command::Author(command) => author::run(command, env),
        Command::Run(command) => run::run(command, env),
        Command::Guard(command) => guard::run(command, env),
        Command::Enforce(command) => enforce::run(command, env),
        Command::Eval(command) => eval::run(command, env),
        Command::Discover(command) => discover::run(command, env),
        Command::Library(command) => library::run(command, env),
        Command::Admit(command) => admit::run(command, env),
        Command::Packages(command) => packages::run(command, env),
        Command::Uninstall(args) => uninstall::run(&args, env),
        Command::Manual(command) => manual::run(command),
    }
}

/// Prints help, the version or a usage error. The grouped help is only put together here,
/// off the path that every other command takes.
fn explain(mut error: clap::Error, args: &[OsString]) -> Status {
    if error.kind() == ErrorKind::DisplayHelp {
        error = help::grouped(false).try_get_matches_from(args).err().unwrap_or(error);
    }
    let _ = error.print();
    if error.use_stderr() { Status::CouldNotRun } else { Status::Done }
}
