//! Creates a run directory.

use std::fs;
use std::path::{Path, PathBuf};

use skillspec_contract::Contract;
use skillspec_parser::commands::{ABORT, RESUME};
use skillspec_parser::files::STAGING_PREFIX;

use crate::brief::Snapshot;
use crate::guard::Guard;
use crate::ledger::chain::Head;
use crate::ledger::{self, Batch, Ledger};
use crate::setup::sources_of;
use crate::{
    Brief, Context, Error, Origin, Outline, Row, Run, Setup, Step, Trace, TracePaths, params,
    registry,
};

/// Decides `input` and creates a run under `trace_dir`. Committing the returned step marks the run
/// open and serves its first gate.
///
/// If the caller's agent session already has an open run with the same plan, that run is resumed
/// instead. A second one would leave the first in force, and its forbids with it.
pub fn start<'a>(
    contract: &Contract,
    input: &str,
    trace_dir: &Path,
    context: &'a Context,
) -> Result<Step<'a>, Error> {
    if let Some(mut step) = continue_own_run(contract, input, context) {
        let id = step.run().id().to_owned();
        let message = format!(
            "this session has already started this skill, so its run {id} goes on. If this is a new task, ask the user to end that run with `{ABORT}`"
        );
        step.warn("run_continued", message);
        return Ok(step);
    }
    let dir = create(contract, input, trace_dir, None, context)?;
    let mut step = Step::begin(&dir, None, context)?;
    step.record_first_files()?;
    step.introduce();
    if let Some(id) = registry::runs_of_same_contract(step.run(), context).first() {
        let message = format!(
            "an earlier run of this contract is still open. To go back to it: `{RESUME} {id}`"
        );
        step.warn("other_run_open", message);
    }
    Ok(step)
}

/// Creates a guard run under `trace_dir`, and marks it open.
pub(crate) fn start_guard(
    contract: &Contract,
    guard: Guard,
    input: &str,
    trace_dir: &Path,
    context: &Context,
) -> Result<Run, Error> {
    let dir = create(contract, input, trace_dir, Some(guard), context)?;
    let mut step = Step::of_guard(&dir, context)?;
    step.record_first_files()?;
    step.close_met_phases()?;
    let run = step.save()?;
    registry::mark_open(run.root(), &dir).map_err(Error::writing(run.root()))?;
    Ok(run)
}

fn first_brief(
    contract: &Contract,
    input: &str,
    guard: Option<&Guard>,
    context: &Context,
) -> Brief {
    let dir = context.absolute(contract.dir());
    let values = params::values(contract, guard.and_then(Guard::skill).unwrap_or(&dir), context);
    Brief::with_params(contract.spec().clone(), dir, input, None, values)
}

fn continue_own_run<'a>(
    contract: &Contract,
    input: &str,
    context: &'a Context,
) -> Option<Step<'a>> {
    let own = registry::own_runs(contract.id.as_str(), context);
    let brief = (!own.is_empty()).then(|| first_brief(contract, input, None, context))?;
    let plan = Outline::new(&brief.spec, &brief.decision);
    let same_plan = |run: &&Run| {
        // An answer may have moved the run to another route since.
        *run.state().outline() == plan || run.input().is_ok_and(|first| first == input)
    };
    Step::resume(own.iter().find(same_plan)?.dir(), Some(contract), None, false, context).ok()
}

/// Decides `input` and writes the run directory, but does not mark the run open. No hook enforces
/// it unless it is resumed.
pub fn record_decision(
    contract: &Contract,
    input: &str,
    trace_dir: &Path,
    context: &Context,
) -> Result<TracePaths, Error> {
    let dir = create(contract, input, trace_dir, None, context)?;
    let mut run = Run::open(&dir)?;
    // The run may be taken up later, and must then know the files that it began with.
    let spec = run.brief()?.spec;
    if let Some(row) = run.depends_on_files(&spec).then(|| run.first_files_row(&spec)).flatten() {
        run.append_own(&Ledger::exclusive(&dir)?, [row], context.now_ms, false)?;
    }
    Ok(TracePaths::of(&trace_dir.join(dir.file_name().unwrap_or_default())))
}

/// Fills the directory under a hidden name and then renames it, so that no reader sees it
/// incomplete.
fn create(
    contract: &Contract,
    input: &str,
    trace_dir: &Path,
    guard: Option<Guard>,
    context: &Context,
) -> Result<PathBuf, Error> {
    let trace_dir = context.absolute(trace_dir);
    fs::create_dir_all(&trace_dir).map_err(Error::writing(&trace_dir))?;
    registry::hide_from_git(&trace_dir);
    let named = |ms| format!("run-{ms}-{}", std::process::id());
    let free = (context.now_ms..u64::MAX).map(named).find(|id| !trace_dir.join(id).exists());
    let id = free.unwrap_or_else(|| named(context.now_ms));
    let (dir, staged) = (trace_dir.join(&id), trace_dir.join(format!("{STAGING_PREFIX}{id}")));

    let snapshot = Snapshot::of(contract.spec());
    let brief = first_brief(contract, input, guard.as_ref(), context);
    let trace = Trace::of(&brief.spec, &brief.decision, &snapshot.fingerprint, &id, context.now_ms);
    let origin = Origin::new(&dir, &brief, &trace, context).with_guard(guard);
    let sources = sources_of(contract, &context.cwd);
    let setup = Setup::new(&brief, snapshot.fingerprint.clone(), sources, &context.project, None);
    let mut batch = Batch::after(&Head::default());
    batch.push(batch.stamp(Row::run_started(origin, setup, context), &id, context.now_ms));

    let mut fill = || {
        trace.write(&staged)?;
        snapshot.write(&staged)?;
        let mut bytes = Vec::new();
        (batch.encode(&mut bytes))
            .and_then(|_| fs::write(staged.join(ledger::FILE), &bytes))
            .and_then(|()| fs::rename(&staged, &dir))
            .map_err(Error::writing(&dir))
    };
    fill().inspect_err(|_| drop(fs::remove_dir_all(&staged)))?;
    Ok(dir)
}
