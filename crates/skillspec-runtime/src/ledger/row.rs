//! One line of `execution.jsonl`: the v0 row, with fields added.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Mode, Origin, Setup};

/// How far a piece of evidence can be trusted, weakest first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// The agent's note, or a file hashed at the time.
    Claimed,
    /// A hook saw it.
    Observed,
    /// skillspec checked it.
    Verified,
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claimed => "claimed",
            Self::Observed => "observed",
            Self::Verified => "verified",
        })
    }
}

macro_rules! events {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub enum Event {
            $(#[serde(rename = $name)] $variant,)*
            /// A name that this version does not know. It changes nothing.
            #[default]
            #[serde(rename = "unknown", other)]
            Unknown,
        }

        impl Event {
            const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Unknown => "unknown",
                }
            }
        }
    };
}

events! {
    PhaseStarted "phase_started",
    PhaseCompleted "phase_completed",
    PhaseBlocked "phase_blocked",
    RequirementStarted "requirement_started",
    RequirementSatisfied "requirement_satisfied",
    RequirementFailed "requirement_failed",
    RouteFulfilled "route_fulfilled",
    RouteCheckCompleted "route_check_completed",
    AfterSuccessCompleted "after_success_completed",
    ObligationSatisfied "obligation_satisfied",
    ElicitationAnswered "elicitation_answered",
    ElicitationWaived "elicitation_waived",
    EvidenceAttached "evidence_attached",
    HandoffStarted "handoff_started",
    HandoffCompleted "handoff_completed",
    StatsCollected "stats_collected",
    FinalResponseSent "final_response_sent",
    ForbiddenAction "forbidden_action",
    ForbiddenActionObserved "forbidden_action_observed",
    ForbidViolated "forbid_violated",
    RunStarted "run_started",
    RunResumed "run_resumed",
    Replanned "replanned",
    JumpTaken "jump_taken",
    ForbidsHeld "forbids_held",
    GateServed "gate_served",
    TornLineSetAside "torn_line_set_aside",
    RunSealed "run_sealed",
    RunAborted "run_aborted",
    CallObserved "call_observed",
    CallDenied "call_denied",
    CallFlagged "call_flagged",
    CallViolated "call_violated",
    HookDetached "hook_detached",
    StopReminded "stop_reminded",
}

impl Event {
    /// The events that an agent may state, which are v0's. The rest are skillspec's own.
    pub fn claimable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().take_while(|event| *event != Self::RunStarted)
    }

    /// The name as command lines spell it.
    pub fn flag(self) -> String {
        self.name().replace('_', "-")
    }

    /// A claimable event by its name, with `-` or `_`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.replace('-', "_");
        Self::claimable().find(|event| event.name() == name)
    }

    pub(crate) fn is_from_hook(self) -> bool {
        matches!(
            self,
            Self::CallObserved
                | Self::CallDenied
                | Self::CallFlagged
                | Self::CallViolated
                | Self::HookDetached
                | Self::StopReminded
        )
    }

    /// Whether the row is about a need.
    pub fn is_proof(self) -> bool {
        matches!(
            self,
            Self::RequirementSatisfied
                | Self::RequirementFailed
                | Self::RouteFulfilled
                | Self::RouteCheckCompleted
                | Self::AfterSuccessCompleted
                | Self::ObligationSatisfied
        )
    }

    /// Whether the row belongs after the last phase.
    pub fn is_closing(self) -> bool {
        matches!(
            self,
            Self::RouteFulfilled
                | Self::AfterSuccessCompleted
                | Self::ForbidsHeld
                | Self::RunSealed
        )
    }

    pub fn is_violation(self) -> bool {
        matches!(
            self,
            Self::ForbiddenAction
                | Self::ForbiddenActionObserved
                | Self::ForbidViolated
                | Self::CallViolated
        )
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Evidence {
    #[serde(deserialize_with = "text_or_null")]
    pub kind: String,
    /// The note, the command, or a file's path from the project root.
    #[serde(rename = "ref", deserialize_with = "text_or_null")]
    pub reference: String,
    /// The hash of the file, or of a check's whole output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// A check's log, from the run directory. The file is named after its own hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

/// v0 writes `null` for the half of a piece of evidence that was not given.
fn text_or_null<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

impl Evidence {
    pub(crate) const FILE: &str = "file";
    pub(crate) const NOTE: &str = "note";

    pub fn new(kind: impl Into<String>, reference: impl Into<String>) -> Self {
        Self { kind: kind.into(), reference: reference.into(), ..Self::default() }
    }

    pub fn is_file(&self) -> bool {
        self.kind == Self::FILE
    }
}

/// A tool call as a hook reports it: names and hashes, never contents.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    /// `run`, `read`, `write`, `fetch` or `call`.
    pub kind: String,
    /// The names in `tools` that it matched.
    pub tools: Vec<String>,
    pub input_sha256: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_sha256: Option<String>,
    /// The exit status, written as `unknown` where the client does not tell.
    #[serde(with = "exit_status")]
    #[schemars(with = "Value")]
    pub exit: Option<i32>,
    /// The client counts the call a success whatever its status, as with `diff` exiting 1.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub completed: bool,
}

mod exit_status {
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(exit: &Option<i32>, to: S) -> Result<S::Ok, S::Error> {
        match exit {
            Some(code) => to.serialize_i32(*code),
            None => to.serialize_str("unknown"),
        }
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<i32>, D::Error> {
        let value = serde_json::Value::deserialize(from)?;
        Ok(value.as_i64().and_then(|code| code.try_into().ok()))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Row {
    #[serde(default)]
    pub schema: String,
    #[serde(default)]
    pub run_id: String,
    /// The row's number, from 1.
    #[serde(default)]
    pub seq: u64,
    pub event: Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requirement: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Value>,
    #[serde(default)]
    pub at_unix_ms: u64,
    /// Set if a hook saw the command that wrote the row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<Mode>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sessions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Call>,
    /// The estimated tokens of the gate that was served, and of the prose that it says to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub origin: Option<Box<Origin>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub setup: Option<Box<Setup>>,
    /// v0's figures and switches, and whatever else the row held.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
    /// The same command wrote the next row too; the rows of a command count whole or not at all.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
    /// The hash of the row before. A v0 row has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prev: Option<String>,
    /// The hash of this row's line, up to this field.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hash: String,
}

impl Row {
    pub const SCHEMA: &str = "skillspec.execution.v1";

    pub fn new(event: Event) -> Self {
        Self { event, ..Self::default() }
    }

    /// The requirement, forbid, question or label that the row is about.
    pub fn subject(&self) -> Option<&str> {
        self.requirement.as_deref().or(self.id.as_deref())
    }

    /// The choices that an answer names.
    pub(crate) fn choices(&self) -> Vec<&str> {
        let listed = self.evidence.iter().flat_map(|evidence| evidence.reference.split(','));
        listed.map(str::trim).filter(|choice| !choice.is_empty()).collect()
    }

    /// Whether the run owes something else from this row on.
    pub fn changes_plan(&self) -> bool {
        self.event == Event::Replanned && self.status.as_deref() == Some("changed")
    }

    pub fn is_chained(&self) -> bool {
        self.prev.is_some()
    }

    /// Success, failure, or neither. v0 lets `status` be any text.
    pub fn succeeded(&self) -> Option<bool> {
        let status = self.status.as_deref().unwrap_or("pass").trim().to_ascii_lowercase();
        match status.as_str() {
            _ if self.event == Event::RequirementFailed => Some(false),
            "pass" | "passed" | "ok" | "success" | "satisfied" | "done" | "complete"
            | "completed" => Some(true),
            "fail" | "failed" | "failure" | "error" => Some(false),
            _ => None,
        }
    }

    /// The grade of the row's evidence; none without evidence. Only a chained row can be more
    /// than a claim.
    pub fn worth(&self) -> Option<Grade> {
        self.evidence.as_ref().filter(|evidence| !evidence.reference.trim().is_empty())?;
        Some(self.grade.filter(|_| self.is_chained()).unwrap_or(Grade::Claimed))
    }
}
