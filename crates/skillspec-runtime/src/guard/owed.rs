//! Which needs the agent owes in a guard run. A session that changes nothing owes no check.

use std::collections::BTreeSet;

use crate::state::NeedSlot;
use crate::{Need, Run, Standing, State, Test, tree};

/// In the set of owed needs, stands for any change that one of them is about.
const ANY: &str = "";

impl Run {
    /// The ids of the needs that are about a file which the agent has changed. It has just changed
    /// `by_agent`, and `net` are all the files that differ from the run's start.
    pub(crate) fn owed_after(&self, by_agent: &[String], net: &[String]) -> BTreeSet<String> {
        let state = &self.state;
        let is_about = |need: &Need, paths: &[String]| match &need.test {
            Test::Changed(glob) => tree::matching(glob, paths).next().is_some(),
            _ => !self.watched(&state.added_to(need).watch, paths).is_empty(),
        };
        let is_owed = |id: &str, is_about: &dyn Fn(&[String]) -> bool| {
            (state.files.owed.contains(id) || is_about(by_agent)) && is_about(net)
        };
        let needs = state.all_slots().map(|slot| state.need(slot));
        let owed = needs.filter(|need| is_owed(&need.id, &|paths| is_about(need, paths)));
        let mut ids: BTreeSet<_> = owed.map(|need| need.id.clone()).collect();
        if !ids.is_empty() || is_owed(ANY, &|paths| !self.watched(&[], paths).is_empty()) {
            ids.insert(ANY.to_owned());
        }
        ids
    }
}

impl State {
    pub(crate) fn all_slots(&self) -> impl Iterator<Item = NeedSlot> {
        (0..=self.standings().len()).flat_map(|gate| self.slots(gate))
    }

    /// The needs that evidence can count for now: those of the phases so far, and the route's own.
    pub(crate) fn reached_slots(&self) -> impl Iterator<Item = NeedSlot> {
        self.all_slots().filter(|slot| match self.standings().get(slot.gate) {
            Some(standing) => slot.gate <= self.gate() && *standing != Standing::Skipped,
            None => true,
        })
    }

    /// Whether the agent has changed a watched file, and the change is still there.
    #[doc(hidden)]
    pub fn has_changes(&self) -> bool {
        self.files.owed.contains(ANY)
    }

    /// Whether a guard run demands the need `id` of a phase, or of the closing gate.
    #[doc(hidden)]
    pub fn owes(&self, phase: Option<&str>, id: &str) -> bool {
        self.slot_of_need(phase, id).is_some_and(|slot| self.is_owed(slot))
    }

    pub(crate) fn is_owed(&self, slot: NeedSlot) -> bool {
        let need = self.need(slot);
        let of_skill = self.guard().is_some_and(|guard| guard.skill().is_some());
        match need.test {
            // In an earlier phase, a check also stands before the phases that follow.
            Test::Check(_) | Test::Command(_) if slot.gate + 1 >= self.standings().len() => {
                self.files.owed.contains(&need.id)
            }
            Test::Exists(_) | Test::Used(_) => self.has_changes() || of_skill,
            _ => self.has_changes(),
        }
    }

    /// Whether a hook can tell that a need is met, with no word from the agent.
    #[doc(hidden)]
    pub fn hook_can_see(&self, need: &Need) -> bool {
        self.setup().additions.hook_can_see(need)
    }

    /// The needs of a gate that keep it from closing in a guard run.
    pub(crate) fn awaited(&self, gate: usize) -> impl Iterator<Item = NeedSlot> {
        self.unmet(gate).filter(|slot| self.hook_can_see(self.need(*slot)))
    }

    /// The needs that the agent owes, has not met, and can meet now.
    pub(crate) fn due(&self) -> Vec<NeedSlot> {
        let is_due = |slot: &NeedSlot| {
            self.need(*slot).test != Test::Note
                && self.passed_grade(*slot).is_none()
                && self.is_owed(*slot)
        };
        self.reached_slots().filter(is_due).collect()
    }

    /// Whether there is a phase after the current one. The last phase of a guard run never closes.
    pub(crate) fn has_next_phase(&self) -> bool {
        self.gate() + 1 < self.standings().len()
    }
}
