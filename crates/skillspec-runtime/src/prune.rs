//! Ends the runs that were started and then left.

use crate::ledger::Ledger;
use crate::{Context, Error, Event, OpenRun, Row, Run, open_runs, registry};

/// The project's open runs that have had no step for `idle_minutes`, by default each run's own idle
/// limit, and the markers of runs that have ended or are gone.
pub fn abandoned_runs(context: &Context, idle_minutes: Option<u32>) -> Vec<OpenRun> {
    let is_abandoned = |open: &OpenRun| match open.load() {
        Ok(run) => {
            let state = run.state();
            let is_left = |minutes| state.idle_ms(context.now_ms) >= u64::from(minutes) * 60_000;
            !state.is_open()
                || state.has_expired(context.now_ms)
                || idle_minutes.map_or_else(|| state.is_idle(context.now_ms), is_left)
        }
        Err(_) => !open.dir.exists(),
    };
    open_runs(&context.cwd).into_iter().filter(is_abandoned).collect()
}

/// Aborts a run from [`abandoned_runs`], and takes it off the list of open runs. Its directory stays.
/// A guard run has no end of its own, so it is sealed as it stands.
pub fn prune(open: &OpenRun, context: &Context) -> Result<(), Error> {
    if open.dir.exists() {
        let ledger = Ledger::exclusive(&open.dir)?;
        let mut run = Run::load(&open.dir, &ledger, None, context)?;
        // Writing to the copy of a run would make its original look cut short.
        if run.state().is_open() && run.has_plan() && run.original().is_none() {
            let event = if run.state().is_guard() { Event::RunSealed } else { Event::RunAborted };
            let end = Row { message: Some("it was abandoned".to_owned()), ..Row::new(event) };
            let rows = run.torn.map(Row::torn_line).into_iter().chain([end]);
            run.append_own(&ledger, rows, context.now_ms, false)?;
        }
    }
    registry::remove_marker(open)
}
