//! What a hook prints. A client that does not understand an answer runs the call anyway, so each
//! client gets exactly the format that it expects.

use serde_json::{Value, json};

use super::{Event, EventKind};
use crate::Harness;

/// The longest text in an answer, in UTF-16 units. Clients cut longer text, or replace it with a
/// short preview.
const MAX_CHARS: usize = 9_500;

/// Marks a reminder for the clients that send it back through the prompt hook, as if the user had
/// typed it.
pub(super) const REMINDER: &str = "[skillspec] ";

/// A hook's answer to an event. There is deliberately no "allow", because that would skip the
/// user's own permission prompts.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Answer {
    /// The client carries on as it would without the hook.
    #[default]
    Nothing,
    /// Block the tool call, for this reason.
    Deny(String),
    /// Ask the user about the tool call. This becomes a denial if the client [cannot
    /// ask](Event::can_ask).
    Ask(String),
    /// Add this text to the model's context.
    Context(String),
    /// Keep the agent from stopping, and tell it this reason.
    Continue(String),
}

impl Event {
    /// Whether the client puts a hook's question to the user. Gemini CLI would, but without a
    /// terminal it then waits forever, and its payloads do not tell whether it has one.
    pub fn can_ask(&self) -> bool {
        matches!(self.client, Harness::Claude | Harness::Copilot)
    }

    /// Whether the client passes on [`Answer::Context`] for this event.
    pub fn takes_context(&self) -> bool {
        match self.kind {
            _ if self.client == Harness::Windsurf => false,
            EventKind::Prompt { .. } => self.client != Harness::Cursor,
            // The plugins can add text only to a prompt, and OpenCode's to a tool's result.
            _ if self.client == Harness::Amp => false,
            EventKind::SessionStart(_) => self.client != Harness::OpenCode,
            EventKind::AfterCall(_, ref outcome) => {
                !outcome.failure_event || self.client == Harness::Claude
            }
            _ => false,
        }
    }

    /// Whether the client loads a skill by itself when a prompt names it as `$name`.
    pub fn loads_named_skills(&self) -> bool {
        self.client == Harness::Codex
    }

    /// Whether a session start follows each compaction.
    pub fn restarts_after_compaction(&self) -> bool {
        matches!(self.client, Harness::Claude | Harness::Codex)
    }

    /// The text that the hook must print before it exits with code 0, unless the client
    /// [needs an exit code](super::Support::denies_by_exit_code). `None` if there is nothing to
    /// print, or if the answer does not fit this kind of event.
    pub fn render(&self, answer: &Answer) -> Option<String> {
        let before_call = matches!(self.kind, EventKind::BeforeCall(_) | EventKind::Unreadable(_));
        let json = match answer {
            Answer::Ask(reason) | Answer::Deny(reason)
                if before_call && self.client == Harness::Windsurf =>
            {
                return Some(format!("{}\n", cut(reason)));
            }
            Answer::Ask(reason) if before_call && self.can_ask() => {
                self.permission("ask", cut(reason))
            }
            Answer::Ask(reason) | Answer::Deny(reason) if before_call => {
                self.permission("deny", cut(reason))
            }
            Answer::Context(text) if self.takes_context() => self.context(cut(text)),
            Answer::Continue(reason) if matches!(self.kind, EventKind::Stop { .. }) => {
                let marked = format!("{REMINDER}{}", cut(reason));
                match self.client {
                    Harness::Cursor => json!({ "followup_message": marked }),
                    Harness::Gemini => json!({ "decision": "deny", "reason": marked }),
                    Harness::Copilot | Harness::Amp => {
                        json!({ "decision": "block", "reason": marked })
                    }
                    _ => json!({ "decision": "block", "reason": cut(reason) }),
                }
            }
            // Some versions of Cursor take empty output for invalid JSON, and block the call.
            _ if before_call && self.client == Harness::Cursor => json!({}),
            _ => return None,
        };
        Some(format!("{json}\n"))
    }

    /// The answer to a stop that shows the user `text` and lets the agent stop. `None` if the client
    /// has no way to show it.
    #[doc(hidden)]
    pub fn render_notice(&self, text: &str) -> Option<String> {
        let json = match self.client {
            Harness::Claude | Harness::Codex | Harness::Gemini | Harness::OpenCode => {
                json!({ "systemMessage": cut(text) })
            }
            Harness::Copilot => json!({ "type": "progress", "message": cut(text) }),
            _ => return None,
        };
        Some(format!("{json}\n"))
    }

    fn permission(&self, decision: &str, reason: &str) -> Value {
        let nested = json!({
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        });
        match self.client {
            Harness::Gemini | Harness::OpenCode | Harness::Amp => {
                json!({ "decision": decision, "reason": reason })
            }
            Harness::Cursor => {
                json!({ "permission": decision, "user_message": reason, "agent_message": reason })
            }
            // Copilot's CLI reads the top-level keys, and its editor extension reads the nested
            // ones.
            Harness::Copilot => json!({
                "permissionDecision": decision,
                "permissionDecisionReason": reason,
                "hookSpecificOutput": nested,
            }),
            _ => json!({ "hookSpecificOutput": nested }),
        }
    }

    fn context(&self, text: &str) -> Value {
        let event = match (&self.kind, self.client) {
            (EventKind::Prompt { .. }, Harness::Gemini) => "BeforeAgent",
            (EventKind::Prompt { .. }, _) => "UserPromptSubmit",
            (EventKind::AfterCall(..), Harness::Gemini) => "AfterTool",
            (EventKind::AfterCall(_, outcome), _) if outcome.failure_event => "PostToolUseFailure",
            (EventKind::AfterCall(..), _) => "PostToolUse",
            _ => "SessionStart",
        };
        match self.client {
            Harness::Cursor => json!({ "additional_context": text }),
            Harness::Copilot => json!({ "additionalContext": text }),
            Harness::OpenCode | Harness::Amp => json!({ "context": text }),
            _ => {
                json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
            }
        }
    }
}

fn cut(text: &str) -> &str {
    let mut units = 0;
    let end = text.find(|c: char| {
        units += c.len_utf16();
        units > MAX_CHARS
    });
    &text[..end.unwrap_or(text.len())]
}
