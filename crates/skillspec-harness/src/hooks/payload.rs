//! Parses a hook's standard input. The clients' payloads have much the same structure under
//! different names, so one parser reads them all.

use std::borrow::Cow;
use std::path::PathBuf;

use super::fields::Fields;
use super::{Event, EventKind, Outcome, StartSource, tools};
use crate::Harness;

impl Event {
    /// Parses the payload of a hook that was installed for `client`. This never fails: bad input
    /// gives [`EventKind::Unreadable`] or [`EventKind::Other`].
    pub fn parse(client: Harness, payload: &[u8]) -> Event {
        let text = str::from_utf8(payload)
            .map_or_else(|_| String::from_utf8_lossy(payload), Cow::Borrowed);
        let (fields, fault) = Fields::salvage(text.trim_start_matches('\u{feff}'));
        let client = sender(client, &fields);
        let workspace = fields
            .get::<Vec<PathBuf>>("workspace_roots")
            .and_then(|roots| roots.into_iter().next());
        let mut cwd = fields.text("cwd").map(PathBuf::from).or_else(|| workspace.clone());
        let name = fields.text("hook_event_name").unwrap_or_default();
        let kind = match (name.as_str(), fault) {
            ("PreToolUse" | "preToolUse" | "BeforeTool" | "", Some(fault)) => {
                EventKind::Unreadable(fault.to_string())
            }
            (_, Some(_)) => EventKind::Other,
            (name, None) => kind(client, name, &fields, &mut cwd),
        };
        Event {
            client,
            session: fields.text("session_id conversation_id sessionId"),
            agent: fields.text("agent_id"),
            model: fields.text("model"),
            cwd,
            workspace,
            kind,
        }
    }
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

fn kind(client: Harness, name: &str, fields: &Fields, cwd: &mut Option<PathBuf>) -> EventKind {
    let name = if name.is_empty() { unnamed(fields) } else { name };
    match name.to_ascii_lowercase().as_str() {
        "pretooluse"
        | "beforetool"
        | "beforeshellexecution"
        | "beforereadfile"
        | "beforemcpexecution" => {
            tools::call(name, fields, cwd).map_or_else(EventKind::Unreadable, EventKind::BeforeCall)
        }
        event @ ("posttooluse" | "posttoolusefailure" | "aftertool") => {
            match tools::call(name, fields, cwd) {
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
        "userpromptsubmit" | "beforeagent" | "beforesubmitprompt" => {
            let text = fields.text("prompt").unwrap_or_default();
            let from_user = !text.trim_start().starts_with("<task-notification>")
                && fields.raw("agent_id").is_none();
            EventKind::Prompt { text, from_user }
        }
        "userpromptexpansion" => fields
            .text("command_name")
            .map_or(EventKind::Other, |name| EventKind::SkillInvoked { name }),
        "precompact" | "precompress" => EventKind::Compact,
        "stop" | "afteragent" => stop(fields),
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

fn stop(fields: &Fields) -> EventKind {
    let message = fields.text("last_assistant_message prompt_response").unwrap_or_default();
    let busy = fields.get::<Vec<serde_json::Value>>("background_tasks").unwrap_or_default();
    let interrupted = fields.text("status").is_some_and(|status| status != "completed");
    EventKind::Stop {
        continued: fields.get("stop_hook_active") == Some(true)
            || fields.get::<u64>("loop_count").unwrap_or(0) > 0,
        waiting: asks(&message)
            || interrupted
            || busy.iter().any(|task| task["status"] == "running"),
    }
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
