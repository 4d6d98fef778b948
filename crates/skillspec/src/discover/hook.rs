//! The router's part in `hook run`: hints, `disallowed-tools`, and the record of use.
//!
//! It runs before every tool call, so the index and the usage store are opened only when a
//! prompt is to be routed or a skill was used.

use skillspec_harness::hooks::{Action, Event, EventKind, StartSource, ToolCall};
use skillspec_harness::{Harness, Machine, transcripts};
use skillspec_index::activation::{Activation, denying_rule, loads_in};
use skillspec_index::listing::shorten;
use skillspec_index::session::{Active, Loaded, Note, Session};
use skillspec_index::usage::{self, Kind};
use skillspec_index::{Band, Entry, Reason};
use skillspec_parser::Skill;

use super::source::Source;
use crate::env::Env;
use crate::escape;

const DIRECTIVE_CHARS: usize = 140;
const HINT_CHARS: usize = 70;

pub(crate) enum HookReply {
    Nothing,
    Context(String),
    Deny(String),
}

/// Answers one event. `route` says whether prompts get hints. A fault here is never the
/// user's problem, so it gives [`HookReply::Nothing`].
pub(crate) fn on_hook(env: &Env, event: &Event, route: bool) -> HookReply {
    let hook = || Hook::new(env, event);
    match &event.kind {
        EventKind::Compact | EventKind::SessionStart(StartSource::Compact | StartSource::Clear) => {
            hook().note(Note::Compacted);
        }
        EventKind::Prompt { text, from_user: true } => {
            let mut hook = hook();
            hook.note(Note::Prompt);
            let hint = (route && !is_slash_command(text)).then(|| hook.route(text)).flatten();
            return hint.map_or(HookReply::Nothing, HookReply::Context);
        }
        EventKind::SkillInvoked { name } => hook().activated(name),
        EventKind::BeforeCall(call) => {
            return hook().before(call).map_or(HookReply::Nothing, HookReply::Deny);
        }
        EventKind::AfterCall(call, outcome)
            if !outcome.is_tool_error() && outcome.exit().is_none_or(|code| code == 0) =>
        {
            call.actions.iter().filter_map(activated_by).for_each(|name| hook().activated(&name));
            loads(call).for_each(|name| hook().loaded(&name));
        }
        _ => {}
    }
    HookReply::Nothing
}

/// `/review 12` is a command, and `/etc/hosts is broken` a request.
fn is_slash_command(prompt: &str) -> bool {
    let first = prompt.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    first.is_some_and(|name| !name.contains('/'))
}

/// The names that the call passes to `skillspec load`.
fn loads(call: &ToolCall) -> impl Iterator<Item = String> {
    call.actions.iter().flat_map(|action| match action {
        Action::Shell(line) => loads_in(line),
        _ => Vec::new(),
    })
}

/// The skill that the client's own means activate: its tool, or a read of the entry file.
fn activated_by(action: &Action) -> Option<String> {
    match action {
        Action::Skill(name) => Some(name.trim_start_matches('/').to_owned()),
        Action::Read(path) => transcripts::skill_at(path),
        Action::Shell(line) if line.contains("SKILL.md") => {
            let script = skillspec_parser::shell::parse(line).ok()?;
            let readers = script.commands.iter();
            let readers =
                readers.filter(|c| matches!(c.program(), Some("cat" | "sed" | "head" | "nl")));
            readers.flat_map(|c| c.args()).find_map(|word| transcripts::skill_at(word.text()))
        }
        _ => None,
    }
}

struct Hook<'a> {
    /// With the event's folder as the working directory.
    env: Env,
    event: &'a Event,
    session: Session,
}

impl<'a> Hook<'a> {
    fn new(env: &Env, event: &'a Event) -> Self {
        let folders = [event.workspace.as_deref(), event.cwd.as_deref()].into_iter().flatten();
        let cwd = folders.map(|folder| env.absolute(folder)).find(|folder| folder.is_dir());
        let cwd = cwd.unwrap_or_else(|| env.cwd().to_owned());
        let env = Env { machine: Machine { cwd, ..env.machine.clone() } };
        let read = |id| Session::read(&crate::usage::places(&env), id);
        Self { session: event.session.as_deref().map(read).unwrap_or_default(), env, event }
    }

    fn note(&mut self, note: Note) {
        let _ = self.session.note(self.event.agent.as_deref(), self.env.now_ms(), note);
    }

    fn usage(&self, skill: &str, kind: Kind) -> usage::Event {
        let event = crate::usage::event(&self.env, skill, kind, usage::Source::Hook);
        usage::Event {
            session: self.event.session.clone(),
            model: self.event.model.clone(),
            ..event
        }
    }

    fn activated(&mut self, name: &str) {
        self.note(Note::Loaded(Loaded { skill: name.to_owned(), ..Loaded::default() }));
        crate::usage::record(&self.env, &self.usage(name, Kind::Loaded));
    }

    /// The reason to deny the call, if there is one.
    fn before(&mut self, call: &ToolCall) -> Option<String> {
        for loaded in self.session.restricting(self.event.agent.as_deref()) {
            if let Some(rule) = denying_rule(&loaded.disallowed, call) {
                let (skill, rule) = (escape::line(&loaded.skill), escape::line(rule));
                return Some(format!(
                    "The skill {skill} disallows {rule} until the user's next prompt."
                ));
            }
        }
        // From inside its shell, `load` cannot tell which subagent runs it.
        if loads(call).next().is_some() {
            self.note(Note::Caller);
        }
        None
    }

    /// Adds what a `load` that has run could not know: the model and, in most clients, the session.
    fn loaded(&mut self, name: &str) {
        let index = Source::default().open(&self.env);
        let entry = index.and_then(|mut index| super::load::resolve(&mut index, name, &self.env));
        let Ok(entry) = entry else { return };
        let noted_itself = |active: &Active| active.loaded.printed.is_some();
        let latest = self.active().rfind(|active| active.loaded.skill == entry.id);
        if latest.is_some_and(noted_itself) {
            crate::usage::record(&self.env, &self.usage(&entry.listed_name(), Kind::Loaded));
        } else if let Ok(skill) = Skill::read(&entry.path) {
            let disallowed = Activation::new(&skill, &[], &[]).disallowed_tools;
            self.note(Note::Loaded(Loaded { skill: entry.id, printed: None, disallowed }));
        }
    }

    fn active(&self) -> impl DoubleEndedIterator<Item = &Active> {
        self.session.active(self.event.agent.as_deref())
    }

    fn has(&self, entry: &Entry) -> bool {
        let names = [entry.id.clone(), entry.listed_name()];
        self.active().any(|active| {
            names.contains(&active.loaded.skill) || entry.folder().ends_with(&active.loaded.skill)
        })
    }

    fn route(&mut self, prompt: &str) -> Option<String> {
        let answer = Source::default().open(&self.env).ok()?.route(prompt, 1).ok()?;
        let best = &answer.offered().first()?.entry;
        // Codex puts a skill that the prompt calls as `$name` into the context by itself.
        let called =
            answer.reason == Reason::Named && prompt.contains(&format!("${}", best.listed_name()));
        if called && self.event.client == Harness::Codex {
            self.activated(&best.listed_name());
        }
        if self.has(best) {
            return None;
        }
        let id = |entry: &Entry| escape::shell(&escape::line(&entry.id)).into_owned();
        let about =
            |entry: &Entry, chars| escape::line(&shorten(&entry.description, chars)).into_owned();
        if answer.band == Band::Directive {
            crate::usage::record(&self.env, &self.usage(&best.listed_name(), Kind::Suggested));
            let (id, about) = (id(best), about(best, DIRECTIVE_CHARS));
            return Some(format!(
                "This request needs the skill {id} ({about}). Run `skillspec load {id}` and follow it."
            ));
        }
        let unloaded =
            answer.offered().iter().map(|found| &found.entry).filter(|entry| !self.has(entry));
        let list: Vec<_> =
            unloaded.map(|entry| format!("{} ({})", id(entry), about(entry, HINT_CHARS))).collect();
        Some(format!(
            "Skills that may fit: {}.\nIf one does, run `skillspec load NAME`; otherwise ignore this.",
            list.join("; ")
        ))
    }
}
