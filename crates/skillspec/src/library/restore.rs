//! `skillspec library restore`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_discovery::FileUpdate;
use skillspec_harness::Harness;

use super::files;
use crate::Status;
use crate::cli::values::harness_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, count};

/// Take back what `library compile` changed, and keep your own edits
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec library restore\n  skillspec library restore --harness codex --dry-run"
)]
pub(crate) struct Args {
    /// The client; by default all of them
    #[arg(long, value_name = "H", value_parser = harness_parser())]
    harness: Option<Harness>,
    /// Show what would be restored, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Show the change to each file as a diff
    #[arg(long)]
    diff: bool,
    /// Print one JSON document
    #[arg(long, conflicts_with = "diff")]
    json: bool,
}

/// The files that a restore changes.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    applied: bool,
    files: Vec<FileUpdate>,
    /// Facades that were edited by hand, and are left as they are.
    kept: Vec<PathBuf>,
    /// Why some files could not be restored. The manifest still has them.
    failures: Vec<String>,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let update = env.restore_library(args.harness, !args.dry_run)?;
    let failures = update.failures.iter().map(ToString::to_string).collect();
    let report =
        Report { applied: !args.dry_run, files: update.files, kept: update.kept, failures };
    if args.json {
        output::json(&report);
    } else {
        files::print(env, &report.files, &report.kept, args.diff);
        match (report.files.len(), report.applied) {
            (0, _) if report.failures.is_empty() => outln!("Nothing to restore."),
            (files, true) => outln!("Restored {}.", count(files, "file")),
            (files, false) => outln!("Would restore {}.", count(files, "file")),
        }
    }
    if report.failures.is_empty() {
        return Ok(Status::Done);
    }
    let error = CliError::new(report.failures.join("\n"), "correct that, and restore again");
    Err(error.context(format!("cannot restore {}", count(report.failures.len(), "file"))))
}
