//! Guard mode: the hook opens runs by itself, and advances them from the agent's ordinary calls.

pub(super) mod calls;
pub(super) mod open;
pub(super) mod trial;
pub(super) mod turns;
pub(super) mod wording;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use skillspec_harness::hooks::{Answer, EventKind};

use super::{Hook, Reply};
use crate::{Context, Error, HookObservation, Mode, Run, Step};

/// What the hook remembers of a session for the sake of its guards.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct GuardSession {
    /// The start of the user's prompt, until the agent stops. It decides the route of a skill that
    /// the agent activates.
    prompt: Option<String>,
    /// Whether any skill needs that. If none does, `prompt` is stored empty.
    keeps_prompts: Option<bool>,
    /// Since that prompt, the agent has made no call that can change a file.
    pub(super) only_read: bool,
    /// The user has ended the project's guard for this session.
    pub(super) is_off: bool,
    /// The agent has activated the skill that is on trial.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    trial_is_active: bool,
    /// The ids of the runs that were opened ahead of their prompt.
    ahead_of_prompt: Vec<String>,
    /// The contracts that could not be put in force. They are tried again at each prompt.
    unusable: Vec<PathBuf>,
    /// By run id or contract, a line that the agent has yet to be told.
    for_agent: BTreeMap<String, String>,
    /// Lines that the user has yet to be shown.
    for_user: Vec<String>,
    /// By run id, the verdict that the user saw last.
    verdicts: BTreeMap<String, String>,
}

impl GuardSession {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn tell_user(&mut self, line: String) {
        if !self.for_user.contains(&line) {
            self.for_user.push(line);
        }
    }

    /// Adds to `answer` what is waiting to be said, if this event can carry it.
    pub(super) fn reply(&mut self, hook: &Hook, mut answer: Answer) -> Reply {
        let can_add = matches!(answer, Answer::Nothing | Answer::Context(_));
        if can_add && hook.event.takes_context() && !self.for_agent.is_empty() {
            let lines = std::mem::take(&mut self.for_agent).into_values();
            // An agent that is only observed must behave as it would without the hook.
            let mut texts: Vec<_> = lines.filter(|_| hook.mode == Mode::Enforce).collect();
            if let Answer::Context(text) = answer {
                texts.push(text);
            }
            answer =
                if texts.is_empty() { Answer::Nothing } else { Answer::Context(texts.join("\n")) };
        }
        let stops = matches!(hook.event.kind, EventKind::Stop { .. })
            && hook.event.agent.is_none()
            && answer == Answer::Nothing;
        let notice = (stops && !self.for_user.is_empty())
            .then(|| std::mem::take(&mut self.for_user).join("\n"));
        Reply { answer, notice }
    }
}

impl Hook<'_> {
    fn guard_context(&self, root: PathBuf) -> Context {
        Context {
            project: root,
            user_dir: self.user_dir.map(PathBuf::from),
            // Without any, the run would hold for every session.
            sessions: vec![self.event.session.clone().unwrap_or_default()],
            watch: Some(self.mode),
            idle_minutes: 0,
            ..Context::new(self.cwd(), self.now_ms)
        }
    }

    /// Makes a change to a guard run under its lock, and brings `run` up to date.
    fn step<T>(
        &self,
        run: &mut Run,
        change: impl FnOnce(&mut Step) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.step_in(&self.guard_context(run.root().to_owned()), run, change)
    }

    fn step_in<T>(
        &self,
        context: &Context,
        run: &mut Run,
        change: impl FnOnce(&mut Step) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut step = Step::of_guard(run.dir(), context)?;
        let result = change(&mut step)?;
        *run = step.save()?;
        self.record(run, HookObservation::Seen)?;
        Ok(result)
    }
}
