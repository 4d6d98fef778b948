//! The plan of a run: what must be proven, without the contract's prose. The ledger stores the
//! plan, so a run's state can be computed without its contract.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::json;
use skillspec_contract::{
    self as contract, Decision, Elicitation, Phase, Spec, Version, effective_boundary,
};

use crate::digest::digest;
use crate::plan_additions::PlanAdditions;

/// The plan of a run. Two contracts that give equal outlines make the same demands of the run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The id of the chosen route, if there is one.
    pub route: Option<String>,
    /// The route's phases, in order.
    pub phases: Vec<PhaseOutline>,
    /// The needs of the closing gate: the route's checks, the route itself, and the `after_success`
    /// actions.
    pub closing: Vec<Need>,
    /// The questions that must be answered before a phase can close.
    pub questions: Vec<Question>,
    /// Every name that is forbidden at some point of the run.
    pub forbids: Vec<Forbid>,
    /// A hash of every phase's tool boundary and of its tools' patterns, used to detect a change to
    /// them. What v2 adds to the phases and requirements has a second hash, after a space.
    pub boundaries: String,
}

/// One phase of a plan.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PhaseOutline {
    /// The phase's id in the contract.
    pub id: String,
    /// Its `requires` and its `checks`, without repeats.
    pub needs: Vec<Need>,
    /// The jumps that leave the phase, as pairs of label and target phase.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jumps: Vec<(String, String)>,
}

/// One thing that a run must prove: a requirement, a route check, an `after_success` action or the
/// route itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Need {
    /// Its id in the contract. It is unique within its phase.
    pub id: String,
    /// The part of the contract that demands it.
    pub kind: NeedKind,
    /// What counts as proof of it.
    pub test: Test,
}

/// The part of a contract that a [`Need`] comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NeedKind {
    /// An entry in a phase's `requires` or `checks`.
    Requirement,
    /// An entry in the route's `checks`. It may be proven at any time.
    RouteCheck,
    /// An entry in a matched rule's `after_success`.
    AfterSuccess,
    /// The route itself, when it has phases or checks. It is proven automatically once they are.
    Route,
    /// The route itself, when it has neither phases nor checks. The agent must give a proof for it.
    Task,
}

/// The kind of proof that meets a [`Need`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// A note or a file from the agent.
    Note,
    /// An entry of `commands` that has no placeholders. It may be run as a check, or just claimed.
    Command(String),
    /// skillspec must run this command, and it must exit with status 0.
    Check(String),
    /// A file or folder must match this glob.
    Exists(String),
    /// The files that match this glob must have changed since the run began.
    Changed(String),
    /// A hook must see a call of this tool. If no hook is watching, a claim is accepted.
    Used(String),
}

/// A question that the user must answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Its id under the contract's `elicitations`.
    pub id: String,
    /// The ids of the possible answers.
    pub choices: Vec<String>,
}

/// Something that the contract prohibits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Forbid {
    /// The name in the contract's `forbid` list.
    pub id: String,
    /// Whether the contract's `tools` gives patterns for the name, so that a hook can enforce it.
    pub bound: bool,
}

impl Test {
    fn of(spec: &Spec, id: &str) -> Self {
        match spec.requirements.get(id).map(contract::Requirement::evidence) {
            Some(contract::Evidence::Check(command)) => Self::Check(command.to_owned()),
            Some(contract::Evidence::Exists(glob)) => Self::Exists(glob.to_owned()),
            Some(contract::Evidence::Changed(glob)) => Self::Changed(glob.to_owned()),
            Some(contract::Evidence::Used(tool)) if spec.binds(tool) => {
                Self::Used(tool.to_string())
            }
            _ => match spec.commands.get(id) {
                Some(command)
                    if command.success_when.is_empty() && !has_placeholders(&command.template) =>
                {
                    Self::Command(command.template.trim().to_owned())
                }
                _ => Self::Note,
            },
        }
    }

    /// The command that `progress check` may run.
    pub fn command(&self) -> Option<&str> {
        match self {
            Self::Command(command) | Self::Check(command) => Some(command),
            _ => None,
        }
    }

    /// What must happen for the test to pass, as a clause for messages.
    pub fn demand(&self) -> String {
        match self {
            Self::Note => "it needs a note or a file".to_owned(),
            Self::Command(command) | Self::Check(command) => format!("`{command}` must exit 0"),
            Self::Exists(glob) => format!("`{glob}` must exist"),
            Self::Changed(glob) => format!("`{glob}` must differ from when the run began"),
            Self::Used(tool) => format!("a call of `{tool}` must be seen"),
        }
    }
}

/// Whether a command template has a `{{name}}` or a `<name>` to fill in.
fn has_placeholders(template: &str) -> bool {
    let named = |after: &str| after.starts_with(char::is_alphabetic) && after.contains('>');
    template.contains("{{") || template.split('<').skip(1).any(named)
}

impl Outline {
    /// The plan that follows from a contract's decision.
    pub fn new(spec: &Spec, decision: &Decision) -> Self {
        let gates = decision.phases().iter().map(Some).chain([None]);
        let boundaries: Vec<_> = gates.map(|at| effective_boundary(spec, decision, at)).collect();
        let forbids: IndexSet<&str> =
            boundaries.iter().flat_map(|b| &b.forbid).map(|name| name.as_str()).collect();
        let phases: Vec<_> = decision.phases().iter().map(|p| PhaseOutline::new(spec, p)).collect();
        let closing = closing(spec, decision);

        let needs = phases.iter().flat_map(|phase| &phase.needs).chain(&closing);
        let used = needs.filter_map(|need| match &need.test {
            Test::Used(tool) => Some(tool.as_str()),
            _ => None,
        });
        let lists =
            boundaries.iter().flat_map(|b| [&b.allow, &b.forbid, &b.permission_required_for]);
        let names = lists.flatten().chain(decision.allow.keys()).map(|name| name.as_str());
        let (additions, added) = (spec.additions(), PlanAdditions::new(spec, decision));
        let held_back = added.requirements.values().flat_map(|one| &one.before).map(String::as_str);
        let names: IndexSet<&str> =
            names.chain(used).chain(held_back).filter(|name| spec.binds(name)).collect();
        let bindings: Vec<_> =
            names.iter().map(|name| (name, spec.tools[*name].patterns())).collect();
        let layers: Vec<_> = (boundaries.iter())
            .map(|b| (b.default, &b.allow, &b.forbid, &b.permission_required_for))
            .collect();
        let exceptions: Vec<_> = (decision.rules(spec).into_iter())
            .filter(|rule| !rule.allow.is_empty())
            .map(|rule| (&rule.forbid, rule.allow.keys().collect::<Vec<_>>()))
            .collect();

        let mut hashed = vec![json!(layers), json!(exceptions), json!(bindings)];
        let narrowed = names.iter().map(|name| (name, additions.tool(name)));
        hashed.extend(
            narrowed.filter(|(_, tool)| **tool != Default::default()).map(|tool| json!(tool)),
        );
        let hashes = [Some(json!(hashed)), (!added.is_empty()).then(|| json!(added))];
        let hashes = hashes.into_iter().flatten().map(|json| digest(json.to_string().as_bytes()));

        Self {
            route: decision.route.as_ref().map(ToString::to_string),
            questions: questions(spec, decision),
            forbids: (forbids.into_iter())
                .map(|id| Forbid { id: id.to_owned(), bound: spec.binds(id) })
                .collect(),
            boundaries: hashes.collect::<Vec<_>>().join(" "),
            phases,
            closing,
        }
    }

    pub(crate) fn fingerprint(&self) -> String {
        digest(json!(self).to_string().as_bytes())
    }

    /// Names the parts in which two plans differ, such as `the phases`. Empty if they are equal.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        if self.route != other.route {
            return vec!["the route"];
        }
        let pairs = || self.phases.iter().zip(&other.phases);
        let reordered =
            self.phases.len() != other.phases.len() || pairs().any(|(a, b)| a.id != b.id);
        let [boundaries_differ, additions_differ] = [0, 1].map(|at| {
            !reordered && self.boundaries.split(' ').nth(at) != other.boundaries.split(' ').nth(at)
        });
        let parts = [
            ("the phases", reordered),
            (
                "the requirements",
                additions_differ || (!reordered && pairs().any(|(a, b)| a.needs != b.needs)),
            ),
            ("the jumps", !reordered && pairs().any(|(a, b)| a.jumps != b.jumps)),
            ("the closing work", self.closing != other.closing),
            ("the questions", self.questions != other.questions),
            ("the forbids or permissions", self.forbids != other.forbids || boundaries_differ),
        ];
        parts.into_iter().filter_map(|(part, differs)| differs.then_some(part)).collect()
    }

    pub(crate) fn position(&self, phase: &str) -> Option<usize> {
        self.phases.iter().position(|candidate| candidate.id == phase)
    }

    /// The needs of the phase with the index `gate`. The index after the last phase is the closing
    /// gate.
    pub(crate) fn needs(&self, gate: usize) -> &[Need] {
        self.phases.get(gate).map_or(&self.closing, |phase| &phase.needs)
    }

    pub(crate) fn phase_id(&self, gate: usize) -> Option<&str> {
        self.phases.get(gate).map(|phase| phase.id.as_str())
    }
}

impl PhaseOutline {
    fn new(spec: &Spec, phase: &Phase) -> Self {
        let required = phase.requires.iter().map(|id| id.as_str());
        let ids = required.chain(phase.checks.iter().map(String::as_str));
        Self {
            id: phase.id.to_string(),
            needs: needs(spec, ids.map(|id| (id, NeedKind::Requirement))),
            jumps: phase.jumps.iter().map(|j| (j.when.clone(), j.to_phase.to_string())).collect(),
        }
    }
}

/// Makes one need for each distinct id, so that a name that is listed twice is proven once.
fn needs<'a>(spec: &Spec, ids: impl Iterator<Item = (&'a str, NeedKind)>) -> Vec<Need> {
    let mut seen = IndexSet::new();
    let need = |(id, kind): (&str, NeedKind)| {
        let is_route = matches!(kind, NeedKind::Route | NeedKind::Task);
        let test = if is_route { Test::Note } else { Test::of(spec, id) };
        Need { id: id.to_owned(), kind, test }
    };
    ids.filter(|(id, _)| seen.insert(*id)).map(need).collect()
}

fn closing(spec: &Spec, decision: &Decision) -> Vec<Need> {
    let route = decision.route.as_ref().and_then(|id| spec.route(id));
    let checks = route.map_or(&[][..], |route| &route.checks);
    let bare = checks.is_empty() && decision.phases().is_empty();
    let itself = (
        route.map_or(spec.id.as_str(), |route| route.id.as_str()),
        if bare { NeedKind::Task } else { NeedKind::Route },
    );
    let checks = checks.iter().map(|id| (id.as_str(), NeedKind::RouteCheck));
    let after = decision.after_success.iter().map(|id| (id.as_str(), NeedKind::AfterSuccess));
    needs(spec, checks.chain([itself]).chain(after))
}

/// The questions that must be answered: those that matched rules ask for, and those whose
/// `required_when` holds. v0 did not enforce `required_when`, so in a v0 contract it counts only if
/// the answer can change the route.
fn questions(spec: &Spec, decision: &Decision) -> Vec<Question> {
    let reroutes = |question: &Elicitation| {
        question.choices.iter().any(|c| c.route.is_some() && c.route != decision.route)
    };
    let conditional = spec.elicitations.iter().filter(|(_, question)| {
        is_called_for(question, decision) && (spec.schema != Version::V0 || reroutes(question))
    });
    let ids: IndexSet<_> = decision.elicit.iter().chain(conditional.map(|(id, _)| id)).collect();
    let question = |id: &contract::ElicitationId| {
        let choices = spec.elicitations.get(id)?.choices.iter().map(|c| c.id.to_string()).collect();
        Some(Question { id: id.to_string(), choices })
    };
    ids.into_iter().filter_map(question).collect()
}

/// Whether one of a question's `required_when` conditions holds. A condition with `missing` never
/// does, because only the agent knows which facts it lacks.
pub(crate) fn is_called_for(question: &Elicitation, decision: &Decision) -> bool {
    question.required_when.iter().any(|when| {
        when.missing.is_none()
            && (when.route.is_some() || when.predicate.is_some())
            && (when.route.is_none() || when.route == decision.route)
            && when.predicate.as_ref().is_none_or(|predicate| predicate.matches(&decision.input))
    })
}

#[test]
fn placeholders_are_told_from_redirections() {
    assert!(has_placeholders("git tag v<version>") && has_placeholders("route --index {{index}}"));
    assert!(!has_placeholders("sort < in.txt > out.txt") && !has_placeholders("cargo test 2>&1"));
}
