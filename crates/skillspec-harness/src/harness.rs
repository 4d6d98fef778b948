//! The agent clients that skillspec knows.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

skillspec_parser::id_enum! {
    /// An agent client.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    #[allow(missing_docs, reason = "the variants are the names of the products")]
    pub enum Harness {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        OpenCode = "opencode",
        Cursor = "cursor",
        Copilot = "copilot",
        Windsurf = "windsurf",
        Amp = "amp",
    }
}

impl Harness {
    /// The clients to assume if none is named or set up, the most likely first.
    pub const DEFAULTS: &[Self] = &[Self::Claude, Self::Codex];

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
