//! What a client tells a hook, in terms that hold for every client.

use std::path::PathBuf;

use super::{Outcome, ToolCall};
use crate::Harness;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    /// The client that sent it, which may be running another client's hooks.
    pub client: Harness,
    /// Subagents share it with the agent that started them.
    pub session: Option<String>,
    /// The subagent, if one is acting.
    pub agent: Option<String>,
    pub model: Option<String>,
    /// Where the call runs. It follows the agent's `cd`, and may lie outside the project.
    pub cwd: Option<PathBuf>,
    /// The folder that the client was opened in, if the payload says.
    pub workspace: Option<PathBuf>,
    pub kind: EventKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EventKind {
    SessionStart(StartSource),
    /// The conversation is about to be compacted. Clients that start a session afterwards send only that.
    Compact,
    /// `from_user` is false for the client's own notifications.
    Prompt {
        text: String,
        from_user: bool,
    },
    /// The user's `/name`.
    SkillInvoked {
        name: String,
    },
    BeforeCall(ToolCall),
    AfterCall(ToolCall, Outcome),
    /// The agent wants to end its turn.
    Stop {
        /// A hook has already made it go on once.
        continued: bool,
        /// It has asked the user something, or is waiting for a background task.
        waiting: bool,
    },
    SessionEnd,
    /// A payload that cannot be read, and that may have announced a call.
    Unreadable(String),
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartSource {
    Startup,
    Resume,
    Compact,
    Clear,
}
