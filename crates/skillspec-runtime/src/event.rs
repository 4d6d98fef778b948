//! The kinds of ledger row, and who may write each.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who may write an event to the ledger.
#[derive(PartialEq)]
enum Writer {
    /// The agent may claim it. skillspec writes some of these too, when it has checked the facts.
    Agent,
    /// Only skillspec's own commands.
    Skillspec,
    /// Only a hook.
    Hook,
    /// Either of those two, as a side effect of what it was doing.
    Either,
}

/// What an event means for the verdict on a run.
#[derive(PartialEq)]
enum Category {
    /// It says whether a requirement was met.
    Proof,
    /// It says that something forbidden was done.
    Violation,
    Other,
}

/// Defines [`Event`] from a table. Each row has a variant, its name in the ledger, its [`Writer`]
/// and its [`Category`].
macro_rules! events {
    ($($(#[$doc:meta])* $variant:ident $name:literal $(= $number:literal)? $writer:ident $category:ident,)*) => {
        /// The kind of a ledger row.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub enum Event {
            $($(#[$doc])* #[serde(rename = $name)] $variant $(= $number)?,)*
            /// A name that this version does not know. It changes nothing.
            #[default]
            #[serde(rename = "unknown", other)]
            Unknown = 35,
        }

        impl Event {
            const ALL: &[Self] = &[$(Self::$variant),*];

            const fn properties(self) -> (&'static str, Writer, Category) {
                match self {
                    $(Self::$variant => ($name, Writer::$writer, Category::$category),)*
                    Self::Unknown => ("unknown", Writer::Skillspec, Category::Other),
                }
            }
        }
    };
}

events! {
    /// The agent began work on a phase. This ends a pause.
    PhaseStarted "phase_started" Agent Other,
    /// A phase was closed.
    PhaseCompleted "phase_completed" Agent Other,
    /// The run was paused. The row's message says why.
    PhaseBlocked "phase_blocked" Agent Other,
    /// The agent began work on a requirement.
    RequirementStarted "requirement_started" Agent Other,
    /// A requirement of a phase was met.
    RequirementSatisfied "requirement_satisfied" Agent Proof,
    /// A requirement of a phase was tried and not met.
    RequirementFailed "requirement_failed" Agent Proof,
    /// The work of the route as a whole is done.
    RouteFulfilled "route_fulfilled" Agent Proof,
    /// One of the route's `checks` was made.
    RouteCheckCompleted "route_check_completed" Agent Proof,
    /// One of the `after_success` actions was carried out.
    AfterSuccessCompleted "after_success_completed" Agent Proof,
    /// A requirement of any kind was met, or one forbid was respected.
    ObligationSatisfied "obligation_satisfied" Agent Proof,
    /// The user answered a question. The row's evidence lists the choices.
    ElicitationAnswered "elicitation_answered" Agent Other,
    /// A question was left unanswered, for a reason that the row gives.
    ElicitationWaived "elicitation_waived" Agent Other,
    /// Evidence that belongs to no particular requirement.
    EvidenceAttached "evidence_attached" Agent Other,
    /// The agent handed work to another skill.
    HandoffStarted "handoff_started" Agent Other,
    /// The other skill finished that work.
    HandoffCompleted "handoff_completed" Agent Other,
    /// The agent reported its token usage.
    StatsCollected "stats_collected" Agent Other,
    /// The agent gave its final answer to the user.
    FinalResponseSent "final_response_sent" Agent Other,
    /// Another v0 name for `forbid_violated`.
    ForbiddenAction "forbidden_action" Agent Violation,
    /// Another v0 name for `forbid_violated`.
    ForbiddenActionObserved "forbidden_action_observed" Agent Violation,
    /// The agent reported that it did something forbidden.
    ForbidViolated "forbid_violated" Agent Violation,
    /// The first chained row, which holds the run's origin and plan.
    RunStarted "run_started" Skillspec Other,
    /// The run was resumed, possibly in another agent session.
    RunResumed "run_resumed" Skillspec Other,
    /// The contract was edited or the route changed. The row holds the new plan.
    Replanned "replanned" Skillspec Other,
    /// The run took one of the current phase's declared jumps.
    JumpTaken "jump_taken" Skillspec Other,
    /// On finishing, the agent said that it had respected every forbid.
    ForbidsHeld "forbids_held" Skillspec Other,
    /// A gate was printed for the agent. The row holds its size in tokens.
    GateServed "gate_served" Skillspec Other,
    /// The remains of an interrupted write were moved out of the ledger.
    TornLineSetAside "torn_line_set_aside" Skillspec Other,
    /// The run was finished, and accepts no more rows.
    RunSealed "run_sealed" Skillspec Other,
    /// The run was ended early, and accepts no more rows.
    RunAborted "run_aborted" Skillspec Other,
    /// A hook saw a permitted tool call run.
    CallObserved "call_observed" Hook Other,
    /// A hook blocked a tool call.
    CallDenied "call_denied" Hook Other,
    /// A hook in observe mode saw a tool call that it would have blocked.
    CallFlagged "call_flagged" Hook Other,
    /// A hook saw a forbidden tool call run.
    CallViolated "call_violated" Hook Violation,
    /// The hook stopped watching the run.
    HookDetached "hook_detached" Hook Other,
    /// The agent tried to stop, and a hook reminded it of the open run.
    StopReminded "stop_reminded" Hook Other,
    /// The project's files were recorded. The row's message names those that had changed.
    // `Unknown` keeps the number that it was released with.
    FilesRecorded "files_recorded" = 36 Either Other,
    /// A requirement is open again, because the files that its proof was about have changed.
    ProofWithdrawn "proof_withdrawn" Either Other,
    /// Files changed while a forbid covered them, whether or not a call was seen to change them.
    ForbiddenFileChanged "forbidden_file_changed" Either Other,
    /// A program ran whose effects a hook cannot see, such as a script or `make`.
    ProgramUnseen "program_unseen" Either Other,
    /// An optional phase was passed over. The row's message says why.
    PhaseSkipped "phase_skipped" Skillspec Other,
    /// A plan that repeats went back to its first phase.
    CycleStarted "cycle_started" Either Other,
    /// The agent ended its turn in a phase that waits for the user.
    AgentStopped "agent_stopped" Hook Other,
    /// The user then sent a prompt.
    UserReplied "user_replied" Hook Other,
}

impl Event {
    /// The name in the ledger, such as `phase_started`.
    pub fn name(self) -> &'static str {
        self.properties().0
    }

    /// The events that an agent may claim. Only skillspec and its hooks write the others.
    pub fn claimable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|event| event.is_claimable())
    }

    pub(crate) fn is_claimable(self) -> bool {
        self.properties().1 == Writer::Agent
    }

    /// The name as it is typed on a command line, such as `phase-started`.
    pub fn flag(self) -> String {
        self.name().replace('_', "-")
    }

    /// Looks up a claimable event by name. Both `-` and `_` are accepted.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.replace('-', "_");
        Self::claimable().find(|event| event.name() == name)
    }

    pub(crate) fn is_from_hook(self) -> bool {
        self.properties().1 == Writer::Hook
    }

    /// Whether the row only notes what was found, and is no step of the agent's.
    pub(crate) fn is_finding(self) -> bool {
        self.properties().1 == Writer::Either
    }

    /// Whether a row with this event moves the run to another gate.
    #[doc(hidden)]
    pub fn leaves_phase(self) -> bool {
        matches!(
            self,
            Self::PhaseCompleted | Self::JumpTaken | Self::PhaseSkipped | Self::CycleStarted
        )
    }

    /// Whether a row with this event says that a need was, or was not, met.
    pub fn is_proof(self) -> bool {
        self.properties().2 == Category::Proof
    }

    /// Whether a row with this event belongs to the closing gate, after the last phase.
    pub fn is_closing(self) -> bool {
        matches!(
            self,
            Self::RouteFulfilled
                | Self::AfterSuccessCompleted
                | Self::ForbidsHeld
                | Self::RunSealed
        )
    }

    /// Whether a row with this event says that something forbidden was done.
    pub fn is_violation(self) -> bool {
        self.properties().2 == Category::Violation
    }
}

#[test]
fn an_agent_may_claim_exactly_the_released_events() {
    let released = "phase_started phase_completed phase_blocked requirement_started \
        requirement_satisfied requirement_failed route_fulfilled route_check_completed \
        after_success_completed obligation_satisfied elicitation_answered elicitation_waived \
        evidence_attached handoff_started handoff_completed stats_collected final_response_sent \
        forbidden_action forbidden_action_observed forbid_violated";
    assert_eq!(Event::claimable().map(Event::name).collect::<Vec<_>>().join(" "), released);
    assert!(!Event::Unknown.is_claimable());
}

#[test]
fn only_hooks_write_the_events_about_calls_and_stops() {
    let events = Event::ALL.iter().filter(|event| event.is_from_hook());
    assert_eq!(
        events.map(|event| event.name()).collect::<Vec<_>>().join(" "),
        "call_observed call_denied call_flagged call_violated hook_detached stop_reminded \
         agent_stopped user_replied"
    );
}
