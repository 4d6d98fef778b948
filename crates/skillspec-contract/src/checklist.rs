//! What `plan` and `act` tell an agent about a decision.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::decide::{Decision, MatchedRule, RouteSelection};
use crate::effective::{EffectiveBoundary, effective_boundary, forbidden};
use crate::full_json::in_full;
use crate::model::{
    ActionId, ElicitationId, Handoff, HandoffBoundary, Phase, RouteId, Spec, ToolName,
};
use crate::navigate::UnknownName;

const BEFORE_TOOL_CALL: [&str; 3] = [
    "Does the call serve the current phase?",
    "Is it forbidden, or does it need the user's permission?",
    "Has every required question been answered?",
];
const LOOP: [&str; 4] = [
    "Observe: read the task and the results so far.",
    "Orient: find the current phase and its open requirements.",
    "Decide: pick one action that the boundary allows.",
    "Act: take it, and keep its evidence.",
];

/// The checklist for one phase, or for a whole route that has none.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Checklist {
    /// The user's words.
    pub input: String,
    /// The chosen route.
    pub selected_route: Option<RouteId>,
    /// Why it was chosen.
    pub route_selection: Option<RouteSelection>,
    /// The rules that match.
    pub matched_rules: Vec<MatchedRule>,
    /// The phase that the checklist is for.
    #[serde(serialize_with = "serialize_in_full")]
    pub current_phase: Option<Phase>,
    /// All of the route's phases.
    #[serde(serialize_with = "serialize_in_full")]
    pub phases: Vec<Phase>,
    /// What the rules, the phase and the handoffs forbid.
    pub forbidden: Vec<ToolName>,
    /// The questions that the user must answer.
    pub elicitations: Vec<ElicitationId>,
    /// The closing work.
    pub after_success: Vec<ActionId>,
    /// What to do now.
    pub allowed_now: Vec<String>,
    /// The order of phases, and the jumps and handoffs.
    pub required_transitions: Vec<String>,
    /// What the agent should ask itself before each call.
    pub before_tool_call: [&'static str; 3],
    /// The working loop.
    pub ooda_loop: [&'static str; 4],
    /// The names in force.
    pub tool_boundary: ToolBoundary,
    /// What prevails when instructions disagree.
    pub authority: &'static str,
}

/// The names in force, and which of them a hook can enforce.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ToolBoundary {
    /// The lists.
    #[serde(flatten)]
    pub lists: EffectiveBoundary,
    /// How to read the lists.
    pub instruction: &'static str,
    /// The listed names that are bound to real calls. The others are advice.
    pub bound: Vec<ToolName>,
}

/// Serializes a part of the model with every field present.
fn serialize_in_full<T: Serialize + JsonSchema, S: serde::Serializer>(
    value: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    in_full(value).serialize(serializer)
}

impl Checklist {
    /// The checklist for the phase named `phase`, or for the route outside its phases.
    pub fn new(spec: &Spec, decision: &Decision, phase: Option<&str>) -> Result<Self, UnknownName> {
        let ids = decision.phases().iter().map(|phase| phase.id.as_str());
        let phase = phase
            .map(|id| {
                decision
                    .phase(id)
                    .ok_or_else(|| UnknownName::new("phase on this route named", id, ids))
            })
            .transpose()?;
        let lists = effective_boundary(spec, decision, phase);
        let names = lists.allow.iter().chain(&lists.forbid).chain(&lists.permission_required_for);
        let bound = crate::decide::distinct(names.filter(|name| spec.binds(name)));
        let instruction = "Never do what is forbidden, and ask the user before anything that needs permission or is not listed.";
        Ok(Self {
            input: decision.input.clone(),
            selected_route: decision.route.clone(),
            route_selection: decision.route_selection.clone(),
            matched_rules: decision.matched_rules.clone(),
            current_phase: phase.cloned(),
            phases: decision.phases().to_vec(),
            forbidden: forbidden(spec, decision, phase),
            elicitations: decision.elicit.clone(),
            after_success: decision.after_success.clone(),
            allowed_now: work(spec, decision, phase),
            required_transitions: transitions(spec, decision),
            before_tool_call: BEFORE_TOOL_CALL,
            ooda_loop: LOOP,
            tool_boundary: ToolBoundary { lists, instruction, bound },
            authority: "The chosen route and the matching rules prevail over a skill's general advice.",
        })
    }
}

fn work(spec: &Spec, decision: &Decision, phase: Option<&Phase>) -> Vec<String> {
    let route = decision.route.as_ref().and_then(|id| spec.route(id));
    let (description, read, checks) = match (phase, route) {
        (Some(phase), _) => (phase.description.as_ref(), &phase.read, &phase.checks),
        (None, Some(route)) => {
            (route.description.as_ref().or(Some(&route.label)), &route.read, &route.checks)
        }
        (None, None) => {
            return spec.entry.iter().filter_map(|entry| entry.prompt.clone()).collect();
        }
    };
    let detailed = |verb: &str, name: &str| {
        let requirement = spec.requirements.get(name);
        let command = requirement
            .and_then(|r| r.check.as_ref())
            .or(spec.commands.get(name).map(|command| &command.template));
        let description =
            requirement.and_then(|r| r.description.as_ref()).map(|text| format!(": {text}"));
        let command = command.map(|command| format!(" (`{command}`)"));
        format!("{verb} {name}{}{}", description.unwrap_or_default(), command.unwrap_or_default())
    };
    let exceptions = decision.allow.iter().map(|(name, purpose)| match purpose {
        Value::String(purpose) => format!("Use {name} only for this: {purpose}"),
        other => format!("Use {name} only within {other}"),
    });
    let mut work: Vec<_> = description.cloned().into_iter().collect();
    work.extend(read.iter().map(|reference| format!("Read {reference}")));
    work.extend(phase.iter().flat_map(|phase| &phase.requires).map(|name| detailed("Prove", name)));
    work.extend(checks.iter().map(|name| detailed("Check", name)));
    work.extend(exceptions);
    work
}

fn transitions(spec: &Spec, decision: &Decision) -> Vec<String> {
    let handed = |from: &str, handoff: &Handoff| {
        let then =
            if handoff.boundary == HandoffBoundary::StopCurrentSkill { "stop" } else { "resume" };
        format!("{from}: hand off to {}, then {then}", handoff.to_skill)
    };
    let phases = decision.phases();
    let mut all = Vec::new();
    for (index, phase) in phases.iter().enumerate() {
        all.extend(phase.handoff.as_ref().map(|handoff| handed(&phase.id, handoff)));
        all.extend(
            phase
                .jumps
                .iter()
                .map(|jump| format!("{}: on {}, go to {}", phase.id, jump.when, jump.to_phase)),
        );
        all.extend(
            phases.get(index + 1).map(|next| format!("{}: finish it before {}", phase.id, next.id)),
        );
    }
    let route = decision.route.as_ref().and_then(|id| spec.route(id));
    all.extend(route.and_then(|route| Some(handed(&route.id, route.handoff.as_ref()?))));
    all
}
