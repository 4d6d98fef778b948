//! Following which skills an agent has loaded, and recording their use.
//!
//! This runs around every tool call, so the index and the usage store are opened only when a
//! prompt is to be routed or a skill was used.

use skillspec_harness::hooks::{Action, Event, EventKind, StartSource, ToolCall};
use skillspec_index::activation::{Activation, loads_in};
use skillspec_index::session::{Loaded, Note};
use skillspec_index::usage::{self, Kind};
use skillspec_index::{Band, Reason};
use skillspec_parser::Skill;

use super::{agents, hint};
use crate::Workspace;
use crate::index::Skills;
use crate::session::AgentSession;

/// Brings the session up to date with an event that was not denied. With `route`, a prompt may
/// get a hint for the agent.
pub(super) fn track(workspace: &Workspace, event: &Event, route: bool) -> Option<String> {
    let open = || Tracker { event, session: AgentSession::of_event(workspace, event) };
    match &event.kind {
        EventKind::Compact | EventKind::SessionStart(StartSource::Compact | StartSource::Clear) => {
            open().session.note(Note::Compacted);
        }
        EventKind::Prompt { text, from_user: true } => {
            let mut tracker = open();
            tracker.session.note(Note::Prompt);
            return (route && !is_slash_command(text)).then(|| tracker.suggest(text))?;
        }
        EventKind::SkillInvoked { name } => open().client_activated(name),
        // From inside its shell, `load` cannot tell which subagent runs it.
        EventKind::BeforeCall(call) if loads(call).next().is_some() => {
            open().session.note(Note::Caller)
        }
        EventKind::AfterCall(call, outcome)
            if !outcome.is_tool_error() && outcome.exit().is_none_or(|code| code == 0) =>
        {
            let activated = call.actions.iter().filter_map(activated_by);
            activated.for_each(|name| open().client_activated(&name));
            loads(call).for_each(|name| open().load_has_run(&name));
        }
        _ => {}
    }
    None
}

/// `/review 12` is a command, and `/etc/hosts is broken` a request.
pub(crate) fn is_slash_command(prompt: &str) -> bool {
    let first = prompt.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    first.is_some_and(|name| !name.contains('/'))
}

/// The names that the call passes to `skillspec load`.
pub(crate) fn loads(call: &ToolCall) -> impl Iterator<Item = String> {
    call.actions.iter().flat_map(|action| match action {
        Action::Shell(line) => loads_in(line),
        _ => Vec::new(),
    })
}

/// The skill that an action activates without `load`: through the client's skill tool, or by
/// reading its `SKILL.md`.
fn activated_by(action: &Action) -> Option<String> {
    match action {
        Action::Skill(name) => Some(name.trim_start_matches('/').to_owned()),
        _ => action.skill_read(),
    }
}

struct Tracker<'a> {
    event: &'a Event,
    session: AgentSession,
}

impl Tracker<'_> {
    fn record(&self, skill: &str, kind: Kind) {
        let workspace = &self.session.workspace;
        let (session, model) = (self.event.session.clone(), self.event.model.clone());
        let event = workspace.usage_event(skill, kind, usage::Source::Hook);
        workspace.record(&usage::Event { session, model, ..event });
    }

    fn client_activated(&mut self, name: &str) {
        agents::note_project(&self.session.workspace, self.event);
        self.session.note(Note::Loaded(Loaded { skill: name.to_owned(), ..Loaded::default() }));
        self.record(name, Kind::Loaded);
    }

    /// Adds what `load` itself could not know: the model and, in most clients, the session.
    fn load_has_run(&mut self, name: &str) {
        let workspace = &self.session.workspace;
        agents::note_project(workspace, self.event);
        let index = workspace.open_index_quickly(&Skills::Installed);
        let Ok(entry) = index.and_then(|mut index| workspace.resolve_skill(&mut index, name))
        else {
            return;
        };
        let latest = self.session.active().rfind(|active| active.loaded.skill == entry.id);
        if latest.is_some_and(|active| active.loaded.printed.is_some()) {
            self.record(&entry.listed_name(), Kind::Loaded);
        } else if let Ok(skill) = Skill::read(&entry.path) {
            let disallowed = Activation::new(&skill, &[], &[]).disallowed_tools;
            self.session.note(Note::Loaded(Loaded { skill: entry.id, printed: None, disallowed }));
        }
    }

    /// The hint for a prompt, unless no skill fits or the agent has the best one already.
    fn suggest(&mut self, prompt: &str) -> Option<String> {
        let mut index = self.session.workspace.open_index_quickly(&Skills::Installed).ok()?;
        let answer = index.route(prompt, 1).ok()?;
        let Some(best) = answer.offered().first().map(|found| &found.entry) else {
            return hint::choice(&answer, |_| false);
        };
        let name = best.listed_name();
        let is_named = answer.reason == Reason::Named && prompt.contains(&format!("${name}"));
        if is_named && self.event.loads_named_skills() {
            self.client_activated(&name);
        }
        if self.session.has(best) {
            return None;
        }
        if answer.band == Band::Directive {
            self.record(&name, Kind::Suggested);
            return Some(hint::directive(best));
        }
        hint::choice(&answer, |entry| self.session.has(entry))
    }
}
