//! `skillspec hook`: enforcement in agent clients.

mod handler;
pub(crate) mod setup;
mod status;
pub(crate) mod values;

use crate::env::Env;
use crate::error::CliError;
use crate::schema::Format;
use crate::{Status, escape};

pub(crate) use handler::fast_path;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Install, inspect or remove the hook that enforces contracts in an agent client
    #[command(subcommand, after_help = "Example:\n  skillspec hook install --harness claude")]
    Hook(Verb),
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    Install(setup::InstallArgs),
    Remove(setup::RemoveArgs),
    Status(status::Args),
    /// Approve one call that a client could not ask you about
    #[command(after_help = "Example:\n  skillspec hook approve 5f3a9c01")]
    Approve {
        /// The code in the denial
        code: String,
    },
    Run(handler::Args),
}

pub(crate) fn run(Command::Hook(verb): Command, env: &Env) -> Result<Status, CliError> {
    match verb {
        Verb::Install(args) => setup::install(&args, env),
        Verb::Remove(args) => setup::remove(&args, env),
        Verb::Status(args) => status::run(&args, env),
        Verb::Approve { code } => approve(&code, env),
        Verb::Run(args) => Ok(handler::run(&args, env)),
    }
}

pub(crate) fn schemas() -> Vec<Format> {
    vec![Format::of::<setup::Report>(), Format::of::<status::Report>()]
}

fn approve(code: &str, env: &Env) -> Result<Status, CliError> {
    let approval = env.approve_call(code)?;
    let (about, run) = (escape::line(&approval.about), escape::line(&approval.run));
    outln!("Approved once: {about}, in {run}. The agent can now repeat the same call.");
    Ok(Status::Done)
}
