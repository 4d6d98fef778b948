//! Handles the events that are not tool calls: a session starts, is compacted, gets a prompt, or
//! stops.

use skillspec_harness::hooks::{Answer, EventKind, StartSource};
use skillspec_parser::commands::{BLOCK, RESUME};

use super::session::{self, HookSessionState};
use super::{ActiveRuns, Hook, still_open};
use crate::{Context, HookObservation, Mode, Run};

pub(super) fn event(
    hook: &Hook,
    active: &mut ActiveRuns,
    session: &mut HookSessionState,
) -> Answer {
    match hook.event.kind {
        EventKind::SessionStart(StartSource::Compact | StartSource::Resume) => gates(hook, active),
        EventKind::SessionStart(_) => {
            hook.user_dir.inspect(|folder| {
                session::remove_stale(folder, hook.event.client, session.id.as_deref(), hook.now_ms)
            });
            None
        }
        EventKind::Compact => {
            session.owed_gate = !hook.event.restarts_after_compaction();
            None
        }
        EventKind::Prompt { from_user, .. } => {
            session.sent_to_user &= !from_user;
            gate_after_compaction(hook, active, session)
        }
        EventKind::Stop { continued, waiting } => {
            // Refused calls stay pending. They must not make a later command count as watched.
            session.pending.iter_mut().for_each(|pending| pending.shell = false);
            let free = continued
                || waiting
                || session.sent_to_user
                || hook.mode == Mode::Observe
                || hook.event.agent.is_some();
            active.runs.iter_mut().filter(|_| !free).find_map(|run| remind(hook, run))
        }
        _ => None,
    }
    .unwrap_or_default()
}

/// Shows the gate again at the first event after a compaction that can add context. This is for
/// clients that send no session start after compacting.
pub(super) fn gate_after_compaction(
    hook: &Hook,
    active: &ActiveRuns,
    session: &mut HookSessionState,
) -> Option<Answer> {
    (hook.event.takes_context() && std::mem::take(&mut session.owed_gate))
        .then(|| gates(hook, active))?
}

/// The current gate of each enforced run, and a reminder of the session's own idle runs.
fn gates(hook: &Hook, active: &ActiveRuns) -> Option<Answer> {
    let mut context = Context::new(hook.cwd(), hook.now_ms);
    context.watch = Some(hook.mode);
    context.sessions.extend(hook.event.session.clone());
    let gate = |run: &Run| match (run.gate_text(&context), run.id()) {
        (Ok(text), _) => format!("A skillspec run is open. This is its current gate:\n\n{text}"),
        (Err(_), id) => format!("The skillspec run {id} is open. `{RESUME}` prints its gate."),
    };
    let idle = |id| {
        format!(
            "The skillspec run {id} was left open and is no longer enforced. `{RESUME} {id}` takes it up again."
        )
    };
    let own_idle = active.idle.iter().filter(|run| !run.state().applies_to(None)).map(Run::id);
    let texts: Vec<String> = active.runs.iter().map(gate).chain(own_idle.map(idle)).collect();
    (!texts.is_empty()).then(|| Answer::Context(texts.join("\n\n")))
}

/// Tells an agent that is about to stop that its run is still open. This happens at most once
/// between two of the agent's steps. The ledger keeps that count, so there is no reminder if it
/// cannot be written.
fn remind(hook: &Hook, run: &mut Run) -> Option<Answer> {
    let state = run.state();
    if state.reminded() || state.paused().is_some() || !state.open_questions().is_empty() {
        return None;
    }
    let place = state
        .phase()
        .map_or("is not finished".to_owned(), |phase| format!("is in phase `{phase}`"));
    let open = still_open(run);
    hook.record(run, HookObservation::Reminded).ok()?;
    Some(Answer::Continue(format!(
        "The skillspec run {place}{open}. Go on with its gate, which `{RESUME}` prints, or pause it \
         with `{BLOCK} --reason TEXT`. If you need an answer from the user, ask and stop."
    )))
}
