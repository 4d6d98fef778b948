//! Why a command could not run, and why a run would not take a row.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use skillspec_contract::LoadError;

use crate::Test;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} is not a run directory", .0.display())]
    NotARun(PathBuf),
    #[error("{} is damaged: {why}", path.display())]
    Damaged { path: PathBuf, why: String },
    #[error("{} was written by a newer skillspec ({schema})", path.display())]
    Newer { path: PathBuf, schema: String },
    /// `others` are the open runs that belong to other sessions.
    #[error("no run is open in this {}", if others.is_empty() { "project" } else { "session" })]
    NoOpenRun { others: Vec<String> },
    #[error("the contract of {} cannot be found", .0.display())]
    NoContract(PathBuf),
    #[error(transparent)]
    Contract(#[from] LoadError),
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

/// A request that the run does not allow where it stands.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("the run is {0} and takes nothing more")]
    Ended(Ending),
    #[error("the record of this run is broken: {0}")]
    Broken(Fault),
    #[error("there is no {kind} `{id}` here")]
    Unknown { kind: &'static str, id: String, known: Vec<String> },
    #[error("`{id}` is out of order: the run is at `{current}`")]
    OutOfOrder { id: String, current: String },
    #[error("`{gate}` cannot close; still open: {}", open.join(", "))]
    StillOpen { gate: String, open: Vec<String> },
    #[error("the run cannot finish while `{0}` is open")]
    Unfinished(String),
    #[error("`{id}` cannot be claimed: {}", test.demand())]
    NotClaimable { id: String, test: Test },
    #[error("`{id}` is proven by `{declared}` and no other command")]
    WrongCommand { id: String, declared: String },
    #[error("`{0}` declares no command that can be run as written")]
    NoCheck(String),
    #[error("`{0}` is not of the form ID=NOTE_OR_FILE")]
    NotAPair(String),
    #[error("the proof of `{0}` says nothing")]
    EmptyProof(String),
    #[error("the evidence file {} cannot be read", .0.display())]
    MissingFile(PathBuf),
    #[error("the evidence for {} has changed since it was recorded", .0.join(", "))]
    StaleEvidence(Vec<String>),
    #[error("`{id}` takes {}", if *most > 1 { format!("1 to {most} choices") } else { "one choice".into() })]
    ChoiceCount { id: String, most: usize },
    #[error("a `{event}` row needs {field}")]
    Incomplete { event: &'static str, field: &'static str },
    #[error("a `{0}` row cannot be recorded by hand")]
    Reserved(&'static str),
    #[error("a row's text is limited to {0} bytes")]
    TooLong(usize),
    #[error("this run was started for a different input")]
    DifferentInput,
    #[error("this run follows the contract `{run}`, not `{given}`")]
    DifferentContract { run: String, given: String },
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Sealed,
    Aborted,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Sealed { "sealed" } else { "aborted" })
    }
}

/// A reason why the record cannot be trusted. A run with one never passes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    #[error("line {line} of the ledger was edited")]
    Altered { line: usize },
    #[error("line {line} of the ledger does not follow the line before it")]
    Unlinked { line: usize },
    #[error("the ledger has lost its first row")]
    Headless,
    #[error("row {seq} was once in the ledger and is not there now")]
    Lost { seq: u64 },
    #[error("row {seq} breaks the run's rules: {why}")]
    Inadmissible { seq: u64, why: String },
}

impl Fault {
    /// More than this many say nothing new.
    pub(crate) const MAX_KEPT: usize = 10;
}
