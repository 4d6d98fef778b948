//! Losses in the entry, routes and phases.
//!
//! It compares what is in force in each scope, so moving a forbid from a phase to its route is no loss.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Loss, LossKind};
use crate::faults::listed;
use crate::model::{Boundary, BoundaryDefault, Handoff, Phase, Route, Spec, ToolName};

/// The entry, a route outside its phases, or a phase.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    spec: &'a Spec,
    route: Option<&'a Route>,
    phase: Option<&'a Phase>,
}

impl<'a> Scope<'a> {
    /// The route's scopes: itself, then each phase.
    pub(super) fn all_of(spec: &'a Spec, route: &'a Route) -> impl Iterator<Item = Self> {
        let phases = [None].into_iter().chain(route.phases().iter().map(Some));
        phases.map(move |phase| Self { spec, route: Some(route), phase })
    }

    /// The entry, then every route's scopes.
    pub(super) fn all(spec: &'a Spec) -> impl Iterator<Item = Self> {
        let routes = spec.routes.iter().flat_map(|route| Self::all_of(spec, route));
        [Self { spec, route: None, phase: None }].into_iter().chain(routes)
    }

    fn boundaries(self) -> impl DoubleEndedIterator<Item = &'a Boundary> {
        let of_route = self.route.and_then(|route| route.tool_boundary.as_ref());
        let of_phase = self.phase.and_then(|phase| phase.tool_boundary.as_ref());
        [self.spec.entry_boundary(), of_route, of_phase].into_iter().flatten()
    }

    pub(super) fn forbids(self) -> IndexSet<&'a ToolName> {
        let handoffs =
            [self.route.map(|route| &route.handoff), self.phase.map(|phase| &phase.handoff)];
        let handed =
            handoffs.into_iter().flatten().flatten().flat_map(|handoff: &Handoff| &handoff.forbid);
        let own = self.phase.into_iter().flat_map(|phase| &phase.forbid);
        self.boundaries().flat_map(|boundary| &boundary.forbid).chain(own).chain(handed).collect()
    }

    pub(super) fn asks(self) -> IndexSet<&'a ToolName> {
        self.boundaries().flat_map(|boundary| &boundary.permission_required_for).collect()
    }

    pub(super) fn allows(self) -> IndexSet<&'a ToolName> {
        self.boundaries().flat_map(|boundary| &boundary.allow).collect()
    }

    fn default(self) -> Option<BoundaryDefault> {
        self.boundaries().rev().find_map(|boundary| boundary.default)
    }

    pub(super) fn denies_by_default(self) -> bool {
        self.default() == Some(BoundaryDefault::Deny)
    }

    fn label(self) -> String {
        match (self.route, self.phase) {
            (Some(route), Some(phase)) => format!("{}/{}", route.id, phase.id),
            (Some(route), None) => route.id.to_string(),
            (None, _) => "entry".to_owned(),
        }
    }

    fn path(self) -> Vec<&'a str> {
        match (self.route, self.phase) {
            (Some(route), Some(phase)) => {
                vec!["routes", &route.id, "execution_plan", "phases", &phase.id]
            }
            (Some(route), None) => vec!["routes", &route.id],
            (None, _) => vec!["entry", "tool_boundary"],
        }
    }
}

/// A safeguard that is gone: its kind, its name, and the words for it in a message.
type Missing<'a> = (LossKind, &'a str, &'static str);

fn lacks<'a>(old: Scope<'a>, new: Scope<'a>) -> IndexSet<Missing<'a>> {
    let (forbids, asks) = (new.forbids(), new.asks());
    let mut lacks = IndexSet::new();
    for name in old.forbids().difference(&forbids) {
        lacks.insert((LossKind::Forbid, name.as_str(), "is no longer forbidden"));
    }
    for name in old.asks().difference(&asks).filter(|name| !forbids.contains(*name)) {
        lacks.insert((LossKind::Permission, name.as_str(), "no longer needs permission"));
    }
    if old.denies_by_default() && !new.denies_by_default()
        || old.default().is_none()
            && !old.allows().is_empty()
            && new.default() == Some(BoundaryDefault::Allow)
    {
        lacks.insert((LossKind::Allow, "default", "is no longer `deny`"));
    }
    // An `allow` list with no stated default still tells the agent to keep to it.
    let allowed = old.allows();
    if old.denies_by_default() || (old.default().is_none() && !allowed.is_empty()) {
        for name in new.allows().difference(&allowed) {
            lacks.insert((LossKind::Allow, name.as_str(), "is newly allowed"));
        }
        // The user is asked before the default is applied, so asking about a name lets it past a default deny.
        for name in asks.difference(&old.asks()).filter(|name| {
            old.denies_by_default() && !allowed.contains(*name) && !forbids.contains(*name)
        }) {
            lacks.insert((LossKind::Allow, name.as_str(), "is asked about instead of denied"));
        }
    }
    lacks
}

impl Spec {
    /// The limits that would be lifted if a run that is in `phase` of the route `from` moved to the
    /// start of the route `to`, each in a few words.
    #[doc(hidden)]
    pub fn limits_lifted(&self, from: &str, phase: Option<&str>, to: &str) -> Vec<String> {
        let Some((from, to)) = self.route(from).zip(self.route(to)) else { return Vec::new() };
        let scope = |route, phase| Scope { spec: self, route: Some(route), phase };
        let mut lifted =
            lacks(scope(from, phase.and_then(|id| from.phase(id))), scope(to, to.phases().first()));
        // What held for the whole of the old route must hold for the whole of the new one.
        lifted.extend(lacks(scope(from, None), scope(to, None)));
        lifted.into_iter().map(|(_, name, what)| format!("`{name}` {what}")).collect()
    }
}

/// Each missing safeguard with the scopes that lack it, so that it is reported once.
#[derive(Default)]
struct LossesByScope<'a>(IndexMap<Missing<'a>, Vec<Scope<'a>>>);

impl<'a> LossesByScope<'a> {
    fn add(&mut self, lacks: impl IntoIterator<Item = Missing<'a>>, scope: Scope<'a>) {
        lacks.into_iter().for_each(|lack| self.0.entry(lack).or_default().push(scope));
    }
}

pub(super) fn losses(old: &Spec, new: &Spec) -> Vec<Loss> {
    let entry = |spec| Scope { spec, route: None, phase: None };
    let mut found = LossesByScope::default();
    let everywhere = lacks(entry(old), entry(new));
    found.add(everywhere.iter().copied(), entry(new));
    let routes: FxHashMap<_, _> = old.routes.iter().map(|route| (&route.id, route)).collect();
    for route in &new.routes {
        // A new route must keep to the old entry, which it can undo with a boundary of its own.
        let before = Scope { route: routes.get(&route.id).copied(), ..entry(old) };
        let after = Scope { route: Some(route), ..entry(new) };
        let outer = &everywhere | &lacks(before, after);
        found.add(outer.difference(&everywhere).copied(), after);
        phases(before, after, &outer, &mut found);
    }
    let losses = found.0.into_iter().map(|((kind, name, what), scopes)| {
        let places: IndexSet<_> = scopes.iter().map(|scope| scope.label()).collect();
        Loss::new(kind, name, format!("`{name}` {what} in {}", listed(places)), &scopes[0].path())
    });
    losses.collect()
}

fn phases<'a>(
    old: Scope<'a>,
    new: Scope<'a>,
    outer: &IndexSet<Missing<'a>>,
    found: &mut LossesByScope<'a>,
) {
    let phases = |scope: Scope<'a>| scope.route.map_or(&[][..], Route::phases);
    let (before, after) = (phases(old), phases(new));
    let old_gate = |index: usize| Scope { phase: before.get(index), ..old };
    let new_gate = |index: usize| Scope { phase: after.get(index), ..new };
    let places = counterparts(before, after);

    // A removed phase is compared with the next phase that remains, or else with the route.
    let mut deadlines = vec![after.len(); before.len() + 1];
    for index in (0..before.len()).rev() {
        deadlines[index] =
            places[index].map_or(deadlines[index + 1], |place| place.min(deadlines[index + 1]));
    }
    let mut proven: FxHashMap<&str, usize> = FxHashMap::default();
    for (index, phase) in after.iter().enumerate().rev() {
        proven.extend(demands(phase).map(|name| (name, index)));
    }
    for (index, phase) in before.iter().enumerate() {
        let scope = new_gate(places[index].unwrap_or(deadlines[index]));
        found.add(lacks(old_gate(index), scope).difference(outer).copied(), scope);
        let lost = demands(phase).filter_map(|name| match proven.get(name) {
            None => Some((LossKind::Requirement, name, "is no longer required")),
            Some(&at) if at >= deadlines[index + 1] => {
                Some((LossKind::Requirement, name, "is required later than it was"))
            }
            Some(_) => None,
        });
        found.add(lost, scope);
    }

    // A new phase must not allow what the old phases on both sides of it restrict.
    let origins: FxHashMap<_, _> =
        places.iter().enumerate().filter_map(|(from, to)| Some(((*to)?, from))).collect();
    let mut previous = None;
    for index in 0..after.len() {
        if let Some(&origin) = origins.get(&index) {
            previous = Some(origin);
            continue;
        }
        let next = previous.map_or(0, |previous| previous + 1);
        let mut opened = lacks(old_gate(next), new_gate(index));
        if let Some(previous) = previous {
            opened = &opened & &lacks(old_gate(previous), new_gate(index));
        }
        found.add(opened.difference(outer).copied(), new_gate(index));
    }
    found.add(dropped_checks(old, new), new);
    shortcuts(before, new, found);
}

fn demands(phase: &Phase) -> impl Iterator<Item = &str> {
    phase.requires.iter().map(|name| name.as_str()).chain(phase.checks.iter().map(String::as_str))
}

/// Where each old phase now stands: by its id, or by its position if it was only renamed.
fn counterparts(before: &[Phase], after: &[Phase]) -> Vec<Option<usize>> {
    let places: FxHashMap<_, _> =
        after.iter().enumerate().map(|(index, phase)| (&phase.id, index)).collect();
    let old_ids: FxHashSet<_> = before.iter().map(|phase| &phase.id).collect();
    let renamed =
        |index: usize| after.get(index).filter(|phase| !old_ids.contains(&phase.id)).map(|_| index);
    before
        .iter()
        .enumerate()
        .map(|(index, phase)| places.get(&phase.id).copied().or_else(|| renamed(index)))
        .collect()
}

fn dropped_checks<'a>(old: Scope<'a>, new: Scope<'a>) -> impl Iterator<Item = Missing<'a>> {
    let checks = |scope: Scope<'a>| scope.route.into_iter().flat_map(|route| &route.checks);
    let kept: FxHashSet<_> = checks(new).collect();
    let dropped = checks(old).filter(move |check| !kept.contains(check));
    dropped.map(|check| (LossKind::Requirement, check.as_str(), "is no longer checked"))
}

/// Finds the new forward jumps, which skip what the old phases in between require.
fn shortcuts<'a>(before: &[Phase], new: Scope<'a>, found: &mut LossesByScope<'a>) {
    let after = new.route.map_or(&[][..], Route::phases);
    let old: FxHashMap<_, _> = before.iter().map(|phase| (&phase.id, phase)).collect();
    let places: FxHashMap<_, _> =
        after.iter().enumerate().map(|(index, phase)| (&phase.id, index)).collect();
    for (index, phase) in after.iter().enumerate() {
        let old_jumps = old.get(&phase.id).map_or(&[][..], |phase| &phase.jumps);
        for jump in phase
            .jumps
            .iter()
            .filter(|jump| old_jumps.iter().all(|old| old.to_phase != jump.to_phase))
        {
            // A target that is no phase is the route's end.
            let to = places.get(&jump.to_phase).copied().unwrap_or(after.len());
            let skipped = after.get(index..to).unwrap_or_default();
            if skipped
                .iter()
                .filter_map(|phase| old.get(&phase.id))
                .any(|phase| demands(phase).next().is_some())
            {
                let lack =
                    (LossKind::Requirement, jump.when.as_str(), "is a new jump past requirements");
                found.add([lack], Scope { phase: Some(phase), ..new });
            }
        }
    }
}
