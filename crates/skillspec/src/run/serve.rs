//! Printing a gate.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_runtime::{Context, Error, Guide, Outcome, Position, Run, Step, View, Warning};

use crate::error::CliError;
use crate::escape;
use crate::output::style::WARN;
use crate::output::{self, Document};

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
pub(super) struct Placed<T> {
    #[serde(flatten)]
    pub(super) report: T,
    #[serde(flatten)]
    pub(super) position: Option<Position>,
}

impl<T> Placed<T> {
    pub(super) fn at(report: T, guide: Guide) -> Self {
        Self { report, position: Some(guide.into_position()) }
    }
}

/// Commits a step and prints its gate.
pub(super) fn commit(step: Step<'_>, view: View) -> Result<Outcome, Error> {
    let outcome = step.commit(view)?;
    print_rendered(&outcome.guide, &outcome.output, view);
    Ok(outcome)
}

pub(super) fn print(guide: &Guide, view: View) {
    print_rendered(guide, &guide.render(view), view);
}

fn print_rendered(guide: &Guide, rendered: &str, view: View) {
    match view {
        View::Text => output::raw(escape::terminal(rendered).as_bytes()),
        View::Json => output::raw(rendered),
        View::Silent => guide.warnings.iter().for_each(|warning| warn(&warning.message)),
    }
}

pub(super) fn warn(message: &str) {
    notice!("{WARN}warning{WARN:#}: {}", escape::line(message));
}

/// Reports an error. A reader of JSON also gets the gate, which a refusal has left as it was.
/// The step must have been dropped.
pub(super) fn refuse(error: Error, dir: &Path, view: View, context: &Context) -> CliError {
    if view == View::Json
        && matches!(error, Error::Refused(_))
        && let Ok(mut guide) = Run::open(dir).and_then(|run| run.show(context))
    {
        guide.warnings.push(Warning::new("refused", error.to_string()));
        print(&guide, view);
    }
    error.into()
}

impl<T: Document> Document for Placed<T> {
    const SCHEMA: &'static str = T::SCHEMA;
}
