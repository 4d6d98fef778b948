//! Losses in what the rules attach to an input.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::Scope;
use super::{Loss, LossKind};
use crate::model::{Rule, Spec};

/// What a rule attaches to an input, each with what a message says when it is lost.
fn attached(rule: &Rule) -> impl Iterator<Item = (LossKind, &str, &'static str)> {
    let forbids = rule.forbid.iter().map(|name| (LossKind::Forbid, name.as_str(), "forbidden"));
    let questions = rule.elicit.iter().map(|name| (LossKind::Permission, name.as_str(), "asked"));
    forbids.chain(questions).chain(
        rule.after_success.iter().map(|name| (LossKind::Requirement, name.as_str(), "scheduled")),
    )
}

pub(super) fn losses(old: &Spec, new: &Spec) -> Vec<Loss> {
    let by_id: FxHashMap<_, _> = new.rules.iter().map(|rule| (&rule.id, rule)).collect();
    let mut attaching: FxHashMap<_, Vec<&Rule>> = FxHashMap::default();
    for rule in &new.rules {
        attached(rule).for_each(|item| attaching.entry(item).or_default().push(rule));
    }
    let always = new.entry_boundary().map_or(&[][..], |boundary| &boundary.forbid);
    let mut lost = Vec::new();
    for rule in old.rules.iter().filter(|rule| by_id.get(&rule.id) != Some(rule)) {
        let (id, examples) = (&rule.id, rule.when.examples());
        for item @ (kind, name, what) in attached(rule).filter(|_| !examples.is_empty()) {
            if kind == LossKind::Forbid && always.iter().any(|forbid| forbid == name) {
                continue;
            }
            let holders = attaching.get(&item).map_or(&[][..], Vec::as_slice);
            let covering = holders.iter().filter(|holder| holder.when.covers(&rule.when));
            let Some(heir) = covering.min_by_key(|heir| widened(rule, heir).count()) else {
                let example = examples
                    .iter()
                    .find(|input| !holders.iter().any(|holder| holder.when.matches(input)));
                let inputs = example.map_or("some inputs".to_owned(), |input| format!("{input:?}"));
                let message =
                    format!("`{name}` is no longer {what} for {inputs}, as the rule `{id}` had it");
                lost.push(Loss::new(kind, name, message, &["rules", id]));
                continue;
            };
            for name in widened(rule, heir).filter(|_| kind == LossKind::Forbid) {
                let message =
                    format!("`{name}` is a new exception to the forbids of the rule `{id}`");
                lost.push(Loss::new(
                    LossKind::Allow,
                    name,
                    message,
                    &["rules", &heir.id, "allow", name],
                ));
            }
        }
    }
    let excepted: FxHashSet<_> = lost.iter().map(|loss| loss.path.clone()).collect();
    lost.extend(openings(old, new).into_iter().filter(|loss| !excepted.contains(&loss.path)));
    let mut seen = FxHashSet::default();
    lost.retain(|loss| seen.insert(loss.message.clone()));
    lost
}

/// Allows that hold for more inputs than they did: a rule's `allow` also passes a default deny.
fn openings(old: &Spec, new: &Spec) -> Vec<Loss> {
    let closed: Vec<_> =
        Scope::all(old).filter(|scope| scope.denies_by_default()).map(Scope::allows).collect();
    let mut allowing: FxHashMap<_, Vec<&Rule>> = FxHashMap::default();
    for rule in &old.rules {
        rule.allow.keys().for_each(|name| allowing.entry(name).or_default().push(rule));
    }
    let allows = new.rules.iter().flat_map(|rule| rule.allow.keys().map(move |name| (rule, name)));
    let opened = allows.filter(|(rule, name)| {
        let was_allowed = |old: &&Rule| old.when == rule.when || old.when.covers(&rule.when);
        closed.iter().any(|allowed| !allowed.contains(name))
            && !allowing.get(name).is_some_and(|rules| rules.iter().any(was_allowed))
    });
    let lost = opened.map(|(rule, name)| {
        let message = format!("the rule `{}` now lets `{name}` pass a `default: deny`", rule.id);
        Loss::new(LossKind::Allow, name, message, &["rules", &rule.id, "allow", name])
    });
    lost.collect()
}

fn widened<'a>(old: &Rule, new: &'a Rule) -> impl Iterator<Item = &'a str> {
    new.allow.keys().filter(|name| !old.allow.contains_key(*name)).map(|name| name.as_str())
}
