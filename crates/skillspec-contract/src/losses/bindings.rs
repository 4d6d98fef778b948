//! Losses in how a name is defined: a tool's patterns, a requirement's evidence, a permission.

use rustc_hash::FxHashSet;

use super::scopes::Scope;
use super::{Loss, LossKind};
use crate::faults::listed;
use crate::model::{Dependency, Evidence, Spec, Tool, ToolName};

pub(super) fn losses(old: &Spec, new: &Spec) -> Vec<Loss> {
    let mut lost = tools(old, new);
    lost.extend(requirements(old, new));
    let gated =
        |dependency: &Dependency| dependency.permission.as_ref().is_some_and(|p| p.required);
    for (id, _) in old.dependencies.iter().filter(|(_, dependency)| gated(dependency)) {
        if new.dependencies.get(id).is_some_and(|dependency| !gated(dependency)) {
            let message = format!("the dependency `{id}` no longer needs permission");
            lost.push(Loss::new(
                LossKind::Permission,
                id,
                message,
                &["dependencies", id, "permission"],
            ));
        }
    }
    let early = |spec: &Spec| {
        spec.entry.as_ref().map(|entry| entry.forbid_before_decision.clone()).unwrap_or_default()
    };
    let kept: FxHashSet<_> = early(new).into_iter().collect();
    for name in early(old).iter().filter(|name| !kept.contains(*name)) {
        let message = format!("`{name}` is no longer forbidden before the decision");
        lost.push(Loss::new(LossKind::Forbid, name, message, &["entry", "forbid_before_decision"]));
    }
    lost
}

/// The names that stop calls, the names that let them through, and the allows of a default deny.
pub(super) fn roles(spec: &Spec) -> [FxHashSet<&ToolName>; 3] {
    let [mut guarding, mut admitting, mut listed]: [FxHashSet<_>; 3] = Default::default();
    for scope in Scope::all(spec) {
        guarding.extend(scope.forbids().into_iter().chain(scope.asks()));
        if scope.denies_by_default() {
            listed.extend(scope.allows());
        }
    }
    guarding.extend(spec.rules.iter().flat_map(|rule| &rule.forbid));
    let additions = spec.additions();
    let held_back = additions.requirements.values().flat_map(|added| &added.before);
    guarding.extend(held_back.filter_map(|name| Some(spec.tools.get_key_value(name.as_str())?.0)));
    admitting.extend(spec.rules.iter().flat_map(|rule| rule.allow.keys()));
    admitting
        .extend(spec.requirements.values().filter_map(|requirement| requirement.used.as_ref()));
    [guarding, admitting, listed]
}

fn tools(old: &Spec, new: &Spec) -> Vec<Loss> {
    let unbound = Tool::default();
    let ([guarding, admitting, allowed], [still_guarding, still_admitting, still_allowed]) =
        (roles(old), roles(new));
    let mut lost = Vec::new();
    for name in
        old.tools.keys().chain(new.tools.keys().filter(|name| !old.tools.contains_key(*name)))
    {
        let [before, after] = [old, new].map(|spec| spec.tools.get(name).unwrap_or(&unbound));
        let mut lose = |kind, message| lost.push(Loss::new(kind, name, message, &["tools", name]));
        let (dropped, added) = (uncovered(before, after), uncovered(after, before));
        if guarding.contains(name) && still_guarding.contains(name) && !dropped.is_empty() {
            lose(LossKind::Forbid, format!("`{name}` no longer covers {}", listed(dropped)));
        }
        let is_listed = allowed.contains(name) && still_allowed.contains(name) && before.is_bound();
        if is_listed && !after.is_bound() {
            lose(
                LossKind::Allow,
                format!(
                    "`{name}` is no longer bound, which turns off the `default: deny` that allows it"
                ),
            );
        }
        if (is_listed || admitting.contains(name) && still_admitting.contains(name))
            && !added.is_empty()
        {
            lose(LossKind::Allow, format!("`{name}` now also admits {}", listed(added)));
        }
    }
    lost
}

/// The patterns of `tool` that match calls which `other` may not.
pub(crate) fn uncovered<'a>(tool: &'a Tool, other: &Tool) -> Vec<&'a String> {
    let fields = tool.patterns().into_iter().zip(other.patterns());
    let missing = fields.flat_map(|((field, patterns), (_, others))| {
        patterns.iter().filter(move |pattern| {
            !others.contains(pattern) && !others.iter().any(|wide| covers(field, wide, pattern))
        })
    });
    missing.collect()
}

/// Whether `wide` surely matches all that `narrow` does. When in doubt, it does not.
pub(super) fn covers(field: &str, wide: &str, narrow: &str) -> bool {
    if field == "run" {
        let (wide, narrow): (Vec<_>, Vec<_>) =
            (wide.split_whitespace().collect(), narrow.split_whitespace().collect());
        return narrow.starts_with(&wide);
    }
    let is_path = matches!(field, "read" | "write");
    let any_depth = if is_path { "**" } else { "*" };
    let is_literal = |text: &str| !text.contains(['*', '?', '[', '{']);
    let by_prefix = wide
        .strip_suffix(any_depth)
        .is_some_and(|prefix| is_literal(prefix) && narrow.starts_with(prefix));
    let glob = || globset::GlobBuilder::new(wide).literal_separator(is_path).build();
    let is_rooted = is_path && narrow.starts_with(['/', '~']) && wide == any_depth;
    !is_rooted
        && (by_prefix
            || is_literal(narrow)
                && glob().is_ok_and(|glob| glob.compile_matcher().is_match(narrow)))
}

fn requirements(old: &Spec, new: &Spec) -> Vec<Loss> {
    let required: FxHashSet<_> = new.phases().flat_map(|phase| &phase.requires).collect();
    let changed = old.requirements.iter().filter(|(id, _)| required.contains(id)).filter_map(
        |(id, before)| {
            let after = new.requirements.get(id).map_or(Evidence::Claim, |after| after.evidence());
            let before = before.evidence();
            let is_kept = match (before, after) {
                (Evidence::Claim, _) => true,
                (Evidence::Exists(old), Evidence::Changed(new)) => old == new,
                _ => before == after,
            };
            let message = format!(
                "`{id}` was proven by {}, and now by {}",
                describe(before),
                describe(after)
            );
            (!is_kept).then(|| Loss::new(LossKind::Requirement, id, message, &["requirements", id]))
        },
    );
    changed.collect()
}

fn describe(evidence: Evidence<'_>) -> String {
    match evidence {
        Evidence::Check(command) => format!("running `{command}`"),
        Evidence::Exists(glob) => format!("`{glob}` existing"),
        Evidence::Changed(glob) => format!("`{glob}` changing"),
        Evidence::Used(tool) => format!("using `{tool}`"),
        Evidence::Claim => "the agent's word".to_owned(),
    }
}
