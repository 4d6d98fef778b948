//! What has changed since a compile was applied.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::changes;
use skillspec_harness::{Fate, Harness};

use crate::state::{SeenSkill, Snapshot};
use crate::{Context, Request, State, StateError, Tier, compile};

/// The present state of one client's library.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ClientStatus {
    /// The client.
    pub harness: Harness,
    /// The options of the compile in force; null if there is none.
    pub compiled: Option<Request>,
    /// The entries in the listing, facades included.
    pub listed: usize,
    /// Those that the client shortens, strips to a name or drops.
    pub cut: usize,
    /// Compiling again would change no file, and nothing has changed.
    pub up_to_date: bool,
    /// The number of skills that the compile put in each tier.
    pub tiers: BTreeMap<Tier, usize>,
    /// The skills that have changed since the compile.
    pub skills: Drift,
    /// The plugins that have changed since the compile, in their version or in one of their skills.
    pub plugins: Drift,
    /// Files in which an edit of the compile has been overwritten.
    pub overwritten: Vec<PathBuf>,
    /// The skills that compiling again would move to another tier.
    pub moves: Vec<Move>,
}

/// The names that differ between the compile and now.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Drift {
    /// Installed since the compile.
    pub new: Vec<String>,
    /// Present both times, with different content.
    pub changed: Vec<String>,
    /// No longer listed.
    pub removed: Vec<String>,
}

/// A skill that another compile would put in a different tier.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Move {
    /// The name under which the client lists it.
    pub name: String,
    /// Its tier under the compile in force.
    pub from: Tier,
    /// Its tier after compiling again.
    pub to: Tier,
}

/// Compares one client's library with the compile in force. Nothing is written.
pub fn status(
    state: &State,
    harness: Harness,
    context: &Context,
) -> Result<ClientStatus, StateError> {
    let compiled = state.request(harness);
    let request = context.policy.complete(compiled.unwrap_or_default());
    let mut inventory = harness.inventory(&state.machine);
    inventory.limits.context_window =
        request.context_window.unwrap_or(inventory.limits.context_window);
    let lines = inventory.listing().lines;
    let mut status = ClientStatus {
        harness,
        compiled,
        listed: lines.len(),
        cut: lines.iter().filter(|line| line.fate != Fate::Whole).count(),
        up_to_date: false,
        tiers: BTreeMap::new(),
        skills: Drift::default(),
        plugins: Drift::default(),
        overwritten: overwritten(state, harness),
        moves: Vec::new(),
    };
    let mut again = compile(state, &[(harness, compiled.unwrap_or_default())].into(), context);
    if let Some(failure) = again.update.failures.pop() {
        return Err(failure.into());
    }
    let then: Vec<&Snapshot> = state.snapshots_here(harness).collect();
    if !then.is_empty() {
        status.compare(&then, &again.seen);
    }
    status.up_to_date = again.update.files.is_empty()
        && !state.is_interrupted()
        && [&status.skills, &status.plugins].iter().all(|drift| **drift == Drift::default());
    Ok(status)
}

impl ClientStatus {
    fn compare(&mut self, then: &[&Snapshot], now: &[Snapshot]) {
        let old: BTreeMap<&String, &SeenSkill> = then.iter().flat_map(|one| &one.skills).collect();
        let new: BTreeMap<&String, &SeenSkill> = now.iter().flat_map(|one| &one.skills).collect();
        self.skills = Drift::between(&old, &new, |_, old, new| old.sha256 != new.sha256);
        for (&name, seen) in &old {
            *self.tiers.entry(seen.tier).or_default() += 1;
            let to = new.get(name).map(|seen| seen.tier).filter(|to| *to != seen.tier);
            self.moves.extend(to.map(|to| Move { name: name.clone(), from: seen.tier, to }));
        }
        let Drift { new, changed, removed } = &self.skills;
        let differing = new.iter().chain(changed).chain(removed);
        let touched: BTreeSet<&str> =
            differing.filter_map(|name| Some(name.split_once(':')?.0)).collect();
        self.plugins = Drift::between(
            &then.iter().flat_map(|one| &one.plugins).collect(),
            &now.iter().flat_map(|one| &one.plugins).collect(),
            |name, old, new| old != new || touched.contains(name),
        );
    }
}

impl Drift {
    fn between<T>(
        old: &BTreeMap<&String, &T>,
        new: &BTreeMap<&String, &T>,
        differs: impl Fn(&str, &T, &T) -> bool,
    ) -> Self {
        let mut drift = Self::default();
        for (&name, now) in new {
            match old.get(name) {
                None => drift.new.push(name.clone()),
                Some(then) if differs(name, then, now) => drift.changed.push(name.clone()),
                Some(_) => {}
            }
        }
        drift.removed.extend(old.keys().filter(|name| !new.contains_key(*name)).copied().cloned());
        drift
    }
}

fn overwritten(state: &State, harness: Harness) -> Vec<PathBuf> {
    let here = state.here(harness);
    let is_overwritten = |path: &PathBuf, record: &changes::Record| match changes::content(path) {
        Ok(Some(bytes)) => !record.stands(path, &bytes),
        // If the whole skill was removed, that is reported instead of this file.
        Ok(None) => path.parent().is_some_and(|folder| folder.exists()),
        Err(_) => true,
    };
    let ours = state.manifest.files.iter().filter(|(path, _)| state.manifest.concerns(path, &here));
    ours.filter(|(path, records)| records.last().is_some_and(|last| is_overwritten(path, last)))
        .map(|(path, _)| path.clone())
        .chain(state.manifest.replaced(&here))
        .collect()
}
