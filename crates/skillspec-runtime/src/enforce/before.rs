//! Before a call: the verdict of every run in force, and what to tell the agent.

use skillspec_contract::boundary::Effect;
use skillspec_harness::hooks::{Answer, ToolCall};
use skillspec_parser::commands::{HOOK_APPROVE, RUN_LOOP};

use super::approval::{self, Standing};
use super::note::{Note, Pending};
use super::objection::{self, Objection};
use super::{Hook, InForce, fingerprint, may_step, recorded, shell_line};
use crate::{Mode, Witness};

pub(super) fn call(
    hook: &Hook,
    call: &ToolCall,
    restriction: Option<&str>,
    found: &mut InForce,
    note: &mut Note,
) -> Answer {
    let mut objections: Vec<Objection> = found
        .unreadable
        .iter()
        .filter_map(|(open, error)| objection::unreadable(hook, call, &open.id, error))
        .collect();
    for run in &mut found.runs {
        let judged = hook.witness(run, Witness::Seen).and_then(|()| objection::to(hook, call, run));
        objections.extend(
            judged.unwrap_or_else(|error| objection::unreadable(hook, call, run.id(), &error)),
        );
    }
    objections.extend(restriction.map(Objection::outside_any_run));
    let strictest = objections.iter().min_by_key(|objection| std::cmp::Reverse(objection.effect));
    let answer = match strictest.filter(|_| hook.mode == Mode::Enforce) {
        None => Answer::Nothing,
        Some(objection) if objection.effect == Effect::Deny => {
            Answer::Deny(objection.message.clone())
        }
        Some(objection) => ask(hook, call, objection, note),
    };
    let stopped = matches!(answer, Answer::Deny(_));
    for objection in objections.iter().filter(|_| stopped || hook.mode == Mode::Observe) {
        let (forbid, call) =
            (objection.label.clone(), recorded(call, vec![objection.label.clone()]));
        let witness = if stopped {
            Witness::Denied { forbid, call }
        } else {
            Witness::Flagged { forbid, call }
        };
        // The answer stands whether or not the ledger can take the row.
        if let Some(run) = found.runs.iter_mut().find(|run| run.id() == objection.run) {
            let _ = hook.witness(run, witness);
        }
    }
    if !stopped && (may_step(call) || !found.is_empty()) {
        let breaks = objections.iter().filter(|objection| objection.violates);
        note.pending.push(Pending {
            call: key(call),
            at_ms: hook.now_ms,
            mode: hook.mode,
            shell: shell_line(call).is_some(),
            starts: shell_line(call).is_some_and(|line| line.contains(RUN_LOOP.words)),
            breaks: breaks
                .map(|objection| (objection.run.clone(), objection.label.clone()))
                .collect(),
        });
    }
    answer
}

/// What ties a call's two events together.
pub(super) fn key(call: &ToolCall) -> String {
    call.id.clone().filter(|id| id.len() < 200).unwrap_or_else(|| fingerprint(call))
}

fn ask(hook: &Hook, call: &ToolCall, objection: &Objection, note: &mut Note) -> Answer {
    if hook.event.can_ask() {
        return Answer::Ask(objection.message.clone());
    }
    // With a handler in both scopes, the other one has just spent the approval.
    let passed =
        |seen: &Pending| Some(&seen.call) == call.id.as_ref() && seen.mode == Mode::Enforce;
    if note.pending.iter().any(passed) {
        return Answer::Nothing;
    }
    let identity = format!(
        "{}\n{}\n{}",
        note.session.as_deref().unwrap_or_default(),
        call.name,
        fingerprint(call)
    );
    let how = match approval::request(
        hook.user_dir,
        &objection.run,
        &objection.label,
        &identity,
        hook.now_ms,
    ) {
        Standing::Granted => return Answer::Nothing,
        Standing::Waiting { code } => {
            format!(
                "They can approve it once with `{HOOK_APPROVE} {code}` in their own terminal; then repeat exactly the same call."
            )
        }
        Standing::Unavailable => "They can make the call themselves.".to_owned(),
    };
    note.sent_to_user = true;
    Answer::Deny(format!(
        "{} This client cannot ask, so show the user the call and wait. {how} You cannot approve it yourself.",
        objection.message
    ))
}
