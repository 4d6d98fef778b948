//! The answer to a call, and the rule behind it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_parser::text;

/// What happens to a call, from the mildest to the strictest.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// The contract has no objection. The client's own permissions still apply.
    #[default]
    #[serde(rename = "allow", alias = "pass")]
    Pass,
    /// The user must agree first.
    Ask,
    /// The call must not be made.
    Deny,
}

/// The answer to one call.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Verdict {
    /// Whether the call may be made.
    pub effect: Effect,
    /// Absent when the call passes.
    pub cause: Option<Cause>,
}

/// One reason to deny a call or to ask about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Cause {
    /// The kind of reason, which decides between denying and asking.
    pub ground: Ground,
    /// The part of the call at fault, such as "`git push`" or "reading .env".
    pub subject: String,
    /// The name under `tools` that it matched.
    pub tool: Option<String>,
    /// The part of the contract that says so, such as "phase `verify`".
    pub source: Option<String>,
    /// The contract's own reason.
    pub reason: Option<String>,
    /// What may be done instead: each allowed name with its patterns.
    pub instead: Vec<String>,
    /// The next phase that does not forbid it.
    pub lifted_in: Option<String>,
}

/// A kind of reason against a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// It matches a name that is forbidden.
    Forbidden,
    /// Part of the call is computed at run time, and could be something restricted.
    Computed,
    /// It matches a name under `permission_required_for`.
    NeedsPermission,
    /// `default: deny` is in force, and nothing allows it.
    NotAllowed,
    /// The shell line has a syntax error or is past a limit, so it cannot be checked.
    Unreadable,
    /// It would end or loosen enforcement.
    LiftsPolicy,
    /// It speaks for the user or the client, which the agent may not do.
    NotForAgents,
}

impl Ground {
    fn effect(self) -> Effect {
        match self {
            Self::Forbidden | Self::NotAllowed | Self::NotForAgents => Effect::Deny,
            Self::Computed | Self::NeedsPermission | Self::Unreadable | Self::LiftsPolicy => {
                Effect::Ask
            }
        }
    }
}

impl Cause {
    /// The start of a sentence on what is forbidden, such as "fix-bug never allows".
    pub(super) fn refusal(&self) -> String {
        let source = self.source.as_deref().unwrap_or("the contract");
        // Only a part of the contract has its id in backticks.
        format!("{source} {}", if source.contains('`') { "does not allow" } else { "never allows" })
    }

    pub(super) fn new(ground: Ground, subject: String) -> Self {
        Self {
            ground,
            subject,
            tool: None,
            source: None,
            reason: None,
            instead: Vec::new(),
            lifted_in: None,
        }
    }
}

impl Verdict {
    /// The first of the strictest of `causes`.
    pub fn strictest(causes: impl IntoIterator<Item = Cause>) -> Self {
        let cause = causes.into_iter().min_by_key(|cause| std::cmp::Reverse(cause.ground.effect()));
        Self { effect: cause.as_ref().map_or(Effect::Pass, |cause| cause.ground.effect()), cause }
    }
}

/// The start of a command in backticks, for a message.
pub(super) fn quoted(command: &str) -> String {
    let line = command.split_once('\n').map_or(command.into(), |(first, _)| format!("{first}…"));
    format!("`{}`", text::truncate(&line, 81, "…"))
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        })
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = &self.subject;
        let tool = self.tool.as_deref().unwrap_or_default();
        let source = self.source.as_deref().unwrap_or("the contract");
        match self.ground {
            Ground::Forbidden => write!(f, "{} {subject}", self.refusal()),
            Ground::Computed if tool.is_empty() => write!(
                f,
                "{subject} is computed at run time, and {source} allows only what it lists"
            ),
            Ground::Computed => write!(
                f,
                "{subject} is partly unknown until it runs, and could break the limit that {source} sets on `{tool}`"
            ),
            Ground::NeedsPermission => {
                write!(f, "{source} allows {subject} only with the user's permission")
            }
            Ground::NotAllowed => {
                write!(f, "{source} allows only what it lists, and not {subject}")
            }
            Ground::Unreadable => {
                write!(f, "{subject}, so it cannot be checked against the contract")
            }
            Ground::LiftsPolicy => {
                write!(f, "{subject} would lift the contract's restrictions early")
            }
            Ground::NotForAgents => {
                write!(f, "{subject} is for the user or the client to run, not the agent")
            }
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Some(cause) => cause.fmt(f),
            None => f.write_str("nothing in force restricts it"),
        }
    }
}
