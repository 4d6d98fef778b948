//! Grades a run: its assertions mechanically or through a judge, and its contract's rules.

pub(crate) mod judge;
mod mechanical;
pub(crate) mod rules;
#[cfg(test)]
mod tests;

use std::path::Path;

use skillspec_harness::headless::Session;
use skillspec_harness::{Harness, Machine};

use crate::workspace::Worked;

/// Everything that a finished run shows.
pub(crate) struct Evidence<'a> {
    pub(crate) client: Harness,
    pub(crate) session: &'a Session,
    pub(crate) files: &'a Worked,
    /// The names of the skills that the agent activated.
    pub(crate) activated: Vec<String>,
    /// The folder of the run's results.
    pub(crate) folder: &'a Path,
    /// Where an eval file's commands run. `None` if they may not.
    pub(crate) shell: Option<&'a Machine>,
}

/// The file in a run's folder that has the client's events.
pub(crate) const TRANSCRIPT: &str = "transcript.jsonl";
