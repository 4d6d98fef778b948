//! The names in force during a phase, as `plan` and `act` list them.
//!
//! These lists are what an agent is told. The verdict on a real call is [`crate::boundary`]'s.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::decide::{Decision, distinct};
use crate::model::{Boundary, BoundaryDefault, Phase, Spec, ToolName};

const ALWAYS_ALLOWED: [&str; 4] = [
    "skillspec_cli",
    "current_phase_owner_skill",
    "declared_commands_dependencies_imports_resources",
    "local_files_referenced_by_active_spec",
];
const ALWAYS_ASKED: [&str; 6] = [
    "any_unlisted_tool",
    "any_forbidden_action",
    "any_new_data_source",
    "any_new_execution_substrate",
    "any_new_provider_or_adapter",
    "any_external_side_effect",
];

/// The boundaries of the entry, route and phase, added to the lists that the format gives every contract.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EffectiveBoundary {
    /// The last stated default, else `deny`.
    pub default: BoundaryDefault,
    /// Every allowed name.
    pub allow: Vec<ToolName>,
    /// Every forbidden name.
    pub forbid: Vec<ToolName>,
    /// Every name that needs the user's permission.
    pub permission_required_for: Vec<ToolName>,
    /// The boundaries that contributed, in order.
    pub sources: Vec<String>,
}

/// What the rules, the phase, its handoff and the route's handoff forbid, in that order.
pub fn forbidden(spec: &Spec, decision: &Decision, phase: Option<&Phase>) -> Vec<ToolName> {
    let route = decision.route.as_ref().and_then(|id| spec.route(id));
    let handoffs = [
        phase.and_then(|phase| phase.handoff.as_ref()),
        route.and_then(|route| route.handoff.as_ref()),
    ];
    let of_phase = phase.into_iter().flat_map(|phase| &phase.forbid);
    let of_handoffs = handoffs.into_iter().flatten().flat_map(|handoff| &handoff.forbid);
    distinct(decision.forbid.iter().chain(of_phase).chain(of_handoffs))
}

/// The boundaries that the contract states for `phase`, outermost first, each with its source.
pub fn stated_boundaries<'a>(
    spec: &'a Spec,
    decision: &Decision,
    phase: Option<&'a Phase>,
) -> Vec<(String, &'a Boundary)> {
    let route = decision.route.as_ref().and_then(|id| spec.route(id));
    [
        spec.entry_boundary().map(|boundary| ("entry".to_owned(), boundary)),
        route.and_then(|r| Some((format!("route:{}", r.id), r.tool_boundary.as_ref()?))),
        phase.and_then(|p| Some((format!("phase:{}", p.id), p.tool_boundary.as_ref()?))),
    ]
    .into_iter()
    .flatten()
    .map(|(owner, boundary)| (format!("{owner}.tool_boundary"), boundary))
    .collect()
}

/// The lists in force during `phase`, or during the whole route when it has no phases.
pub fn effective_boundary(
    spec: &Spec,
    decision: &Decision,
    phase: Option<&Phase>,
) -> EffectiveBoundary {
    let (sources, layers): (Vec<_>, Vec<_>) =
        stated_boundaries(spec, decision, phase).into_iter().unzip();
    let grown = |start: &[ToolName], list: fn(&Boundary) -> &Vec<ToolName>| {
        distinct(start.iter().chain(layers.iter().flat_map(|layer| list(layer))))
    };
    EffectiveBoundary {
        default: layers.iter().rev().find_map(|layer| layer.default).unwrap_or_default(),
        allow: grown(&ALWAYS_ALLOWED.map(ToolName::from), |layer| &layer.allow),
        forbid: grown(&forbidden(spec, decision, phase), |layer| &layer.forbid),
        permission_required_for: grown(&ALWAYS_ASKED.map(ToolName::from), |layer| {
            &layer.permission_required_for
        }),
        sources: ["runtime_default".to_owned()].into_iter().chain(sources).collect(),
    }
}
