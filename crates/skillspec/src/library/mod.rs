//! The library commands: fit the installed skills into the listing, and put them back.

mod compile;
mod files;
mod plan;
mod restore;
mod status;

pub(crate) use compile::{is_compiled, recompile};
use skillspec_discovery::{Context, History, State, StateError, Update};
use skillspec_harness::Harness;
use skillspec_harness::changes::ChangeError;
use skillspec_index::usage::Filter;

use crate::env::Env;
use crate::error::CliError;
use crate::schema::Format;
use crate::{Status, output, usage};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Fit the installed skills into the listing, see their use, and put them back
    #[command(
        subcommand,
        after_help = "Examples:\n  skillspec library compile\n  skillspec library compile --apply\n  skillspec library restore"
    )]
    Library(Verb),
}

#[derive(clap::Subcommand)]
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

pub(crate) fn schemas() -> Vec<Format> {
    vec![
        Format::of::<compile::Report>(),
        Format::of::<status::Report>(),
        Format::of::<restore::Report>(),
    ]
}

/// The client that was named, else those that are set up or compiled here.
fn clients(env: &Env, state: &State, named: Option<Harness>) -> Vec<Harness> {
    let present = crate::budget::present(env);
    let wanted = |harness: &Harness| match named {
        Some(named) => named == *harness,
        None => present.contains(harness) || state.request(*harness).is_some(),
    };
    Harness::ALL.iter().copied().filter(wanted).collect()
}

/// Reading it writes nothing, so that a restore can leave the home as it was.
fn context(env: &Env) -> Result<Context, CliError> {
    let policy = env.settings("library")?.value;
    let usage = usage::history(env, false)?;
    let history = History {
        everywhere: usage.skills(&Filter::default())?,
        here: usage.skills(&Filter { project: Some(env.project_root()), since: None })?,
        now: (env.now_ms() / 1000).cast_signed(),
    };
    // The place on `PATH` is often a link that outlasts an upgrade.
    let program = which::which("skillspec").or_else(|_| std::env::current_exe()).ok();
    Ok(Context { policy, history, program })
}

fn commit(state: State, update: &Update) -> Result<(), CliError> {
    let bar = output::progress("Writing", Some(update.files.len()));
    Ok(state.commit(update, || bar.inc(1))?)
}

impl From<StateError> for CliError {
    fn from(error: StateError) -> Self {
        let hint = match &error {
            StateError::NoHome => "set HOME, or set SKILLSPEC_HOME to a folder for the state",
            StateError::Change(ChangeError::Manifest { .. }) => {
                "update skillspec if the file is newer, else put it back from a backup: it is the \
                 only record of what was changed"
            }
            StateError::Change(ChangeError::Exists(_)) => "move that file away, and run it again",
            StateError::Change(ChangeError::Read(_)) => "check the file's permissions",
            StateError::Change(_) => "correct that file, and run the command again",
            StateError::Raced(_) => "nothing was changed; run the command again",
            _ => "check that the folder is writable and the disk has room, and run it again",
        };
        Self::new(error, hint)
    }
}
