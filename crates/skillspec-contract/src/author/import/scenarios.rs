//! The scenario tests of a draft: one for each way to a route, and one for each rule.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use skillspec_parser::text::truncate_words;

use super::content::{Content, OPEN_ROUTE, Placed, Route};
use super::workflows::Scope;
use crate::author::draft::Action;

/// How many of a description's triggers become tests.
const TESTED_TRIGGERS: usize = 2;
const ANY_INPUT: &str = "any task";

pub(super) struct Scenario {
    pub(super) name: String,
    pub(super) line: usize,
    pub(super) input: String,
    pub(super) expect: Value,
}

pub(super) fn of(content: &Content) -> Vec<Scenario> {
    let fallback = [format!("use {}", content.name)];
    let requests = if content.triggers.is_empty() { &fallback[..] } else { &content.triggers };
    let requests = requests.iter().take(TESTED_TRIGGERS).map(|it| (it, content.description_line));
    let requests = requests.map(|(input, line)| (input.as_str(), line, false));
    // The order of phases has a test whose name does not change with the description, so that an
    // update finds it again.
    let with_plan =
        content.routes.iter().filter(|route| route.phrase.is_some() || !route.phases.is_empty());
    let plans =
        with_plan.map(|route| (route.phrase.as_deref().unwrap_or(ANY_INPUT), route.line, true));
    let plans: Vec<_> = plans.collect();
    let requests = requests.filter(|(input, ..)| plans.iter().all(|(other, ..)| other != input));
    let routing = requests.chain(plans.iter().copied()).map(|(input, line, lists_phases)| {
        let route = content.route_for(input);
        let id = route.map_or(OPEN_ROUTE, |route| &route.id);
        let phases = route.filter(|_| lists_phases).into_iter().flat_map(|route| &route.phases);
        let phases: Vec<_> = phases.map(|phase| &phase.id).collect();
        let name = format!("{} takes {id}", truncate_words(input, 60));
        let expect = json!({ "route": id, "plan_phases": phases });
        Scenario { name, line, input: input.to_owned(), expect }
    });
    let mut names = FxHashSet::default();
    let rules = content.rules.iter().filter_map(|placed| of_rule(content, placed));
    routing.chain(rules).filter(|test| names.insert(test.name.clone())).collect()
}

/// Shows what a rule stops and lets pass, at a gate where it holds.
fn of_rule(content: &Content, Placed { rule, scope }: &Placed) -> Option<Scenario> {
    let own = match scope {
        Scope::Everywhere => None,
        Scope::Workflow(index) | Scope::Step(index, _) => Some(&content.routes[*index]),
    };
    let input = own.and_then(|route| route.phrase.as_deref()).unwrap_or(ANY_INPUT);
    let route = content.route_for(input);
    if own.is_some_and(|own| route.is_none_or(|route| route.id != own.id)) {
        return None;
    }
    let step = if let Scope::Step(_, step) = scope { Some(*step) } else { None };
    let (gate, is_narrowed) = route.map_or((OPEN_ROUTE, false), |route| gate(content, route, step));
    let field = match rule.action {
        Action::Deny(_) => "denies",
        Action::Ask(_) if !is_narrowed => "asks",
        _ => return None,
    };
    let passes = if is_narrowed { &[][..] } else { &rule.passes };
    let expect = json!({ field: { gate: rule.stops }, "allows": { gate: passes } });
    let (name, line) = (rule.name.clone(), rule.quote.line as usize);
    (!rule.stops.is_empty()).then(|| Scenario { name, line, input: input.to_owned(), expect })
}

/// The gate of `step`, or else the first that forbids nothing of its own, and whether it has a rule
/// that was drafted from its step alone. The drafter has not tried other rules' examples on that.
fn gate<'a>(content: &Content, route: &'a Route, step: Option<usize>) -> (&'a str, bool) {
    let step = step.or_else(|| route.phases.iter().position(|it| it.limits.forbid.is_empty()));
    let Some(phase) = route.phases.get(step.unwrap_or(0)) else { return (&route.id, false) };
    (&phase.id, phase.limits.forbid.iter().any(|name| content.of_one_step.contains(name)))
}
