//! After a call: evidence of what ran.

use skillspec_harness::hooks::{Answer, Outcome, ToolCall};

use super::note::{Note, Pending};
use super::{Hook, InForce, before, may_step, objection, recorded, turn};
use crate::{Call, Error, Run, Witness};

pub(super) fn call(
    hook: &Hook,
    call: &ToolCall,
    outcome: &Outcome,
    found: &mut InForce,
    note: &mut Note,
) -> Answer {
    let key = if note.pending.is_empty() { String::new() } else { before::key(call) };
    let pending = note
        .pending
        .iter()
        .position(|pending| pending.call == key)
        .map(|at| note.pending.remove(at));
    for run in &mut found.runs {
        // A run that cannot take the row denies the next call, which is where the agent hears of it.
        let _ = record(hook, call, outcome, pending.as_ref(), run);
    }
    turn::owed_gate(hook, found, note).unwrap_or_default()
}

fn record(
    hook: &Hook,
    call: &ToolCall,
    outcome: &Outcome,
    pending: Option<&Pending>,
    run: &mut Run,
) -> Result<(), Error> {
    if outcome.is_tool_error() {
        return hook.witness(run, Witness::Seen);
    }
    let (reach, place) = hook.reach(call, run);
    let tools: Vec<String> =
        run.policy()?.tools_reached(&reach, &place).into_iter().map(str::to_owned).collect();
    let broken = broken_forbid(hook, call, pending, run)?;
    if broken.is_none() && tools.is_empty() && !is_going_idle(hook, run) {
        return hook.witness(run, Witness::Seen);
    }
    let call = Call {
        exit: outcome.exit(),
        completed: outcome.is_completed(),
        output_sha256: outcome.output_sha256(),
        ..recorded(call, tools)
    };
    match broken {
        Some(forbid) => hook.witness(run, Witness::Violated { forbid, call }),
        None => hook.witness(run, Witness::Ran(call)),
    }
}

fn broken_forbid(
    hook: &Hook,
    call: &ToolCall,
    pending: Option<&Pending>,
    run: &Run,
) -> Result<Option<String>, Error> {
    if let Some((_, forbid)) =
        pending.and_then(|pending| pending.breaks.iter().find(|(id, _)| id == run.id()))
    {
        return Ok(Some(forbid.clone()));
    }
    let objection = match pending {
        _ if may_step(call) => objection::in_hindsight(hook, call, run)?,
        Some(_) => None,
        None => objection::to(hook, call, run)?,
    };
    Ok(objection.filter(|objection| objection.violates).map(|objection| objection.label))
}

/// A run's own session keeps it alive by working, even on things that the contract does not name.
fn is_going_idle(hook: &Hook, run: &Run) -> bool {
    let soon = hook.now_ms + u64::from(run.state().idle_limit_minutes()) * 60_000 / 10 * 9;
    !run.state().applies_to(None) && run.state().is_idle(soon)
}
