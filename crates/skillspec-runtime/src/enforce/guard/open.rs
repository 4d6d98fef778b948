//! Opens guard runs: the project's at a session's first event, and a skill's when it is activated.

use std::fs;
use std::path::{Path, PathBuf};

use skillspec_contract::Contract;
use skillspec_harness::hooks::{self, EventKind, PROJECT_GUARD};

use super::{GuardSession, wording};
use crate::enforce::{ActiveRuns, Hook, Host};
use crate::guard::Guard;
use crate::start::start_guard;
use crate::tree::worktree;
use crate::{Context, Error, Event, Run, registry};

/// Opens guard runs for one event.
pub(in crate::enforce) struct Opener<'a> {
    pub(in crate::enforce) hook: &'a Hook<'a>,
    pub(in crate::enforce) host: &'a dyn Host,
    pub(in crate::enforce) active: &'a mut ActiveRuns,
    pub(in crate::enforce) session: &'a mut GuardSession,
}

impl Opener<'_> {
    /// Opens the guard of each project that the session is in, unless it is open or was ended.
    pub(in crate::enforce) fn project_guards(&mut self) {
        // A run that cannot be read may be that guard, and already denies every call.
        if self.session.is_off || !self.active.unreadable.is_empty() {
            return;
        }
        for root in self.projects() {
            let file = root.join(PROJECT_GUARD);
            let holds = |run: &Run| {
                run.state().guard() == Some(&Guard::Project)
                    && (run.root() == root || worktree::at(run.root(), &root) == root)
            };
            if !self.active.runs.iter().any(holds)
                && !self.session.unusable.contains(&file)
                && file.is_file()
            {
                self.open(&file, Guard::Project, root);
            }
        }
    }

    /// Opens the guard of each skill that the event activates, or goes on with the one that is open.
    pub(in crate::enforce) fn skill_guards(&mut self) {
        for (folder, file) in self.host.activated_guards() {
            let guard = Guard::Skill(folder);
            let mut runs = self.active.runs.iter_mut();
            let Some(run) = runs.find(|run| run.state().guard() == Some(&guard)) else {
                let root = self.projects().remove(0);
                self.open(&file, guard, root);
                continue;
            };
            if run.state().user_moved_on {
                let _ = self.hook.step(run, |step| Ok(step.note(Event::RunResumed)?));
                self.session.for_agent.insert(run.id().to_owned(), wording::opened(run));
            }
            if self.hook.event.precedes_its_prompt(self.session.prompt.is_some()) {
                self.session.ahead_of_prompt.push(run.id().to_owned());
            }
        }
    }

    /// At the user's prompt, for a run that was opened ahead of it and has had no call yet: opens it
    /// anew if the prompt may decide on another route.
    pub(super) fn decide_again(&mut self, id: &str) {
        let is_routed = |run: &Run| {
            let is_unused =
                !run.state().has_changes() && run.input().is_ok_and(|input| input.is_empty());
            run.id() == id
                && is_unused
                && run.brief().is_ok_and(|brief| !brief.spec.rules.is_empty())
        };
        let Some(at) = self.active.runs.iter().position(is_routed) else { return };
        let run = self.active.runs.remove(at);
        let _ =
            registry::mark_ended(run.dir(), &[run.root()]).map(|()| fs::remove_dir_all(run.dir()));
        self.session.for_agent.remove(id);
        if let Some((file, guard)) = run.contract_files().first().zip(run.state().guard()) {
            self.open(file, guard.clone(), run.root().to_owned());
        }
    }

    /// At the user's prompt: moves each run to its contract as that now is, and ends one whose
    /// contract is gone. The user is told, since a program of the agent's may have made the change.
    pub(super) fn follow_contracts(&mut self) {
        let mut runs = std::mem::take(&mut self.active.runs);
        for run in
            runs.iter_mut().filter(|run| run.state().is_guard() && !run.contract_is_unchanged())
        {
            let Some(file) = run.contract_files().into_iter().next() else { continue };
            let (context, shown) = (self.context(run.root()), wording::path(&file, run.root()));
            let followed = self.hook.step_in(&context, run, |step| match file.exists() {
                true => {
                    step.follow_contract(None, true).map(|()| "has changed, and its new rules hold")
                }
                false => Ok(step
                    .note(Event::RunSealed)
                    .map(|()| "is gone, so its rules no longer hold")?),
            });
            self.session.tell_user(match followed {
                Ok(what) => format!("skillspec: {shown} {what}."),
                Err(error) => format!(
                    "skillspec: {shown} has changed, but its earlier rules still hold: {error}"
                ),
            });
        }
        runs.retain(|run| run.state().is_open());
        self.active.runs = runs;
    }

    pub(super) fn open(&mut self, file: &Path, guard: Guard, root: PathBuf) {
        let (hook, context) = (self.hook, self.context(&root));
        let opened = Contract::load(file).map_err(Error::from).and_then(|contract| {
            // The run keeps the prompt only if it can decide something.
            let prompt = self.session.prompt.as_deref().filter(|_| !contract.rules.is_empty());
            let runs = self.host.trial().map_or_else(|| registry::trace_dir(&root), |it| it.runs);
            start_guard(&contract, guard, prompt.unwrap_or_default(), &runs, &context)
        });
        let mut run = match opened {
            Ok(run) => run,
            Err(error) => {
                let line = wording::not_opened(&wording::path(file, &root), &error);
                self.session
                    .for_agent
                    .insert(file.display().to_string(), format!("{line} Tell the user."));
                self.session.tell_user(line);
                return self.session.unusable.push(file.to_owned());
            }
        };
        if matches!(hook.event.kind, EventKind::SessionStart(_)) && self.session.prompt.is_none() {
            // What changes before the first prompt is the user's.
            let _ = hook.step(&mut run, |step| Ok(step.end_turn()?));
        }
        if hook.event.precedes_its_prompt(self.session.prompt.is_some()) {
            self.session.ahead_of_prompt.push(run.id().to_owned());
        }
        if run.state().guard() != Some(&Guard::Project) {
            self.session.for_agent.insert(run.id().to_owned(), wording::opened(&run));
        }
        self.active.runs.push(run);
    }

    fn context(&mut self, root: &Path) -> Context {
        let params = self.host.params(root).unwrap_or_else(|why| {
            self.session
                .tell_user(format!("skillspec: the project's parameters are not used: {why}"));
            Default::default()
        });
        Context { params, ..self.hook.guard_context(root.to_owned()) }
    }

    /// The root of the project that the client was opened in, and those of the call's own folder.
    pub(super) fn projects(&self) -> Vec<PathBuf> {
        let hook = self.hook;
        let opened_in = hooks::project_folder(hook.machine).or(hook.event.workspace.as_deref());
        let mut folders: Vec<_> =
            opened_in.map(Path::to_owned).into_iter().chain([hook.cwd()]).collect();
        folders.dedup();
        let mut roots = Vec::new();
        for cwd in folders {
            let machine = hook.machine.in_folder(&cwd);
            roots.extend(
                [machine.project_root()]
                    .into_iter()
                    .chain(machine.repository())
                    .map(Path::to_owned),
            );
        }
        roots.dedup();
        roots
    }
}
