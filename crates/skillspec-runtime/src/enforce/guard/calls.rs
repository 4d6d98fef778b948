//! The agent's calls as evidence in a guard run.

use std::path::Path;

use indexmap::IndexSet;
use skillspec_contract::boundary::{Place, Policy};
use skillspec_harness::hooks::{Outcome, ToolCall};

use super::GuardSession;
use crate::enforce::session::PendingCall;
use crate::enforce::{Hook, lapse, shell_line};
use crate::guard::{ShellLine, Sighting};
use crate::state::NeedSlot;
use crate::step::SeenCheck;
use crate::tree::rows::Moment;
use crate::tree::worktree;
use crate::{Error, HookObservation, Run, Test};

/// Each of the plan's checks that the call runs, if it starts in `cwd`.
fn sightings(hook: &Hook, call: &ToolCall, cwd: &Path, run: &Run) -> Vec<(String, Sighting)> {
    let state = run.state();
    let checks: IndexSet<_> =
        state.all_slots().filter_map(|slot| state.need(slot).test.command()).collect();
    let read =
        |text| ShellLine::read(text, checks.iter().copied(), cwd, hook.machine.home.as_deref());
    let Some(line) = shell_line(call).and_then(read) else { return Vec::new() };
    line.sightings(checks.iter().copied(), &worktree::at(run.root(), cwd))
}

/// Before a call that runs a check, records the files that the check will be about.
pub(in crate::enforce) fn before(hook: &Hook, call: &ToolCall, run: &mut Run) -> Result<(), Error> {
    let cwd = hook.cwd();
    if sightings(hook, call, &cwd, run).is_empty() {
        return Ok(());
    }
    hook.record(run, HookObservation::FilesAt(cwd))
}

/// Whether the line runs the check of `slot`, and comes to the tool that is `held_back` only if that passes, as in
/// `npm test && git commit`.
pub(in crate::enforce) fn checks_first(
    hook: &Hook,
    call: &ToolCall,
    run: &Run,
    slot: NeedSlot,
    held_back: (&str, &Policy, &Place),
) -> bool {
    let need = run.state().need(slot);
    let (demands, line) = (run.state().added_to(need), shell_line(call).unwrap_or_default());
    let comes_first = |(check, seen): (String, Sighting)| {
        need.test.command() == Some(&check) && seen.comes_before(line, held_back)
    };
    !demands.fails
        && demands.output.is_none()
        && sightings(hook, call, &hook.cwd(), run).into_iter().any(comes_first)
}

/// After a call, records the checks that it ran, and closes the phases that are then met.
pub(in crate::enforce) fn after(
    hook: &Hook,
    (call, outcome): (&ToolCall, &Outcome),
    pending: Option<&PendingCall>,
    run: &mut Run,
    session: &mut GuardSession,
) -> Result<(), Error> {
    // The event after a call may name the folder that its line has moved to.
    let cwd = pending.and_then(|pending| pending.cwd.clone()).unwrap_or_else(|| hook.cwd());
    let seen = sightings(hook, call, &cwd, run);
    if seen.is_empty() && !may_close_phase(call, run) {
        return Ok(());
    }
    let tree_before = run.state().files.latest().map(str::to_owned);
    let is_alone =
        |(_, it): &&(String, Sighting)| pending.is_some() && !it.works_before && !it.works_after;
    let moment =
        seen.iter().find(is_alone).map_or(Moment::Step, |(check, _)| Moment::AfterCheck(check));
    let remarks = hook.step(run, |step| {
        step.record_files_at(moment)?;
        // The files may have met a phase before the check ran.
        step.close_met_phases()?;
        let mut remarks = Vec::new();
        for (declared, sighting) in &seen {
            let check = SeenCheck {
                declared,
                sighting: *sighting,
                outcome,
                tree_before: tree_before.as_deref(),
            };
            remarks.extend(step.take_check(&check)?.map(|why| (declared, why)));
        }
        step.close_met_phases()?;
        Ok(remarks)
    })?;
    for (check, why) in remarks {
        let line = format!("skillspec did not count this run: `{check}` {why}.");
        session.for_agent.insert(check.clone(), line);
    }
    Ok(())
}

/// Whether the current phase waits for nothing but files, which the call may have changed.
fn may_close_phase(call: &ToolCall, run: &Run) -> bool {
    let state = run.state();
    let mut awaited = state.awaited(state.gate()).peekable();
    state.has_next_phase()
        && (awaited.peek().is_none() || lapse::may_act(call))
        && awaited.all(|slot| matches!(state.need(slot).test, Test::Changed(_) | Test::Exists(_)))
}
