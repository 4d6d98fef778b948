//! Ending the runs that were started and then left.

use skillspec_runtime::{self as runtime, OpenRun};

use crate::{Error, Workspace};

impl Workspace {
    /// Aborts the project's open runs that have had no step for `idle_minutes`, by default those
    /// that hooks no longer enforce, and returns them. Their directories stay. A `dry_run` only
    /// returns them.
    pub fn prune_runs(
        &self,
        idle_minutes: Option<u32>,
        dry_run: bool,
    ) -> Result<Vec<OpenRun>, Error> {
        let context = self.run_context();
        let runs = runtime::abandoned_runs(&context, idle_minutes);
        runs.iter().filter(|_| !dry_run).try_for_each(|run| runtime::prune(run, &context))?;
        Ok(runs)
    }
}
