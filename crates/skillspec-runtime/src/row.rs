//! One line of the ledger, `execution.jsonl`. It is v0's row with more fields.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Context, Event, Evidence, Grade, Mode, Origin, Setup};

/// A tool call as the ledger stores it. It holds names and hashes, but never the call's input or
/// output.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    /// `run`, `read`, `write`, `fetch` or `call`.
    pub kind: String,
    /// The names of the contract's `tools` that it matched.
    pub tools: Vec<String>,
    /// The hash of the call's input. For a shell call, that is its command line.
    pub input_sha256: String,
    /// The hash of the result that the client reported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_sha256: Option<String>,
    /// The exit status. It is written as `unknown` if the client does not report one.
    #[serde(with = "exit_status")]
    #[schemars(with = "Value")]
    pub exit: Option<i32>,
    /// The client counts the call as a success although its status is not 0, as when `diff` exits
    /// with 1.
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

/// What a `files_recorded` row says.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct FilesRecord {
    /// The hash of the tree, which is kept in the run directory.
    pub(crate) tree: String,
    /// The git worktree that it was taken in, as a path from the run's root. Empty for that root.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) worktree: String,
    /// Who made the changes since the previous tree.
    pub(crate) author: Author,
    /// Whether one of them is to a file that checks watch.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) watched_changed: bool,
    /// Whether the agent ends its turn here.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) agent_stopped: bool,
    /// In a run's first such row, the contract's globs whose files the trees record.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) covered_globs: BTreeSet<String>,
    /// In a guard run, the ids of the needs that the agent's changes so far are about.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) owed: BTreeSet<String>,
}

impl FilesRecord {
    pub(crate) fn new(tree: String, worktree: &str, author: Author) -> Self {
        let (worktree, covered_globs) = (worktree.to_owned(), BTreeSet::new());
        Self {
            tree,
            worktree,
            author,
            watched_changed: false,
            agent_stopped: false,
            covered_globs,
            owed: BTreeSet::new(),
        }
    }
}

/// Who changed the project's files.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Author {
    Agent,
    /// One of the contract's checks, while it ran.
    Check,
    /// Anyone, before the run or between the agent's turns.
    User,
}

/// One event in a run's ledger.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Row {
    /// The version of the row's format.
    #[serde(default)]
    pub schema: String,
    /// The id of the run that the row belongs to.
    #[serde(default)]
    pub run_id: String,
    /// The row's number, from 1.
    #[serde(default)]
    pub seq: u64,
    /// What happened.
    pub event: Event,
    /// The phase that the row is about, or in which it happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    /// The id of the phase's requirement that the row is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requirement: Option<String>,
    /// The id of anything else that the row is about, such as a forbid, a question or a jump.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Usually `pass` or `fail`. An absent status means `pass`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// How far the evidence can be trusted. An agent cannot set this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    /// The proof of what the row says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// Free text, such as the reason for a pause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Where the agent says the information came from. It is stored and not interpreted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Value>,
    /// When the row was written.
    #[serde(default)]
    pub at_unix_ms: u64,
    /// The mode of the hook that saw the command which wrote the row, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<Mode>,
    /// The agent sessions that started or resumed the run with this row.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sessions: Vec<String>,
    /// The tool call that a hook's row is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Call>,
    /// For `gate_served`: the estimated tokens of the gate, and of the prose that it says to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    /// For `run_started`: the facts about the run that never change.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub origin: Option<Box<Origin>>,
    /// For `run_started` and `replanned`: the contract and the plan from this row on.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub setup: Option<Box<Setup>>,
    /// For `files_recorded`: the record of the project's files.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub(crate) project_files: Option<FilesRecord>,
    /// All other fields, such as v0's token counts.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
    /// The same command also wrote the next row. A command's rows count only if all of them were
    /// written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
    /// The hash of the previous row. A v0 row has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prev: Option<String>,
    /// The hash of this row's line, up to this field.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hash: String,
}

impl Row {
    /// The value of [`Self::schema`] in the rows that this version writes.
    pub const SCHEMA: &str = "skillspec.execution.v1";

    /// A row with only its event set.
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

    pub(crate) fn files_recorded(record: FilesRecord) -> Self {
        Self { project_files: Some(record), ..Self::new(Event::FilesRecorded) }
    }

    /// The row that says that an incomplete write, which began at `line`, was set aside.
    pub(crate) fn torn_line(line: usize) -> Self {
        Self { message: Some(format!("line {line}")), ..Self::new(Event::TornLineSetAside) }
    }

    /// The id of the requirement, forbid, question or jump that the row is about.
    pub fn subject(&self) -> Option<&str> {
        self.requirement.as_deref().or(self.id.as_deref())
    }

    /// The choices that an answer names.
    pub(crate) fn choices(&self) -> Vec<&str> {
        let listed = self.evidence.iter().flat_map(|evidence| evidence.reference.split(','));
        listed.map(str::trim).filter(|choice| !choice.is_empty()).collect()
    }

    /// Whether the row replaces the run's plan with a different one.
    pub fn changes_plan(&self) -> bool {
        self.event == Event::Replanned && self.status.as_deref() == Some("changed")
    }

    /// Whether the row is part of the hash chain. v0 rows and imported claims are not.
    pub fn is_chained(&self) -> bool {
        self.prev.is_some()
    }

    /// Whether the row reports a success or a failure. v0 allows any text as `status`, so this is
    /// `None` for a word that is not recognised.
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

    /// The grade of the row's evidence, or `None` if it has no evidence. A row outside the hash
    /// chain is only a claim, whatever grade it states.
    pub fn worth(&self) -> Option<Grade> {
        self.evidence.as_ref().filter(|evidence| !evidence.reference.trim().is_empty())?;
        Some(self.grade.filter(|_| self.is_chained()).unwrap_or(Grade::Claimed))
    }
}
