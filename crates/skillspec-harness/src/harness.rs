//! The agent clients that skillspec knows.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An agent client.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants are the names of the products")]
pub enum Harness {
    Claude,
    Codex,
    Gemini,
    OpenCode,
    Cursor,
    Copilot,
    Windsurf,
    Amp,
}

impl Harness {
    /// Every client, in the order in which reports list them.
    pub const ALL: &[Self] = &[
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::OpenCode,
        Self::Cursor,
        Self::Copilot,
        Self::Windsurf,
        Self::Amp,
    ];

    /// The clients to assume if none is named or set up, the most likely first.
    pub const DEFAULTS: &[Self] = &[Self::Claude, Self::Codex];

    /// The name on the command line and in JSON.
    pub const fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
            Self::Windsurf => "windsurf",
            Self::Amp => "amp",
        }
    }

    /// The product's name, for messages.
    pub const fn label(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::OpenCode => "OpenCode",
            Self::Cursor => "Cursor",
            Self::Copilot => "Copilot",
            Self::Windsurf => "Windsurf",
            Self::Amp => "Amp",
        }
    }
}

impl fmt::Display for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

/// The error for a name that is not the id of any client.
#[derive(Debug, thiserror::Error)]
#[error("unknown client `{0}`")]
pub struct UnknownHarness(pub String);

impl FromStr for Harness {
    type Err = UnknownHarness;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        Self::ALL.iter().copied().find(|h| h.id() == id).ok_or_else(|| UnknownHarness(id.into()))
    }
}
