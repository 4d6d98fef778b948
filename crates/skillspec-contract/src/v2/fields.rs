//! The fields that v2 adds, in types that mirror the contract's shape.
//!
//! Each type has the serde name of the model's type that it adds to. The JSON Schema takes its
//! descriptions from the doc comments here.

use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Tool, is_default};

/// The names of the fields that v2 adds to the model's type `owner`.
pub(crate) fn added_to(owner: &str) -> &'static [&'static str] {
    match owner {
        "Spec" => &["params", "quotes"],
        "Entry" => &["mode"],
        "Tool" => &["content", "except", "direct"],
        "Requirement" => &["fails", "output", "contains", "watch", "before", "user_turn"],
        "Plan" => &["repeat"],
        "Phase" => &["optional"],
        _ => &[],
    }
}

/// Everything that a v2 contract says beyond v1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Spec", default)]
pub struct Additions {
    /// Values that differ from project to project. `${NAME}` stands for one (v2).
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) params: IndexMap<String, Param>,
    /// By the name of a tool or a requirement, the sentence that it comes from (v2).
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) quotes: IndexMap<String, Quote>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) tools: IndexMap<String, ToolAdditions>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) requirements: IndexMap<String, RequirementAdditions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entry: Option<EntryAdditions>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    routes: Vec<RouteAdditions>,
}

impl Additions {
    /// What v2 adds to the tool `name`.
    pub fn tool(&self, name: &str) -> &ToolAdditions {
        static NONE: LazyLock<ToolAdditions> = LazyLock::new(ToolAdditions::default);
        self.tools.get(name).unwrap_or(&NONE)
    }

    /// What v2 adds to the requirement `id`.
    pub fn requirement(&self, id: &str) -> &RequirementAdditions {
        self.requirements.get(id).unwrap_or(RequirementAdditions::NONE)
    }

    /// The sentence that the tool or requirement `name` comes from.
    pub fn quote(&self, name: &str) -> Option<&Quote> {
        self.quotes.get(name)
    }

    /// Whether `entry.mode` is `guard`.
    pub fn is_guard(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.mode == Some(EntryMode::Guard))
    }

    /// Whether the plan of `route` has `repeat: true`.
    pub fn repeats(&self, route: &str) -> bool {
        self.plan(route).is_some_and(|plan| plan.repeat)
    }

    /// Whether the `phase` of `route` has `optional: true`.
    pub fn is_optional(&self, route: &str, phase: &str) -> bool {
        let mut phases = self.plan(route).into_iter().flat_map(|plan| &plan.phases);
        phases.any(|one| one.id == phase && one.optional)
    }

    fn plan(&self, route: &str) -> Option<&PlanAdditions> {
        self.routes.iter().find(|one| one.id == route)?.execution_plan.as_ref()
    }
}

/// A rule in its author's own words. A denial repeats it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Quote {
    /// The sentence.
    pub text: String,
    /// The file that has it, as a path from the contract's folder.
    pub file: String,
    /// The line on which it starts, from 1.
    pub line: u32,
    /// What to do instead of the forbidden call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instead: Option<String>,
}

/// A value that differs from project to project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Param {
    /// What the value is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) description: Option<String>,
    /// The value, if the project does not set one and none is detected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) default: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Entry", default)]
struct EntryAdditions {
    /// How the agent is held to the contract (v2).
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<EntryMode>,
}

/// How the agent is held to a contract.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum EntryMode {
    /// The agent is served gates. This is the default.
    Guide,
    /// The hook opens a run when the skill is activated, and takes the agent's ordinary calls as evidence.
    Guard,
}

/// What narrows a tool's patterns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Tool", default)]
#[non_exhaustive]
pub struct ToolAdditions {
    /// Regular expressions on the text that a call adds to a file; beside `write`, only in those files (v2).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub content: Vec<String>,
    /// Calls that do not count (v2).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub except: Option<Exceptions>,
    /// Whether only the agent's own edits count, and not what a program writes (v2).
    #[serde(skip_serializing_if = "is_default")]
    pub direct: bool,
    /// A parameter without a value, for lack of which patterns were left out. No contract states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unset: Option<String>,
}

impl ToolAdditions {
    /// The patterns of `except`, as a tool of their own.
    pub fn excepted(&self) -> Tool {
        let Exceptions { run, read, write, fetch, call } = self.except.clone().unwrap_or_default();
        Tool { description: None, run, read, write, fetch, call }
    }
}

/// Patterns for the calls that a tool leaves out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Exceptions {
    /// Command patterns. What such a command reads and writes is left out too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) run: Vec<String>,
    /// Globs for paths that are read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) read: Vec<String>,
    /// Globs for paths that are written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) write: Vec<String>,
    /// Globs for hosts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) fetch: Vec<String>,
    /// Globs for the names of other tools.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) call: Vec<String>,
}

/// What v2 adds to a requirement.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Requirement", default)]
#[non_exhaustive]
pub struct RequirementAdditions {
    /// Whether `check` must run and fail. A command that could not start does not count (v2).
    #[serde(skip_serializing_if = "is_default")]
    pub fails: bool,
    /// A regular expression that the output of `check` must match (v2).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// A regular expression that a file which `exists` names must match (v2).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contains: Option<String>,
    /// Globs for the files whose change makes the check stale. By default, all but Markdown (v2).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub watch: Vec<String>,
    /// Tools that are denied, once a watched file has changed, until this is met on the current files (v2).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<String>,
    /// Whether a hook must see the user speak after the agent has stopped in this phase (v2).
    #[serde(skip_serializing_if = "is_default")]
    pub user_turn: bool,
}

impl RequirementAdditions {
    /// Those of a requirement that has none.
    pub const NONE: &Self = &Self {
        fails: false,
        output: None,
        contains: None,
        watch: Vec::new(),
        before: Vec::new(),
        user_turn: false,
    };
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Route", default)]
struct RouteAdditions {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    execution_plan: Option<PlanAdditions>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Plan", default)]
struct PlanAdditions {
    /// Whether, once the last phase's requirements are met, a change to what the first phase requires to be `changed` begins the phases again (v2).
    #[serde(skip_serializing_if = "is_default")]
    repeat: bool,
    phases: Vec<PhaseAdditions>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Phase", default)]
struct PhaseAdditions {
    id: String,
    /// Whether `progress skip` may pass over this phase (v2).
    #[serde(skip_serializing_if = "is_default")]
    optional: bool,
}
