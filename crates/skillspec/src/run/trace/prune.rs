//! `skillspec trace prune`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, Document};
use crate::{Status, escape};

/// How many runs are named in text.
const NAMED: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// End the runs without a step for this long [default: each run's own idle limit]
    #[arg(long, value_name = "N")]
    idle_minutes: Option<u32>,
    /// Name the runs and end none
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The runs that `trace prune` ended.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Pruned {
    dry_run: bool,
    /// Their ids, newest first.
    runs: Vec<String>,
}

impl Document for Pruned {
    const SCHEMA: &'static str = "skillspec.pruned/v1";
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let runs: Vec<_> =
        env.prune_runs(args.idle_minutes, args.dry_run)?.into_iter().map(|run| run.id).collect();
    let (count, named) = (
        output::count(runs.len(), "abandoned run"),
        skillspec_parser::text::list_and_more(&runs, NAMED),
    );
    match (args.json, args.dry_run) {
        (true, dry_run) => output::json(&Pruned { dry_run, runs }),
        _ if runs.is_empty() => outln!("No open run has been idle for that long."),
        (_, true) => outln!("Would end {count}: {}", escape::line(&named)),
        (_, false) => {
            outln!("Ended {count}: {}\nThe run directories are kept.", escape::line(&named))
        }
    }
    Ok(Status::Done)
}
