//! What skillspec remembers of one agent session. Every job goes through this module for it.
//!
//! The state lies in two files, because two parties write it:
//!
//! - The calls in flight and the runs in force decide how evidence is graded. They are kept in
//!   the user folder, where a sandboxed agent cannot change them.
//! - The loaded skills are also written by `load`, which runs inside that sandbox. They are an
//!   append-only log that falls back to the project's folder.
//!
//! The hook finds the session of an event, and the sessions of a project, in its own records of
//! agents.

use std::panic::{self, AssertUnwindSafe};

use skillspec_harness::hooks::{Event, EventKind, ToolCall};
use skillspec_harness::{Harness, transcripts};
use skillspec_index::Entry;
use skillspec_index::activation::denying_rule;
use skillspec_index::session::{Active, Loaded, Note, Session};
use skillspec_parser::{Skill, files};
use skillspec_runtime::Mode;
use skillspec_runtime::enforce::{self, Hook, Reply, Watch};

use crate::hook::guards::HookHost;
use crate::load::LoadedSkill;
use crate::{Workspace, escape};

/// One agent of one session: the main agent, or a subagent.
pub(crate) struct AgentSession {
    /// Its working directory is the session's own.
    pub(crate) workspace: Workspace,
    agent: Option<String>,
    skills: Session,
}

impl AgentSession {
    /// The session that sent `event`.
    pub(crate) fn of_event(workspace: &Workspace, event: &Event) -> Self {
        let workspace = workspace.of_event(event);
        let skills = event.session.as_deref().map(|id| skills_of(&workspace, id));
        Self { workspace, agent: event.agent.clone(), skills: skills.unwrap_or_default() }
    }

    /// The session whose shell runs this program, if there is one.
    pub(crate) fn of_shell(workspace: &Workspace) -> Option<Self> {
        let skills = skills_of(workspace, workspace.machine.session()?.1);
        let agent = skills.caller().map(str::to_owned);
        Some(Self { workspace: workspace.clone(), agent, skills })
    }

    /// Runs `work` on a session that has no id, so that the caller has to keep its `skills`.
    pub(crate) fn unnamed<T>(
        workspace: &Workspace,
        skills: &mut Session,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut session =
            Self { workspace: workspace.clone(), agent: None, skills: std::mem::take(skills) };
        let result = work(&mut session);
        *skills = session.skills;
        result
    }

    /// If a note cannot be kept, a skill is printed or suggested once more, which does no harm.
    pub(crate) fn note(&mut self, note: Note) {
        let _ = self.skills.note(self.agent.as_deref(), self.workspace.now_ms(), note);
    }

    /// The skills in this agent's context, oldest first.
    pub(crate) fn active(&self) -> impl DoubleEndedIterator<Item = &Active> {
        self.skills.active(self.agent.as_deref())
    }

    pub(crate) fn has(&self, entry: &Entry) -> bool {
        let names = [entry.id.clone(), entry.listed_name()];
        self.active().any(|active| {
            names.contains(&active.loaded.skill) || entry.folder().ends_with(&active.loaded.skill)
        })
    }

    /// Notes that `load` prints this page of `skill`, and says whether the agent had it already.
    pub(crate) fn print(&mut self, page: &LoadedSkill, skill: &Skill) -> bool {
        let hash = files::sha256(skill.source().text().as_bytes());
        let printed = Some(if page.page == 1 { hash } else { format!("{hash}#{}", page.page) });
        let same = |one: &&Active| one.loaded.skill == page.id && one.loaded.printed == printed;
        // Without hooks, only the transcript tells of a compaction.
        let machine = &self.workspace.machine;
        let had_it = self.active().rfind(same).is_some_and(|last| {
            machine.session().is_none_or(|(client, session)| {
                !transcripts::compacted_since(machine, client, session, last.at_ms.cast_signed())
            })
        });
        let (skill, disallowed) = (page.id.clone(), page.disallowed_tools.clone());
        self.note(Note::Loaded(Loaded { skill, printed, disallowed }));
        had_it
    }

    /// Why a loaded skill forbids `call`, if one does.
    fn restriction(&self, call: &ToolCall) -> Option<String> {
        self.skills.restricting(self.agent.as_deref()).find_map(|loaded| {
            let rule =
                escape::line(denying_rule(&loaded.disallowed, &call.without_search_command())?);
            let skill = escape::line(&loaded.skill);
            Some(format!("The skill {skill} disallows {rule} until the user's next prompt."))
        })
    }
}

impl Workspace {
    /// This workspace, in the working directory of the session that sent `event`.
    pub(crate) fn of_event(&self, event: &Event) -> Self {
        let mut workspace = self.clone();
        let folders = [event.workspace.as_deref(), event.cwd.as_deref()].into_iter().flatten();
        if let Some(folder) = folders.map(|f| self.absolute(f)).find(|f| f.is_dir()) {
            workspace.machine.cwd = folder;
        }
        workspace
    }
}

/// The skills that the agents of the session `id` have loaded.
pub(crate) fn skills_of(workspace: &Workspace, id: &str) -> Session {
    Session::read(&workspace.places(), id)
}

/// The one verdict on an event, from the session's runs and its loaded skills together.
///
/// If judging the runs panics, the call is denied for as long as a run is open. A panic over the
/// loaded skills only loses their restriction.
pub(crate) fn verdict(workspace: &Workspace, event: &Event, payload: &[u8], mode: Mode) -> Reply {
    let restriction = panic::catch_unwind(AssertUnwindSafe(|| match &event.kind {
        EventKind::BeforeCall(call) => AgentSession::of_event(workspace, event).restriction(call),
        _ => None,
    }));
    let host = HookHost { workspace, event, restriction: restriction.unwrap_or_default() };
    let (machine, now_ms) = (&workspace.machine, workspace.now_ms());
    let user_dir = machine.state_dir();
    let hook = Hook { event, mode, machine, user_dir: user_dir.as_deref(), now_ms };
    panic::catch_unwind(|| hook.answer_with(payload, &host))
        .unwrap_or_else(|_| Reply { answer: hook.after_fault("its hook has failed"), notice: None })
}

/// Whether a hook saw the running command coming, and in which session.
pub(crate) fn watch(workspace: &Workspace) -> Watch {
    let machine = &workspace.machine;
    enforce::watch(
        machine,
        machine.state_dir().as_deref(),
        machine.project_root(),
        workspace.now_ms(),
    )
}

/// When `client` last sent an event from this project, in Unix milliseconds.
pub(crate) fn last_event(workspace: &Workspace, client: Harness) -> Option<u64> {
    let machine = &workspace.machine;
    enforce::last_event(&machine.state_dir()?, client, machine.project_root())
}
