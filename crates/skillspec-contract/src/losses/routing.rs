//! Losses from sending an input down another route, found by deciding sample inputs.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::Scope;
use super::{Loss, LossKind};
use crate::faults::listed;
use crate::model::{Route, Rule, Spec};
use crate::phrase::Words;

/// The most rule evaluations that are spent on choosing sample inputs, and on deciding them.
const PROBE_BUDGET: usize = 2_000_000;

/// Inputs that `spec` was written for (its tests', the empty one, and its rules' phrases), as far
/// as `other` could decide them differently.
pub(crate) fn probes(spec: &Spec, other: &Spec) -> IndexSet<String> {
    let changed = changed_rules(&spec.rules, &other.rules);
    let has_same_default = spec.ranked().first() == other.ranked().first();
    if has_same_default && changed.is_empty() {
        return IndexSet::new();
    }
    let could_differ = |input: &String| {
        let words = Words::new(input);
        !has_same_default || changed.iter().any(|rule| rule.when.holds(&words))
    };
    let by_id: FxHashMap<_, _> = other.rules.iter().map(|rule| (&rule.id, rule)).collect();
    let (kept, edited): (Vec<_>, Vec<_>) =
        spec.rules.iter().partition(|rule| by_id.get(&rule.id) == Some(rule));
    let tested = spec.tests.iter().map(|test| test.input.clone());
    let phrases = edited.into_iter().chain(kept).flat_map(|rule| rule.when.examples());
    let all = tested.chain([String::new()]).chain(phrases);
    let cost: usize = [spec, other].iter().map(|spec| spec.rules.len() + spec.routes.len()).sum();
    let chosen = all.take(PROBE_BUDGET / (1 + changed.len())).filter(could_differ);
    chosen.take(PROBE_BUDGET / (1 + cost)).collect()
}

/// The rules of both lists, without those at the start and the end that are the same in both.
fn changed_rules<'a>(one: &'a [Rule], other: &'a [Rule]) -> Vec<&'a Rule> {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    one[..one.len() - end].iter().chain(&other[..other.len() - end]).collect()
}

/// The old routes whose inputs now take a route that lacks some of their safeguards.
pub(crate) fn reroutes(old: &Spec, new: &Spec) -> Vec<Loss> {
    let mut seen = FxHashSet::default();
    let mut lost = Vec::new();
    for input in probes(old, new) {
        let (before, after) = (old.decide(&input), new.decide(&input));
        let Some(from) = before.route.as_ref().and_then(|id| old.route(id)) else { continue };
        if before.route == after.route || !seen.insert((&from.id, after.route.clone())) {
            continue;
        }
        let to = after.route.as_ref().and_then(|id| new.route(id));
        let kept = to.map(|to| safeguards(new, to)).unwrap_or_default();
        let missing: Vec<_> =
            safeguards(old, from).difference(&kept).map(|(_, name)| *name).collect();
        if !missing.is_empty() {
            let input = if input.is_empty() {
                "an input that no rule matches".to_owned()
            } else {
                format!("{input:?}")
            };
            let target = to.map_or("no route".to_owned(), |to| format!("`{}`", to.id));
            let message = format!(
                "{input} now takes {target} instead of `{}`, and so escapes {}",
                from.id,
                listed(missing)
            );
            let rule =
                after.route_selection.as_ref().and_then(|selection| selection.rule_id.as_deref());
            let path = rule.map_or(["routes", to.map_or("", |to| &to.id)], |rule| ["rules", rule]);
            lost.push(Loss::new(LossKind::Route, &from.id, message, &path));
        }
    }
    lost
}

/// Everything that guards some part of `route`.
fn safeguards<'a>(spec: &'a Spec, route: &'a Route) -> IndexSet<(LossKind, &'a str)> {
    let required = route.phases().iter().flat_map(|phase| &phase.requires);
    let mut all: IndexSet<_> =
        required.map(|name| (LossKind::Requirement, name.as_str())).collect();
    for scope in Scope::all_of(spec, route) {
        all.extend(scope.forbids().into_iter().map(|name| (LossKind::Forbid, name.as_str())));
        all.extend(scope.asks().into_iter().map(|name| (LossKind::Permission, name.as_str())));
        all.extend(scope.denies_by_default().then_some((LossKind::Allow, "default: deny")));
    }
    all
}
