//! Run directories, which the runtime cannot write or read yet.

use std::path::Path;

use crate::env::Env;
use crate::error::CliError;

#[derive(serde::Serialize, schemars::JsonSchema)]
pub(super) struct TracePaths {}

pub(super) struct Position {
    pub(super) input: String,
    pub(super) route: Option<String>,
    pub(super) phase: Option<String>,
    pub(super) trace: TracePaths,
}

pub(super) fn record_decision(
    _: &Env,
    _: &Path,
    _: &str,
    _: &Path,
) -> Result<TracePaths, CliError> {
    Err(CliError::new("this build cannot record decisions", "leave out `--trace-dir`"))
}

pub(super) fn position(_: &Env, _: &Path, _: &Path) -> Result<Position, CliError> {
    Err(CliError::new("this build cannot read runs", "leave out `--run`"))
}
