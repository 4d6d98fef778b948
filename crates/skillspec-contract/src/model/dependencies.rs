//! What a skill needs from the machine, and the files that it ships.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::*;

/// Something that the skill needs from the machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dependency {
    /// What sort of thing it is.
    pub kind: DependencyKind,
    /// What it is needed for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The program, for kind `cli`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The path from the contract's folder, for kind `file`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The variable, for kind `env`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env: Option<String>,
    /// What `deps check` looks for, when that differs from the fields above.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<DependencyCheck>,
    /// Whether the user must agree to its use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub permission: Option<Permission>,
    /// How to get it when it is missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provision: Option<Provision>,
}

impl Dependency {
    /// The program, path or variable to look for: from `check`, else the plain field, else `id`.
    pub fn target<'a>(&'a self, id: &'a str) -> &'a str {
        let check = self.check.as_ref();
        let (checked, plain) = match self.kind {
            DependencyKind::Cli => (check.and_then(|c| c.command.as_ref()), &self.command),
            DependencyKind::File => (check.and_then(|c| c.path.as_ref()), &self.path),
            DependencyKind::Env => (check.and_then(|c| c.env.as_ref()), &self.env),
            _ => return id,
        };
        checked.or(plain.as_ref()).map_or(id, String::as_str)
    }
}

/// A sort of dependency. Only `cli`, `file` and `env` can be checked locally.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DependencyKind {
    /// A program on `PATH`.
    #[default]
    Cli,
    /// A library.
    Package,
    /// A file or folder.
    File,
    /// An environment variable.
    Env,
    /// A network service.
    Service,
    /// A connector that the client provides.
    Adapter,
    /// A browser.
    Browser,
}

/// What `deps check` looks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DependencyCheck {
    /// A command whose first word must be on `PATH`. It is not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// A path that must exist.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// A variable that must be set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env: Option<String>,
}

/// Whether the user must agree to the use of a dependency.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Permission {
    /// Whether to ask first.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub required: bool,
    /// Why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The worst that its use can do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safety: Option<Safety>,
}

/// How to get a missing dependency.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Provision {
    /// The question to ask first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elicit: Option<ElicitationId>,
    /// The ways to get it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<ProvisionOption>,
}

/// One way to get a dependency.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProvisionOption {
    /// The option's name.
    pub id: OptionId,
    /// The option as the user should see it.
    pub label: String,
    /// What the option does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The command that installs it. It is shown and never run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The worst that the option can do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safety: Option<Safety>,
}

/// A file of instructions for the agent to load.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Import {
    /// A relative path from the contract's folder.
    pub path: String,
    /// What the file is.
    pub role: ImportRole,
    /// What the file holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The one heading to load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// Whether it is loaded at the start or when needed.
    #[serde(default, deserialize_with = "super::or_default")]
    #[schemars(with = "Option<Load>")]
    pub load: Load,
    /// What must be loaded before it.
    #[serde(
        default,
        deserialize_with = "super::or_default",
        skip_serializing_if = "super::is_default"
    )]
    #[schemars(with = "Option<ImportRequires>")]
    pub requires: ImportRequires,
    /// The items that need it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub used_by: Vec<Use>,
    /// When to load it, in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub load_when: Vec<String>,
}

/// What an import is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportRole {
    /// Rules to obey.
    #[default]
    Policy,
    /// Facts to look up.
    Reference,
    /// Steps to follow.
    Procedure,
    /// A worked example.
    Example,
    /// Another skill.
    Skill,
}

/// When an import is loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Load {
    /// At the start.
    Always,
    /// When something needs it.
    #[default]
    OnDemand,
}

/// What must be loaded before an import.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportRequires {
    /// Keys of `imports`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<ImportId>,
}

/// A supporting file that ships with the skill.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    /// A path inside the contract's folder.
    pub path: String,
    /// What the file is.
    pub role: ResourceRole,
    /// What the file holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The items that need it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub used_by: Vec<Use>,
    /// When to load it, in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub load_when: Vec<String>,
}

/// What a resource is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ResourceRole {
    /// The prose that the contract was made from.
    #[default]
    SourceMaterial,
    /// Facts to look up.
    Reference,
    /// Steps that must be followed.
    RequiredProcedure,
    /// A worked example.
    Example,
    /// A program.
    Script,
    /// A template, image or other data.
    Asset,
}

/// An item that needs an import or resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Use {
    /// The section that declares the item.
    pub kind: UseKind,
    /// The item's id.
    pub id: String,
}

/// A section of the contract whose items can need a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UseKind {
    /// An item of `routes`.
    #[default]
    Route,
    /// An item of `rules`.
    Rule,
    /// A key of `states`.
    State,
    /// A key of `elicitations`.
    Elicitation,
    /// A key of `dependencies`.
    Dependency,
    /// A key of `commands`.
    Command,
    /// A key of `code`.
    Code,
    /// A key of `artifacts`.
    Artifact,
    /// A key of `recipes`.
    Recipe,
    /// A key of `snippets`.
    Snippet,
}
