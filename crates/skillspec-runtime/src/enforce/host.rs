//! What a hook asks of the program around it, which knows skills, settings and verdicts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skillspec_harness::hooks::Answer;

use super::Trial;
use crate::Run;

/// The parts of a hook's job that lie outside this crate. Each is asked for only when it is needed.
pub trait Host {
    /// Why something other than a run forbids the call, such as a loaded skill's
    /// `disallowed-tools`. It is weighed with the runs' own objections, so that there is one verdict
    /// and the ledgers record that one.
    fn restriction(&self) -> Option<&str> {
        None
    }

    /// For each skill that the event activates and that has a guard contract: its folder, and that
    /// contract's file.
    fn activated_guards(&self) -> Vec<(PathBuf, PathBuf)> {
        Vec::new()
    }

    /// Whether an installed skill may have a guard whose route depends on the prompt.
    fn has_routed_guards(&self) -> bool {
        false
    }

    /// The contract that `eval` has asked the hook to hold. No other skill's guard is then activated.
    fn trial(&self) -> Option<Trial> {
        None
    }

    /// The values that the project in `root` sets for parameters, or why they cannot be read.
    fn params(&self, _root: &Path) -> Result<BTreeMap<String, String>, String> {
        Ok(BTreeMap::new())
    }

    /// The verdict on a guard run, as one line for the user. `None` if there is nothing to tell.
    fn verdict(&self, _run: &Run) -> Option<String> {
        None
    }
}

impl Host for () {}

/// What a hook has to say about one event.
#[derive(Debug, Default)]
pub struct Reply {
    /// For the client and its agent.
    pub answer: Answer,
    /// For the user, when the agent stops.
    pub notice: Option<String>,
}
