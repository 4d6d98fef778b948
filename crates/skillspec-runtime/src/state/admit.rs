//! Decides whether a row may come next in a run. The same rules apply when a row is written and
//! when it is replayed.

use skillspec_contract::v2::END;

use super::{NeedSlot, Standing, State};
use crate::{Event, Grade, NeedKind, Refusal, Row, Test};

/// What a row of proof is about.
pub(super) enum ProofSubject<'a> {
    Need(NeedSlot),
    Forbid(&'a str),
}

/// Unwraps a field that the row's event requires.
fn field<'a>(row: &Row, value: Option<&'a str>, field: &'static str) -> Result<&'a str, Refusal> {
    value.ok_or(Refusal::Incomplete { event: row.event.name(), field })
}

impl State {
    /// Checks that `row` is allowed in the current state.
    pub(crate) fn admit(&self, row: &Row) -> Result<(), Refusal> {
        if let Some(ending) = self.ending {
            return Err(Refusal::Ended(ending));
        }
        match row.event {
            event if event.is_proof() => self.admit_proof(row),
            Event::RequirementStarted => self.target(row).map(drop),
            Event::PhaseStarted => self.reached(field(row, row.phase.as_deref(), "a phase")?),
            Event::PhaseCompleted => self.admit_close(field(row, row.phase.as_deref(), "a phase")?),
            Event::PhaseSkipped => self.admit_skip(row.phase.as_deref()),
            Event::JumpTaken => self.jump_target(field(row, row.subject(), "a label")?).map(drop),
            Event::ElicitationAnswered => self.admit_answer(row),
            Event::ElicitationWaived => field(row, row.subject(), "an id").map(drop),
            Event::RunSealed if self.is_guard() => Ok(()),
            Event::RunSealed | Event::ForbidsHeld => self.admit_finish(),
            event if event.is_from_hook() || event.is_finding() => Ok(()),
            _ => row.phase.as_deref().map_or(Ok(()), |phase| self.reached(phase)),
        }
    }

    fn index_of(&self, phase: &str) -> Result<usize, Refusal> {
        let known = self.outline().phases.iter().map(|phase| &phase.id);
        self.outline().position(phase).ok_or_else(|| Refusal::unknown("phase", phase, known))
    }

    fn out_of_order(&self, id: &str) -> Refusal {
        Refusal::OutOfOrder { id: id.to_owned(), current: self.gate_name().to_owned() }
    }

    pub(crate) fn gate_name(&self) -> &str {
        self.phase().unwrap_or("the closing gate")
    }

    /// Checks that `phase` is the current phase or an earlier one.
    fn reached(&self, phase: &str) -> Result<(), Refusal> {
        if self.index_of(phase)? > self.gate() { Err(self.out_of_order(phase)) } else { Ok(()) }
    }

    /// Finds a need by its id. Without a phase, it searches the current gate, then the earlier
    /// ones, then the later ones.
    pub(crate) fn locate(&self, phase: Option<&str>, id: &str) -> Result<NeedSlot, Refusal> {
        let (current, last) = (self.gate(), self.standings.len());
        let gates: Vec<usize> = match phase {
            Some(phase) => vec![self.index_of(phase)?],
            None => (0..=current).rev().chain(current + 1..=last).collect(),
        };
        let mut slots = gates.iter().flat_map(|gate| self.slots(*gate));
        slots.find(|slot| self.need(*slot).id == id).ok_or_else(|| {
            let known = self.outline().needs(gates[0]).iter().map(|need| &need.id);
            Refusal::unknown("requirement", id, known)
        })
    }

    pub(super) fn target<'a>(&self, row: &'a Row) -> Result<ProofSubject<'a>, Refusal> {
        let id = field(row, row.subject(), "an id")?;
        let mut closing = self.slots(self.standings.len());
        if row.phase.is_none()
            && let Some(slot) = closing.find(|slot| self.need(*slot).id == id)
        {
            return Ok(ProofSubject::Need(slot));
        }
        if row.event == Event::ObligationSatisfied
            && self.outline().forbids.iter().any(|forbid| forbid.id == id)
        {
            return Ok(ProofSubject::Forbid(id));
        }
        self.locate(row.phase.as_deref(), id).map(ProofSubject::Need)
    }

    /// The need that a row of proof is about, if it is about one.
    pub(crate) fn slot_of(&self, row: &Row) -> Option<NeedSlot> {
        match self.target(row) {
            Ok(ProofSubject::Need(slot)) if row.event.is_proof() => Some(slot),
            _ => None,
        }
    }

    /// Checks that the run has reached the need's gate. A route check may be proven early.
    pub(crate) fn admit_slot(&self, slot: NeedSlot) -> Result<(), Refusal> {
        let need = self.need(slot);
        // A guard run never comes to its closing gate.
        let is_open_early = need.kind == NeedKind::RouteCheck
            || (self.is_guard() && slot.gate == self.standings.len());
        let early = slot.gate > self.gate() && !is_open_early;
        if early { Err(self.out_of_order(&need.id)) } else { Ok(()) }
    }

    fn admit_proof(&self, row: &Row) -> Result<(), Refusal> {
        let ProofSubject::Need(slot) = self.target(row)? else { return Ok(()) };
        self.admit_slot(slot)?;
        let (need, Some(grade)) = (self.need(slot), row.worth()) else { return Ok(()) };
        let ran = row.evidence.as_ref().map(|evidence| evidence.reference.as_str());
        if let Some(declared) = need.test.command()
            && grade == Grade::Verified
            && ran != Some(declared)
        {
            return Err(Refusal::WrongCommand { id: need.id.clone(), declared: declared.into() });
        }
        let proven = self.proof_at(slot).is_some_and(|proof| proof.passed);
        if row.succeeded() == Some(true)
            && !proven
            && grade < self.least_grade(slot, row.watch.is_some())
        {
            let (id, added) = (need.id.clone(), self.added_to(need));
            // The usual refusal would quote a demand that is not this need's.
            return Err(match added.fails || added.user_turn {
                true => Refusal::StillOpen { gate: self.gate_name().to_owned(), open: vec![id] },
                false => Refusal::NotClaimable { id, test: need.test.clone() },
            });
        }
        Ok(())
    }

    /// The lowest grade of evidence that meets a need. After a failure, the new evidence must be at
    /// least as strong as the failure's, so a note cannot override a failed check.
    pub(crate) fn least_grade(&self, slot: NeedSlot, watched: bool) -> Grade {
        let by_test = match self.need(slot).test {
            _ if watched && self.added_to(self.need(slot)).user_turn => Grade::Observed,
            Test::Note | Test::Command(_) => Grade::Claimed,
            Test::Used(_) if watched => Grade::Observed,
            Test::Used(_) => Grade::Claimed,
            Test::Check(_) if self.is_guard() => Grade::Observed,
            Test::Check(_) | Test::Exists(_) | Test::Changed(_) => Grade::Verified,
        };
        let failure = self.proof_at(slot).filter(|proof| !proof.passed);
        failure.map_or(by_test, |failure| failure.grade.max(by_test))
    }

    fn admit_close(&self, phase: &str) -> Result<(), Refusal> {
        let gate = self.index_of(phase)?;
        match self.standings[gate] {
            Standing::Closed => Ok(()),
            _ if gate != self.gate() => Err(self.out_of_order(phase)),
            _ if self.is_guard() && self.awaited(gate).next().is_none() => Ok(()),
            _ => self.admit_leaving(),
        }
    }

    /// Checks that `phase` is the current one, and optional.
    fn admit_skip(&self, phase: Option<&str>) -> Result<(), Refusal> {
        let optional = &self.setup.additions.optional;
        match phase.filter(|phase| optional.contains(*phase)) {
            Some(phase) if Some(phase) == self.phase() => Ok(()),
            Some(phase) => Err(self.out_of_order(phase)),
            None => Err(Refusal::unknown("optional phase", self.gate_name(), optional)),
        }
    }

    /// Checks that the current gate's needs are met and the questions are answered. `after_success`
    /// actions are not required for this.
    pub(crate) fn admit_leaving(&self) -> Result<(), Refusal> {
        let needs = self.unmet(self.gate()).map(|slot| self.need(slot));
        let due = needs.filter(|need| need.kind != NeedKind::AfterSuccess);
        let open = self.open_questions().into_iter().chain(due.map(|need| need.id.as_str()));
        let open: Vec<String> = open.map(str::to_owned).collect();
        let gate = self.phase().or(self.outline().route.as_deref()).unwrap_or_default().to_owned();
        if open.is_empty() { Ok(()) } else { Err(Refusal::StillOpen { gate, open }) }
    }

    /// Checks that no phase or question is open.
    pub(crate) fn admit_finish(&self) -> Result<(), Refusal> {
        match self.phase().or(self.open_questions().first().copied()) {
            Some(open) => Err(Refusal::Unfinished(open.to_owned())),
            None => Ok(()),
        }
    }

    /// The index of the gate that a jump of the current phase leads to.
    pub(super) fn jump_target(&self, label: &str) -> Result<usize, Refusal> {
        let jumps = self.outline().phases.get(self.gate()).map_or(&[][..], |phase| &phase.jumps);
        match jumps.iter().find(|(when, _)| when == label) {
            Some((_, target)) if target == END => {
                Ok(self.index_of(END).unwrap_or(self.standings.len()))
            }
            Some((_, target)) => self.index_of(target),
            None => Err(Refusal::unknown("jump", label, jumps.iter().map(|(when, _)| when))),
        }
    }

    /// Checks an answer's choices. The plan does not list optional questions, so `Step` checks
    /// those against the contract.
    fn admit_answer(&self, row: &Row) -> Result<(), Refusal> {
        let id = field(row, row.subject(), "an id")?;
        let Some(question) = self.outline().questions.iter().find(|q| q.id == id) else {
            return Ok(());
        };
        match row.choices().into_iter().find(|given| !question.choices.iter().any(|c| c == given)) {
            Some(given) => Err(Refusal::unknown("choice", given, &question.choices)),
            None => Ok(()),
        }
    }
}
