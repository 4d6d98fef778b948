//! `skillspec trace`.

mod align;
mod list;
mod prune;
mod receipt;
mod show;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::Contract;
use skillspec_runtime::{Context, Error, Record, Trace, TracePaths, find_run, latest_run, runs_in};

pub(super) use self::list::Listing;
pub(super) use self::prune::Pruned;
pub(super) use self::show::Timeline;
use super::serve;
use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, Document};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Grade a run's evidence; exits 0 for pass, 1 for fail and 3 for unproven
    #[command(
        after_help = "Examples:\n  skillspec trace align\n  skillspec trace align artifacts/run-1798174027280-17540 --strict"
    )]
    Align(align::Args),
    /// Write a run as one file that others can check against a commit
    #[command(after_help = "Example:\n  skillspec trace export --out receipt.json")]
    Export(receipt::ExportArgs),
    /// Grade a receipt again, and check that a commit holds the files that its run ended on
    #[command(after_help = "Example:\n  skillspec trace verify receipt.json --spec skills/fix-bug")]
    Verify(receipt::VerifyArgs),
    /// Say which rules the agent broke in past sessions, from their transcripts
    #[command(
        after_help = "Exits 1 if a rule was broken, and 3 if one is unproven.\n\nExamples:\n  skillspec trace review\n  skillspec trace review --days 30 --html --out review.html"
    )]
    Review(crate::review::Args),
    /// List the project's runs, newest first
    #[command(after_help = "Example:\n  skillspec trace list")]
    List(list::Args),
    /// Show a run as a timeline
    #[command(
        after_help = "Examples:\n  skillspec trace show\n  skillspec trace show --html > run.html"
    )]
    Show(show::Args),
    /// End the open runs that were abandoned
    #[command(
        after_help = "Examples:\n  skillspec trace prune --dry-run\n  skillspec trace prune --idle-minutes 30"
    )]
    Prune(prune::Args),
    /// Rebuild a run's trace.jsonl and summary.json from its events
    #[command(after_help = "Example:\n  skillspec trace compact run-1798174027280-17540")]
    Compact {
        /// The run's folder or id
        run: PathBuf,
    },
}

/// A decision trace whose digests were rebuilt.
#[derive(Serialize, JsonSchema)]
pub(super) struct Compacted {
    #[serde(flatten)]
    paths: TracePaths,
    event_count: usize,
}

impl Document for Compacted {
    const SCHEMA: &'static str = "skillspec.trace-compact/v1";
}

pub(super) fn run(verb: Verb, env: &Env) -> Result<Status, CliError> {
    let context = &env.run_context();
    match verb {
        Verb::Align(args) => align::run(&args, env, context),
        Verb::Export(args) => receipt::export(&args, env, context),
        Verb::Verify(args) => receipt::verify(&args, env),
        Verb::Review(args) => crate::review::run(&args, env),
        Verb::List(args) => list::run(&args, env, context),
        Verb::Show(args) => show::run(&args, env, context),
        Verb::Prune(args) => prune::run(&args, env),
        Verb::Compact { run } => {
            let dir = find_run(&run, context)?;
            let trace = Trace::read(&dir)?;
            trace.compact(&dir)?;
            let paths = TracePaths::of(context.show(&dir).as_ref());
            output::json(&Compacted { paths, event_count: trace.event_count() });
            Ok(Status::Done)
        }
    }
}

/// The run that was named, else the latest.
fn locate(name: Option<&Path>, context: &Context) -> Result<PathBuf, CliError> {
    let Some(name) = name else {
        let hint = "name a run's folder, or start one with `skillspec run-loop`";
        return latest_run(context).ok_or_else(|| CliError::new("this project has no runs", hint));
    };
    find_run(name, context).map_err(|error: Error| match runs_in(&context.cwd.join(name)).first() {
        Some(newest) => {
            CliError::new(error, format!("it holds runs; the newest is {}", newest.display()))
        }
        None => error.into(),
    })
}

/// Reads a run in order to grade it. A guard run is first brought up to date with the project's files.
fn read(dir: &Path, contract: Option<&Contract>, context: &Context) -> Result<Record, Error> {
    if let Err(error) = skillspec_runtime::catch_up(dir, context) {
        serve::warn(&format!("the agent's latest changes are not in this verdict: {error}"));
    }
    Record::read(dir, contract, context)
}

/// A time in UTC, by a `strftime` pattern.
pub(crate) fn utc(unix_ms: u64, pattern: &str) -> String {
    let time =
        i64::try_from(unix_ms).ok().and_then(|ms| jiff::Timestamp::from_millisecond(ms).ok());
    time.unwrap_or_default().strftime(pattern).to_string()
}
