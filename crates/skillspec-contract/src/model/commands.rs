//! Commands, code, recipes and the artifacts that pass between them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::*;

/// A command template for the agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Command {
    /// The command line, with placeholders for the agent to fill.
    pub template: String,
    /// What the command does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The worst that it can do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safety: Option<Safety>,
    /// Values to take from its output.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub parse: IndexMap<String, String>,
    /// How to tell that it worked.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub success_when: IndexMap<String, Value>,
    /// What it needs.
    #[serde(
        default,
        deserialize_with = "super::or_default",
        skip_serializing_if = "super::is_default"
    )]
    #[schemars(with = "Option<CommandRequires>")]
    pub requires: CommandRequires,
}

/// What a command needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandRequires {
    /// Keys of `dependencies`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<DependencyId>,
    /// Keys of `resources`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceId>,
    /// Paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// Environment variables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<String>,
    /// Accounts that must be signed in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub auth: Vec<String>,
}

/// A code block or script.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CodeBlock {
    /// The language, as a code fence would name it.
    pub language: String,
    /// What the code is for.
    pub kind: CodeKind,
    /// Where the code is.
    pub source: CodeSource,
    /// Where it was taken from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// What it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purpose: Option<String>,
    /// What it needs.
    #[serde(
        default,
        deserialize_with = "super::or_default",
        skip_serializing_if = "super::is_default"
    )]
    #[schemars(with = "Option<Requires>")]
    pub requires: Requires,
    /// The artifacts that it reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<ArtifactId>,
    /// The artifacts that it writes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<ArtifactId>,
    /// When to use it, in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub use_when: Vec<String>,
    /// What it can do.
    #[serde(
        default,
        deserialize_with = "super::or_default",
        skip_serializing_if = "super::is_default"
    )]
    #[schemars(with = "Option<CodeSafety>")]
    pub safety: CodeSafety,
}

/// What a code block is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CodeKind {
    /// To be read and adapted.
    #[default]
    Example,
    /// To be run as it is.
    RunnableScript,
    /// Finds something out.
    Probe,
    /// Turns one artifact into another.
    Transform,
    /// Checks an artifact.
    Validator,
    /// Diagnoses a failure.
    Troubleshooting,
    /// To be looked up.
    Reference,
}

/// Where code is: either `inline` alone, or `file` with the other fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CodeSource {
    /// The code itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inline: Option<String>,
    /// A path inside the contract's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The resource that has the same path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_resource: Option<ResourceId>,
    /// Which code fence of the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fence_index: Option<u32>,
    /// The heading above the code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    /// The hash of the code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
}

/// Where code was taken from. It takes exactly one of `resource` and `import`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Provenance {
    /// A key of `resources`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resource: Option<ResourceId>,
    /// A key of `imports`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub import: Option<ImportId>,
    /// Which code fence of the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fence_index: Option<u32>,
    /// The heading above the code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    /// Its first line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line_start: Option<u32>,
    /// Its last line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line_end: Option<u32>,
}

/// What a code block or recipe needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requires {
    /// Keys of `dependencies`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<DependencyId>,
    /// Keys of `imports`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<ImportId>,
    /// Keys of `resources`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceId>,
    /// Keys of `artifacts`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub artifacts: Vec<ArtifactId>,
}

/// What a code block can do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CodeSafety {
    /// Whether it changes its inputs.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub mutates_input: bool,
    /// Whether it writes files.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub writes_files: bool,
    /// Whether it uses the network.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub network: bool,
    /// Other cautions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A file or data that the work produces or consumes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Artifact {
    /// Its form.
    pub kind: ArtifactKind,
    /// What it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Where it is written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// A free-form description of its structure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
    /// What writes it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub produced_by: Vec<Ref>,
    /// What reads it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub consumed_by: Vec<Ref>,
}

/// The form of an artifact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactKind {
    /// Any file.
    #[default]
    File,
    /// A folder.
    Directory,
    /// JSON data.
    Json,
    /// Plain text.
    Text,
    /// A picture.
    Image,
    /// A PDF document.
    Pdf,
    /// The record of a session.
    Transcript,
    /// A report for people.
    Report,
}

/// A command, code block or recipe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ref {
    /// The section that declares the item.
    pub kind: RefKind,
    /// The item's id.
    pub id: String,
}

/// A section of the contract whose items can be carried out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RefKind {
    /// A key of `commands`.
    #[default]
    Command,
    /// A key of `code`.
    Code,
    /// A key of `recipes`.
    Recipe,
}

/// A procedure made of steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// What the recipe achieves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Whether the steps must be taken in order.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub ordered: bool,
    /// What it needs.
    #[serde(
        default,
        deserialize_with = "super::or_default",
        skip_serializing_if = "super::is_default"
    )]
    #[schemars(with = "Option<Requires>")]
    pub requires: Requires,
    /// The steps, each a map with one key.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

/// One step of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Tells the agent something.
    Note(String),
    /// Loads an import.
    LoadImport(ImportId),
    /// Loads a resource.
    LoadResource(ResourceId),
    /// Runs a command.
    RunCommand(CommandId),
    /// Runs a code block.
    RunCode(CodeId),
    /// Writes an artifact.
    ProduceArtifact(ArtifactId),
    /// Reads an artifact.
    ConsumeArtifact(ArtifactId),
    /// Asks a question.
    Ask(ElicitationId),
    /// Chooses between two actions.
    Branch(Branch),
}

/// A choice between two commands, code blocks or recipes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Branch {
    /// The condition, in words.
    #[serde(rename = "if")]
    pub condition: String,
    /// What to do when it holds.
    pub then: ActionId,
    /// What to do when it does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub otherwise: Option<ActionId>,
}
