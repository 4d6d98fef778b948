//! `skillspec library compile`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_discovery::{FileUpdate, Plan, Request};
use skillspec_engine::library::CompiledLibrary;
use skillspec_harness::Harness;

use super::{files, plan};
use crate::Status;
use crate::cli::values::{harness_parser, token_count};
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, count};

/// Plan the least change that makes the listing fit, with every skill still reachable
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec library compile\n  skillspec library compile --harness claude --budget 1000 --apply"
)]
pub(crate) struct Args {
    /// The client; by default every one that is set up here
    #[arg(long, value_name = "H", value_parser = harness_parser())]
    harness: Option<Harness>,
    /// The most tokens that the skills may add to the listing; by default what the client leaves
    #[arg(long, value_name = "TOKENS", value_parser = token_count)]
    budget: Option<usize>,
    /// The model's context window in tokens, such as 200k; by default that of the client's model
    #[arg(long, value_name = "N", value_parser = token_count)]
    context_window: Option<usize>,
    /// Keep at most this many skills listed beside the facades, pins aside
    #[arg(long, value_name = "N")]
    hot: Option<usize>,
    /// Allow changes to skills that git tracks
    #[arg(long)]
    edit_tracked: bool,
    /// Carry the plan out
    #[arg(long)]
    apply: bool,
    /// Show the change to each file as a diff
    #[arg(long)]
    diff: bool,
    /// List every skill with its tier and domain
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long, conflicts_with = "diff")]
    json: bool,
}

/// Each client's plan, and the files that they change.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    applied: bool,
    clients: Vec<Plan>,
    files: Vec<FileUpdate>,
    /// Facades that were edited by hand, and are left as they are.
    kept: Vec<PathBuf>,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let Args { budget, context_window, hot, edit_tracked, .. } = *args;
    let request = Request { budget, context_window, hot, edit_tracked };
    let CompiledLibrary { plans, update, applied, refusal, .. } =
        env.compile_library(args.harness, request, args.apply)?;
    let fits = plans.iter().all(|plan| plan.fits);
    let report = Report { applied, clients: plans, files: update.files, kept: update.kept };
    output::json_or(args.json, &report, |report| print(report, args, env, refusal.is_some()));
    refusal.map_or(Ok(Status::passed_if(fits)), |refusal| Err(refusal.into()))
}

fn print(report: &Report, args: &Args, env: &Env, refused: bool) {
    if report.clients.is_empty() {
        outln!("No agent client is set up here. `--harness` names one anyway.");
        return;
    }
    files::print(env, &report.files, &report.kept, args.diff);
    report.clients.iter().for_each(|client| plan::print(client, args.all));
    let files = count(report.files.len(), "file");
    match (report.files.is_empty(), report.applied) {
        _ if refused => {}
        (true, _) => outln!("Nothing to change."),
        (false, true) => outln!("Changed {files}. `skillspec library restore` puts them back."),
        (false, false) => outln!("Would change {files}. Add `--apply` to do it."),
    }
}
