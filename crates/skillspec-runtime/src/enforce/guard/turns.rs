//! What a prompt and a stop mean for guard runs.

use indexmap::IndexSet;
use skillspec_harness::hooks::Answer;
use skillspec_parser::commands::STOP_PROMPT;
use skillspec_parser::text::{count, truncate};

use super::open::Opener;
use super::{GuardSession, wording};
use crate::enforce::{ActiveRuns, Hook, Host};
use crate::tree::rows::Moment;
use crate::{Event, HookObservation, Run, Step, abort, prune};

/// How much of a prompt is kept to decide a route.
const MAX_PROMPT_CHARS: usize = 4_000;

impl GuardSession {
    /// Notes the user's prompt, before any run is opened for it.
    pub(in crate::enforce) fn begin_turn(&mut self, words: &str) {
        (self.prompt, self.only_read) = (Some(truncate(words, MAX_PROMPT_CHARS, "")), true);
        self.unusable.clear();
    }

    /// Drops the prompt's text before the session is saved, unless a skill's guard may need it.
    pub(in crate::enforce) fn forget_unneeded_prompt(&mut self, host: &dyn Host) {
        let prompt = self.prompt.as_mut().filter(|text| !text.is_empty());
        if let Some(text) = prompt
            && !*self.keeps_prompts.get_or_insert_with(|| host.has_routed_guards())
        {
            text.clear();
        }
    }

    /// Notes that the agent is at work, so that no run waits for its prompt any longer.
    pub(in crate::enforce) fn note_call(&mut self, may_change_files: bool) {
        self.ahead_of_prompt.clear();
        self.only_read &= !may_change_files;
    }
}

/// Whether the user's words are the prompt that ends the session's runs.
pub fn asks_to_stop(words: &str) -> bool {
    let words = words.trim_matches(|c: char| c.is_whitespace() || "`\"'“”.!".contains(c));
    words.split_whitespace().map(str::to_lowercase).eq(STOP_PROMPT.split(' '))
}

impl Opener<'_> {
    /// Handles the user's prompt for the runs that were open before it.
    pub(in crate::enforce) fn hear_user(&mut self) {
        let (hook, ahead) = (self.hook, std::mem::take(&mut self.session.ahead_of_prompt));
        for run in self.active.runs.iter_mut().filter(|run| run.state().is_guard()) {
            let state = run.state();
            let is_news = state.has_stopped_for_user()
                || (!state.user_moved_on
                    && state.guard().is_some_and(|guard| guard.skill().is_some()));
            if state.files.agent_stopped {
                let _ = hook.record(run, HookObservation::Files(Moment::Step));
            }
            if is_news && ahead.iter().all(|id| id != run.id()) {
                let meets_need = run.state().has_stopped_for_user();
                let _ = hook.record(run, HookObservation::Turn(Event::UserReplied));
                let _ = meets_need.then(|| hook.step(run, |step| Ok(step.close_met_phases()?)));
            }
        }
        self.follow_contracts();
        ahead.iter().for_each(|id| self.decide_again(id));
    }
}

/// Ends all of the session's runs, because the user has said so. A guard run keeps its verdict.
pub(in crate::enforce) fn end_all(
    hook: &Hook,
    host: &dyn Host,
    active: &mut ActiveRuns,
    session: &mut GuardSession,
) -> Answer {
    let ActiveRuns { runs, unreadable, idle, .. } = std::mem::take(active);
    let (total, context) =
        (runs.len() + unreadable.len() + idle.len(), hook.guard_context(hook.cwd()));
    let mut to_abort: Vec<_> = unreadable.into_iter().map(|(open, _)| open.dir).collect();
    *session = GuardSession {
        is_off: true,
        verdicts: std::mem::take(&mut session.verdicts),
        ..Default::default()
    };
    for mut run in runs.into_iter().chain(idle) {
        let seal = |step: &mut Step| {
            step.close_met_phases()?;
            Ok(step.note(Event::RunSealed)?)
        };
        match run.state().is_guard() && hook.step(&mut run, seal).is_ok() {
            true => show_verdict(host, &run, session),
            false => to_abort.push(run.dir().to_owned()),
        }
    }
    let failures: Vec<_> =
        to_abort.iter().filter_map(|dir| abort(dir, "the user ended it", &context).err()).collect();
    let line = match failures.last() {
        Some(error) => format!("skillspec could not end every run: {error}"),
        None => format!(
            "skillspec has ended {}, and no longer restricts this session.",
            count(total, "run")
        ),
    };
    session.tell_user(line.clone());
    Answer::Context(format!("{line} That prompt was meant for skillspec, and asks nothing of you."))
}

/// Brings the runs up to date at the main agent's stop. Returns a reminder of what it owes, unless
/// it has had one.
pub(in crate::enforce) fn stop(
    hook: &Hook,
    may_remind: bool,
    active: &mut ActiveRuns,
    session: &GuardSession,
) -> Option<String> {
    let moment = if session.only_read { Moment::AgentOnlyRead } else { Moment::Step };
    let mut owed = IndexSet::new();
    for run in active.runs.iter_mut().filter(|run| run.state().is_guard()) {
        let due = hook.step(run, |step| {
            step.record_files_at(moment)?;
            step.close_met_phases()?;
            let run = step.run();
            let reminds = may_remind && !run.state().reminded();
            let due = if reminds { wording::due(run) } else { Vec::new() };
            (!due.is_empty()).then(|| step.note(Event::StopReminded)).transpose()?;
            Ok(due)
        });
        owed.extend(due.unwrap_or_default());
    }
    (!owed.is_empty()).then(|| wording::reminder(owed))
}

/// Records that the agent has stopped, and queues each verdict that has changed.
pub(in crate::enforce) fn end_turn(
    hook: &Hook,
    host: &dyn Host,
    active: &mut ActiveRuns,
    session: &mut GuardSession,
) {
    (session.prompt, session.only_read) = (None, false);
    session.ahead_of_prompt.clear();
    for run in active.runs.iter_mut().filter(|run| run.state().is_guard()) {
        // The agent has stopped, so it has no use for word of its phase.
        session.for_agent.remove(run.id());
        let _ = hook.step(run, |step| Ok(step.end_turn()?));
        show_verdict(host, run, session);
    }
}

fn show_verdict(host: &dyn Host, run: &Run, session: &mut GuardSession) {
    let line = host.verdict(run).unwrap_or_default();
    let last = session.verdicts.insert(run.id().to_owned(), line.clone());
    if !line.is_empty() && last.as_ref() != Some(&line) {
        session.tell_user(line);
    }
}

/// Ends the guard runs of sessions that are long over.
pub(in crate::enforce) fn end_expired(hook: &Hook, active: &ActiveRuns) {
    for open in &active.expired {
        let _ = prune(open, &hook.guard_context(hook.cwd()));
    }
}
