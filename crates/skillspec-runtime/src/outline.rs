//! What a run owes, without the wording. The ledger carries it, so state needs no contract.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::json;
use skillspec_contract::{
    self as contract, Decision, Elicitation, Phase, Spec, Version, effective_boundary,
};

use crate::digest::digest;

/// The plan of a run. Two contracts with equal outlines ask the same of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub route: Option<String>,
    pub phases: Vec<PhaseOutline>,
    /// What is due after the last phase: route checks, after-success work, the route itself.
    pub closing: Vec<Need>,
    pub questions: Vec<Question>,
    /// Every name that is forbidden at some point of the run.
    pub forbids: Vec<Forbid>,
    /// A hash of each phase's boundary and of the calls that its names are bound to.
    pub boundaries: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PhaseOutline {
    pub id: String,
    pub needs: Vec<Need>,
    /// Label and target phase.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jumps: Vec<(String, String)>,
}

/// Something that takes proof.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Need {
    pub id: String,
    pub kind: NeedKind,
    pub test: Test,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NeedKind {
    Requirement,
    RouteCheck,
    AfterSuccess,
    /// A route whose phases or checks are its proof.
    Route,
    /// A route with nothing else to show for it, which takes a proof of its own.
    Task,
}

/// How a need is met.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    Note,
    /// An entry of `commands` with nothing to fill in: it may be run as a check, or claimed.
    Command(String),
    Check(String),
    Exists(String),
    Changed(String),
    Used(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub choices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Forbid {
    pub id: String,
    /// Whether `tools` ties the name to calls that a hook can see.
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

    /// What has to happen, as a clause.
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

/// Whether a template has a `{{blank}}` or a `<blank>`.
fn has_placeholders(template: &str) -> bool {
    let named = |after: &str| after.starts_with(char::is_alphabetic) && after.contains('>');
    template.contains("{{") || template.split('<').skip(1).any(named)
}

impl Outline {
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
        let names: IndexSet<&str> = names.chain(used).filter(|name| spec.binds(name)).collect();
        let bindings: Vec<_> =
            names.iter().map(|name| (name, spec.tools[*name].patterns())).collect();
        let layers: Vec<_> = (boundaries.iter())
            .map(|b| (b.default, &b.allow, &b.forbid, &b.permission_required_for))
            .collect();
        let exceptions: Vec<_> = (decision.rules(spec).into_iter())
            .filter(|rule| !rule.allow.is_empty())
            .map(|rule| (&rule.forbid, rule.allow.keys().collect::<Vec<_>>()))
            .collect();

        Self {
            route: decision.route.as_ref().map(ToString::to_string),
            questions: questions(spec, decision),
            forbids: (forbids.into_iter())
                .map(|id| Forbid { id: id.to_owned(), bound: spec.binds(id) })
                .collect(),
            boundaries: digest(json!([layers, exceptions, bindings]).to_string().as_bytes()),
            phases,
            closing,
        }
    }

    pub(crate) fn fingerprint(&self) -> String {
        digest(json!(self).to_string().as_bytes())
    }

    /// The parts in which two plans differ, in words; none if they are equal.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        if self.route != other.route {
            return vec!["the route"];
        }
        let pairs = || self.phases.iter().zip(&other.phases);
        let reordered =
            self.phases.len() != other.phases.len() || pairs().any(|(a, b)| a.id != b.id);
        let boundaries_differ = !reordered && self.boundaries != other.boundaries;
        let parts = [
            ("the phases", reordered),
            ("the requirements", !reordered && pairs().any(|(a, b)| a.needs != b.needs)),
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

    /// The needs of the phase at `gate`, or the closing ones past the last phase.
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

/// One need for each id: a name that is listed twice takes one proof.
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

/// The questions that rules raise, and those that `required_when` does. A v0 contract's
/// conditions never took part in a decision, so they bind only where the route hangs on them.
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

/// Whether a `required_when` holds. Only the agent knows whether a fact is `missing`.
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
