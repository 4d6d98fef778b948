//! The events around calls: a session starts, is compacted, gets a prompt, or stops.

use skillspec_harness::hooks::{Answer, EventKind, StartSource};
use skillspec_parser::commands::{BLOCK, RESUME};

use super::note::{self, Note};
use super::{Hook, InForce, still_open};
use crate::{Context, Mode, Run, Witness};

pub(super) fn event(hook: &Hook, found: &mut InForce, note: &mut Note) -> Answer {
    match hook.event.kind {
        EventKind::SessionStart(StartSource::Compact | StartSource::Resume) => gates(hook, found),
        EventKind::SessionStart(_) => {
            hook.user_dir.inspect(|folder| {
                note::sweep(folder, hook.event.client, note.session.as_deref(), hook.now_ms)
            });
            None
        }
        EventKind::Compact => {
            note.owed_gate = !hook.event.restarts_after_compaction();
            None
        }
        EventKind::Prompt { from_user, .. } => {
            note.sent_to_user &= !from_user;
            owed_gate(hook, found, note)
        }
        EventKind::Stop { continued, waiting } => {
            // Calls that the user refused never report back, and must not vouch for a later command.
            note.pending.iter_mut().for_each(|pending| pending.shell = false);
            let free = continued
                || waiting
                || note.sent_to_user
                || hook.mode == Mode::Observe
                || hook.event.agent.is_some();
            found.runs.iter_mut().filter(|_| !free).find_map(|run| remind(hook, run))
        }
        _ => None,
    }
    .unwrap_or_default()
}

/// For clients that start no session after compacting: the gate, at the first chance to add context.
pub(super) fn owed_gate(hook: &Hook, found: &InForce, note: &mut Note) -> Option<Answer> {
    (hook.event.takes_context() && std::mem::take(&mut note.owed_gate))
        .then(|| gates(hook, found))?
}

fn gates(hook: &Hook, found: &InForce) -> Option<Answer> {
    let mut context = Context::new(hook.cwd(), hook.now_ms);
    context.watch = Some(hook.mode);
    context.sessions.extend(hook.event.session.clone());
    let gate = |run: &Run| match run.gate_text(&context) {
        Ok(text) => format!("A skillspec run is open. This is its current gate:\n\n{text}"),
        Err(_) => format!("The skillspec run {} is open. `{RESUME}` prints its gate.", run.id()),
    };
    let idle = |run: &Run| {
        format!(
            "The skillspec run {0} was left open and is no longer enforced. `{RESUME} {0}` takes it up again.",
            run.id()
        )
    };
    let own_idle = found.idle.iter().filter(|run| !run.state().applies_to(None));
    let texts: Vec<String> = found.runs.iter().map(gate).chain(own_idle.map(idle)).collect();
    (!texts.is_empty()).then(|| Answer::Context(texts.join("\n\n")))
}

/// Once for each step that the agent takes, and only if the ledger records that it was done.
fn remind(hook: &Hook, run: &mut Run) -> Option<Answer> {
    let state = run.state();
    if state.reminded() || state.paused().is_some() || !state.open_questions().is_empty() {
        return None;
    }
    let place = state
        .phase()
        .map_or("is not finished".to_owned(), |phase| format!("is in phase `{phase}`"));
    let open = still_open(run);
    hook.witness(run, Witness::Reminded).ok()?;
    Some(Answer::Continue(format!(
        "The skillspec run {place}{open}. Go on with its gate, which `{RESUME}` prints, or pause it \
         with `{BLOCK} --reason TEXT`. If you need an answer from the user, ask and stop."
    )))
}
