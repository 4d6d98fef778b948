//! The run commands: `run-loop`, `progress` and `trace`.

mod completion;
mod markdown;
mod progress;
mod run_loop;
mod serve;
mod trace;

use skillspec_align::{ProofDigest, Report};
use skillspec_runtime::receipt::Receipt;
use skillspec_runtime::{Guide, Progress, Row};

use self::serve::WithPosition;
pub(crate) use self::trace::utc;
use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::schema::Format;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Start or resume a guided run, and print its gate
    #[command(
        after_help = "Examples:\n  skillspec run-loop my-skill --input 'release 1.4.0' --guide agent\n  skillspec run-loop --resume"
    )]
    RunLoop(run_loop::Args),
    /// Record proof in the open run, and print its next gate
    #[command(subcommand)]
    Progress(progress::Verb),
    /// See what an agent's runs did, and which rules they kept
    #[command(subcommand)]
    Trace(trace::Verb),
}

pub(crate) fn run(command: Command, env: &Env) -> Result<Status, CliError> {
    match command {
        Command::RunLoop(args) => run_loop::run(&args, env),
        Command::Progress(verb) => progress::run(verb, env),
        Command::Trace(verb) => trace::run(verb, env),
    }
}

pub(crate) fn schemas() -> Vec<Format> {
    vec![
        Format::bare::<Guide>(Guide::SCHEMA),
        Format::bare::<WithPosition<Progress>>(Progress::SCHEMA),
        Format::bare::<WithPosition<Row>>(Row::SCHEMA),
        Format::of::<WithPosition<progress::Appended>>(),
        Format::of::<WithPosition<Report>>(),
        Format::of::<ProofDigest>(),
        Format::bare::<Receipt>(Receipt::SCHEMA),
        Format::of::<trace::Compacted>(),
        Format::of::<trace::Listing>(),
        Format::of::<trace::Pruned>(),
        Format::of::<trace::Timeline>(),
        Format::of::<skillspec_engine::review::Review>(),
    ]
}
