//! How each row changes the state.

use std::collections::BTreeMap;

use super::admit::ProofSubject;
use super::{Answer, NeedSlot, Proof, Standing, State};
use crate::{Call, Ending, Event, Evidence, Fault, Grade, Need, Refusal, Row, Setup, Test};

impl State {
    /// Applies a row that was read from the ledger.
    ///
    /// skillspec never writes a row that the rules refuse, so such a chained row is a fault. v0 did
    /// not check its rows, so they are applied anyway, and are a fault only if they close a phase
    /// out of order or follow the run's end. A violation always counts.
    pub(crate) fn replay(&mut self, row: &Row) {
        let Err(refusal) = self.admit(row) else { return self.apply(row) };
        let ended = matches!(refusal, Refusal::Ended(_));
        let disorder =
            row.event == Event::PhaseCompleted && matches!(refusal, Refusal::OutOfOrder { .. });
        if row.is_chained() || ended || disorder {
            self.add_fault(Fault::Inadmissible { seq: row.seq, why: refusal.to_string() });
        }
        if (!row.is_chained() && !ended) || row.event.is_violation() {
            self.apply(row);
        }
    }

    pub(crate) fn apply(&mut self, row: &Row) {
        self.note_activity(row);
        self.gate_seen &= !(row.event.leaves_phase() || row.event == Event::Replanned);
        self.stopped_for_user &= !(row.event.leaves_phase() || row.changes_plan());
        let subject = row.subject().unwrap_or("unnamed").to_owned();
        match row.event {
            event if event.is_proof() => self.apply_proof(row),
            event if event.is_violation() => {
                self.violations.entry(subject).or_insert(row.seq);
            }
            Event::PhaseCompleted => self.close(row),
            Event::PhaseBlocked => self.paused = Some(row.message.clone().unwrap_or_default()),
            Event::PhaseStarted => self.paused = None,
            Event::ElicitationAnswered | Event::ElicitationWaived => self.answer(subject, row),
            // Only skillspec writes the events below, so they are ignored in an unchained row.
            _ if !row.is_chained() => {}
            Event::JumpTaken => self.jump(&subject),
            Event::PhaseSkipped => self.skip(row),
            Event::CycleStarted => {
                self.repeats = self.repeats.saturating_add(1);
                self.reopen(0, true);
            }
            Event::AgentStopped => self.stopped_for_user = true,
            Event::UserReplied => self.hear_user(row),
            Event::RunStarted | Event::RunResumed => self.bind(row),
            Event::Replanned => row.setup.iter().for_each(|setup| self.replan(setup)),
            Event::ForbidsHeld => {
                let forbids = self.setup.outline.forbids.iter();
                self.held.extend(forbids.map(|forbid| (forbid.id.clone(), row.seq)));
            }
            Event::GateServed => {
                self.gate_seen = true;
                self.gates_served += 1;
                self.tokens_served = self.tokens_served.saturating_add(row.tokens.unwrap_or(0));
            }
            Event::RunSealed => self.ending = Some(Ending::Sealed),
            Event::RunAborted => self.ending = Some(Ending::Aborted),
            Event::CallObserved => self.observe(row),
            Event::CallDenied => *self.denials.entry(subject).or_default() += 1,
            Event::CallFlagged => *self.flags.entry(subject).or_default() += 1,
            Event::HookDetached => self.lose_sight(row.message.as_deref().unwrap_or_default()),
            event if event.is_finding() => self.apply_files(row),
            Event::StopReminded => self.reminded = true,
            _ => {}
        }
    }

    /// Updates the time of the last row, and notes any period in which no hook was watching.
    fn note_activity(&mut self, row: &Row) {
        self.unwatched |= !row.is_chained();
        let was_idle = self.last_ms > 0 && self.is_idle(row.at_unix_ms);
        if was_idle {
            self.lose_sight("the run was idle for longer than its limit");
        }
        // Only a step takes an idle run up again.
        if !(row.event.is_finding() || was_idle && row.event.is_from_hook()) {
            self.last_ms = self.last_ms.max(row.at_unix_ms);
        }
        if self.is_guard() {
            // A hook writes all of its rows, and its records of the files show that it is in use.
            self.last_ms = self.last_ms.max(row.at_unix_ms);
            self.reminded &= !(row.event.leaves_phase() || row.event == Event::RunResumed);
        } else if !(row.event.is_from_hook()
            || row.event.is_finding()
            || row.event == Event::TornLineSetAside)
        {
            self.unwatched |= row.watch.is_none();
            self.reminded = false;
        }
    }

    fn lose_sight(&mut self, why: &str) {
        if !std::mem::replace(&mut self.unwatched, true) {
            self.lapse = Some(why.to_owned());
        }
    }

    /// Adds the row's sessions to those that the run applies to.
    fn bind(&mut self, row: &Row) {
        if row.event == Event::RunStarted {
            (self.project_wide, self.started_ms) = (row.sessions.is_empty(), row.at_unix_ms);
        }
        self.user_moved_on = false;
        for session in &row.sessions {
            if !self.sessions.contains(session) {
                self.sessions.push(session.clone());
            }
        }
    }

    fn apply_proof(&mut self, row: &Row) {
        let (Ok(target), Some(passed)) = (self.target(row), row.succeeded()) else { return };
        let Some(grade) = row.worth().or((!passed).then_some(Grade::Claimed)) else { return };
        match target {
            ProofSubject::Forbid(id) if passed => drop(self.held.insert(id.to_owned(), row.seq)),
            ProofSubject::Forbid(id) => {
                self.violations.entry(id.to_owned()).or_insert(row.seq);
            }
            ProofSubject::Need(slot) => {
                let standing = self.proof_at(slot);
                // A later failure must not lower the grade that is needed to override the first.
                let bar = standing.filter(|old| !old.passed).map(|old| old.grade);
                let grade = bar.filter(|_| !passed).map_or(grade, |bar| bar.max(grade));
                let weaker = standing.is_some_and(|old| old.passed && old.grade > grade);
                if !passed || (!weaker && grade >= self.least_grade(slot, row.watch.is_some())) {
                    let evidence = row.evidence.clone();
                    self.set_proof(slot, Proof { seq: row.seq, passed, grade, evidence });
                    self.paused = self.paused.take().filter(|_| !passed);
                }
            }
        }
    }

    fn set_proof(&mut self, slot: NeedSlot, proof: Proof) {
        self.note_result(slot);
        let phase = self.outline().phase_id(slot.gate).unwrap_or_default().to_owned();
        let id = self.need(slot).id.clone();
        self.proofs.entry(phase).or_default().insert(id, proof);
    }

    /// Meets the current gate's `used` needs that match a call, unless the call is known to have
    /// failed.
    fn observe(&mut self, row: &Row) {
        let succeeded = |call: &&Call| call.completed || call.exit.unwrap_or(0) == 0;
        let Some(call) = row.call.as_ref().filter(succeeded) else { return };
        for slot in self.slots(self.gate()) {
            if let Test::Used(tool) = &self.need(slot).test
                && call.tools.contains(tool)
            {
                let evidence =
                    Some(Evidence { exit_code: call.exit, ..Evidence::new("call", tool) });
                let proof = Proof { seq: row.seq, passed: true, grade: Grade::Observed, evidence };
                self.set_proof(slot, proof);
            }
        }
    }

    /// Meets the needs that wait for the user, if the agent had stopped for them.
    fn hear_user(&mut self, row: &Row) {
        if !std::mem::take(&mut self.stopped_for_user) {
            self.user_moved_on = self.is_guard();
            return;
        }
        for slot in self.awaiting_user().collect::<Vec<_>>() {
            let evidence = Some(Evidence::new("prompt", "the user replied"));
            self.set_proof(
                slot,
                Proof { seq: row.seq, passed: true, grade: Grade::Observed, evidence },
            );
        }
    }

    fn skip(&mut self, row: &Row) {
        let (gate, Some(phase)) = (self.gate(), self.phase().map(str::to_owned)) else { return };
        (self.standings[gate], self.paused) = (Standing::Skipped, None);
        self.skips.insert(phase, row.message.clone().unwrap_or_default());
    }

    fn close(&mut self, row: &Row) {
        let gate = row.phase.as_deref().and_then(|phase| self.outline().position(phase));
        if let Some(gate) = gate.filter(|_| row.succeeded() == Some(true)) {
            self.standings[gate] = Standing::Closed;
            self.paused = None;
        }
    }

    fn answer(&mut self, id: String, row: &Row) {
        let waived = row.event == Event::ElicitationWaived;
        let has_reason = row.message.as_ref().is_some_and(|reason| !reason.trim().is_empty());
        if row.succeeded() == Some(true) && (row.worth().is_some() || (waived && has_reason)) {
            let given = row.choices().into_iter().filter(|_| !waived).map(str::to_owned);
            self.answers.insert(id, Answer { seq: row.seq, choices: given.collect() });
            self.paused = None;
        }
    }

    /// A jump forward skips the phases in between, and a jump back reopens them.
    fn jump(&mut self, label: &str) {
        let (from, Ok(to)) = (self.gate(), self.jump_target(label)) else { return };
        self.paused = None;
        if to > from {
            return self.standings[from..to].fill(Standing::Skipped);
        }
        self.reopen(to, false);
    }

    /// Reopens the phases from `to` on, and discards their proofs.
    fn reopen(&mut self, to: usize, is_new_cycle: bool) {
        self.reopen_changed(to, is_new_cycle);
        self.standings[to..].fill(Standing::Open);
        self.held.clear();
        self.proofs.remove("");
        for phase in &self.setup.outline.phases[to..] {
            self.proofs.remove(&phase.id);
            self.skips.remove(&phase.id);
        }
    }

    /// Switches to a new plan. A need keeps its proof if it is unchanged and in the same phase.
    /// Closed phases stay closed up to the first one that is new or has a need without proof.
    fn replan(&mut self, setup: &Setup) {
        let Setup { outline: old, additions, .. } =
            std::mem::replace(&mut self.setup, setup.clone());
        let asks_the_same = |need: &Need| additions.of(need) == setup.additions.of(need);
        let new = &setup.outline;
        if old == *new {
            return;
        }
        let mut proofs = std::mem::take(&mut self.proofs);
        for gate in 0..=new.phases.len() {
            let phase = new.phase_id(gate);
            let before = phase.map_or(Some(old.phases.len()), |phase| old.position(phase));
            let before = before.map_or(&[][..], |before| old.needs(before));
            let name = phase.unwrap_or_default();
            let mut kept = proofs.remove(name).unwrap_or_default();
            kept.retain(|id, _| {
                new.needs(gate)
                    .iter()
                    .any(|n| n.id == *id && before.contains(n) && asks_the_same(n))
            });
            self.proofs.insert(name.to_owned(), kept);
        }
        let ids = old.phases.iter().map(|phase| &phase.id);
        let was: BTreeMap<_, _> = ids.zip(std::mem::take(&mut self.standings)).collect();
        self.standings = vec![Standing::Open; new.phases.len()];
        for (gate, phase) in new.phases.iter().enumerate() {
            self.standings[gate] = match was.get(&phase.id) {
                Some(Standing::Closed) if self.unmet(gate).next().is_none() => Standing::Closed,
                Some(Standing::Skipped)
                    if self.skips.contains_key(&phase.id)
                        && !setup.additions.optional.contains(&phase.id) =>
                {
                    break;
                }
                Some(Standing::Skipped) if old.route == new.route => Standing::Skipped,
                _ => break,
            };
        }
        if self.phase().is_some() {
            self.proofs.remove("");
        }
        self.held.clear();
        self.answers.retain(|id, answer| {
            let question = new.questions.iter().find(|question| question.id == *id);
            question.is_none_or(|q| answer.choices.iter().all(|given| q.choices.contains(given)))
        });
    }
}
