//! This crate's errors: why a command failed, why a run refused a row, and why a ledger cannot be
//! trusted.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use skillspec_contract::LoadError;

use crate::Test;

/// Why an operation on a run failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages show what the fields hold")]
pub enum Error {
    /// One of the run's files could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    /// One of the run's files could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    /// The folder has neither a ledger nor a decision trace.
    #[error("{} is not a run directory", .0.display())]
    NotARun(PathBuf),
    /// One of the run's files is malformed.
    #[error("{} is damaged: {why}", path.display())]
    Damaged { path: PathBuf, why: String },
    /// The run's format is one that this version does not know.
    #[error("{} was written by a newer skillspec ({schema})", path.display())]
    Newer { path: PathBuf, schema: String },
    /// No open run belongs to the caller. `others` are the ids of those that belong to other
    /// sessions.
    #[error("no run is open in this {}", if others.is_empty() { "project" } else { "session" })]
    NoOpenRun { others: Vec<String> },
    /// The run in this folder has no copy of its contract, and the original is missing or has
    /// changed.
    #[error("the contract of {} cannot be found", .0.display())]
    NoContract(PathBuf),
    /// The contract could not be loaded.
    #[error(transparent)]
    Contract(#[from] LoadError),
    /// The run's files are readable, but the run does not allow the request.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    pub(crate) fn damaged(path: &Path, why: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), why: why.to_string() }
    }
}

/// A request that the run does not allow in its current state.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages show what the fields hold")]
pub enum Refusal {
    /// The run is already finished or aborted.
    #[error("the run is {0} and takes nothing more")]
    Ended(Ending),
    /// The ledger cannot be trusted, so nothing is added to it.
    #[error("the record of this run is broken: {0}")]
    Broken(Fault),
    /// The plan has no phase, requirement, jump, question, choice or forbid with this id. `known`
    /// lists the ids of that kind that it has.
    #[error("there is no {kind} `{id}` here")]
    Unknown { kind: &'static str, id: String, known: Vec<String> },
    /// The phase or requirement belongs to a gate other than the current one.
    #[error("`{id}` is out of order: the run is at `{current}`")]
    OutOfOrder { id: String, current: String },
    /// The gate has unmet requirements or unanswered questions.
    #[error("`{gate}` cannot close; still open: {}", open.join(", "))]
    StillOpen { gate: String, open: Vec<String> },
    /// The run cannot finish, because this phase or question is open.
    #[error("the run cannot finish while `{0}` is open")]
    Unfinished(String),
    /// The need takes stronger evidence than the agent's word.
    #[error("`{id}` cannot be claimed: {}", test.demand())]
    NotClaimable { id: String, test: Test },
    /// The command that was given is not the need's declared check.
    #[error("`{id}` is proven by `{declared}` and no other command")]
    WrongCommand { id: String, declared: String },
    /// The need has no command to run as a check.
    #[error("`{0}` declares no command that can be run as written")]
    NoCheck(String),
    /// A proof argument has no `=`.
    #[error("`{0}` is not of the form ID=NOTE_OR_FILE")]
    NotAPair(String),
    /// The proof of this need is blank, or is still the gate's placeholder.
    #[error("the proof of `{0}` says nothing")]
    EmptyProof(String),
    /// A file that was given as evidence cannot be read.
    #[error("the evidence file {} cannot be read", .0.display())]
    MissingFile(PathBuf),
    /// The evidence files of these needs have changed or disappeared.
    #[error("the evidence for {} has changed since it was recorded", .0.join(", "))]
    StaleEvidence(Vec<String>),
    /// An answer has no choices, or more than the question allows.
    #[error("`{id}` takes {}", if *most > 1 { format!("1 to {most} choices") } else { "one choice".into() })]
    ChoiceCount { id: String, most: usize },
    /// A row lacks a field that its event requires.
    #[error("a `{event}` row needs {field}")]
    Incomplete { event: &'static str, field: &'static str },
    /// The agent claimed an event that only skillspec or a hook may write.
    #[error("a `{0}` row cannot be recorded by hand")]
    Reserved(&'static str),
    /// A row's text is longer than this many bytes.
    #[error("a row's text is limited to {0} bytes")]
    TooLong(usize),
    /// The run was resumed with a request other than its original one.
    #[error("this run was started for a different input")]
    DifferentInput,
    /// The contract that was given has a different id from the run's.
    #[error("this run follows the contract `{run}`, not `{given}`")]
    DifferentContract { run: String, given: String },
    /// An edit to the contract changed these parts of the plan, and no replan was requested.
    #[error("the contract has changed {} since the run was planned", .0.join(", "))]
    PlanChanged(Vec<&'static str>),
}

impl Refusal {
    pub(crate) fn unknown<S: ToString>(
        kind: &'static str,
        id: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let known = known.into_iter().map(|name| name.to_string()).collect();
        Self::Unknown { kind, id: id.to_owned(), known }
    }
}
/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The agent finished it. That does not mean that everything was proven.
    Sealed,
    /// It was stopped early.
    Aborted,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Sealed { "sealed" } else { "aborted" })
    }
}

/// A reason why a ledger cannot be trusted. A run with a fault never passes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what the fields hold")]
pub enum Fault {
    /// The line does not match its own hash, or is no longer a row.
    #[error("line {line} of the ledger was edited")]
    Altered { line: usize },
    /// The line does not name the previous row's hash and number, so rows were added, removed or
    /// reordered.
    #[error("line {line} of the ledger does not follow the line before it")]
    Unlinked { line: usize },
    /// The row that starts the run and holds its plan is missing.
    #[error("the ledger has lost its first row")]
    Headless,
    /// A checkpoint or a hook saw this row, and the ledger no longer has it.
    #[error("row {seq} was once in the ledger and is not there now")]
    Lost { seq: u64 },
    /// The row would have been refused, so skillspec did not write it.
    #[error("row {seq} breaks the run's rules: {why}")]
    Inadmissible { seq: u64, why: String },
}

impl Fault {
    /// The most faults that are kept for one run.
    pub(crate) const MAX_KEPT: usize = 10;
}
