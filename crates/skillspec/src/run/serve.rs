//! Printing a gate.

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_engine::run::Reply;
use skillspec_runtime::{Guide, Position, View};

use crate::error::CliError;
use crate::output::style::WARN;
use crate::output::{self, Document};
use crate::{Status, escape};

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Form {
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
    /// Print nothing but warnings and errors
    #[arg(long)]
    pub(super) quiet: bool,
}

impl Form {
    pub(super) fn view(self) -> View {
        match self {
            Self { json: true, .. } => View::Json,
            Self { quiet: true, .. } => View::Silent,
            _ => View::Text,
        }
    }
}

/// A report, and after a `progress` command also where the run stands.
#[derive(Serialize, JsonSchema)]
pub(super) struct WithPosition<T> {
    #[serde(flatten)]
    pub(super) report: T,
    #[serde(flatten)]
    pub(super) position: Option<Position>,
}

impl<T> WithPosition<T> {
    pub(super) fn at(report: T, guide: Guide) -> Self {
        Self { report, position: Some(guide.into_position()) }
    }
}

/// Prints the gate that follows a step, and fails if the step was refused. A gate that a refusal
/// has left as it was is printed only as JSON.
pub(super) fn reply(reply: &Reply, view: View) -> Result<Status, CliError> {
    if reply.committed || view == View::Json {
        print(&reply.guide, view);
    }
    reply.refusal.clone().map_or(Ok(Status::Done), |refusal| Err(refusal.into()))
}

pub(super) fn print(guide: &Guide, view: View) {
    match view {
        View::Text => output::raw(escape::terminal(&guide.render(view)).as_bytes()),
        View::Json => output::raw(guide.render(view)),
        View::Silent => guide.warnings.iter().for_each(|warning| warn(&warning.message)),
    }
}

pub(super) fn warn(message: &str) {
    notice!("{WARN}warning{WARN:#}: {}", escape::line(message));
}

impl<T: Document> Document for WithPosition<T> {
    const SCHEMA: &'static str = T::SCHEMA;
}
