//! `skillspec trace list`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_align::{Against, Status as Verdict, align};
use skillspec_parser::text::join;
use skillspec_runtime::{Context, Error, project_runs, runs_in};

use super::utc;
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BAD, BOLD};
use crate::output::{self, Document};
use crate::run::completion::painted;
use crate::{Status, escape, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder of runs [default: .skillspec/traces in the project]
    #[arg(long, value_name = "DIR")]
    trace_dir: Option<PathBuf>,
    /// Show only the newest N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A project's runs, newest first.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Listing {
    runs: Vec<RunSummary>,
}

impl Document for Listing {
    const SCHEMA: &'static str = "skillspec.runs/v1";
}

#[derive(Default, Serialize, JsonSchema)]
struct RunSummary {
    run_id: String,
    run_dir: String,
    skill_id: Option<String>,
    route: Option<String>,
    /// `open`, `paused`, `sealed`, `aborted` or `unreadable`.
    state: String,
    /// Where an open run stands.
    phase: Option<String>,
    /// The verdict against the contract as the run knew it.
    status: Option<Verdict>,
    started_unix_ms: Option<u64>,
    /// Why the run cannot be read.
    error: Option<String>,
}

pub(super) fn run(args: &Args, env: &Env, context: &Context) -> Result<Status, CliError> {
    let mut dirs = match &args.trace_dir {
        Some(folder) if !folder.is_dir() => {
            return Err(CliError::new(
                format!("{} is not a folder", folder.display()),
                "name the folder that holds the runs",
            ));
        }
        Some(folder) => runs_in(&env.absolute(folder)),
        None => project_runs(context),
    };
    dirs.truncate(args.limit.unwrap_or(usize::MAX));
    let runs: Vec<_> = dirs.par_iter().map(|dir| RunSummary::of(dir, env, context)).collect();
    match runs.as_slice() {
        _ if args.json => output::json(&Listing { runs }),
        [] => {
            outln!("No runs yet. `skillspec run-loop SPEC --input TEXT --guide agent` starts one.")
        }
        runs => {
            let titles = ["run", "started (UTC)", "contract / route", "state", "verdict"];
            table::print_titled("<<<<<", BOLD, titles, runs.iter().map(RunSummary::cells));
        }
    }
    Ok(Status::Done)
}

impl RunSummary {
    fn of(dir: &Path, env: &Env, context: &Context) -> Self {
        let run_id = dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let entry = Self::read(dir, context).unwrap_or_else(|error| Self {
            state: "unreadable".to_owned(),
            error: Some(error.to_string()),
            ..Self::default()
        });
        Self { run_id, run_dir: env.show(dir), ..entry }
    }

    fn read(dir: &Path, context: &Context) -> Result<Self, Error> {
        let record = super::read(dir, None, context)?;
        let (report, state) = (align(&record, Against::Snapshot, false)?, record.run.state());
        Ok(Self {
            skill_id: Some(report.summary.skill_id),
            route: report.summary.selected_route,
            state: report.summary.state,
            phase: state.phase().filter(|_| state.is_open()).map(str::to_owned),
            status: Some(report.status),
            started_unix_ms: record.rows.first().map(|row| row.at_unix_ms),
            ..Self::default()
        })
    }

    fn cells(&self) -> [String; 5] {
        let contract = join([&self.skill_id, &self.route].into_iter().flatten(), " / ");
        let state = join([&self.state].into_iter().chain(&self.phase), " at ");
        let [id, contract, state] =
            [&self.run_id, &contract, &state].map(|text| escape::short(text, 48));
        let started = self.started_unix_ms.map(|ms| utc(ms, "%F %R")).unwrap_or_default();
        let error = || table::cell(BAD, self.error.as_deref().unwrap_or_default());
        [id, started, contract, state, self.status.map_or_else(error, painted)]
    }
}
