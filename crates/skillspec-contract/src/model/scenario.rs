//! Scenario tests, as a contract states them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::*;

/// An input, and what the decision on it must be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Test {
    /// What the scenario shows.
    pub name: String,
    /// The user's words.
    pub input: String,
    /// At least one assertion.
    pub expect: Expect,
}

/// Assertions on a decision.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    /// The chosen route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<RouteId>,
    /// The whole order of routes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub route_order: Vec<RouteId>,
    /// The chosen route's phases, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plan_phases: Vec<PhaseId>,
    /// Jumps that the plan must have, each as `PHASE:WHEN->TO_PHASE`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plan_jumps: Vec<String>,
    /// Names that rules must forbid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<ToolName>,
    /// All the names that rules forbid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forbid_exact: Option<Vec<ToolName>>,
    /// Names that rules must not forbid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_forbid: Vec<ToolName>,
    /// Questions that must be asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub elicit: Vec<ElicitationId>,
    /// All the questions that are asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elicit_exact: Option<Vec<ElicitationId>>,
    /// Questions that must not be asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_elicit: Vec<ElicitationId>,
    /// Actions that must be scheduled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after_success: Vec<ActionId>,
    /// All the actions that are scheduled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_success_exact: Option<Vec<ActionId>>,
    /// Actions that must not be scheduled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_after_success: Vec<ActionId>,
    /// Rules that must match.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matched_rules: Vec<RuleId>,
    /// All the rules that match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched_rules_exact: Option<Vec<RuleId>>,
    /// Rules that must not match.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_matched_rules: Vec<RuleId>,
    /// By phase, shell commands that must be denied. A route without phases goes by its own id (v1).
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub denies: IndexMap<PhaseId, Vec<String>>,
    /// By phase, shell commands that the user must be asked about (v1).
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub asks: IndexMap<PhaseId, Vec<String>>,
    /// By phase, shell commands that must pass (v1).
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub allows: IndexMap<PhaseId, Vec<String>>,
}
