//! From the command's surroundings to the run that it means.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use skillspec_runtime::{Context, current_run, find_run};

use crate::env::Env;
use crate::error::CliError;

/// The `[run]` table of the settings.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub(super) check_timeout_seconds: Option<u64>,
    idle_minutes: Option<u32>,
}

pub(super) fn settings(env: &Env) -> Result<Settings, CliError> {
    Ok(env.settings("run")?.value)
}

/// What the runtime needs to know to read a run.
pub(crate) fn context(env: &Env) -> Context {
    let mut context = Context::new(env.cwd(), env.now_ms());
    context.project = env.project_root();
    context.user_dir = env.user_dir();
    let watch = crate::enforce::watch(env);
    context.sessions.extend(watch.session);
    (context.watch, context.installed) = (watch.mode, watch.installed);
    context
}

/// [`context`] for a command that may open a run.
pub(super) fn opening_context(env: &Env) -> Result<Context, CliError> {
    let mut context = context(env);
    context.idle_minutes = settings(env)?.idle_minutes.unwrap_or(context.idle_minutes);
    Ok(context)
}

/// The run that was named, else the open one.
pub(super) fn locate(name: Option<&Path>, context: &Context) -> Result<PathBuf, CliError> {
    Ok(name.map_or_else(|| current_run(context), |name| find_run(name, context))?)
}
