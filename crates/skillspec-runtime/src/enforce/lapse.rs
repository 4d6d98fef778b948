//! The ways in which a hook can stop holding an agent to a run. None of them may go unsaid.

use std::path::PathBuf;

use skillspec_contract::boundary::Reach;
use skillspec_harness::hooks::{self, Action, Answer, ToolCall};
use skillspec_parser::commands::RESUME;

use super::session::HookSessionState;
use super::{ActiveRuns, Hook, ReportedCall, ledger_call, may_change_run, objection};
use crate::tree::git;
use crate::{HookObservation, Run};

/// The git commands that take untracked files away.
const SWEEPING: [&str; 3] = ["git stash -u", "git stash --include-untracked", "git clean"];
/// Those that take ignored files too, and so the run's own record.
const SWEEPING_IGNORED: [&str; 4] =
    ["git stash -a", "git stash --all", "git clean -x", "git clean -X"];

/// A file that enforcement needs, and that git would take away if the call ran.
pub(super) fn swept_file(hook: &Hook, reach: &Reach, run: &Run) -> Option<PathBuf> {
    let runs = |patterns: &[&str]| reach.from_first(patterns).map_or(0, |(count, _)| count);
    let dry_runs = runs(&["git clean -n", "git clean --dry-run"]);
    if runs(&SWEEPING_IGNORED) > dry_runs {
        return Some(run.root().join(".skillspec"));
    }
    (runs(&SWEEPING) > dry_runs).then_some(())?;
    let mut settings = hooks::guarded_files(hook.machine, run.root()).into_iter();
    settings.find(|file| {
        let untracked = || {
            git::run(
                run.root(),
                &["ls-files", "--others", "--exclude-standard", "--", &file.to_string_lossy()],
            )
        };
        file.starts_with(run.root())
            && file.exists()
            && untracked().is_ok_and(|listed| !listed.is_empty())
    })
}

/// After a call: an idle run does not stop its session, but it still learns of what it forbids.
pub(super) fn flag_while_idle(hook: &Hook, call: &ReportedCall, active: &mut ActiveRuns) {
    for run in &mut active.idle {
        if let Ok(Some(objection)) = objection::find(hook, call, run)
            && objection.violates
        {
            let call = ledger_call(call, vec![objection.label.clone()]);
            let _ = hook.record(run, HookObservation::Flagged { forbid: objection.label, call });
        }
    }
}

/// After a call: remembers when the session last did something that a run could forbid.
pub(super) fn note_action(hook: &Hook, call: &ToolCall, session: &mut HookSessionState) {
    if may_act(call) && !may_change_run(call) {
        session.acted_ms = hook.now_ms;
    }
}

/// Whether the call may do more than read files or organise the conversation.
pub(super) fn may_act(call: &ToolCall) -> bool {
    let only_reads = !call.actions.is_empty()
        && call.actions.iter().all(|action| matches!(action, Action::Read(_) | Action::Skill(_)));
    !(only_reads || call.housekeeping)
}

/// For a run that holds for the session as of this event: if the session took it over, and had been
/// at work before it did, the hook cannot vouch for that work.
pub(super) fn note_takeover(hook: &Hook, run: &mut Run, session: &HookSessionState) {
    let state = run.state();
    if state.was_taken_over_by(session.id.as_deref())
        && session.acted_ms > state.started_ms()
        && state.watched_throughout()
    {
        let reason = "another session was at work before it resumed the run".to_owned();
        let _ = hook.record(run, HookObservation::Detached { reason });
    }
}

/// Tells the agent, once, of each run that no longer holds for it: one that has gone idle or, after
/// `/clear`, one of the session that was cleared.
pub(super) fn notice(
    hook: &Hook,
    active: &ActiveRuns,
    session: &mut HookSessionState,
    cleared: bool,
) -> Option<Answer> {
    if !hook.event.takes_context() {
        return None;
    }
    let idle: Vec<&str> = active.idle.iter().map(Run::id).collect();
    let told =
        std::mem::replace(&mut session.told_idle, idle.iter().map(|id| (*id).to_owned()).collect());
    let mut lines: Vec<String> = idle
        .iter()
        .filter(|id| told.iter().all(|known| known != *id))
        .map(|id| idle_text(id))
        .collect();
    for id in active.of_other_sessions.iter().filter(|_| cleared).take(3) {
        lines.push(format!(
            "The skillspec run {id} is open for another session, and is not enforced in this one. If the user wants to go on with it, run `{RESUME} {id}` first."
        ));
    }
    (!lines.is_empty()).then(|| Answer::Context(lines.join("\n\n")))
}

pub(super) fn idle_text(id: &str) -> String {
    format!(
        "The skillspec run {id} was left open and is no longer enforced. Tell the user. `{RESUME} {id}` takes it up again."
    )
}
