//! What makes a contract checkable: boundaries, the calls behind their names, and requirements.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::*;

/// Which tools may be used. The boundaries of the entry, the route and the phase add up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Boundary {
    /// What happens to a call that no list names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<BoundaryDefault>,
    /// What passes under `default: deny`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<ToolName>,
    /// What is denied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<ToolName>,
    /// What the user is asked about first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub permission_required_for: Vec<ToolName>,
}

/// What happens to a call that a boundary does not name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BoundaryDefault {
    /// It passes.
    Allow,
    /// It is denied.
    #[default]
    Deny,
}

/// The real calls that a name stands for. With no patterns, the name is advice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// What the name means, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Command patterns: a program, its leading subcommands, and options that may stand anywhere.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub run: Vec<String>,
    /// Globs for paths that are read, from the project root.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<String>,
    /// Globs for paths that are written, from the project root.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub write: Vec<String>,
    /// Globs for hosts that are fetched from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fetch: Vec<String>,
    /// Globs for the names of other tools, such as those of MCP servers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub call: Vec<String>,
}

impl Tool {
    /// Each list of patterns, under the name of its field.
    pub fn patterns(&self) -> [(&'static str, &[String]); 5] {
        [
            ("run", &self.run),
            ("read", &self.read),
            ("write", &self.write),
            ("fetch", &self.fetch),
            ("call", &self.call),
        ]
    }

    /// Whether the tool has any pattern.
    pub fn is_bound(&self) -> bool {
        self.patterns().iter().any(|(_, list)| !list.is_empty())
    }
}

/// Something a phase must prove. It takes at most one of `check`, `exists`, `changed` and `used`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    /// What must be true, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A command that must exit 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// A glob for a path that must exist.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exists: Option<String>,
    /// A glob for a path that must have changed since the run began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed: Option<String>,
    /// A tool that must have been used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub used: Option<ToolName>,
}

/// What proves a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence<'a> {
    /// This command exits 0.
    Check(&'a str),
    /// A path matching this glob exists.
    Exists(&'a str),
    /// A path matching this glob has changed since the run began.
    Changed(&'a str),
    /// A call matching this tool was made.
    Used(&'a ToolName),
    /// The agent says so.
    Claim,
}

impl Requirement {
    /// What proves this requirement.
    pub fn evidence(&self) -> Evidence<'_> {
        None.or(self.check.as_deref().map(Evidence::Check))
            .or(self.exists.as_deref().map(Evidence::Exists))
            .or(self.changed.as_deref().map(Evidence::Changed))
            .or(self.used.as_ref().map(Evidence::Used))
            .unwrap_or(Evidence::Claim)
    }
}

/// The worst that an action can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Safety {
    /// Changes nothing.
    #[default]
    ReadOnly,
    /// Reads local files.
    LocalRead,
    /// Writes local files.
    LocalWrite,
    /// Reads from the network.
    NetworkRead,
    /// Changes something over the network.
    NetworkWrite,
    /// Takes control of a browser.
    BrowserAttach,
    /// Asks for credentials.
    CredentialRequest,
    /// Cannot be undone.
    Destructive,
}
