//! One line of `execution.jsonl`: the v0 row, with fields added.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Context, Event, Evidence, Grade, Mode, Origin, Setup};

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

    /// The first chained row of a ledger.
    pub(crate) fn run_started(origin: Origin, setup: Setup, context: &Context) -> Self {
        Self {
            origin: Some(Box::new(origin)),
            setup: Some(Box::new(setup)),
            sessions: context.sessions.clone(),
            watch: context.watch,
            ..Self::new(Event::RunStarted)
        }
    }

    /// The row that says that an incomplete write, which began at `line`, was set aside.
    pub(crate) fn torn_line(line: usize) -> Self {
        Self { message: Some(format!("line {line}")), ..Self::new(Event::TornLineSetAside) }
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
