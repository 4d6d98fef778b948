//! Follows a replay's requirements and phases.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use skillspec_contract::boundary::Reach;
use skillspec_harness::hooks::{Outcome, ToolCall};
use skillspec_harness::sessions::{Call, Ending};
use skillspec_parser::commands::PROGRAM;

use super::Replay;
use super::rules::Plan;
use crate::enforce::shell_line;
use crate::guard::{CheckResult, ShellLine, Sighting};
use crate::{Grade, Need, Test, tree};

/// The index of a need's gate, and its index there.
pub(super) type Slot = (usize, usize);
/// Each of the plan's checks that a shell line runs, with the line.
pub(super) type Sightings<'a> = (&'a str, Vec<(String, Sighting)>);

/// What the transcript has shown of one need.
#[derive(Clone, PartialEq)]
pub(super) enum Shown {
    Met(Grade, String),
    Failed(String),
    /// It was tried, in a way that shows nothing.
    Uncounted(String),
    /// It was met until this file changed.
    Stale(String),
}

#[derive(Default)]
pub(super) struct Needs {
    pub(super) shown: BTreeMap<Slot, Shown>,
    /// The needs that are about a file which the agent has written.
    pub(super) owed: BTreeSet<Slot>,
    /// Whether it has written any watched file.
    pub(super) has_changes: bool,
}

impl Plan {
    pub(super) fn needs(&self) -> impl Iterator<Item = (Slot, &Need)> {
        let gates = 0..=self.outline.phases.len();
        gates.flat_map(|gate| {
            self.outline.needs(gate).iter().enumerate().map(move |(at, need)| ((gate, at), need))
        })
    }

    /// The first of `written` that `need` is about.
    fn concerns<'a>(&'a self, need: &'a Need, written: &'a [String]) -> Option<&'a String> {
        match &need.test {
            _ if written.is_empty() => None,
            Test::Changed(glob) | Test::Exists(glob) => tree::matching(glob, written).next(),
            _ => tree::watched(&self.additions.of(need).watch, written).first().copied(),
        }
    }
}

impl Replay {
    fn is_met(&self, slot: Slot) -> bool {
        matches!(self.needs.shown.get(&slot), Some(Shown::Met(..)))
    }

    /// Whether evidence counts for the need now: it is the current phase's, or the route's own.
    fn is_open(&self, (gate, _): Slot) -> bool {
        gate == self.gate || gate == self.plan.outline.phases.len()
    }

    fn is_phase_met(&self) -> bool {
        let can_be_seen = |need| self.plan.additions.hook_can_see(need);
        self.plan
            .needs()
            .all(|(slot, need)| slot.0 != self.gate || !can_be_seen(need) || self.is_met(slot))
    }

    pub(super) fn close_met_phases(&mut self) {
        let is_optional = |id: &str| self.plan.additions.optional.contains(id);
        while !self.is_guided
            && self.gate + 1 < self.plan.policies.len()
            && (self.is_phase_met()
                || self.plan.outline.phase_id(self.gate).is_some_and(is_optional))
        {
            self.gate += 1;
        }
    }

    /// Goes back to the first phase if the plan repeats, and a write begins the next cycle.
    pub(super) fn begin_cycle(&mut self, written: &[String]) {
        let plan = &self.plan;
        let begins = |need| {
            matches!(need, &Need { test: Test::Changed(_), .. })
                && plan.concerns(need, written).is_some()
        };
        let is_last = self.gate + 1 == plan.policies.len();
        if plan.additions.repeat
            && is_last
            && plan.outline.needs(0).iter().any(begins)
            && self.is_phase_met()
        {
            self.gate = 0;
            self.needs.shown.clear();
        }
    }

    /// Meets the needs that wait for the user, and says whether there were any.
    pub(super) fn hear_user(&mut self) -> bool {
        let waits = |(slot, need): &(Slot, &Need)| {
            slot.0 == self.gate && self.plan.additions.of(need).user_turn && !self.is_met(*slot)
        };
        let slots: Vec<_> = self.plan.needs().filter(waits).map(|(slot, _)| slot).collect();
        let replied = || Shown::Met(Grade::Observed, "the user replied".to_owned());
        self.needs.shown.extend(slots.iter().map(|slot| (*slot, replied())));
        !slots.is_empty()
    }

    pub(super) fn shell_line<'a>(&self, call: &'a ToolCall) -> Option<Sightings<'a>> {
        let (checks, text) = (&self.plan.checks, shell_line(call)?);
        let line = ShellLine::read(
            text,
            checks.iter().map(String::as_str),
            &self.place.cwd,
            self.place.home.as_deref(),
        )?;
        Some((text, line.sightings(checks.iter().map(String::as_str), &self.place.root)))
    }

    /// The ids of the requirements whose `before` names this call, and that are owed and not met.
    pub(super) fn held_back(
        &self,
        reach: &Reach,
        written: &[String],
        line: Option<&Sightings>,
    ) -> impl Iterator<Item = String> + use<> {
        let (plan, policy) = (&self.plan, &self.plan.policies[self.gate]);
        let holds_back = |(slot, need): &(Slot, &Need)| {
            let mut tools = plan.additions.of(need).before.iter();
            let is_due = (self.needs.owed.contains(slot) && !self.is_met(*slot))
                || (line.is_some() && plan.concerns(need, written).is_some());
            let Some(tool) = tools
                .find(|tool| is_due && policy.part_that_is(tool, reach, &self.place).is_some())
            else {
                return false;
            };
            let comes_first = |(text, seen): &Sightings| {
                let mut own = seen.iter().filter(|(check, _)| need.test.command() == Some(check));
                own.any(|(_, it)| it.comes_before(text, (tool, policy, &self.place)))
            };
            // A check whose result is hidden may well have passed.
            let was_tried = matches!(self.needs.shown.get(slot), Some(Shown::Uncounted(_)));
            need.test != Test::Note && !was_tried && !line.is_some_and(comes_first)
        };
        plan.needs()
            .filter(holds_back)
            .map(|(_, need)| need.id.clone())
            .collect::<Vec<_>>()
            .into_iter()
    }

    /// Notes what a call that was not refused shows.
    pub(super) fn take_evidence(
        &mut self,
        call: &Call,
        reach: &Reach,
        written: &[String],
        line: Option<&Sightings>,
    ) {
        let plan = Arc::clone(&self.plan);
        let outcome = match &call.ending {
            Ending::Ran(outcome) => outcome,
            _ => &Outcome::default(),
        };
        let is_wanted = self.opaque.is_none()
            || self.needs.shown.values().any(|it| matches!(it, Shown::Met(Grade::Observed, _)));
        let known = plan.checks.iter().map(String::as_str);
        let opaque = is_wanted
            .then(|| reach.opaque_programs(known, &self.place).into_iter().next())
            .flatten();
        self.needs.has_changes |= !tree::watched(&[], written).is_empty();
        for (slot, need) in plan.needs() {
            let path = plan.concerns(need, written);
            self.needs.owed.extend(path.map(|_| slot));
            self.needs.has_changes |= path.is_some() && need.test != Test::Note;
            let shown = match (&need.test, path, self.needs.shown.get(&slot)) {
                (Test::Changed(_) | Test::Exists(_), Some(path), _)
                    if plan.additions.of(need).contains.is_none() =>
                {
                    Shown::Met(Grade::Observed, format!("a call wrote {path}"))
                }
                _ if !self.is_open(slot) => continue,
                (Test::Check(_), Some(path), Some(_)) => Shown::Stale(path.clone()),
                (Test::Check(_), None, Some(Shown::Met(Grade::Observed, how)))
                    if opaque.is_some() =>
                {
                    let program = opaque.as_deref().unwrap_or_default();
                    Shown::Met(
                        Grade::Claimed,
                        format!("{how}; `{program}` ran later, and may have changed files"),
                    )
                }
                (Test::Used(tool), ..)
                    if outcome.exit().is_none_or(|code| code == 0)
                        && plan.policies[self.gate]
                            .tools_reached(reach, &self.place)
                            .contains(&tool.as_str()) =>
                {
                    Shown::Met(Grade::Observed, format!("a call of `{tool}`"))
                }
                _ => continue,
            };
            self.needs.shown.insert(slot, shown);
        }
        self.opaque = self.opaque.take().or(opaque);
        self.close_met_phases();
        for (check, sighting) in line.iter().flat_map(|(_, seen)| seen) {
            self.take_check(check, *sighting, outcome, written);
        }
        if shell_line(&call.call).is_some_and(|text| text.contains(PROGRAM)) {
            self.follow_gate(&outcome.text());
        }
        self.close_met_phases();
    }

    fn take_check(
        &mut self,
        check: &str,
        sighting: Sighting,
        outcome: &Outcome,
        written: &[String],
    ) {
        let plan = Arc::clone(&self.plan);
        for (slot, need) in plan.needs().filter(|(_, need)| need.test.command() == Some(check)) {
            let shown = match sighting
                .result(plan.additions.of(need), outcome, || plan.concerns(need, written).is_some())
            {
                _ if !self.is_open(slot) => continue,
                CheckResult::Counted { code, shortfall: None } => {
                    Shown::Met(Grade::Observed, format!("`{check}`, exit {code}"))
                }
                CheckResult::Counted { shortfall: Some(why), .. } => {
                    Shown::Failed(format!("`{check}` {why}"))
                }
                CheckResult::Uncounted(Some(why)) if !self.is_met(slot) => Shown::Uncounted(
                    format!("`{check}` {}", why.split(". Run it").next().unwrap_or_default()),
                ),
                CheckResult::Uncounted(_) => continue,
            };
            self.needs.shown.insert(slot, shown);
        }
    }

    /// Moves to the phase of the last gate that one of skillspec's own commands has printed. The run
    /// itself has accepted the needs of the phases that it has left.
    fn follow_gate(&mut self, output: &str) {
        let mut headings =
            output.lines().rev().filter_map(|line| line.strip_prefix("# ")?.split_once(", step "));
        let outline = &self.plan.outline;
        let is_finished = output.lines().any(|line| line.starts_with("Verdict: pass"));
        let Some(gate) = headings
            .find_map(|(id, _)| outline.position(id))
            .or(is_finished.then_some(outline.phases.len() + 1))
        else {
            return;
        };
        let left = self.plan.needs().filter(|(slot, _)| slot.0 < gate && !self.is_met(*slot));
        let accepted: Vec<_> = left
            .map(|(slot, _)| (slot, Shown::Met(Grade::Claimed, "its run went on".to_owned())))
            .collect();
        self.needs.shown.extend(accepted);
        (self.gate, self.is_guided) = (gate.min(self.plan.policies.len() - 1), true);
    }
}
