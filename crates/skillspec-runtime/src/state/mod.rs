//! The state of a run, computed from its ledger's rows without any other input. Its size depends on
//! the plan and not on the length of the ledger.

mod admit;
mod apply;
mod files;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::files::FileState;
use crate::{Ending, Evidence, Fault, Grade, Need, NeedKind, Origin, Outline, Setup};

/// What a run has proven so far, and where it is in its plan.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    origin: Origin,
    setup: Setup,
    /// One for each phase of the outline.
    standings: Vec<Standing>,
    /// By phase id, then by need id. The needs of the closing gate are under the empty string.
    proofs: BTreeMap<String, BTreeMap<String, Proof>>,
    answers: BTreeMap<String, Answer>,
    /// The forbids that the agent says it respected, each with the number of the row that says so.
    held: BTreeMap<String, u64>,
    /// Forbids that were broken, with the first row that says so.
    violations: BTreeMap<String, u64>,
    /// For each forbid, the number of calls that a hook blocked.
    denials: BTreeMap<String, u64>,
    /// For each forbid, the number of calls that a hook in observe mode would have blocked.
    flags: BTreeMap<String, u64>,
    faults: Vec<Fault>,
    paused: Option<String>,
    ending: Option<Ending>,
    sessions: Vec<String>,
    /// The run was started outside any agent session, so it applies to all of them.
    project_wide: bool,
    /// At some point no hook was watching, or the run was idle.
    unwatched: bool,
    reminded: bool,
    last_ms: u64,

    /// Whether the current gate has been served since the run came to it.
    #[serde(default)]
    gate_seen: bool,
    gates_served: u64,
    tokens_served: u64,
    #[serde(default)]
    started_ms: u64,
    /// Why a hook that was watching stopped doing so for a while.
    #[serde(default)]
    lapse: Option<String>,
    #[serde(default)]
    pub(crate) files: FileState,
    /// For each optional phase that was passed over, the reason that was given.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    skips: BTreeMap<String, String>,
    /// How many times a plan that repeats has gone back to its first phase.
    #[serde(default)]
    repeats: u32,
    /// Whether the agent has ended a turn at the current gate, which waits for the user.
    #[serde(default)]
    stopped_for_user: bool,
    /// In a guard run, the user has sent another prompt since the skill was last activated.
    #[serde(default)]
    pub(crate) user_moved_on: bool,
}

/// The status of one phase.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It is the current phase, or has not been reached.
    Open,
    /// The agent completed it.
    Closed,
    /// A jump left it or passed over it, or it is optional and was skipped.
    Skipped,
}

/// The result that currently counts for a need, which may be a failure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// The number of the row that recorded it.
    pub seq: u64,
    /// Whether the need was met.
    pub passed: bool,
    /// How far the result can be trusted.
    pub grade: Grade,
    /// What the row offered as proof. A failure may have none.
    pub evidence: Option<Evidence>,
}

/// The user's answer to a question.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The number of the row that recorded it.
    pub seq: u64,
    /// The ids of the chosen answers. Empty if the question was waived.
    pub choices: Vec<String>,
}

/// The position of a need in the plan: the index of its gate, and its index among that gate's
/// needs.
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
            started_ms: 0,
            lapse: None,
            files: FileState::default(),
            skips: BTreeMap::new(),
            repeats: 0,
            stopped_for_user: false,
            user_moved_on: false,
        }
    }

    /// The facts that were fixed when the run started.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The contract and plan that the run now follows.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The current plan.
    pub fn outline(&self) -> &Outline {
        &self.setup.outline
    }

    /// The index of the current phase, or the number of phases at the closing gate.
    pub(crate) fn gate(&self) -> usize {
        self.standings.iter().position(|s| *s == Standing::Open).unwrap_or(self.standings.len())
    }

    /// The id of the current phase. `None` at the closing gate, which is the only gate of a route
    /// without phases.
    pub fn phase(&self) -> Option<&str> {
        self.outline().phase_id(self.gate())
    }

    /// The status of each phase, in the order of [`Outline::phases`].
    pub fn standings(&self) -> &[Standing] {
        &self.standings
    }

    /// The result that counts for the need `id` of a phase, or of the closing gate if `phase` is
    /// `None`.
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

    /// The grade of the weakest proof in the phase at `index`, or `None` if one of its needs is
    /// unmet. A phase without needs is graded as claimed.
    pub fn phase_grade(&self, index: usize) -> Option<Grade> {
        let grades = self.slots(index).map(|slot| self.passed_grade(slot));
        grades.min().unwrap_or(Some(Grade::Claimed))
    }

    /// The grade of a need's proof, if the need is met.
    pub(crate) fn passed_grade(&self, slot: NeedSlot) -> Option<Grade> {
        self.proof_at(slot).filter(|proof| proof.passed).map(|proof| proof.grade)
    }

    /// The reason that was given for skipping an optional phase.
    #[doc(hidden)]
    pub fn skipped_because(&self, phase: &str) -> Option<&str> {
        self.skips.get(phase).map(String::as_str)
    }

    /// The number of the current cycle, from 1. Only a plan that repeats has more than one.
    #[doc(hidden)]
    pub fn cycle(&self) -> u32 {
        self.repeats.saturating_add(1)
    }

    /// The current gate's unmet needs that the user's next prompt can meet.
    pub(crate) fn awaiting_user(&self) -> impl Iterator<Item = NeedSlot> {
        self.unmet(self.gate()).filter(|slot| self.added_to(self.need(*slot)).user_turn)
    }

    pub(crate) fn has_stopped_for_user(&self) -> bool {
        self.stopped_for_user
    }

    pub(crate) fn open_requirements(&self) -> Vec<&str> {
        self.unmet(self.gate()).map(|slot| self.need(slot).id.as_str()).collect()
    }

    pub(crate) fn open_questions(&self) -> Vec<&str> {
        let ids = self.outline().questions.iter().map(|question| question.id.as_str());
        ids.filter(|id| !self.answers.contains_key(*id)).collect()
    }

    /// The answers so far, by question id.
    pub fn answers(&self) -> &BTreeMap<String, Answer> {
        &self.answers
    }

    /// The number of the row in which the agent said that it respected this forbid.
    pub fn held(&self, forbid: &str) -> Option<u64> {
        self.held.get(forbid).copied()
    }

    /// The forbids that were broken, each with the number of the first row that says so.
    pub fn violations(&self) -> &BTreeMap<String, u64> {
        &self.violations
    }

    /// How many calls a hook stopped for this forbid.
    pub fn denials(&self, forbid: &str) -> u64 {
        self.denials.get(forbid).copied().unwrap_or(0)
    }

    /// How many calls a hook in observe mode would have blocked for this forbid.
    pub fn flags(&self, forbid: &str) -> u64 {
        self.flags.get(forbid).copied().unwrap_or(0)
    }

    /// The reasons why the ledger cannot be trusted. Empty for an intact run.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    pub(crate) fn add_fault(&mut self, fault: Fault) {
        if self.faults.len() < Fault::MAX_KEPT && !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    /// The reason for the pause, if the run is paused. Any progress ends a pause.
    pub fn paused(&self) -> Option<&str> {
        self.paused.as_deref()
    }

    /// How the run ended, or `None` while it is open.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// Whether the run has been neither finished nor aborted.
    pub fn is_open(&self) -> bool {
        self.ending.is_none()
    }

    /// Whether the run restricts this agent session. It restricts those that started or resumed it,
    /// or all of them if it was started outside a session.
    pub fn applies_to(&self, session: Option<&str>) -> bool {
        self.project_wide || session.is_some_and(|id| self.sessions.iter().any(|own| own == id))
    }

    pub(crate) fn shares_session_with(&self, other: &Self) -> bool {
        self.sessions.iter().any(|id| other.sessions.contains(id))
    }

    /// Whether a hook saw every command of the run, and the run never went idle or lost its hook.
    pub fn watched_throughout(&self) -> bool {
        !self.unwatched
    }

    /// Why a hook that had been watching the run did not see all of it.
    #[doc(hidden)]
    pub fn lapse(&self) -> Option<&str> {
        self.lapse.as_deref()
    }

    /// Whether `session` resumed the run, which another session had started.
    pub(crate) fn was_taken_over_by(&self, session: Option<&str>) -> bool {
        !self.project_wide && self.sessions.iter().skip(1).any(|own| Some(own.as_str()) == session)
    }

    pub(crate) fn started_ms(&self) -> u64 {
        self.started_ms
    }

    /// See [`Origin::idle_minutes`].
    pub fn idle_limit_minutes(&self) -> u32 {
        self.origin.idle_minutes
    }

    /// Whether the last row is older than the run's idle limit. Hooks do not enforce an idle run.
    pub fn is_idle(&self, now_ms: u64) -> bool {
        let limit = u64::from(self.origin.idle_minutes) * 60_000;
        limit > 0 && self.idle_ms(now_ms) > limit
    }

    pub(crate) fn idle_ms(&self, now_ms: u64) -> u64 {
        now_ms.saturating_sub(self.last_ms)
    }

    /// Whether a hook has reminded the agent of its gate since its last step. In a guard run, whether
    /// the agent has been reminded or has ended its turn since it last made something due.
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
