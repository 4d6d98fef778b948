//! What a v2 contract adds to a run's plan. The ledger stores it beside the [`Outline`](crate::Outline).

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use skillspec_contract::v2::RequirementAdditions;
use skillspec_contract::{Decision, Spec};

use crate::{Need, NeedKind, State, Test};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PlanAdditions {
    /// By id, for those of the route's requirements that have any.
    pub(crate) requirements: BTreeMap<String, RequirementAdditions>,
    /// The ids of the optional phases.
    pub(crate) optional: BTreeSet<String>,
    pub(crate) repeat: bool,
}

impl PlanAdditions {
    pub(crate) fn new(spec: &Spec, decision: &Decision) -> Self {
        let route = decision.route.as_ref().and_then(|id| spec.route(id));
        let Some(route) = route.filter(|_| spec.is_v2()) else { return Self::default() };
        let (additions, phases) = (spec.additions(), route.phases());
        let required = phases.iter().flat_map(|phase| &phase.requires).map(|id| id.as_str());
        let checks = phases.iter().flat_map(|phase| &phase.checks).chain(&route.checks);
        let ids = required
            .chain(checks.map(String::as_str))
            .chain(decision.after_success.iter().map(|id| id.as_str()));
        let added = ids.map(|id| (id.to_owned(), additions.requirement(id).clone()));
        let optional = phases.iter().filter(|phase| additions.is_optional(&route.id, &phase.id));
        Self {
            requirements: added.filter(|(_, added)| added != RequirementAdditions::NONE).collect(),
            optional: optional.map(|phase| phase.id.to_string()).collect(),
            repeat: additions.repeats(&route.id),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn of(&self, need: &Need) -> &RequirementAdditions {
        let is_route = matches!(need.kind, NeedKind::Route | NeedKind::Task);
        self.requirements.get(&need.id).filter(|_| !is_route).unwrap_or(RequirementAdditions::NONE)
    }

    /// Whether a hook can tell that `need` is met, with no word from the agent.
    pub(crate) fn hook_can_see(&self, need: &Need) -> bool {
        need.test != Test::Note || self.of(need).user_turn
    }
}

impl State {
    /// What v2 adds to a need.
    #[doc(hidden)]
    pub fn added_to(&self, need: &Need) -> &RequirementAdditions {
        self.setup().additions.of(need)
    }

    /// What must happen for a need to be met, as a clause for messages.
    #[doc(hidden)]
    pub fn demand(&self, need: &Need) -> String {
        let added = self.added_to(need);
        let demand = match &need.test {
            Test::Check(command) if added.fails => format!("`{command}` must run and fail"),
            _ if added.user_turn => "the user must reply".to_owned(),
            test => test.demand(),
        };
        let output =
            added.output.iter().map(|regex| format!(", with output that matches `{regex}`"));
        let text = added.contains.iter().map(|regex| format!(", with text that matches `{regex}`"));
        demand + &output.chain(text).collect::<String>()
    }
}
