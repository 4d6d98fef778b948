//! The top level of a contract.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::*;
use crate::v2;

/// A skill's contract: where a task goes, what is forbidden on the way, and what proves it done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The version of the format.
    pub schema: Version,
    /// The contract's name: a lower-case letter, then letters, digits, `_`, `.` or `-`.
    pub id: ContractId,
    /// A short name for people.
    pub title: String,
    /// What the skill does and when to use it.
    pub description: String,
    /// The parent contract, as a path from this file (v1).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extends: Option<String>,
    /// Fragments to merge in, as paths from this file (v1).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub include: Vec<String>,
    /// Each inherited safeguard that this file gives up, with the reason (v1).
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub weakens: IndexMap<String, String>,
    /// Hints for choosing this skill among others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activation: Option<Activation>,
    /// Free-form notes on when the skill applies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub applies_when: Vec<Value>,
    /// Binds the names in `forbid`, `allow` and `permission_required_for` to real calls (v1).
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub tools: IndexMap<ToolName, Tool>,
    /// What a phase can require, and how each is proven (v1).
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub requirements: IndexMap<RequirementId, Requirement>,
    /// What holds on every route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<Entry>,
    /// The ways to do the task. One is chosen for each input.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Route>,
    /// Steering by the words of the input. Every rule is tried, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// A state machine for the agent to follow.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub states: IndexMap<StateId, State>,
    /// Questions for the user, with fixed choices.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub elicitations: IndexMap<ElicitationId, Elicitation>,
    /// Which decision events are recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// Programs, files, variables and services that the skill needs.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub dependencies: IndexMap<DependencyId, Dependency>,
    /// Instruction files that the agent loads.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub imports: IndexMap<ImportId, Import>,
    /// Supporting files that ship with the skill.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub resources: IndexMap<ResourceId, Resource>,
    /// Code blocks and scripts.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub code: IndexMap<CodeId, CodeBlock>,
    /// Files and data that the work produces or consumes.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub artifacts: IndexMap<ArtifactId, Artifact>,
    /// Procedures made of steps.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub recipes: IndexMap<RecipeId, Recipe>,
    /// Command templates. They are shown to the agent and never run implicitly.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub commands: IndexMap<CommandId, Command>,
    /// Fixed texts for the agent to say.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub snippets: IndexMap<SnippetId, Snippet>,
    /// Free-form closing actions that `after_success` can name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub closures: IndexMap<ActionId, Value>,
    /// What a finished run should be measured by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// Scenarios for `skillspec test`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<Test>,
    /// Points that a person has yet to review.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub review_required: Vec<String>,
    /// Free-form data for other tools.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub metadata: IndexMap<String, Value>,
}

impl Spec {
    /// The route with this id.
    pub fn route(&self, id: &str) -> Option<&Route> {
        self.routes.iter().find(|route| route.id == id)
    }

    /// The rule with this id.
    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    /// The phases of every route.
    pub(crate) fn phases(&self) -> impl Iterator<Item = &Phase> {
        self.routes.iter().flat_map(Route::phases)
    }

    /// The boundary that `entry` states for every route.
    pub(crate) fn entry_boundary(&self) -> Option<&Boundary> {
        self.entry.as_ref()?.tool_boundary.as_ref()
    }

    /// Whether `name` is bound to real calls, and so can be enforced.
    pub fn binds(&self, name: &str) -> bool {
        self.tools.get(name).is_some_and(Tool::is_bound)
    }

    /// The contract as JSON, in the form in which it is written and without its empty fields.
    pub fn to_json(&self) -> Value {
        let mut json = serde_json::to_value(self).expect("every map in the model has string keys");
        if let (true, Value::Object(fields)) = (v2::restore_fields(&mut json), &mut json) {
            if let Some(Value::Object(tools)) = fields.get_mut("tools") {
                tools.retain(|name, _| !name.starts_with(v2::std_tools::PREFIX));
            }
            fields.retain(|name, value| {
                name == "entry" || value.as_object().is_none_or(|map| !map.is_empty())
            });
        }
        json
    }

    /// The contract as YAML that reads back to the same model.
    pub fn to_yaml(&self) -> String {
        // By way of JSON, because serde_yaml would write a recipe's steps as `!tags`.
        super::to_yaml(&self.to_json())
    }
}

/// The version of the contract format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Version {
    /// v0, plus tools, requirements, prose references and composition.
    #[default]
    #[serde(rename = "skillspec/v1")]
    V1,
    /// The original format.
    #[serde(rename = "skillspec/v0")]
    V0,
}

impl Version {
    /// The value of the `schema` field.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::V0 => "skillspec/v0",
            Self::V1 => "skillspec/v1",
        }
    }
}

/// Hints for choosing this skill among others. They play no part in a decision.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Activation {
    /// One line on when to use the skill.
    pub summary: String,
    /// Words and phrases that should bring the skill to mind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    /// A free label for how eagerly the skill should be chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority: Option<String>,
}

/// What holds on every route.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The first instruction to the agent. Required in v0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    /// Prose that belongs to no route or phase: `FILE`, `FILE#heading` or `FILE#L10-L20` (v1).
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub read: Reading,
    /// Whether the agent must ask for a decision before it acts.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub decision_required: bool,
    /// Skills that this one replaces while it is active.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes_skills: Vec<String>,
    /// What the agent must not do before a route is chosen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbid_before_decision: Vec<ToolName>,
    /// The boundary for the whole run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_boundary: Option<Boundary>,
}

/// Which decision events are recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trace {
    /// The form of the record.
    pub mode: TraceMode,
    /// Whether a decision is refused without `--trace-dir`.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub required: bool,
    /// The kinds of event to keep. Empty keeps all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub record: Vec<EventKind>,
}

/// The form of a decision trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TraceMode {
    /// An ordered log of events.
    #[default]
    EventLog,
}

/// A kind of decision event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// The input text.
    #[default]
    InputReceived,
    /// The contract's id and version.
    SpecLoaded,
    /// A rule was tried.
    RuleEvaluated,
    /// A rule matched.
    RuleMatched,
    /// A route was chosen.
    RouteSelected,
    /// A rule replaced the order of routes.
    RouteOrderSet,
    /// A rule added forbids.
    ForbidAdded,
    /// A rule added allows.
    AllowAdded,
    /// A rule asked a question.
    ElicitationRequested,
    /// A rule scheduled closing work.
    AfterSuccessScheduled,
    /// The final decision.
    OutcomeRecorded,
}

/// What a finished run should be measured by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// Free labels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<String>,
}
