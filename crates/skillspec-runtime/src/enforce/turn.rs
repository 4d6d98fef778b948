//! Handles the events that are not tool calls: a session starts, is compacted, gets a prompt, or
//! stops.

use skillspec_harness::hooks::{self, Answer, EventKind, StartSource};
use skillspec_parser::commands::{BLOCK, RESUME};

use super::session::{self, HookSessionState};
use super::{ActiveRuns, Hook, Host, guard, lapse, still_open};
use crate::tree::rows::Moment;
use crate::{Context, Event, HookObservation, Mode, Run};

pub(super) fn event(
    hook: &Hook,
    active: &mut ActiveRuns,
    session: &mut HookSessionState,
) -> Answer {
    match hook.event.kind {
        EventKind::SessionStart(StartSource::Compact | StartSource::Resume) => {
            gates(hook, active, session)
        }
        EventKind::SessionStart(source) => {
            hook.user_dir.inspect(|folder| {
                session::remove_stale(folder, hook.event.client, session.id.as_deref(), hook.now_ms)
            });
            lapse::notice(hook, active, session, source == StartSource::Clear)
        }
        EventKind::Compact => {
            session.owed_gate = !hook.event.restarts_after_compaction();
            None
        }
        EventKind::Prompt { from_user, .. } => {
            session.sent_to_user &= !from_user;
            let returned =
                guided(&mut active.runs).filter(|run| from_user && run.state().files.agent_stopped);
            returned.for_each(|run| drop(hook.record(run, HookObservation::Files(Moment::Step))));
            let all = guided(&mut active.runs).chain(&mut active.idle);
            let waiting = all.filter(|run| from_user && run.state().has_stopped_for_user());
            waiting
                .for_each(|run| drop(hook.record(run, HookObservation::Turn(Event::UserReplied))));
            context(hook, active, session)
        }
        _ => None,
    }
    .unwrap_or_default()
}

/// Reminds an agent that is about to stop of what is open, or else ends its turn.
pub(super) fn stop(
    hook: &Hook,
    payload: &[u8],
    host: &dyn Host,
    active: &mut ActiveRuns,
    session: &mut HookSessionState,
) -> Answer {
    // Refused calls stay pending. They must not make a later command count as watched.
    session.pending.iter_mut().for_each(|pending| pending.shell = false);
    let (EventKind::Stop { continued, waiting }, None) = (&hook.event.kind, &hook.event.agent)
    else {
        return Answer::Nothing;
    };
    let may_remind = !continued && !session.sent_to_user && hook.mode == Mode::Enforce;
    let of_guided = guided(&mut active.runs)
        .filter(|_| may_remind && !waiting)
        .find_map(|run| remind(hook, run));
    // Most answers end in an offer or a question, so that does not spare a guard's checks.
    let is_finished = !waiting || !hooks::stops_unfinished(payload);
    let of_guards =
        is_finished.then(|| guard::turns::stop(hook, may_remind, active, &session.guards));
    let reminders: Vec<_> = of_guided.into_iter().chain(of_guards.flatten()).collect();
    if !reminders.is_empty() {
        return Answer::Continue(reminders.join("\n\n"));
    }
    guided(&mut active.runs).for_each(|run| end_turn(hook, run));
    if is_finished {
        guard::turns::end_turn(hook, host, active, &mut session.guards);
    }
    Answer::Nothing
}

fn guided(runs: &mut [Run]) -> impl Iterator<Item = &mut Run> {
    runs.iter_mut().filter(|run| !run.state().is_guard())
}

/// Records the project's files as the agent leaves them, so that what the user changes before the
/// next prompt is not held against it. That matters only while writing is forbidden, or could begin
/// a cycle. Also records the stop itself, if the gate waits for the user.
fn end_turn(hook: &Hook, run: &mut Run) {
    let forbids_writing = run.policy().is_ok_and(|policy| policy.forbids_writing());
    if forbids_writing || !run.state().cycle_globs().is_empty() {
        let _ = hook.record(run, HookObservation::Files(Moment::AgentStops));
    }
    if run.state().awaiting_user().next().is_some() {
        let _ = hook.record(run, HookObservation::Turn(Event::AgentStopped));
    }
}

/// What to add to the agent's context, if the event allows it: the gate, after a new cycle has begun
/// or after compacting in a client that sends no session start then, or else word of a run that has gone idle.
pub(super) fn context(
    hook: &Hook,
    active: &ActiveRuns,
    session: &mut HookSessionState,
) -> Option<Answer> {
    if hook.event.takes_context() && std::mem::take(&mut session.owed_gate) {
        return gates(hook, active, session);
    }
    lapse::notice(hook, active, session, false)
}

/// The current gate of each enforced run, and a reminder of the session's own idle runs.
fn gates(hook: &Hook, active: &ActiveRuns, session: &mut HookSessionState) -> Option<Answer> {
    let (guards, guided): (Vec<_>, Vec<_>) =
        active.runs.iter().partition(|run| run.state().is_guard());
    guards.into_iter().for_each(|run| session.guards.tell_phase(run));
    let mut context = Context::new(hook.cwd(), hook.now_ms);
    context.watch = Some(hook.mode);
    context.sessions.extend(hook.event.session.clone());
    let gate = |run: &Run| match (run.gate_text(&context), run.id()) {
        (Ok(text), _) => format!("A skillspec run is open. This is its current gate:\n\n{text}"),
        (Err(_), id) => format!("The skillspec run {id} is open. `{RESUME}` prints its gate."),
    };
    let own_idle = active.idle.iter().map(Run::id);
    let texts: Vec<String> =
        guided.into_iter().map(gate).chain(own_idle.map(lapse::idle_text)).collect();
    (!texts.is_empty()).then(|| Answer::Context(texts.join("\n\n")))
}

/// Tells an agent that is about to stop that its run is still open. This happens at most once
/// between two of the agent's steps. The ledger keeps that count, so there is no reminder if it
/// cannot be written.
fn remind(hook: &Hook, run: &mut Run) -> Option<String> {
    let state = run.state();
    let needs_user = !state.open_questions().is_empty() || state.awaiting_user().next().is_some();
    if state.reminded() || state.paused().is_some() || needs_user {
        return None;
    }
    let place = state
        .phase()
        .map_or("is not finished".to_owned(), |phase| format!("is in phase `{phase}`"));
    let open = still_open(run);
    hook.record(run, HookObservation::Reminded).ok()?;
    Some(format!(
        "The skillspec run {place}{open}. Go on with its gate, which `{RESUME}` prints, or pause it \
         with `{BLOCK} --reason TEXT`. If you need an answer from the user, ask and stop."
    ))
}
