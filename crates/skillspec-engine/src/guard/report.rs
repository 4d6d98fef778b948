//! What drafting did, and what each guard enforces.

use schemars::JsonSchema;
use serde::Serialize;
#[doc(inline)]
pub use skillspec_contract::author::guard::{Enforced, Enforcement, Refusal, Review, Unenforced};
#[doc(inline)]
pub use skillspec_contract::author::update::{Item, Updated};

use crate::Error;

/// The outcome for each skill, and for the instruction files.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Guards {
    /// The instruction files' guard comes first.
    pub guards: Vec<Guard>,
    /// Why each of the others could not be drafted.
    pub errors: Vec<Error>,
}

/// One guard contract. Its paths, and those of its rules, lead from the working directory where they can.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Guard {
    /// The skill's name, or `null` for instruction files.
    pub skill: Option<String>,
    /// The prose that was read. A link to one of these, or a copy, is not listed.
    pub sources: Vec<String>,
    /// The contract's file.
    pub contract: String,
    /// What happened to that file, or would without a dry run.
    pub status: Status,
    /// Why it was skipped, or is out of date.
    pub reason: Option<String>,
    /// Where the replaced contract was copied to.
    pub backup: Option<String>,
    /// What the hook enforces.
    pub rules: Vec<Enforced>,
    /// The sentences that read as rules and are not enforced.
    pub unenforced: Vec<Unenforced>,
    /// What an update found.
    pub update: Option<Updated>,
    /// What became of a model's rules.
    pub proposals: Option<Review>,
    /// The contract's own tests that fail after a change.
    pub failing_tests: Vec<String>,
    /// Whether the contract lies where the hook of a session in this project does not look.
    pub is_elsewhere: bool,
    /// Whether it was skipped for a contract that `force` replaces, once the skill is named alone.
    pub is_replaceable: bool,
}

/// What happened to a guard contract's file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It is new.
    Written,
    /// It was drafted again.
    Replaced,
    /// It was added to.
    Updated,
    /// It needed no change.
    Unchanged,
    /// Its prose has changed, and it was left as it is.
    Drifted,
    /// There is none, as nothing can be enforced.
    Empty,
    /// The skill is a compiled loader or has a contract of another kind, and was left alone.
    Skipped,
}
