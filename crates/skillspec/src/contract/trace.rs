//! The contract commands' view of run directories.

use std::path::Path;

use skillspec_contract::Contract;
pub(super) use skillspec_runtime::TracePaths;
use skillspec_runtime::{Run, find_run};

use crate::env::Env;
use crate::error::CliError;

/// Where a run stands.
pub(super) struct RunPosition {
    pub(super) input: String,
    pub(super) route: Option<String>,
    pub(super) phase: Option<String>,
    pub(super) trace: TracePaths,
}

pub(super) fn record_decision(
    env: &Env,
    contract: &Contract,
    input: &str,
    folder: &Path,
) -> Result<TracePaths, CliError> {
    Ok(skillspec_runtime::record_decision(contract, input, folder, &env.run_context())?)
}

pub(super) fn position(
    env: &Env,
    contract: &Contract,
    run: &Path,
) -> Result<RunPosition, CliError> {
    let context = env.run_context();
    let run = Run::open_with(&find_run(run, &context)?, Some(contract), &context)?;
    Ok(RunPosition {
        input: run.input()?,
        route: run.state().outline().route.clone(),
        phase: run.state().phase().map(str::to_owned),
        trace: TracePaths::of(run.dir().strip_prefix(env.cwd()).unwrap_or(run.dir())),
    })
}
