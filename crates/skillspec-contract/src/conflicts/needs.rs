//! What a contract needs, and what it stops, under one decision.

use indexmap::IndexSet;

use crate::boundary::{Effect, Place, Policy, Reach};
use crate::decide::Decision;
use crate::effective::effective_boundary;
use crate::model::{DependencyKind, Evidence, Phase, Route, Spec, Step, ToolName};

/// A command or dependency that a route cannot do without.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Need<'a> {
    pub(super) section: &'static str,
    /// Its key in that section.
    pub(super) name: &'a str,
    /// The shell line that it runs.
    pub(super) line: Option<&'a str>,
}

/// For each phase, its policy and the forbidden names that are bound to no calls.
pub(super) struct PhasePolicies(Vec<(Policy, Vec<ToolName>)>);

impl PhasePolicies {
    pub(super) fn new(spec: &Spec, decision: &Decision) -> Self {
        let gate = |phase: Option<&Phase>| {
            let mut advice = effective_boundary(spec, decision, phase).forbid;
            advice.retain(|name| !spec.binds(name));
            (Policy::new(spec, decision, phase.map(|phase| phase.id.as_str())), advice)
        };
        // Later phases usually forbid less. They come first, so that `stops` can return early.
        let phases = decision.phases().iter().rev().map(Some);
        let gates = phases.chain(decision.phases().is_empty().then_some(None)).map(gate);
        Self(gates.collect())
    }

    /// A key that is the same for equal policies, so that contracts made from one template share
    /// the work.
    pub(super) fn key(&self) -> String {
        serde_json::to_string(&self.0).expect("a policy has string keys")
    }

    /// Whether every phase forbids the need called `name`. `reach` is what its shell line does, if
    /// it has one.
    pub(super) fn stops(&self, name: &str, reach: Option<&Reach>) -> bool {
        self.0.iter().all(|(policy, advice)| {
            let is_denied =
                |reach| policy.judge_reach(reach, &Place::default()).effect == Effect::Deny;
            advice.iter().any(|forbid| forbid == name)
                || (policy.restricts() && reach.is_some_and(is_denied))
        })
    }
}

pub(super) fn needs<'a>(spec: &'a Spec, decision: &Decision) -> IndexSet<Need<'a>> {
    let mut needs = IndexSet::new();
    for name in demanded(spec, decision) {
        let lines = [
            ("requirements", proving_line(spec, name)),
            ("commands", spec.commands.get(name).map(|command| command.template.as_str())),
        ];
        let lines = lines.into_iter().filter(|(_, line)| line.is_some());
        needs.extend(lines.map(|(section, line)| Need { section, name, line }));
    }
    needs.extend(spec.dependencies.iter().map(|(id, dependency)| {
        let program = dependency.target(id).split_whitespace().next();
        let line = program.filter(|_| dependency.kind == DependencyKind::Cli);
        Need { section: "dependencies", name: id, line }
    }));
    needs
}

/// The requirements and actions that the decision calls for, with the commands of its recipes.
fn demanded<'a>(spec: &'a Spec, decision: &Decision) -> IndexSet<&'a str> {
    let route = decision.route.as_ref().and_then(|id| spec.route(id));
    let phases = route.map_or(&[][..], Route::phases);
    let checks = phases.iter().map(|phase| &phase.checks).chain(route.map(|route| &route.checks));
    let closing = decision.rules(spec).into_iter().flat_map(|rule| &rule.after_success);
    let mut names: IndexSet<_> =
        phases.iter().flat_map(|phase| &phase.requires).map(|id| id.as_str()).collect();
    names.extend(checks.flatten().map(String::as_str).chain(closing.map(|id| id.as_str())));
    let recipes: Vec<_> = names.iter().filter_map(|name| spec.recipes.get(*name)).collect();
    for step in recipes.into_iter().flat_map(|recipe| &recipe.steps) {
        if let Step::RunCommand(id) = step {
            names.insert(id);
        }
    }
    names
}

/// The one shell line that can prove the requirement `name`.
fn proving_line<'a>(spec: &'a Spec, name: &str) -> Option<&'a str> {
    match spec.requirements.get(name)?.evidence() {
        Evidence::Check(command) => Some(command),
        // With several patterns, the agent may have one that is not forbidden.
        Evidence::Used(tool) => match spec.tools.get(tool)?.run.as_slice() {
            [only] => Some(only),
            _ => None,
        },
        _ => None,
    }
}
