//! Handles the event after a tool call, by recording the call as evidence.

use skillspec_harness::hooks::{Answer, Outcome, ToolCall};

use super::session::{HookSessionState, PendingCall};
use super::worktrees::Views;
use super::{
    ActiveRuns, Hook, ReportedCall, before, guard, lapse, ledger_call, may_change_run, objection,
    turn,
};
use crate::{Call, Error, HookObservation, Mode, Run};

pub(super) fn call(
    hook: &Hook,
    call: &ReportedCall,
    outcome: &Outcome,
    active: &mut ActiveRuns,
    session: &mut HookSessionState,
) -> Answer {
    let key = if session.pending.is_empty() { String::new() } else { before::key(call) };
    let position = session.pending.iter().position(|pending| pending.call == key);
    let pending = position.map(|at| session.pending.remove(at));
    session.guards.only_read &= !lapse::may_act(call);
    for run in &mut active.runs {
        // An error is not reported here: the broken run will deny the next call, and say why.
        let _ = record_call(hook, call, outcome, pending.as_ref(), run);
        if run.state().is_guard() {
            let _ = guard::calls::after(
                hook,
                (call, outcome),
                pending.as_ref(),
                run,
                &mut session.guards,
            );
        }
        session.owed_gate |= begins_cycle(hook, call, run) && !run.state().is_guard();
    }
    if !outcome.is_tool_error() {
        lapse::flag_while_idle(hook, call, active);
    }
    lapse::note_action(hook, call, session);
    turn::context(hook, active, session).unwrap_or_default()
}

/// Writes a row if the call broke a forbid, matched one of the contract's tools, or is needed to
/// keep the run from going idle. Other calls are not recorded.
fn record_call(
    hook: &Hook,
    call: &ReportedCall,
    outcome: &Outcome,
    pending: Option<&PendingCall>,
    run: &mut Run,
) -> Result<(), Error> {
    if outcome.is_tool_error() {
        return hook.record(run, HookObservation::Seen);
    }
    let policy = run.policy()?;
    let views = Views::of(hook, call, run, &policy);
    let tools = views.tools_reached(&policy);
    let in_doubt = views.all().flat_map(|(reach, place)| policy.content_unseen(reach, place));
    if let Some(row) = run.doubt_row(in_doubt, "an edit that does not show its text") {
        hook.record(run, HookObservation::Unseen(Box::new(row)))?;
    }
    for program in unseen_programs(call, &views, run) {
        if let Some(row) = run.unseen_row(&policy, &program) {
            hook.record(run, HookObservation::Unseen(Box::new(row)))?;
        }
    }
    let broken = broken_forbid(hook, call, pending, run)?;
    if broken.is_none() && tools.is_empty() && !is_going_idle(hook, run) {
        return hook.record(run, HookObservation::Seen);
    }
    let call = Call {
        exit: outcome.exit(),
        completed: outcome.is_completed(),
        output_sha256: outcome.output_sha256(),
        ..ledger_call(call, tools)
    };
    match broken {
        // A guard has asked the user, and they have let the call through.
        Some(forbid)
            if run.state().user_moved_on && pending.is_some_and(|it| it.mode == Mode::Enforce) =>
        {
            hook.record(run, HookObservation::Flagged { forbid, call })
        }
        Some(forbid) => hook.record(run, HookObservation::Violated { forbid, call }),
        None => hook.record(run, HookObservation::Ran(call)),
    }
}

/// In the last phase of a plan that repeats, records the files after each call that may change them,
/// so that the first phase's limits hold from the next call on. Returns whether a cycle has begun.
fn begins_cycle(hook: &Hook, call: &ToolCall, run: &mut Run) -> bool {
    let cycle = run.state().cycle();
    if !run.state().cycle_globs().is_empty() && lapse::may_act(call) {
        let _ = hook.record(run, HookObservation::FilesAt(hook.cwd()));
    }
    run.state().cycle() > cycle
}

/// What the call ran that the hook cannot see into. The contract's own checks do not count.
fn unseen_programs(call: &ToolCall, views: &Views, run: &Run) -> Vec<String> {
    if call.actions.is_empty() && call.name.starts_with("mcp__") {
        return vec![call.name.clone()];
    }
    let (outline, (reach, place)) = (run.state().outline(), &views.own);
    let needs = outline.phases.iter().flat_map(|phase| &phase.needs).chain(&outline.closing);
    reach.opaque_programs(needs.filter_map(|need| need.test.command()), place)
}

/// The forbid that the call broke, if any. `pending` is what the hook found before the call;
/// without that, the call is judged now.
fn broken_forbid(
    hook: &Hook,
    call: &ReportedCall,
    pending: Option<&PendingCall>,
    run: &Run,
) -> Result<Option<String>, Error> {
    if let Some((_, forbid)) =
        pending.and_then(|pending| pending.breaks.iter().find(|(id, _)| id == run.id()))
    {
        return Ok(Some(forbid.clone()));
    }
    let objection = match pending {
        _ if may_change_run(call) && !run.state().is_guard() => {
            objection::find_after_start(hook, call, run)?
        }
        Some(_) => None,
        None => objection::find(hook, call, run)?,
    };
    Ok(objection.filter(|objection| objection.violates).map(|objection| objection.label))
}

/// Whether a run that belongs to particular sessions has used a tenth of its idle limit. Any call
/// is then recorded, so that the run stays enforced for as long as its session is working.
fn is_going_idle(hook: &Hook, run: &Run) -> bool {
    let soon = hook.now_ms + u64::from(run.state().idle_limit_minutes()) * 60_000 / 10 * 9;
    !run.state().applies_to(None) && run.state().is_idle(soon)
}
