//! The decision: a pure function of a contract's routes and rules and the input text.

use std::collections::BTreeMap;
use std::hash::Hash;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{ActionId, ElicitationId, Phase, Plan, RouteId, Rule, RuleId, Spec, ToolName};
use crate::phrase::Words;

/// Where an input goes, and what the matching rules attach to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// The user's words.
    pub input: String,
    /// The chosen route; none when the contract has no routes.
    pub route: Option<RouteId>,
    /// Why that route was chosen.
    pub route_selection: Option<RouteSelection>,
    /// The routes by rank, or as the last matching `route_order` lists them.
    pub route_order: Vec<RouteId>,
    /// The chosen route's plan.
    pub execution_plan: Option<Plan>,
    /// What the matching rules forbid.
    pub forbid: Vec<ToolName>,
    /// What the matching rules allow, each with its purpose.
    pub allow: BTreeMap<ToolName, Value>,
    /// The questions that the matching rules ask.
    pub elicit: Vec<ElicitationId>,
    /// The closing work that the matching rules schedule.
    pub after_success: Vec<ActionId>,
    /// The rules that match, in file order.
    pub matched_rules: Vec<MatchedRule>,
    /// The reason of the last matching rule that has one.
    pub reason: Option<String>,
}

/// Why a route was chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RouteSelection {
    /// The chosen route.
    pub route: RouteId,
    /// How it was chosen.
    pub basis: Basis,
    /// The rule that chose it, if one did.
    pub rule_id: Option<RuleId>,
    /// That rule's reason.
    pub reason: Option<String>,
}

impl RouteSelection {
    /// The basis in words, such as ``the rule `x` prefers it``.
    pub fn why(&self) -> String {
        let rule = self.rule_id.as_deref().unwrap_or_default();
        match self.basis {
            Basis::RulePrefer => format!("the rule `{rule}` prefers it"),
            Basis::RouteOrderDefault => format!("the rule `{rule}` puts it first"),
            Basis::DefaultRouteOrder => "no rule chose a route, and it ranks first".to_owned(),
            Basis::ElicitationChoice => {
                self.reason.clone().unwrap_or("the user chose it".to_owned())
            }
        }
    }
}

/// How a route was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// A rule prefers it.
    RulePrefer,
    /// It heads the order that a rule set.
    RouteOrderDefault,
    /// It has the lowest rank.
    DefaultRouteOrder,
    /// The user's answer to a question chose it, or else whoever `reason` names.
    ElicitationChoice,
}

/// A rule that matches the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MatchedRule {
    /// The rule's id.
    pub id: RuleId,
    /// The rule's reason.
    pub reason: Option<String>,
}

impl Spec {
    /// Decides `input`. Every rule is tried, in file order.
    pub fn decide(&self, input: &str) -> Decision {
        let rules = self.matching(input);
        let ordering = rules.iter().copied().rfind(|rule| !rule.route_order.is_empty());
        let route_order = ordering.map_or_else(|| self.ranked(), |rule| rule.route_order.clone());
        let route_selection = select(&rules, ordering, &route_order);
        let route = route_selection.as_ref().map(|selection| selection.route.clone());
        Decision {
            input: input.to_owned(),
            execution_plan: route.as_ref().and_then(|id| self.route(id)?.execution_plan.clone()),
            route,
            route_selection,
            route_order,
            forbid: distinct(rules.iter().flat_map(|rule| &rule.forbid)),
            allow: rules.iter().flat_map(|rule| rule.allow.clone()).collect(),
            elicit: distinct(rules.iter().flat_map(|rule| &rule.elicit)),
            after_success: distinct(rules.iter().flat_map(|rule| &rule.after_success)),
            reason: rules.iter().rev().find_map(|rule| rule.reason.clone()),
            matched_rules: rules
                .iter()
                .map(|rule| MatchedRule { id: rule.id.clone(), reason: rule.reason.clone() })
                .collect(),
        }
    }

    pub(crate) fn matching(&self, input: &str) -> Vec<&Rule> {
        let words = Words::new(input);
        self.rules.iter().filter(|rule| rule.when.holds(&words)).collect()
    }

    /// The routes by ascending rank; ties keep file order.
    pub(crate) fn ranked(&self) -> Vec<RouteId> {
        let mut routes: Vec<_> = self.routes.iter().collect();
        routes.sort_by_key(|route| route.rank.unwrap_or(i64::MAX));
        routes.into_iter().map(|route| route.id.clone()).collect()
    }
}

fn select(rules: &[&Rule], ordering: Option<&Rule>, order: &[RouteId]) -> Option<RouteSelection> {
    let preferred = rules.iter().rev().find_map(|rule| Some((rule.prefer.as_ref()?, *rule)));
    let (route, basis, rule) = match (preferred, ordering) {
        (Some((route, rule)), _) => (route, Basis::RulePrefer, Some(rule)),
        (None, Some(rule)) => (order.first()?, Basis::RouteOrderDefault, Some(rule)),
        (None, None) => (order.first()?, Basis::DefaultRouteOrder, None),
    };
    Some(RouteSelection {
        route: route.clone(),
        basis,
        rule_id: rule.map(|rule| rule.id.clone()),
        reason: rule.and_then(|rule| rule.reason.clone()),
    })
}

/// The items in order, keeping the first of each repeat.
pub(crate) fn distinct<'a, T: Clone + Eq + Hash + 'a>(
    items: impl IntoIterator<Item = &'a T>,
) -> Vec<T> {
    items.into_iter().collect::<IndexSet<_>>().into_iter().cloned().collect()
}

impl Decision {
    /// The chosen route's phases in order; none when it has no plan.
    pub fn phases(&self) -> &[Phase] {
        self.execution_plan.as_ref().map_or(&[], |plan| &plan.phases)
    }

    /// The phase with this id.
    pub fn phase(&self, id: &str) -> Option<&Phase> {
        self.phases().iter().find(|phase| phase.id == id)
    }

    /// The rules of `spec` that matched, in file order.
    pub fn rules<'a>(&self, spec: &'a Spec) -> Vec<&'a Rule> {
        let matched: IndexSet<&RuleId> = self.matched_rules.iter().map(|rule| &rule.id).collect();
        spec.rules.iter().filter(|rule| matched.contains(&rule.id)).collect()
    }

    /// Takes `route` because the user chose it. What the rules attached stays in force.
    pub fn reroute(&mut self, spec: &Spec, route: &RouteId) {
        self.route = Some(route.clone());
        self.execution_plan = spec.route(route).and_then(|route| route.execution_plan.clone());
        self.route_selection = Some(RouteSelection {
            route: route.clone(),
            basis: Basis::ElicitationChoice,
            rule_id: None,
            reason: None,
        });
    }
}
