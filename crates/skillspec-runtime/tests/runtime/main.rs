//! The runtime through its public API, as a program that embeds it would use it.

mod hooks;
mod runs;

use std::path::{Path, PathBuf};

use skillspec_contract::Contract;
use skillspec_runtime::{Context, Run, Step, View, start, trace_dir};

const NOW_MS: u64 = 1_800_000_000_000;

/// A temporary project with an open run.
struct Project {
    context: Context,
    run_dir: PathBuf,
    first_gate: String,
    _folder: tempfile::TempDir,
}

impl Project {
    /// Starts a run of the contract in `fixtures/<fixture>` for the request `input`.
    fn start(fixture: &str, input: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let context = Context::new(folder.path(), NOW_MS);
        let contract = Contract::load(&xtask::repo().join("fixtures").join(fixture)).unwrap();
        let step = start(&contract, input, &trace_dir(folder.path()), &context).unwrap();
        let served = step.commit(View::Text).unwrap();
        let run_dir = served.run.dir().to_owned();
        Self { context, run_dir, first_gate: served.output, _folder: folder }
    }

    fn root(&self) -> &Path {
        &self.context.project
    }

    fn step(&self) -> Step<'_> {
        Step::begin(&self.run_dir, None, &self.context).unwrap()
    }

    /// The run as it is on disk now.
    fn run(&self) -> Run {
        Run::open(&self.run_dir).unwrap()
    }

    fn close_phase(&self) {
        let mut step = self.step();
        step.close_gate().unwrap();
        step.commit(View::Silent).unwrap();
    }
}
