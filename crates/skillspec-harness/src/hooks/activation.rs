//! How each client shows that a skill was activated, and what the user asked for.

use skillspec_parser::shell;

use super::{Action, Event, EventKind};
use crate::{Harness, transcripts};

/// How Copilot starts the prompt that it makes of `/name`.
const SKILL_CONTEXT: &str = "<skill-context name=\"";

impl Action {
    /// The skill whose `SKILL.md` this reads.
    #[doc(hidden)]
    pub fn skill_read(&self) -> Option<String> {
        match self {
            Self::Read(path) => transcripts::skill_at(path),
            Self::Shell(line) if line.contains("SKILL.md") => {
                let script = shell::parse(line).ok()?;
                let is_reader = |c: &&shell::Command| {
                    matches!(c.program(), Some("cat" | "sed" | "head" | "nl"))
                };
                let mut words = script.commands.iter().filter(is_reader).flat_map(|c| c.args());
                words.find_map(|word| transcripts::skill_at(word.text()))
            }
            _ => None,
        }
    }
}

impl Event {
    /// The names of the skills that the client activates with this event. One may be something else
    /// of the same form, such as a command.
    #[doc(hidden)]
    pub fn activated_skills(&self) -> Vec<String> {
        let invoked = |action: &Action| match action {
            Action::Skill(name) => Some(name.trim_start_matches('/').to_owned()),
            _ => None,
        };
        match &self.kind {
            EventKind::SkillInvoked { name } => vec![name.clone()],
            // A skill that runs in a context of its own has finished before the call's result comes.
            EventKind::BeforeCall(call) => call.actions.iter().filter_map(invoked).collect(),
            EventKind::AfterCall(call, outcome) if !outcome.is_tool_error() => {
                // Codex has no tool for skills. Elsewhere, reading one is an ordinary read.
                let read =
                    |it: &Action| (self.client == Harness::Codex).then(|| it.skill_read())?;
                call.actions.iter().filter_map(|it| invoked(it).or_else(|| read(it))).collect()
            }
            EventKind::Prompt { text, .. } if self.loads_named_skills() => mentioned(text),
            EventKind::Prompt { text, .. } if self.client == Harness::Copilot => {
                let names = text.split(SKILL_CONTEXT).skip(1).filter_map(|it| it.split_once('"'));
                names.map(|(name, _)| name.to_owned()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether the prompt that an activation belongs to may be yet to come. `in_turn` says that there
    /// has been a prompt since the agent last stopped.
    #[doc(hidden)]
    pub fn precedes_its_prompt(&self, in_turn: bool) -> bool {
        matches!(self.kind, EventKind::SkillInvoked { .. } | EventKind::SessionStart(_))
            || (self.client == Harness::Gemini && !in_turn)
    }

    /// For a prompt from the user, their own words, without what the client has put around them.
    #[doc(hidden)]
    pub fn users_words(&self) -> Option<&str> {
        let EventKind::Prompt { text, from_user: true } = &self.kind else { return None };
        let words = match self.client {
            Harness::Copilot if text.contains(SKILL_CONTEXT) => {
                let arguments = text.rsplit_once("ARGUMENTS:").map_or("", |(_, rest)| rest);
                arguments.trim_end().trim_end_matches("</skill-context>")
            }
            // `opencode run` quotes a prompt that holds a space.
            Harness::OpenCode => text.trim().trim_matches('"'),
            _ => text,
        };
        Some(words.trim())
    }
}

/// Each `$name` and `$plugin:name` in a prompt. Names of variables, in upper case, are left out.
fn mentioned(prompt: &str) -> Vec<String> {
    let is_part = |c: char| c.is_alphanumeric() || "-_:".contains(c);
    let names = prompt.split('$').skip(1).filter_map(|rest| rest.split(|c| !is_part(c)).next());
    let names = names.map(|name| name.trim_end_matches(':'));
    names.filter(|name| name.contains(char::is_lowercase)).map(str::to_owned).collect()
}
