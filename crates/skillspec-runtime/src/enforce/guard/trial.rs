//! A guard that is held for `eval`: its skill's rules are graded whether or not the agent activates it.

use std::path::PathBuf;

use skillspec_harness::Machine;
use skillspec_harness::hooks::EventKind;

use super::open::Opener;
use super::{GuardSession, wording};
use crate::Mode;
use crate::enforce::{Hook, Host};
use crate::guard::Guard;

/// A contract that is held from a session's first prompt. As in any session, nothing is denied or
/// said to the agent until it has activated the skill.
#[derive(Debug, Clone)]
pub struct Trial {
    /// The skill's folder, which need not exist.
    pub skill: PathBuf,
    /// The contract's file.
    pub contract: PathBuf,
    /// Where the run is kept, so that the agent does not come across the contract.
    pub runs: PathBuf,
}

impl Trial {
    const VARIABLES: [&str; 3] =
        ["SKILLSPEC_TRIAL_SKILL", "SKILLSPEC_TRIAL_CONTRACT", "SKILLSPEC_TRIAL_RUNS"];

    /// The trial that the hook's client was started for, if it was.
    pub fn of(machine: &Machine) -> Option<Self> {
        let [skill, contract, runs] = Self::VARIABLES.map(|name| machine.var(name));
        Some(Self { skill: skill?.into(), contract: contract?.into(), runs: runs?.into() })
    }

    /// Tells the hooks of a client that is started on `machine`.
    pub fn announce(&self, machine: &mut Machine) {
        let paths = [&self.skill, &self.contract, &self.runs];
        let values = paths.map(|path| path.to_string_lossy().into_owned());
        machine.vars.extend(Self::VARIABLES.map(str::to_owned).into_iter().zip(values));
    }
}

impl Hook<'_> {
    /// This hook, which only observes while a skill on trial has yet to be activated.
    pub(in crate::enforce) fn on_trial(&self, host: &dyn Host, session: &GuardSession) -> Self {
        let waits = host.trial().is_some()
            && !session.trial_is_active
            && host.activated_guards().is_empty();
        Self { mode: if waits { Mode::Observe } else { self.mode }, ..*self }
    }
}

impl Opener<'_> {
    /// Opens the guard of the skill on trial, and tells the agent of it once that is activated.
    pub(in crate::enforce) fn trial_guard(&mut self) {
        let has_begun = !matches!(self.hook.event.kind, EventKind::SessionStart(_));
        let Some(trial) = self.host.trial().filter(|_| has_begun) else { return };
        let guard = Guard::Skill(trial.skill);
        let is_held = |run: &&crate::Run| run.state().guard() == Some(&guard);
        let activates = !self.session.trial_is_active && !self.host.activated_guards().is_empty();
        self.session.trial_is_active |= activates;
        if let Some(run) = self.active.runs.iter().find(is_held) {
            self.session
                .for_agent
                .extend(activates.then(|| (run.id().to_owned(), wording::opened(run))));
        } else if self.active.unreadable.is_empty()
            && !self.session.unusable.contains(&trial.contract)
        {
            let root = self.projects().remove(0);
            self.open(&trial.contract, guard, root);
        }
    }
}
