//! Parses a hook's standard input. The clients' payloads have much the same structure under
//! different names, so one parser reads them all.

use std::borrow::Cow;
use std::path::PathBuf;

use skillspec_parser::files;

use super::answer::REMINDER;
use super::fields::Fields;
use super::{Event, EventKind, Outcome, StartSource, tools, transcript};
use crate::{Harness, Machine};

/// How a prompt starts that a client, or skillspec itself, has written.
const NOT_THE_USERS: [&str; 3] = ["<task-notification>", "<system_notification>", REMINDER];

/// How far from its payload's timestamp a hook can still be running for that event.
const EVENT_LASTS_MS: u64 = 60_000;

impl Event {
    /// Parses the payload of a hook that was installed for `client`. This never fails: bad input
    /// gives [`EventKind::Unreadable`] or [`EventKind::Other`].
    pub fn parse(client: Harness, payload: &[u8]) -> Event {
        Self::parse_on(&Machine::default(), client, payload)
    }

    /// Like [`Self::parse`], with the client's settings at hand to tell an MCP tool's server.
    #[doc(hidden)]
    pub fn parse_on(machine: &Machine, client: Harness, payload: &[u8]) -> Event {
        let text = str::from_utf8(payload)
            .map_or_else(|_| String::from_utf8_lossy(payload), Cow::Borrowed);
        let (fields, fault) = Fields::salvage(text.trim_start_matches('\u{feff}'));
        let client = sender(client, &fields);
        let workspace = fields
            .get::<Vec<PathBuf>>("workspace_roots")
            .and_then(|roots| roots.into_iter().next());
        let mut cwd = fields.text("cwd").map(PathBuf::from).or_else(|| workspace.clone());
        let name = fields.text("hook_event_name agent_action_name").unwrap_or_default();
        let kind = match (name.as_str(), fault) {
            (name, Some(fault)) if name.is_empty() || is_before_call(name) => {
                EventKind::Unreadable(fault.to_string())
            }
            (_, Some(_)) => EventKind::Other,
            (name, None) => kind(machine, client, name, &fields, &mut cwd),
        };
        Event {
            client,
            // Copilot gives each subagent a session of its own.
            session: fields
                .text("parent_agent_id")
                .filter(|_| client == Harness::Copilot)
                .or_else(|| fields.text("session_id conversation_id sessionId trajectory_id")),
            agent: fields.text("agent_id"),
            model: fields.text("model"),
            cwd,
            workspace,
            kind,
        }
    }

    /// Whether [`Self::session`] is the id of the agent that started this one, which may be a
    /// subagent too.
    #[doc(hidden)]
    pub fn names_only_its_parent(&self) -> bool {
        self.client == Harness::Copilot && self.agent.is_some()
    }

    /// A hash that is the same for each copy of this event and differs between events, if the
    /// client sends copies. Copilot runs the hook once for each settings file that has it, Claude
    /// Code's included. A stored payload that is sent again later is not a copy.
    #[doc(hidden)]
    pub fn identity(&self, payload: &[u8], now_ms: u64) -> Option<String> {
        (self.client == Harness::Copilot).then_some(())?;
        let sent_ms =
            timestamp(&Fields::salvage(str::from_utf8(payload).ok()?).0)?.as_millisecond();
        (sent_ms.abs_diff(now_ms.cast_signed()) < EVENT_LASTS_MS).then(|| files::sha256(payload))
    }
}

/// Whether a prompt is not one that a client or skillspec has written.
pub(crate) fn is_from_user(prompt: &str) -> bool {
    !NOT_THE_USERS.iter().any(|start| prompt.trim_start().starts_with(start))
}

fn timestamp(fields: &Fields) -> Option<jiff::Timestamp> {
    fields.text("timestamp")?.parse().ok()
}

/// Whether the event with this name comes before a tool call, which the hook can then block.
pub(super) fn is_before_call(event: &str) -> bool {
    const NAMES: &str = "pretooluse beforetool beforeshellexecution beforereadfile beforemcpexecution \
        pre_run_command pre_read_code pre_write_code pre_mcp_tool_use";
    NAMES.split(' ').any(|name| name.eq_ignore_ascii_case(event))
}

/// The client that really sent the payload. Cursor and Copilot also run the hooks in Claude Code's
/// settings.
fn sender(installed_for: Harness, fields: &Fields) -> Harness {
    match installed_for {
        _ if fields.raw("cursor_version").is_some() => Harness::Cursor,
        Harness::Claude
            if fields.raw("timestamp").is_some()
                && fields.raw("permission_mode tool_use_id").is_none() =>
        {
            Harness::Copilot
        }
        client => client,
    }
}

fn kind(
    machine: &Machine,
    client: Harness,
    name: &str,
    fields: &Fields,
    cwd: &mut Option<PathBuf>,
) -> EventKind {
    let name = if name.is_empty() { unnamed(fields) } else { name };
    match name.to_ascii_lowercase().as_str() {
        event if is_before_call(event) => tools::call(machine, client, name, fields, cwd)
            .map_or_else(EventKind::Unreadable, EventKind::BeforeCall),
        event @ ("posttooluse" | "posttoolusefailure" | "aftertool" | "post_run_command"
        | "post_read_code" | "post_write_code" | "post_mcp_tool_use") => {
            match tools::call(machine, client, name, fields, cwd) {
                Ok(call) => {
                    let outcome = Outcome::read(client, &call, fields, event.ends_with("failure"));
                    EventKind::AfterCall(call, outcome)
                }
                Err(_) => EventKind::Other,
            }
        }
        "sessionstart" => EventKind::SessionStart(match fields.text("source").as_deref() {
            Some("resume") => StartSource::Resume,
            Some("compact") => StartSource::Compact,
            Some("clear") => StartSource::Clear,
            _ => StartSource::Startup,
        }),
        "userpromptsubmit" | "beforeagent" | "beforesubmitprompt" | "pre_user_prompt" => {
            let text =
                fields.text("prompt").or_else(|| fields.object("tool_info").text("user_prompt"));
            let text = text.unwrap_or_default();
            let from_user = is_from_user(&text) && fields.raw("agent_id").is_none();
            EventKind::Prompt { text, from_user }
        }
        "userpromptexpansion" => fields
            .text("command_name")
            .map_or(EventKind::Other, |name| EventKind::SkillInvoked { name }),
        // Gemini CLI sends this before every request, and only then decides whether to compact.
        "precompress" if fields.text("trigger").as_deref() == Some("auto") => {
            let file = fields.get::<PathBuf>("transcript_path");
            let shrank = file.is_some_and(|file| transcript::gemini_context_shrank(&file));
            if shrank { EventKind::Compact } else { EventKind::Other }
        }
        "precompact" | "precompress" => EventKind::Compact,
        "stop" | "afteragent" => stop(client, fields),
        "sessionend" => EventKind::SessionEnd,
        "" => EventKind::Unreadable("it names no event".to_owned()),
        _ => EventKind::Other,
    }
}

/// Infers the event from the payload's keys. Copilot's camel-case payloads do not name it.
fn unnamed(fields: &Fields) -> &'static str {
    let marks = [
        ("toolResult", "PostToolUse"),
        ("error", "PostToolUseFailure"),
        ("toolName", "PreToolUse"),
        ("stopReason", "Stop"),
        ("source", "SessionStart"),
        ("prompt", "UserPromptSubmit"),
    ];
    marks.into_iter().find(|(key, _)| fields.raw(key).is_some()).map_or("", |(_, event)| event)
}

fn stop(client: Harness, fields: &Fields) -> EventKind {
    let message = fields.text("last_assistant_message prompt_response").or_else(|| {
        let is_copilots_main_agent = client == Harness::Copilot && fields.raw("agent_id").is_none();
        let file = fields
            .get::<PathBuf>("transcript_path transcriptPath")
            .filter(|_| is_copilots_main_agent)?;
        transcript::copilot_last_message(&file, timestamp(fields))
    });
    let message = message.unwrap_or_default();
    EventKind::Stop {
        continued: fields.get("stop_hook_active") == Some(true)
            || fields.get::<u64>("loop_count").unwrap_or(0) > 0,
        waiting: asks(&message) || is_unfinished(fields),
    }
}

/// Whether the stop in `payload` was an interruption, or leaves a background task running.
#[doc(hidden)]
pub fn stops_unfinished(payload: &[u8]) -> bool {
    is_unfinished(&Fields::salvage(&String::from_utf8_lossy(payload)).0)
}

fn is_unfinished(stop: &Fields) -> bool {
    let tasks = stop.get::<Vec<serde_json::Value>>("background_tasks").unwrap_or_default();
    stop.text("status").is_some_and(|status| status != "completed")
        || tasks.iter().any(|task| task["status"] == "running")
}

/// Whether a message ends in a question or a request, perhaps followed by a list of choices.
fn asks(message: &str) -> bool {
    const REQUESTS: [&str; 6] =
        ["let me know", "please confirm", "please tell", "please choose", "please run", "approv"];
    message.lines().rev().filter(|line| !line.trim().is_empty()).take(8).any(|line| {
        let lower = line.to_lowercase();
        let question =
            |word: &str| word.trim_end_matches(['*', '_', '"', '\'', ')', '”']).ends_with('?');
        line.contains(['？', '؟'])
            || line.split_whitespace().any(question)
            || REQUESTS.iter().any(|r| lower.contains(r))
    })
}
