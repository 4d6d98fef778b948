//! Where a run stands: a pure fold over its rows. Its size follows the plan, not the ledger.

mod admit;
mod apply;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Ending, Evidence, Fault, Grade, Need, NeedKind, Origin, Outline, Setup};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    origin: Origin,
    setup: Setup,
    /// One for each phase of the outline.
    standings: Vec<Standing>,
    /// By phase, then by need. The closing needs are under the empty name.
    proofs: BTreeMap<String, BTreeMap<String, Proof>>,
    answers: BTreeMap<String, Answer>,
    /// Forbids that the agent says it kept, with the row that says so.
    held: BTreeMap<String, u64>,
    /// Forbids that were broken, with the first row that says so.
    violations: BTreeMap<String, u64>,
    denials: BTreeMap<String, u64>,
    flags: BTreeMap<String, u64>,
    faults: Vec<Fault>,
    paused: Option<String>,
    ending: Option<Ending>,
    sessions: Vec<String>,
    project_wide: bool,
    unwatched: bool,
    reminded: bool,
    last_ms: u64,

    /// Whether the current gate has been served since the run came to it.
    #[serde(default)]
    gate_seen: bool,
    gates_served: u64,
    tokens_served: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Open,
    Closed,
    /// Left or passed over by a declared jump.
    Skipped,
}

/// The latest word on a need.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub seq: u64,
    pub passed: bool,
    pub grade: Grade,
    pub evidence: Option<Evidence>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub seq: u64,
    /// None if the question was waived.
    pub choices: Vec<String>,
}

/// A need, by the index of its gate and its index there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct NeedSlot {
    pub(crate) gate: usize,
    pub(crate) need: usize,
}

impl State {
    pub(crate) fn new(origin: Origin, setup: Setup) -> Self {
        Self {
            standings: vec![Standing::Open; setup.outline.phases.len()],
            origin,
            setup,
            proofs: BTreeMap::new(),
            answers: BTreeMap::new(),
            held: BTreeMap::new(),
            violations: BTreeMap::new(),
            denials: BTreeMap::new(),
            flags: BTreeMap::new(),
            faults: Vec::new(),
            paused: None,
            ending: None,
            sessions: Vec::new(),
            project_wide: false,
            unwatched: false,
            reminded: false,
            last_ms: 0,

            gate_seen: false,
            gates_served: 0,
            tokens_served: 0,
        }
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn outline(&self) -> &Outline {
        &self.setup.outline
    }

    /// The index of the current phase, or the number of phases at the closing gate.
    pub(crate) fn gate(&self) -> usize {
        self.standings.iter().position(|s| *s == Standing::Open).unwrap_or(self.standings.len())
    }

    /// None on a route without phases, and at the closing gate.
    pub fn phase(&self) -> Option<&str> {
        self.outline().phase_id(self.gate())
    }

    /// One for each phase of the outline.
    pub fn standings(&self) -> &[Standing] {
        &self.standings
    }

    /// The latest word on a need of a phase, or on a closing need.
    pub fn proof(&self, phase: Option<&str>, id: &str) -> Option<&Proof> {
        self.proofs.get(phase.unwrap_or_default())?.get(id)
    }

    pub(crate) fn need(&self, slot: NeedSlot) -> &Need {
        &self.outline().needs(slot.gate)[slot.need]
    }

    pub(crate) fn proof_at(&self, slot: NeedSlot) -> Option<&Proof> {
        self.proof(self.outline().phase_id(slot.gate), &self.need(slot).id)
    }

    pub(crate) fn slots(&self, gate: usize) -> impl Iterator<Item = NeedSlot> + use<> {
        (0..self.outline().needs(gate).len()).map(move |need| NeedSlot { gate, need })
    }

    /// The needs of a gate that the agent has yet to prove.
    pub(crate) fn unmet(&self, gate: usize) -> impl Iterator<Item = NeedSlot> {
        self.slots(gate).filter(|slot| {
            self.need(*slot).kind != NeedKind::Route
                && self.proof_at(*slot).is_none_or(|proof| !proof.passed)
        })
    }

    /// `PHASE/ID` for a need of a phase other than the current one, else `ID`.
    pub(crate) fn name_of(&self, slot: NeedSlot) -> String {
        match self.outline().phase_id(slot.gate).filter(|_| slot.gate != self.gate()) {
            Some(phase) => format!("{phase}/{}", self.need(slot).id),
            None => self.need(slot).id.clone(),
        }
    }

    /// The grade of a phase's weakest proof; none while one is lacking. Closing a phase that
    /// requires nothing is a claim.
    pub fn phase_grade(&self, index: usize) -> Option<Grade> {
        let grades = self.slots(index).map(|slot| self.passed_grade(slot));
        grades.min().unwrap_or(Some(Grade::Claimed))
    }

    /// The grade of a need's proof, if the need is met.
    pub(crate) fn passed_grade(&self, slot: NeedSlot) -> Option<Grade> {
        self.proof_at(slot).filter(|proof| proof.passed).map(|proof| proof.grade)
    }

    pub(crate) fn open_requirements(&self) -> Vec<&str> {
        self.unmet(self.gate()).map(|slot| self.need(slot).id.as_str()).collect()
    }

    pub(crate) fn open_questions(&self) -> Vec<&str> {
        let ids = self.outline().questions.iter().map(|question| question.id.as_str());
        ids.filter(|id| !self.answers.contains_key(*id)).collect()
    }

    pub fn answers(&self) -> &BTreeMap<String, Answer> {
        &self.answers
    }

    /// The row in which the agent said that a forbid held.
    pub fn held(&self, forbid: &str) -> Option<u64> {
        self.held.get(forbid).copied()
    }

    /// What was broken, and the first row that says so.
    pub fn violations(&self) -> &BTreeMap<String, u64> {
        &self.violations
    }

    /// How many calls a hook stopped for this forbid.
    pub fn denials(&self, forbid: &str) -> u64 {
        self.denials.get(forbid).copied().unwrap_or(0)
    }

    /// How many calls a hook would have stopped, had it not been only observing.
    pub fn flags(&self, forbid: &str) -> u64 {
        self.flags.get(forbid).copied().unwrap_or(0)
    }

    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    pub(crate) fn add_fault(&mut self, fault: Fault) {
        if self.faults.len() < Fault::MAX_KEPT && !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    /// Why the run was paused, until its next step.
    pub fn paused(&self) -> Option<&str> {
        self.paused.as_deref()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    pub fn is_open(&self) -> bool {
        self.ending.is_none()
    }

    /// Whether the run holds for a session: its own, or any if it was started outside one.
    pub fn applies_to(&self, session: Option<&str>) -> bool {
        self.project_wide || session.is_some_and(|id| self.sessions.iter().any(|own| own == id))
    }

    /// Whether a hook saw every command of the run, with no lapse between them.
    pub fn watched_throughout(&self) -> bool {
        !self.unwatched
    }

    pub fn idle_limit_minutes(&self) -> u32 {
        self.origin.idle_minutes
    }

    /// Whether the run has been left alone for longer than its limit. A limit of 0 is none.
    pub fn is_idle(&self, now_ms: u64) -> bool {
        let limit = u64::from(self.origin.idle_minutes) * 60_000;
        limit > 0 && now_ms.saturating_sub(self.last_ms) > limit
    }

    /// Whether a hook has reminded the agent of its gate since its last step.
    pub(crate) fn reminded(&self) -> bool {
        self.reminded
    }

    pub(crate) fn gate_seen(&self) -> bool {
        self.gate_seen
    }

    /// How many gates were served, and their size in estimated tokens.
    pub fn served(&self) -> (u64, u64) {
        (self.gates_served, self.tokens_served)
    }
}
