//! Routes, their phases, and the rules that choose among them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::*;

/// One way to do the task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// The route's name.
    pub id: RouteId,
    /// A short name for people.
    pub label: String,
    /// When no rule prefers a route, the lowest rank is chosen. A route without one comes last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<i64>,
    /// What the route does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Prose for the whole route: `FILE`, `FILE#heading` or `FILE#L10-L20` (v1).
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub read: Reading,
    /// Free labels for what must be shown before the route is fulfilled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    /// Passes the work to another skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handoff: Option<Handoff>,
    /// The route's phases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub execution_plan: Option<Plan>,
    /// The boundary in every phase of this route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_boundary: Option<Boundary>,
}

impl Route {
    /// The route's phases in order; none when it has no plan.
    pub fn phases(&self) -> &[Phase] {
        self.execution_plan.as_ref().map_or(&[], |plan| &plan.phases)
    }

    /// The phase with this id.
    pub fn phase(&self, id: &str) -> Option<&Phase> {
        self.phases().iter().find(|phase| phase.id == id)
    }
}

/// Passes the work to another skill.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handoff {
    /// The skill that takes over.
    pub to_skill: String,
    /// Whether this skill goes on afterwards.
    pub boundary: HandoffBoundary,
    /// What to tell the other skill.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pass_context: Vec<String>,
    /// What is forbidden while the handoff applies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<ToolName>,
    /// Why the work is handed off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// What becomes of this skill after a handoff.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HandoffBoundary {
    /// It ends.
    #[default]
    StopCurrentSkill,
    /// It goes on when the other skill is done.
    ResumeAfterHandoff,
}

/// The phases of a route.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// How the phases follow each other.
    #[serde(default, deserialize_with = "super::or_default")]
    #[schemars(with = "Option<PlanMode>")]
    pub mode: PlanMode,
    /// At least one phase.
    pub phases: Vec<Phase>,
    /// Why the work is split this way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// How phases follow each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlanMode {
    /// One at a time, as listed.
    #[default]
    Ordered,
}

/// One step of a route, served to the agent as one gate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    /// The phase's name, unique within its route.
    pub id: PhaseId,
    /// The skill that does this phase. Required in v0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner_skill: Option<String>,
    /// A route that this phase corresponds to. It is only a label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<RouteId>,
    /// What to do in this phase.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The prose for this phase: `FILE`, `FILE#heading` or `FILE#L10-L20` (v1).
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub read: Reading,
    /// What must be proven before the phase closes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<RequirementId>,
    /// Free labels for what to look at in this phase.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    /// What is forbidden in this phase.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<ToolName>,
    /// Passes this phase to another skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handoff: Option<Handoff>,
    /// Ways to leave for a phase other than the next.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jumps: Vec<Jump>,
    /// The boundary in this phase.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_boundary: Option<Boundary>,
}

/// A way to leave a phase for one other than the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Jump {
    /// A label for the condition, as given to `progress jump`.
    pub when: String,
    /// A phase of the same route, or in v2 `end`, which finishes the route early.
    pub to_phase: PhaseId,
    /// Why the jump exists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Steers the decision when the input matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The rule's name.
    pub id: RuleId,
    /// The conditions, all of which must hold. With none, the rule never matches.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub when: Predicate,
    /// The route to take. The last matching `prefer` wins.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prefer: Option<RouteId>,
    /// Replaces the order of routes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub route_order: Vec<RouteId>,
    /// What is forbidden for the whole run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<ToolName>,
    /// Narrow exceptions to this rule's own forbids, each with its purpose.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub allow: IndexMap<ToolName, Value>,
    /// Questions that the user must answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub elicit: Vec<ElicitationId>,
    /// Commands, recipes, code or closures to carry out at the end.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after_success: Vec<ActionId>,
    /// Why the rule exists. The agent is told this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Conditions on the input text. Phrases match as whole words, in any case, with an optional `s`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Predicate {
    /// One of these phrases must occur.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub user_says_any: Vec<String>,
    /// One phrase from each group must occur.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub user_says_all_groups: Vec<Vec<String>>,
    /// Whether the input has a word such as "daily" or "again".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task_recurrence_likely: Option<bool>,
    /// Whether the input has a word such as "ticket" or "invoice".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub domain_object_task: Option<bool>,
    /// Whether the input has a word such as "login" or "password".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interactive_prompt_likely: Option<bool>,
    /// Whether the input has a word such as "build" or "deploy".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command_likely_long_running: Option<bool>,
}
