//! Handles the event before a tool call: collects every run's objection, and answers with the
//! strictest.

use skillspec_contract::boundary::Effect;
use skillspec_harness::hooks::{Answer, ToolCall};
use skillspec_parser::commands::{HOOK_APPROVE, RUN_LOOP};

use super::approval::{self, ApprovalStatus};
use super::objection::{self, Objection};
use super::session::{HookSessionState, PendingCall};
use super::worktrees::Views;
use super::{
    ActiveRuns, Hook, ReportedCall, fingerprint, guard, held_back, lapse, ledger_call,
    may_change_run, shell_line,
};
use crate::tree::rows::Moment;
use crate::{Error, HookObservation, Mode, Run};

pub(super) fn call(
    hook: &Hook,
    call: &ReportedCall,
    restriction: Option<&str>,
    active: &mut ActiveRuns,
    session: &mut HookSessionState,
) -> Answer {
    session.guards.note_call(lapse::may_act(call));
    let mut objections: Vec<Objection> = active
        .unreadable
        .iter()
        .filter_map(|(open, error)| objection::unreadable(hook, call, &open.id, error))
        .collect();
    for run in &mut active.runs {
        let stopped = run.state().files.agent_stopped;
        let seen = if stopped {
            HookObservation::Files(Moment::AgentGoesOn)
        } else {
            HookObservation::Seen
        };
        match hook.record(run, seen).and_then(|()| of_run(hook, call, run)) {
            Ok(found) => objections.extend(found),
            Err(error) => objections.extend(objection::unreadable(hook, call, run.id(), &error)),
        }
    }
    objections.extend(restriction.map(Objection::outside_any_run));
    let strictest = objections.iter().min_by_key(|objection| std::cmp::Reverse(objection.effect));
    let answer = match strictest.filter(|_| hook.mode == Mode::Enforce) {
        None => Answer::Nothing,
        Some(objection) if objection.effect == Effect::Deny => {
            Answer::Deny(objection.message.clone())
        }
        Some(objection) => ask(hook, call, objection, session),
    };
    let stopped = matches!(answer, Answer::Deny(_));
    for objection in objections.iter().filter(|_| stopped || hook.mode == Mode::Observe) {
        let (forbid, call) =
            (objection.label.clone(), ledger_call(call, vec![objection.label.clone()]));
        let observation = if stopped {
            HookObservation::Denied { forbid, call }
        } else {
            HookObservation::Flagged { forbid, call }
        };
        // The answer is the same even if the ledger cannot be written.
        if let Some(run) = active.runs.iter_mut().find(|run| run.id() == objection.run) {
            let _ = hook.record(run, observation);
        }
    }
    if !stopped && (may_change_run(call) || active.first_id().is_some()) {
        let breaks = objections.iter().filter(|objection| objection.violates);
        session.pending.push(PendingCall {
            call: key(call),
            at_ms: hook.now_ms,
            mode: hook.mode,
            shell: shell_line(call).is_some(),
            starts: shell_line(call).is_some_and(|line| line.contains(RUN_LOOP.words)),
            breaks: breaks
                .map(|objection| (objection.run.clone(), objection.label.clone()))
                .collect(),
            cwd: shell_line(call).map(|_| hook.cwd()),
        });
        for run in active.runs.iter_mut().filter(|run| run.state().is_guard()) {
            let _ = guard::calls::before(hook, call, run);
        }
    }
    answer
}

/// The strictest objection of one run.
fn of_run(hook: &Hook, call: &ReportedCall, run: &mut Run) -> Result<Option<Objection>, Error> {
    let policy = run.policy()?;
    let views = Views::of(hook, call, run, &policy);
    let found = objection::under(hook, call, run, &policy, &views)?;
    let found = found.map(|it| it.asking_if_allowed(hook, run));
    if found.as_ref().is_some_and(|objection| objection.effect == Effect::Deny) {
        return Ok(found);
    }
    let held_back = held_back::find(hook, call, run, &policy, &views)?.into_iter();
    let all = found.into_iter().chain(held_back.map(|it| it.asking_if_allowed(hook, run)));
    Ok(all.min_by_key(|objection| std::cmp::Reverse(objection.effect)))
}

/// The value by which the events before and after one call are matched.
pub(super) fn key(call: &ToolCall) -> String {
    call.id.clone().filter(|id| id.len() < 200).unwrap_or_else(|| fingerprint(call))
}

/// Asks the user about a call. If the client cannot ask, the call is denied until the user approves
/// it from a terminal.
fn ask(
    hook: &Hook,
    call: &ToolCall,
    objection: &Objection,
    session: &mut HookSessionState,
) -> Answer {
    if hook.event.can_ask() {
        return Answer::Ask(objection.message.clone());
    }
    // If both the project and the user have the hook, the other copy has used the approval.
    let passed =
        |seen: &PendingCall| Some(&seen.call) == call.id.as_ref() && seen.mode == Mode::Enforce;
    if session.pending.iter().any(passed) {
        return Answer::Nothing;
    }
    let session_id = session.id.as_deref().unwrap_or_default();
    let identity = format!("{session_id}\n{}\n{}", call.name, fingerprint(call));
    let Objection { run, label, message, .. } = objection;
    let how = match approval::request(hook.user_dir, run, label, &identity, hook.now_ms) {
        ApprovalStatus::Granted => return Answer::Nothing,
        ApprovalStatus::Waiting { code } => {
            format!(
                "They can approve it once with `{HOOK_APPROVE} {code}` in their own terminal; then repeat exactly the same call."
            )
        }
        ApprovalStatus::Unavailable => "They can make the call themselves.".to_owned(),
    };
    session.sent_to_user = true;
    Answer::Deny(format!(
        "{message} This client cannot ask, so show the user the call and wait. {how} You cannot approve it yourself. {}",
        guard::wording::way_out()
    ))
}
