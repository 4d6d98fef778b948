//! Everything that a gate is built from.

use std::path::Path;

use skillspec_contract::Phase;
use skillspec_parser::files;
use skillspec_parser::text::shell_quote;

use super::Warning;
use crate::{Brief, Context, Run, State, registry};

/// What a gate should include, which depends on the command that prints it.
#[derive(Debug, Default)]
pub(crate) struct GateOptions {
    /// Introduce the run, because it has just started, resumed or changed route.
    pub(crate) introduces: bool,
    /// Repeat the request and the answers so far.
    pub(crate) resumed: bool,
    /// List every phase, and the commands that query the contract.
    pub(crate) full: bool,
    /// The ids of the contract's dependencies that this machine lacks.
    pub(crate) missing: Vec<String>,
    pub(crate) warnings: Vec<Warning>,
}

/// The run, its contract and the caller's context, as a gate needs them.
pub(crate) struct GateInputs<'a> {
    pub(super) run: &'a Run,
    pub(super) state: &'a State,
    pub(super) brief: &'a Brief,
    pub(super) context: &'a Context,
    pub(super) options: &'a GateOptions,
    pub(super) phase: Option<&'a Phase>,
    /// What the gate's commands call the run, quoted for a shell. `None` if they need not name it.
    pub(super) run_argument: Option<String>,
}

impl<'a> GateInputs<'a> {
    /// `registers` says that the run is about to be marked open, so later commands will find it.
    pub(crate) fn new(
        run: &'a Run,
        brief: &'a Brief,
        context: &'a Context,
        options: &'a GateOptions,
        registers: bool,
    ) -> Self {
        let (state, phase) = (run.state(), brief.phase(run.state().phase()));
        let run_argument = run_argument(run, context, registers);
        Self { run, state, brief, context, options, phase, run_argument }
    }

    /// Whether the route has no phases, so that this one gate covers all of its work.
    pub(super) fn is_whole_route(&self) -> bool {
        self.state.standings().is_empty()
    }

    /// A path from the contract, in a form that works in the caller's working directory.
    pub(super) fn skill_file(&self, path: impl AsRef<Path>) -> String {
        self.context.show(&files::normalize(&self.brief.dir.join(path)))
    }

    pub(super) fn spec_path(&self) -> String {
        self.run.contract_files().first().map(|file| self.context.show(file)).unwrap_or_default()
    }

    /// [`Self::spec_path`], quoted for a shell.
    pub(super) fn spec_argument(&self) -> String {
        shell_quote(&self.spec_path()).into_owned()
    }
}

/// How a printed command must name the run: by its id, by its folder if it is not among the open
/// runs, or not at all if the command would find it anyway.
fn run_argument(run: &Run, context: &Context, registers: bool) -> Option<String> {
    let open = registry::open_runs(&context.cwd);
    let in_reach = registers && context.cwd.starts_with(run.root());
    let listed = in_reach || open.iter().any(|open| open.dir == run.dir());
    let alone = open.iter().all(|open| open.dir == run.dir());
    let name = match (listed, alone && registry::belongs_to_caller(run.state(), context)) {
        (true, true) => return None,
        (true, false) => run.id().to_owned(),
        (false, _) => context.show(run.dir()),
    };
    Some(shell_quote(&name).into_owned())
}
