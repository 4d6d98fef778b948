//! Losses in the fields that v2 adds.

use super::bindings::{covers, roles, uncovered};
use super::{Loss, LossKind};
use crate::faults::listed;
use crate::model::Spec;
use crate::v2::{Additions, RequirementAdditions, ToolAdditions};

pub(super) fn losses(old: &Spec, new: &Spec) -> Vec<Loss> {
    if !old.is_v2() && !new.is_v2() {
        return Vec::new();
    }
    let (before, after) = (&old.additions(), &new.additions());
    let mut lost = tools(old, new, before, after);
    for id in new.requirements.keys().filter(|id| old.requirements.contains_key(*id)) {
        let path = ["requirements", id];
        let laxer = laxer(before.requirement(id), after.requirement(id)).into_iter();
        lost.extend(
            laxer.map(|how| Loss::new(LossKind::Requirement, id, format!("`{id}` {how}"), &path)),
        );
    }
    for name in before.params.keys().filter(|name| after.is_param(name)) {
        if let Some(default) =
            before.default_of(name).filter(|old| after.default_of(name) != Some(old))
        {
            let message = format!("the default of the parameter `{name}` is no longer `{default}`");
            lost.push(Loss::new(LossKind::Requirement, name, message, &["params", name]));
        }
    }
    lost.extend(plans(old, new, before, after));
    lost
}

fn tools(old: &Spec, new: &Spec, before: &Additions, after: &Additions) -> Vec<Loss> {
    let (had, has) = (roles(old), roles(new));
    let mut lost = Vec::new();
    for name in new.tools.keys().filter(|name| old.binds(name)) {
        let keeps_role = |role: usize| had[role].contains(name) && has[role].contains(name);
        let (was, is) = (before.tool(name), after.tool(name));
        let mut lose = |kind, message| lost.push(Loss::new(kind, name, message, &["tools", name]));
        for what in left_out(was, is).iter().filter(|_| keeps_role(0)) {
            lose(LossKind::Forbid, format!("`{name}` no longer covers {what}"));
        }
        for what in left_out(is, was).iter().filter(|_| keeps_role(1) || keeps_role(2)) {
            lose(LossKind::Allow, format!("`{name}` now also admits {what}"));
        }
    }
    lost
}

/// What a tool matches with the additions `wide`, and may not with `narrow`.
fn left_out(wide: &ToolAdditions, narrow: &ToolAdditions) -> Vec<String> {
    let excepted = narrow.excepted();
    let content = wide
        .content
        .iter()
        .filter(|one| !narrow.content.is_empty() && !narrow.content.contains(one));
    let patterns: Vec<_> =
        uncovered(&excepted, &wide.excepted()).into_iter().chain(content).collect();
    let found = [
        (!patterns.is_empty()).then(|| listed(patterns)),
        (wide.content.is_empty() && !narrow.content.is_empty())
            .then(|| "writes of any content".to_owned()),
        (narrow.direct && !wide.direct).then(|| "what a program writes".to_owned()),
    ];
    found.into_iter().flatten().collect()
}

/// The ways in which a requirement asks for less than it did.
fn laxer(old: &RequirementAdditions, new: &RequirementAdditions) -> Vec<String> {
    let dropped = |old: &Option<String>, new| old.clone().filter(|_| old != new);
    let is_watched = |glob: &&String| match new.watch.as_slice() {
        [] => !glob.contains(".md"),
        globs => globs.iter().any(|wide| wide == *glob || covers("write", wide, glob)),
    };
    let unwatched: Vec<_> = old.watch.iter().filter(|glob| !is_watched(glob)).collect();
    let freed: Vec<_> = old.before.iter().filter(|name| !new.before.contains(name)).collect();
    let narrowed = old.watch.is_empty() && !new.watch.is_empty() && !is_watched(&&"**".to_owned());
    let found = [
        (old.fails != new.fails)
            .then(|| format!("now needs its check to {}", if new.fails { "fail" } else { "pass" })),
        dropped(&old.output, &new.output)
            .map(|text| format!("no longer needs output that matches `{text}`")),
        dropped(&old.contains, &new.contains)
            .map(|text| format!("no longer needs a file that matches `{text}`")),
        (old.user_turn && !new.user_turn).then(|| "no longer waits for the user".to_owned()),
        (!freed.is_empty()).then(|| format!("no longer holds back {}", listed(freed))),
        (!unwatched.is_empty()).then(|| format!("no longer watches {}", listed(unwatched))),
        narrowed.then(|| format!("now watches only {}", listed(&new.watch))),
    ];
    found.into_iter().flatten().collect()
}

fn plans(old: &Spec, new: &Spec, before: &Additions, after: &Additions) -> Vec<Loss> {
    let mut lost = Vec::new();
    for route in &new.routes {
        let (id, plan) = (&route.id, ["routes", &route.id, "execution_plan"]);
        if before.repeats(id) && !after.repeats(id) {
            let message = format!("the phases of `{id}` no longer repeat");
            lost.push(Loss::new(LossKind::Requirement, id, message, &plan));
        }
        for phase in old.route(id).into_iter().flat_map(|old| old.phases()).map(|phase| &phase.id) {
            if after.is_optional(id, phase) && !before.is_optional(id, phase) {
                let message = format!("the phase `{phase}` of `{id}` can now be skipped");
                lost.push(Loss::new(
                    LossKind::Requirement,
                    phase,
                    message,
                    &[&plan[..], &["phases", phase]].concat(),
                ));
            }
        }
    }
    lost
}
