//! A hook event, described in the same terms for every client.

use std::path::PathBuf;

use super::{Outcome, ToolCall};
use crate::Harness;

/// What a client has told the hook.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    /// The client that sent the event. It can differ from the one that the hook was installed for,
    /// because some clients also run Claude Code's hooks.
    pub client: Harness,
    /// The client's id for the session. Subagents share it with the agent that started them.
    pub session: Option<String>,
    /// The id of the subagent, if the event comes from one.
    pub agent: Option<String>,
    /// The model in use, if the client says.
    pub model: Option<String>,
    /// Where the call runs. It follows the agent's `cd`, and may lie outside the project.
    pub cwd: Option<PathBuf>,
    /// The folder that the client was opened in, if the payload says.
    pub workspace: Option<PathBuf>,
    /// What happened.
    pub kind: EventKind,
}

/// The kinds of event, with the data of each.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EventKind {
    /// A session begins, or continues after a resume or a compaction.
    SessionStart(StartSource),
    /// The conversation is about to be compacted, or has just been. This is not requested from
    /// clients that send a session start afterwards.
    Compact,
    /// A prompt is about to be sent to the model.
    Prompt {
        /// The prompt.
        text: String,
        /// False for the client's own notifications, and for a prompt to a subagent.
        from_user: bool,
    },
    /// The user invoked a skill or a command by typing `/name`.
    SkillInvoked {
        /// The name without its slash.
        name: String,
    },
    /// A tool is about to be called. The hook can still block it.
    BeforeCall(ToolCall),
    /// A tool call has finished.
    AfterCall(ToolCall, Outcome),
    /// The agent wants to end its turn.
    Stop {
        /// A hook has already kept it from stopping in this turn.
        continued: bool,
        /// It has asked the user something, or is waiting for a background task.
        waiting: bool,
    },
    /// The session is over.
    SessionEnd,
    /// The payload cannot be read, for this reason, and it may have announced a tool call.
    Unreadable(String),
    /// An event that skillspec has no use for.
    Other,
}

/// Why a session started.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartSource {
    /// It is a new session.
    Startup,
    /// The user reopened an earlier session.
    Resume,
    /// The conversation has just been compacted.
    Compact,
    /// The user cleared the conversation.
    Clear,
}
