//! `skillspec hook`: enforcement in agent clients.

mod handler;
mod setup;
mod status;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use skillspec_harness::Harness;
use skillspec_harness::hooks::{CLIENTS, Support};
use skillspec_runtime::enforce::{self, ApprovalError, Watch};

use crate::env::Env;
use crate::error::CliError;
use crate::schema::Format;
use crate::{Status, escape};

pub(crate) use handler::fast_path;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Enforce the open run's contract in an agent client
    #[command(subcommand, after_help = "Example:\n  skillspec hook install --harness claude")]
    Hook(Verb),
}

#[derive(clap::Subcommand)]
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

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    clap::ValueEnum,
    serde::Serialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
enum Mode {
    /// Deny forbidden calls
    #[default]
    Enforce,
    /// Record what would have been denied, and block nothing
    Observe,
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

/// What watches the command that is now running.
pub(crate) fn watch(env: &Env) -> Watch {
    enforce::watch(&env.machine, env.user_dir().as_deref(), &env.project_root(), env.now_ms())
}

fn approve(code: &str, env: &Env) -> Result<Status, CliError> {
    if let Some((client, _)) = env.machine.session() {
        let message = format!(
            "this is the shell of a {} session, and an agent cannot approve its own call",
            client.label()
        );
        return Err(CliError::failed(
            message,
            "the user runs this command in a terminal of their own",
        ));
    }
    let approval = enforce::approve(&env.require_user_dir()?, code, env.now_ms()).map_err(
        |error| match error {
            ApprovalError::Write { path, cause } => CliError::write(&path, cause),
            unknown => CliError::failed(
                unknown,
                "a code lasts an hour; have the agent repeat the call to get a new one",
            ),
        },
    )?;
    let (about, run) = (escape::line(&approval.about), escape::line(&approval.run));
    outln!("Approved once: {about}, in {run}. The agent can now repeat the same call.");
    Ok(Status::Done)
}

fn client_parser() -> impl TypedValueParser<Value = &'static Support> {
    PossibleValuesParser::new(CLIENTS.iter().map(|client| client.id()))
        .try_map(|id| support(&id).ok_or("it has no hooks"))
}

fn support(id: &str) -> Option<&'static Support> {
    Support::of(id.parse::<Harness>().ok()?)
}

fn all_clients() -> impl Iterator<Item = &'static Support> {
    CLIENTS.iter().filter_map(|client| Support::of(*client))
}
